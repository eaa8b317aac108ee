"""Carry out one planned step. The lock is held for each alone, so a long tidy keeps no hook waiting."""

import os

from teamlore.conversations import storage
from teamlore.errors import LoreError
from teamlore.records import file as record_format
from teamlore.records.record import RETIRED, Record
from teamlore.records.stamp import digest as wording
from teamlore.store import archive, files, writes
from teamlore.store.archive_names import live_name
from teamlore.store.place import ARCHIVE
from teamlore.store.store import Store
from teamlore.upkeep.inventory import read_record


def save(store: Store, record: Record) -> Record:
    with store.place.lock():
        return writes.create(store, record)


def write_digest(store: Store, digest: Record) -> Record:
    with store.place.lock():
        if os.path.lexists(store.place.path(digest.file)):
            raise LoreError(f"{digest.file} is damaged or has lost links. Delete it, and tidy will write it again.")
        writes.put(store, digest, record_format.write(digest).encode(), expect=None)
    return digest


def put_away(store: Store, record: Record) -> Record:
    if record.kind == "session":
        return storage.put_away(store.place, record)
    with store.place.lock():
        data, current = writes.reread(store, record)
        if _judged_by(current) != _judged_by(record):
            raise LoreError(f"{record.file} changed while teamlore was tidying, so it was left for the next tidy.")
        if twin := _twin_of(store, current):
            writes.put(store, record, None, expect=data)
        return record._replace(file=twin or archive.put_away(store, record), archived=True)


def bring_back(store: Store, record: Record) -> Record:
    if record.kind == "session":
        return storage.bring_back(store.place, record)
    with store.place.lock():
        return archive.bring_back(store, record)


def give_way(store: Store, record: Record) -> Record:
    with store.place.lock():
        file = archive.give_way(store, record)
    # An id that comes from a file's name changes with it.
    name = live_name(file, record.kind, record.source)
    renamed = read_record(files.read(store.place.path(file)) or b"", name, record.kind) or record
    return record._replace(id=renamed.id, file=file)


def _twin_of(store: Store, digest: Record) -> str:
    """Another clone may have written this digest straight to the archive, and git may have changed its line endings."""
    if (digest.kind, digest.source) != ("digest", "store"):
        return ""
    file = digest.file.replace(".lore/", f".lore/{ARCHIVE}/", 1)
    twin = read_record(store.place.read(file) or b"", file, "digest")
    return file if twin and wording(twin) == wording(digest) else ""


def _judged_by(record: Record) -> tuple[object, ...]:
    return record.status in RETIRED, record.is_pinned, record.title, record.body, record.type, record.paths, record.task
