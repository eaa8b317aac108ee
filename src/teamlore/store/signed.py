"""Which verdicts were given in this clone, and which other shared records were written in it.

From another worktree, only those count. A stamp in a file proves nothing about where it was made: a stranger's pull
request can carry one.
"""

import os

from teamlore.model.actor import Actor
from teamlore.model.record import Record
from teamlore.store import files, private, worktrees
from teamlore.store.place import Place

FOLDER = "signed"


def is_decided(record: Record) -> bool:
    return record.kind in worktrees.SHARED_KINDS and record.status not in ("proposed", "open")


def is_shared(record: Record) -> bool:
    """Whether other worktrees read it."""
    return record.kind in worktrees.SHARED_KINDS or bool(record.task)


def vouch(place: Place, actor: Actor, record: Record, old: Record | None) -> None:
    """Mark a record that is about to replace `old`, if this write is what gives it its standing."""
    if old and _mark(old) == _mark(record):
        return
    was_ours = not old or bool(when(private.find(place), old))
    # An agent reports where a task stands, but cannot make one that came from elsewhere ready to run.
    reported = record.kind == "task" and (record.status != "todo" or bool(old and was_ours))
    if not actor.agent or (reported if is_decided(record) else was_ours):
        files.replace_disposable(os.path.join(private.writable(place), FOLDER, _mark(record)), b"")


def when(private_folder: str | None, record: Record) -> int:
    """The moment at which this version was marked, finer than a stamp's second. Zero if it was not."""
    try:
        return os.stat(os.path.join(private_folder or os.devnull, FOLDER, _mark(record))).st_mtime_ns
    except OSError:
        return 0


def _mark(record: Record) -> str:
    # Every hook loads this module, and few come here.
    from teamlore.formats.digest import digest
    from teamlore.model.ids import derived_id

    return f"{record.id}.{derived_id(record.status, record.settled, digest(record))}"
