"""The person's store, as a run meets it: what is not committed is lent to the run, and the rest is only watched."""

import hashlib
import os

from teamlore.loop import forgery, progress, state
from teamlore.loop.checkout import store_files
from teamlore.loop.guard import content
from teamlore.loop.run_context import Run, few
from teamlore.records.record import Record
from teamlore.store import run_watch
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.tasks import task_list

_LENT, _SEEN, _JOURNAL = "lent.json", "seen.json", "witnessed-at-home"


def borrow(run: Run) -> None:
    """Copy the person's uncommitted records and settings, apart from those that the run has changed itself."""
    home, main = run.home.place, run.whole.main
    if run.whole.options.here:
        return
    span = f"{run.whole.persons.tip() or run.state.tip}...HEAD"
    committed = git.names(main.place.root, "diff", "-z", "--name-only", "--relative", span, "--", ".lore")
    own = {*committed, *main.checkout.records()}
    _copy(run, {file: content(home.path(file)) for file in run.whole.persons.records() if file not in own})
    run_watch.watch(home.root, os.path.join(run.folder, _JOURNAL))
    state.write(run.folder, _SEEN, {file: _version(content(home.path(file))) for file in store_files(home.root)})


def adopt(run: Run) -> Record:
    """The task in hand, as a file of the run's own, so that nobody has to write in the person's checkout."""
    task = task_list.named(run.store, run.job.id)
    if task.source == "worktree":
        _copy(run, {task.file_in_repository: content(task.file)})
        task = task_list.named(run.store, task.id)
    return task


def unchanged(run: Run) -> list[str]:
    """The lent files that are still only the person's."""
    lent = progress.load(run.folder, _LENT)
    return [file for file in lent if _version(content(run.store.place.path(file))) == lent[file]]


def give_back(run: Run) -> None:
    """A copy that stayed would outlive the person's next change to its original."""
    checkout, lent = run.whole.main.checkout, set(unchanged(run))
    if lent:
        checkout.look_again()
        checkout.revert_records(lent)
        state.write(run.folder, _LENT, {})


def tell_of_strangers(run: Run) -> None:
    """An agent can write in the person's store too. The run does not believe that, but the next one would."""
    home, journal, seen = run.home.place, os.path.join(run.folder, _JOURNAL), progress.load(run.folder, _SEEN)
    if not seen:
        return
    seen |= {file: _version(data) for file, data in run_watch.written(journal).items()}
    now = {file: content(home.path(file)) for file in store_files(home.root)}
    changed = [file for file, data in now.items() if _version(data) != seen.get(file) and forgery.binds(file, data)]
    if changed:
        run.notice(
            f"These changed in your checkout during the run, and not by a command of yours: {few(changed)}. "
            "If that was not your editor or git, an agent did it: read them before the next run."
        )
    run_watch.stop(home.root)
    run_watch.forget(journal)
    state.write(run.folder, _SEEN, {})


def write(place: Place, file: str, data: bytes | None) -> None:
    if data != (before := place.read(file)):
        with place.lock():
            place.write(file, data, expect=before)


def _copy(run: Run, files: dict[str, bytes | None]) -> None:
    versions = {file: _version(data) for file, data in files.items()}
    state.write(run.folder, _LENT, progress.load(run.folder, _LENT) | versions)
    for file, data in files.items():
        write(run.store.place, file, data)
    run.whole.main.checkout.look_again()


def _version(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
