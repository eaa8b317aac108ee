"""The loop: take a task, let a fresh agent try it, run the checks, commit. Only the checks decide."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext

from teamlore.loop import endings, limits, review, share, steps, workplace
from teamlore.loop.run_context import Run, Stop
from teamlore.loop.state import Try
from teamlore.records.record import Record
from teamlore.store import cache
from teamlore.system import processes


def build(jobs: Sequence[Run]) -> None:
    """Work until no task is ready, or raise `Stop`."""
    first, whole = jobs[0], jobs[0].whole
    others = [threading.Thread(target=_job, args=(run,), daemon=True) for run in jobs[1:]]
    whole.busy = {run.slot for run in jobs}
    try:
        for thread in others:
            thread.start()
        _job(first)
        for thread in others:
            thread.join()
    finally:
        whole.aborted.set()
        for thread in filter(threading.Thread.is_alive, others):
            thread.join()
    if whole.end:
        raise whole.end
    limits.require_progress(first, limits.IDLE_FOR_A_TASK)


def _job(run: Run) -> None:
    """At a limit, the other jobs finish the turn that they have begun. Anything else ends them at once."""
    whole = run.whole
    with whole.turn, processes.interrupted_by(whole.aborted), cache.kept_open() as run.close_cache:
        try:
            while True:
                whole.busy.add(run.slot)
                _work(run)
                whole.busy.remove(run.slot)
                if not whole.busy:
                    return
                _wait_for_more(run)
        except Stop as stop:
            whole.end = whole.end or stop
        except BaseException as error:
            if not whole.aborted.is_set():
                whole.end = error
            whole.aborted.set()
        finally:
            whole.busy.discard(run.slot)
            whole.turn.notify_all()


def _wait_for_more(run: Run) -> None:
    """A task that another job finishes may be the one that the rest wait for."""
    tip = run.state.tip
    run.wait_until(lambda: run.state.tip != tip or not run.whole.busy)


def _work(run: Run) -> None:
    leases = run.whole.leases
    for task in share.tasks(run, leases) if leases else iter(lambda: steps.next_task(run), None):
        if run.equipped_for is None:
            workplace.open_up(run)
        if run.slot not in run.state.jobs:
            steps.begin(run, task)
        if limits.is_hopeless(run):
            endings.give_up(run)
            continue

        # A run that was stopped after the agent's turn goes on with the checks.
        if run.job.stage != "check":
            limits.require_room(run)
            outcome = steps.take_turn(run, task)
            if outcome.ended in ("login", "rate-limit"):
                limits.wait_out(run, outcome)
                continue

        # A task that waits needs no checks. If its agent wrote no record, one look at the store after them will do.
        is_waiting = (run.job.blocked or task.id in run.state.records) and steps.must_wait(run)
        failure = None if is_waiting else steps.verify(run, task)
        if is_waiting or steps.must_wait(run):
            endings.put_aside(run)
        elif failure := failure or _finish(run, task):
            endings.remember(run, failure)


def _finish(run: Run, task: Record) -> Try | None:
    """Put work that has passed on top of the run's branch, which stands still meanwhile."""
    endings.keep_submodules(run)
    if run.whole.options.review and (failure := review.judge(run, task)):
        return failure
    leases = run.whole.leases
    with run.landing(), share.landing(run, leases) if leases else nullcontext(True) as is_ours:
        if not is_ours:
            return None
        if run.job.base != run.state.tip:
            failure = endings.catch_up(run) or steps.verify(run, task)
            if failure:
                run.job.spared += 1
                failure.why = f"It passed alone, but not on top of the tasks that were done meanwhile. {failure.why}"
                return failure
        return endings.commit(run)
