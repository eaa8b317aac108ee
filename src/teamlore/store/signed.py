"""Which verdicts were given in this clone. From another worktree, only those count.

A stamp in a file proves nothing about where it was made: a stranger's pull request can carry one.
"""

import os

from teamlore.formats.digest import digest
from teamlore.model.ids import derived_id
from teamlore.model.record import Record
from teamlore.store import files, private
from teamlore.store.place import Place

_FOLDER = "signed"
_UNDECIDED = ("proposed", "open", "active")


def verdict(record: Record) -> str:
    """A name for what has been settled about a record, and for what it said then. Empty if nothing has."""
    if record.status in _UNDECIDED:
        return ""
    return derived_id(record.id, record.status, record.settled, digest(record))


def note(place: Place, record: Record) -> None:
    files.replace_disposable(os.path.join(private.writable(place), _FOLDER, f"{record.id}.{verdict(record)}"), b"")


def when(private_folder: str | None, record: Record) -> int:
    """The moment at which this verdict was given here, finer than a stamp's second. Zero if it was not."""
    try:
        return os.stat(
            os.path.join(private_folder or os.devnull, _FOLDER, f"{record.id}.{verdict(record)}")
        ).st_mtime_ns
    except OSError:
        return 0
