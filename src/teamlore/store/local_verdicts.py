"""Which verdicts were given in this clone, and which other shared records were written in it.

From another worktree, only those count. A stamp in a file proves nothing about where it was made: a stranger's pull
request can carry one.
"""

import os
from contextlib import suppress

from teamlore.errors import Unreadable
from teamlore.records import file as record_format
from teamlore.records.actor import Actor
from teamlore.records.record import Record
from teamlore.records.stamp import digest
from teamlore.store import files, private, worktrees
from teamlore.store.place import Place
from teamlore.text.ids import derived_id
from teamlore.text.plain import decode


def is_decided(record: Record) -> bool:
    return record.kind in worktrees.SHARED_KINDS and record.status not in ("proposed", "open")


def is_shared(record: Record) -> bool:
    """Whether other worktrees read it."""
    return record.kind in worktrees.SHARED_KINDS or bool(record.task)


def vouch(place: Place, actor: Actor, record: Record, data: bytes, old: Record | None) -> None:
    """Mark a record that is about to replace `old`, if this write is what gives it its standing.

    A rule's mark holds its bytes, so that it still binds elsewhere after its file is edited by hand.
    """
    if old and _mark(old) == _mark(record):
        return
    was_ours = not old or bool(when(private.find(place), old))
    # An agent reports where a task stands, but cannot make one that came from elsewhere ready to run.
    reported = record.kind == "task" and (record.status != "todo" or bool(old and was_ours))
    if not actor.agent or (reported if is_decided(record) else was_ours):
        path = os.path.join(private.writable(place), private.SIGNED, _mark(record))
        files.replace_disposable(path, data if record.is_rule else b"")


def when(private_folder: str | None, record: Record) -> int:
    """The moment at which this version was marked, finer than a stamp's second. Zero if it was not."""
    try:
        return os.stat(os.path.join(private_folder or os.devnull, private.SIGNED, _mark(record))).st_mtime_ns
    except OSError:
        return 0


def before_edit(private_folder: str | None, rule: Record) -> Record | None:
    """The rule as a person accepted it in this clone, if its file has been edited since."""
    if not (private_folder and rule.is_rule and rule.edited and rule.accepted):
        return None
    with suppress(OSError, Unreadable):
        if data := files.read(os.path.join(private_folder, private.SIGNED, _mark(rule, rule.accepted.digest))):
            accepted = record_format.read(decode(data).text, rule.file_in_repository, rule.kind)[0]
            if not accepted.edited:
                return accepted._replace(file=rule.file, source=rule.source, origin=rule.origin)
    return None


def _mark(record: Record, said: str = "") -> str:
    return f"{record.id}.{derived_id(record.status, record.settled, said or digest(record))}"
