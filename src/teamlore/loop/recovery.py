"""Stop tidily, and pick up after a run that could not."""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from teamlore.loop import endings, protected, start, state, steps
from teamlore.loop.guard import Guard
from teamlore.loop.run_context import Run
from teamlore.system import git

_BEAT_SECONDS = 1.0
_DYING_SECONDS = 3.0  # From the last beat until all that a killed run started has ended.
_ORPHAN_SECONDS = 1.5


@contextmanager
def heartbeat(run: Run) -> Iterator[None]:
    """Keep the lock's time fresh. After a kill, what changed later than that was the user's doing."""
    over = threading.Event()

    def beat() -> None:
        while not over.wait(_BEAT_SECONDS):
            with suppress(OSError):
                os.utime(run.lock)

    os.utime(run.lock)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def after_kill(run: Run) -> None:
    """Do for a killed run what it would have done on Ctrl-C."""
    if run.state.left is not None:
        return
    last_beat = os.stat(run.lock).st_mtime
    time.sleep(min(max(last_beat + _ORPHAN_SECONDS - time.time(), 0), _ORPHAN_SECONDS))
    since = last_beat + _DYING_SECONDS
    work = run.work()
    later = {file: how for file, how in work.items() if _changed(os.path.join(run.checkout.top, file)) > since}
    start.refuse_changes(run, [file for file, how in later.items() if how != "??"])
    run.state.theirs += later
    run.save()
    run.say("notice", "The last run did not stop tidily. Picking up where it was.")
    with heartbeat(run):
        _wind_down(run, since)


def pause(run: Run) -> None:
    """Leave things so that a person can work here, and the next run can go on. Only the saved state is trusted."""
    if not run.has_lost_folder:
        run.state, run.guard = state.load(run.folder), Guard(run.store.place, run.folder, run.checkout.look_again)
    if run.state.left is None:
        _wind_down(run, math.inf)


def _wind_down(run: Run, since: float) -> None:
    checkout = run.checkout
    checkout.look_again()
    checkout.drop_stale_locks(run.state.branch, min(since, time.time()))
    if job := run.state.job:
        protected.swap_back(run)
        if job.stage == "commit" and git.branch(checkout.top) == run.state.branch and endings.is_committed(run):
            checkout.return_to(run.state.branch, checkout.tip())
            endings.close(run)
        else:
            steps.settle(run, lambda path: _changed(path) > since)
            if job.stage == "aside":
                endings.put_aside(run)
            job.held, job.plan_files = {}, {}  # Until the next turn, the files are the user's to change.
            job.stage = "check" if job.stage in ("check", "commit") else "ready"
    run.guard.end()
    endings.release(run)
    run.state.left = run.versions(run.work())
    if (job := run.state.job) and job.stage == "ready" and not job.failures and not run.state.left:
        run.state.job = None
    run.save()
    run.guard.copies.clear()


def _changed(path: str) -> float:
    """When a file last changed. For one that is gone, its folder tells."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    status = os.lstat(path)
    return max(status.st_mtime, status.st_ctime)
