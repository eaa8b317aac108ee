"""Have a job's worktree ready for its checks, and know that they passed before any work."""

import os

from teamlore.loop import endings, places, prepare, protected
from teamlore.loop.run_context import Run, Stop
from teamlore.loop.state import Try
from teamlore.tasks import finishing
from teamlore.text.plain import one_line


def open_up(run: Run) -> None:
    """Before a job's first turn."""
    whole, is_fresh = run.whole, run.slot not in run.state.jobs
    places.make(run.home, run.checkout.top, run.state.tip)
    if is_fresh and run.side:
        endings.tidy(run)
    equip(run)
    checks = run.localised(run.settings.run_checks)
    if not (is_fresh and checks):  # Unfinished work may well fail them.
        return
    with run.landing():  # The other jobs wait for the result.
        if not whole.has_baseline and not whole.end:
            run.say("step", "running [run] checks, before any work")
            protected.lend_checks(run, checks)
            run.learn_env_values()
            if failure := check(run, {"": checks}):
                said = one_line(failure.output[-600:])
                whole.end = Stop("checks", f"[run] checks already fail, so no agent was started. {failure.why} {said}")
            whole.has_baseline = True
        if whole.end:
            raise whole.end


def equip(run: Run) -> None:
    """Copy and install, at first and again when a lock file has changed or the agent has cleaned up."""
    top, job = run.checkout.top, run.state.jobs.get(run.slot)
    locks, foreign = prepare.versions_of_locks(top, run.root), job.foreign if job else []
    if locks == run.equipped_for and all(os.path.lexists(os.path.join(top, file)) for file in foreign):
        return
    before = run.work() if job else {}
    with run.waiting():
        run.env = prepare.make_ready(run.whole.persons.top, top, run.root, run.settings)
    run.equipped_for = locks
    if job:
        job.foreign += [file for file, how in run.work().items() if how == "??" and file not in before]
        run.save()


def check(run: Run, wanted: dict[str, list[str]]) -> Try | None:
    """Run each task's checks, up to the first that fails."""
    seconds = run.settings.run_check_minutes * 60
    with run.waiting():
        checked = (
            finishing.run_checks(run.site, checks, task=task, seconds=seconds, env=run.env)
            for task, checks in wanted.items()
        )
        last = next((each for results in checked for each in results if not each.passed), None)
    if not last:
        return None
    return Try(f"The check `{one_line(run.masked(last.command), 200)}` {last.how}.", run.masked(last.output))
