"""Move a record's file into the archive and out again. Its bytes never change."""

import os

from teamlore.errors import LoreError
from teamlore.records.record import Record
from teamlore.store import files, writes
from teamlore.store.archive_names import archived_name, live_name
from teamlore.store.store import Store
from teamlore.text.ids import derived_id


def put_away(store: Store, record: Record) -> str:
    """Returns the file's new name. The caller holds the lock."""
    if record.archived:
        return record.file
    if not record.is_here:
        raise LoreError(f"{record.file} is not in this store, so it cannot be archived.")
    file = archived_name(record)
    held = files.read(store.place.path(file))
    if held is not None and held != files.read(store.place.path(record.file)):
        raise LoreError(f"{record.file} and {file} differ, so both were left. Remove the one that you do not want.")
    _move(store, record, file)
    return file


def bring_back(store: Store, record: Record) -> Record:
    """The record as it reads once it is live again. The caller holds the lock."""
    file = live_name(record.file, record.kind, record.source)
    if file == record.file:
        return record
    if os.path.lexists(store.place.path(file)):
        raise LoreError(f"{file} is there already, and was left as it is. The archived copy is {record.file}.")
    _move(store, record, file)
    return writes.indexed(store, [record._replace(file=file, archived=False)])[0]


def give_way(store: Store, record: Record) -> str:
    """Give an archived file a name of its own, the same in every clone. The caller holds the lock."""
    stem, ending = os.path.splitext(record.file)
    file = f"{stem}-{derived_id(record.created, record.title, record.body)}{ending}"
    while os.path.lexists(store.place.path(file)):
        file = f"{os.path.splitext(file)[0]}-2{ending}"
    _move(store, record, file)
    return file


def _move(store: Store, record: Record, file: str) -> None:
    source, target = store.place.path(record.file), store.place.path(file)
    if record.source == "store" and not all(files.inside(store.place.root, path) for path in (source, target)):
        raise LoreError(f"{record.file} or {file} leads out of the repository through a link, so it was not moved.")
    keep = f"{record.file.rpartition('/')[0]}/.gitkeep"
    if record.source == "store" and not os.path.lexists(store.place.path(keep)):
        # Git takes a folder whose last file moved for one that was renamed, and moves other branches' new files too.
        store.place.write(keep, b"", expect=None)
    files.move(source, target)
    if record.source == "store":
        store.place.tell_loop(record.file, None)
        store.place.tell_loop(file, files.read(target))
