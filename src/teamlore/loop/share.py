"""Keep a run's branch level with the one that several machines share. Its jobs all have worktrees of their own."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from teamlore.errors import BadUsage
from teamlore.loop import endings, limits, steps
from teamlore.loop.guard import Watch
from teamlore.loop.leases import BRANCH, Away, Leases
from teamlore.loop.run_context import Run, Stop
from teamlore.records.record import Record
from teamlore.store import claims
from teamlore.system import git, processes
from teamlore.tasks import task_list

T = TypeVar("T")
_LANDING = "landing"  # Claimed like a task, so that no machine checks its work on a tip that is about to move.
_PATIENCE_SECONDS = 1800


def join(run: Run, remote: str) -> Leases:
    """A remote that is away is waited for, so a name that can never be one is refused at once."""
    persons = run.whole.persons
    url = persons.ask("ls-remote", "--get-url", "--", remote)
    if url in ("", remote) and ":" not in remote and not os.path.exists(os.path.join(persons.top, remote)):
        raise BadUsage(f"{remote} is not a remote of this clone. `git remote` lists them.")
    return Leases(persons, remote, run.settings.run_lease_seconds)


def tasks(run: Run, leases: Leases) -> Iterator[Record]:
    """The job's task for each try. While other machines have all that are ready, it waits: claims may lapse."""
    while True:
        with run.landing():
            _follow(run, leases)
            task = steps.next_task(run)
            if task and not _claim(run, leases, task.id):
                continue
        if task:
            yield task
            if run.slot not in run.state.jobs:
                _patiently(run, leases.release, task.id)
        elif any(each.ready and run.whole.options.wants(each.task) for each in task_list.board(run.store)):
            limits.require_room(run)
            _pause(run, leases.seconds / 30)
        else:
            return


@contextmanager
def landing(run: Run, leases: Leases) -> Iterator[bool]:
    """Have the shared branch stand still, and publish the commit that is made meanwhile. False if the claim is lost."""
    while not _patiently(run, leases.claim, _LANDING):
        limits.require_time(run)
        _pause(run, leases.seconds / 120)
        _patiently(run, leases.look)
    _follow(run, leases)
    run.state.unshared = run.job.id
    yield _claim(run, leases, run.job.id)
    _publish(run, leases)
    _patiently(run, leases.release, _LANDING)


def _claim(run: Run, leases: Leases, task: str) -> bool:
    is_ours = task in leases.held and leases.holds(task)
    if not is_ours and (is_ours := _patiently(run, leases.claim, task)):
        _follow(run, leases)  # Its last holder may have landed it a moment ago.
    if is_ours and task_list.named(run.store, task).status in ("todo", "doing", "blocked"):
        return True
    _patiently(run, leases.release, task)
    endings.release(run, task)
    if run.slot in run.state.jobs:
        endings.put_aside(run, "another machine has taken it over")
    return False


def _follow(run: Run, leases: Leases) -> None:
    _patiently(run, leases.look)
    _publish(run, leases)  # The last run may have been killed before it could.
    checkout, ours, theirs = run.whole.main.checkout, run.state.tip, leases.tip
    if checkout.holds(ours, theirs):
        return
    if not checkout.holds(theirs, ours):
        if not (tree := checkout.ask("merge-tree", "--write-tree", ours, theirs)):
            raise Stop("error", f"Your commits do not merge with {BRANCH} on the remote. Merge it, or delete it.")
        theirs = checkout.git("commit-tree", tree, "-p", theirs, "-p", ours, "-m", "Merge")
    _move(run, theirs)


def _publish(run: Run, leases: Leases) -> None:
    """A commit that the remote does not take leaves the run's branch too, and its task is open again."""
    checkout, task, tip = run.whole.main.checkout, run.state.unshared, run.state.tip
    if task and checkout.task_of(tip) == task and not _patiently(run, leases.publish, task, tip):
        checkout.git("update-ref", f"refs/heads/{checkout.tried(task)}", tip)
        with claims.lock(run.store.place):
            claims.save(run.store.place, task, None)
        run.save_report(run.report._replace(done=tuple(each for each in run.report.done if each.id != task)))
        run.notice(f"Another machine came first, so the commit for {task} is only on {checkout.tried(task)}.")
        _move(run, checkout.ask("rev-parse", f"{tip}^"))
    run.state.unshared = ""


def _move(run: Run, commit: str) -> None:
    """The files go first: after a kill, they are then written again. Uncommitted records that it leaves alone stay."""
    main = run.whole.main
    steps.guard_the_store(run)
    main.end()
    files = git.names(main.checkout.top, "diff-tree", "-r", "-z", "--name-only", run.state.tip, commit)
    main.checkout.on_files(files, "restore", "-SW", f"--source={commit}")
    run.state.tip = commit
    run.save()
    main.checkout.return_to(run.state.branch, commit)
    main.begin(Watch())


def _patiently(run: Run, call: Callable[..., T], *args: str) -> T:
    began = time.monotonic()
    while True:
        try:
            with run.waiting():
                return call(*args)
        except Away as error:
            waited = time.monotonic() - began
            if waited > _PATIENCE_SECONDS or limits.seconds_left(run) <= 0:
                raise Stop("error", f"{error} The work is kept for the next run.") from None
            run.say("bad", f"Waiting for the remote. {error}")
            _pause(run, min(1 + waited / 4, 30))


def _pause(run: Run, seconds: float) -> None:
    with run.waiting():
        processes.sleep(seconds)
