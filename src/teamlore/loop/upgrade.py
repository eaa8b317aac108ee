"""Take over a task that the first release left half done. It kept a copy of each file that it guarded."""

import os

from teamlore.errors import LoreError
from teamlore.loop import progress, state
from teamlore.loop.guard import Watch, content
from teamlore.loop.run_context import Run, few
from teamlore.store import run_watch
from teamlore.system import git

_DYING_SECONDS = 3  # It touched its lock every second, so what changed later than this is the person's doing.


def take_over(run: Run) -> None:
    old, checkout = progress.load(run.folder, state.FILE), run.checkout
    if "left" not in old or not run.state.jobs:
        return
    if run.whole.options.here and git.branch(checkout.top) != run.state.branch:  # The person has moved on.
        run.state.jobs, run.state.is_live = {}, False
        run.save()
        return
    ended, work = os.path.getmtime(run.lock) + _DYING_SECONDS, run.work()
    later = [file for file in checkout.status().changed if _changed(os.path.join(checkout.top, file)) > ended]
    theirs = [file for file in work if (file in later if run.state.is_live else file not in old["left"])]
    if edited := [file for file in theirs if work[file] != "??"]:
        raise LoreError(f"The last run's work is in {checkout.top}, and so is yours. Commit or stash {few(edited)}.")
    run.job.foreign += theirs
    if not run.state.is_live or int(checkout.ask("log", "-1", "--format=%ct") or 0) > ended:
        run.job.base = run.state.tip = checkout.tip()
    if run.state.is_live:
        _restore(run, old["job"].get("held", {}), old["job"].get("swapped", {}))
        _resume_guard(run, list(map(checkout.from_root, later)))
    run.save()


def _restore(run: Run, untracked: dict[str, str], tests: dict[str, str]) -> None:
    """The person's untracked files that the agent removed, and the agent's tests that had made way for the old ones."""
    gone = {file: each for file, each in untracked.items() if not os.path.lexists(os.path.join(run.checkout.top, file))}
    for file, data in _copies(run, gone | tests).items():
        run.guard.write(run.checkout.from_root(file), data)


def _resume_guard(run: Run, later: list[str]) -> None:
    if old := progress.load(run.folder, "guard.json"):
        kept = _copies(run, old["versions"]) | run_watch.written(os.path.join(run.folder, "witnessed"))
        kept |= {file: content(run.guard.place.path(file)) for file in later}
        run.guard.save(Watch(old["task"], old["named"], old["protect"], old["to_write"]), kept)


def _copies(run: Run, versions: dict[str, str]) -> dict[str, bytes | None]:
    """A version is a file's kind and its hash. For a link, or a copy that is gone, git's word stands."""
    held = {file: content(os.path.join(run.folder, "copies", version)) for file, version in versions.items()}
    return {file: data for file, data in held.items() if data is not None and not versions[file].startswith("link")}


def _changed(path: str) -> float:
    """For a file that is gone, its folder tells."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime
