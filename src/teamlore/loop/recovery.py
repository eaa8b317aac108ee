"""Stop tidily, and pick up after a run that could not."""

import time

from teamlore.loop import endings, lending, places, protected, state, steps, upgrade
from teamlore.loop.guard import Guard
from teamlore.loop.run_context import Run

_ORPHAN_SECONDS = 1.0  # Until all that a killed run started has ended.


def after_kill(run: Run) -> None:
    """Do for a killed run what it would have done on Ctrl-C."""
    upgrade.take_over(run)
    if run.state.is_live:
        run.say("notice", "The last run did not stop tidily. Picking up where it was.")
        time.sleep(_ORPHAN_SECONDS)
        _wind_down(run)
    run.whole.main.put_back()  # It may have been killed while its records were out of a merge's way.
    run.whole.main.end()
    lending.give_back(run)
    lending.tell_of_strangers(run)


def pause(run: Run) -> None:
    """Leave things so that the next run can go on. Only the saved state is trusted."""
    if not run.has_lost_folder:
        run.whole.state, run.whole.main = state.load(run.folder), Guard(run.whole.main.checkout, run.folder, 0)
    if run.state.is_live:
        _wind_down(run)


def _wind_down(first: Run) -> None:
    whole, jobs = first.whole, first.state.jobs
    whole.main.checkout.drop_stale_locks(whole.state.branch)
    # A commit that was on its way to the branch comes first, since the rest take the branch as it stands.
    for slot in sorted(jobs, key=lambda slot: jobs[slot].stage not in ("commit", "close")):
        job, run = jobs[slot], places.job_in(first, slot)
        places.make(run.home, run.checkout.top, job.base)
        run.checkout.drop_stale_locks(run.state.branch)
        protected.swap_back(run)
        if job.stage == "close" or (job.stage == "commit" and endings.is_committed(run)):
            run.checkout.return_to(run.branch, run.checkout.tip())
            endings.close(run)
            continue
        if job.carried and (conflict := endings.catch_up(run)):
            endings.remember(run, conflict)
        steps.settle(run)
        if job.stage == "aside":
            endings.put_aside(run)
            continue
        job.stage = "check" if job.stage in ("check", "commit") else "ready"
        if job.stage == "ready" and not job.failures and not run.work():
            endings.leave(run)
        elif slot:
            run.guard.end()
    steps.guard_the_store(first)
    endings.release(first)
    whole.main.end()
    whole.state.is_live = False
    first.save()
