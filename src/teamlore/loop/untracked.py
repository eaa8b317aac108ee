"""The user's files that git does not track, and so could not bring back after a `git clean`."""

import os
from collections.abc import Callable

from teamlore.loop import scripts
from teamlore.loop.copies import version_of
from teamlore.loop.run_context import Run, few

_MOST_FILES = 2000
_MOST_BYTES = 50 << 20


def hold(run: Run) -> None:
    """Copy them before a turn, the smallest first. Those that the guard watches are its business."""
    watched = run.guard.watch.versions if run.guard.watch else {}
    more = [file for file in run.state.theirs if file.rpartition("/")[2].startswith(".env") or scripts.is_log(file)]
    wanted = (
        file for file in {*run.state.untracked, *more} if not run.is_record(file) and run.from_root(file) not in watched
    )
    sizes = sorted((os.lstat(path).st_size, file) for file in wanted if os.path.lexists(path := _path(run, file)))
    run.job.held, room = {}, _MOST_BYTES
    for size, file in sizes[:_MOST_FILES]:
        if (room := room - size) >= 0 and (version := run.guard.copies.take(_path(run, file))):
            run.job.held[file] = version


def restore(run: Run, is_persons: Callable[[str], bool]) -> None:
    """Put back those that are gone. An edit may be the work, so it stays, and the old version is kept aside."""
    job, copies = run.job, run.guard.copies
    now = {file: copies.take(_path(run, file)) for file in job.held}
    changed = [file for file in sorted(now) if now[file] != job.held[file] and not is_persons(_path(run, file))]
    gone = [file for file in changed if _is_free(_path(run, file))]
    for file in gone:
        copies.put(_path(run, file), job.held[file])
    if gone:
        run.notice(f"Untracked files of yours were removed during {job.id}, and are back: {few(gone)}.")
        _leave_out(run, {job.held[file] for file in gone if copies.data(job.held[file])})
    if edited := [file for file in changed if file not in gone and not scripts.is_log(file)]:
        for file in edited:
            copies.put(run.guard.place_for(file), job.held[file])
        job.held = {file: version for file, version in job.held.items() if file not in edited}
        job.held |= {file: now[file] for file in edited if now[file]}
        run.notice(
            f"Untracked files of yours changed during {job.id}, and that is in no commit: {few(edited)}. "
            f"What they held before is in {run.guard.displaced}."
        )
    if changed:
        run.save()


def _leave_out(run: Run, versions: set[str]) -> None:
    """A file that was only moved is still the user's."""
    moved = [file for file, how in run.work().items() if how == "??" and version_of(_path(run, file)) in versions]
    if moved:
        run.state.theirs += moved
        run.notice(f"Moved untracked files of yours are in no commit: {few(moved)}.")


def _is_free(path: str) -> bool:
    """Whether a file could be made there, and nothing else would have to give way."""
    if os.path.lexists(path):
        return False
    folder = os.path.dirname(path)
    return (os.path.isdir(folder) and not os.path.islink(folder)) or _is_free(folder)


def _path(run: Run, file: str) -> str:
    return os.path.join(run.checkout.top, file)
