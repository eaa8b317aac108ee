"""All that upkeep looks at, read once: records, conversations and digests, live and archived."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from teamlore.conversations import storage
from teamlore.errors import LoreError, Unreadable
from teamlore.records import conversation_file as session_format
from teamlore.records import file as record_format
from teamlore.records.conversation import Turn
from teamlore.records.record import FINISHED, RETIRED, Record
from teamlore.store import files, private, scan, usage, worktrees
from teamlore.store.index import Where
from teamlore.store.place import ARCHIVE, FOLDERS, PRIVATE_FOLDERS
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text.limits import RECORD_BYTES
from teamlore.text.plain import decode
from teamlore.upkeep.days import Calendar, calendar_of

_KINDS = ("decision", "note", "question", "task", "handoff")


class Move(NamedTuple):
    record: Record
    why: str

    def to_json(self) -> dict[str, Any]:
        return {**self.record.to_json(), "reason": self.why}


class Inventory(NamedTuple):
    store: Store
    calendar: Calendar
    records: list[Record]  # This checkout's and this clone's own. A file that cannot be parsed has none.
    events: list[usage.Event]  # Oldest first.
    used: dict[str, str]  # When each id was last given, found, read or restored here.
    restored: dict[str, str]
    forgotten: set[str]  # The ids of records that were removed as wrong.
    worktrees: list[str]  # The roots of this clone's other checkouts.

    def of(self, *kinds: str, archived: bool | None = False) -> list[Record]:
        """The records of these kinds that are not in the archive, those that are, or with None both."""
        return [each for each in self.records if each.kind in kinds and archived in (None, each.archived)]


def take(store: Store) -> Inventory:
    indexed = store.with_archive().read(lambda index: index.select(Where(kinds=_KINDS)))
    records = [each for each in indexed if each.is_here]
    # Conversations and digests are read from their files, so that tidying never has to index the archived ones.
    records += _digests(store, ".lore", "store")
    if folder := private.find(store.place):
        records += _digests(store, folder, "private")
        for file, archived in files_in(store, folder, PRIVATE_FOLDERS["session"]):
            with suppress(LoreError, OSError):
                records.append(storage.described(file)._replace(archived=archived))
    # Files that share an id wait for a person, like those that cannot be parsed.
    holders = Counter(each.id for each in records if not each.archived)
    records = sorted((each for each in records if holders[each.id] == (not each.archived)), key=lambda r: r.file)
    records = _dated_by_git(store, records)
    events = sorted(usage.events(store.place))
    used = {name: each.at for each in events for name in each.ids}
    restored = {name: each.at for each in events if each.what == "restored" for name in each.ids}
    set_aside = scan.listing(os.path.join(folder, "forgotten")).names if folder else []
    forgotten = {name.removesuffix(".md").rpartition("-")[2] for name in set_aside} - {each.id for each in records}
    others = [each.root for each in worktrees.others(store.place, None)]
    return Inventory(store, calendar_of(store), records, events, used, restored, forgotten, others)


def finished_at(record: Record) -> str:
    """When a record's work was over, or nothing when it is not a piece of finished work."""
    if record.status in (*FINISHED, "answered"):
        return record.settled or record.created
    is_done = record.type == "done" and record.status not in RETIRED
    return record.created if is_done or record.status == "closed" or record.kind == "session" else ""


def turns_of(conversation: Record) -> list[Turn]:
    with suppress(Unreadable, OSError):
        return session_format.read(decode(files.read(conversation.file) or b"").text, conversation.file)[1]
    return []


def read_record(data: bytes, file: str, kind: str) -> Record | None:
    with suppress(Unreadable):
        return record_format.read(decode(data).text, file, kind)[0]
    return None


def _dated_by_git(store: Store, records: list[Record]) -> list[Record]:
    """A task that a plan's file finished bears no date. It ended with the commit that says so."""
    imported = {each.file for each in records if each.status in FINISHED and each.moved and not each.moved.at}
    if not imported:
        return records
    log = ("log", "-z", "--relative", "--name-only", "--no-renames", "--format=/%at")
    days, at = dict[str, str](), ""
    for entry in git.names(store.place.root, *log, "--", f".lore/{FOLDERS['task']}"):
        if entry.startswith("/"):
            at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(int(entry[1:])))
        elif (file := entry.removeprefix("\n")) in imported:
            days.setdefault(file, at)
    return [_ended(each, days[each.file]) if each.file in days else each for each in records]


def _ended(task: Record, at: str) -> Record:
    return task._replace(extra={**task.extra, "moved": {**task.extra["moved"], "at": at}})


def _digests(store: Store, base: str, source: str) -> Iterator[Record]:
    for file, archived in files_in(store, base, FOLDERS["digest"]):
        with suppress(OSError):
            if digest := read_record(files.read(store.place.path(file), RECORD_BYTES) or b"", file, "digest"):
                yield digest._replace(source=source, archived=archived)


def files_in(store: Store, base: str, name: str) -> Iterator[tuple[str, bool]]:
    """The files of one folder and of its twin in the archive, each with whether it is archived."""
    for archived in (False, True):
        parts = (base, *[ARCHIVE] * archived, name, "")
        prefix = os.path.join(*parts) if os.path.isabs(base) else "/".join(parts)
        for file in (prefix + each for each in scan.listing(store.place.path(prefix)).names):
            path = store.place.path(file)
            if not os.path.islink(path) and (os.path.isabs(base) or files.inside(store.place.root, path)):
                yield file, archived
