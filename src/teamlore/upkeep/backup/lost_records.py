"""Find a copy of a record that the store no longer has: among the forgotten, or in a backup."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.upkeep.backup import backups, restore_plan, store_files, zip_file
from teamlore.upkeep.backup.store_files import FORGOTTEN, PRIVATE, kind_of, live_name, record_in
from teamlore.upkeep.backup.zip_file import Member


class Copy(NamedTuple):
    record: Record
    member: Member  # Under the name that it has when it is live.
    origin: str
    spent: tuple[str, ...]  # Files to remove once it is back.


def find(store: Store, name: str) -> Copy | None:
    """The latest copy of the record whose id starts with `name`."""
    copies = list(_forgotten(store, name))
    for backup in backups.listed(store):
        # A damaged backup must not hide the sound ones before it.
        with suppress(LoreError):
            copies = copies or list(_backed_up(store, backup.file, name))
    by_id = {copy.record.id: copy for copy in copies}
    if name not in by_id and len(by_id) > 1:
        raise LoreError(f"{name} names more than one record: {', '.join(sorted(by_id)[:6])}. Give more of the id.")
    return by_id.get(name) or next(iter(by_id.values()), None)


def _backed_up(store: Store, path: str, name: str) -> Iterator[Copy]:
    with zip_file.opened(path) as contents:
        unwanted = restore_plan.drawn_from_forgotten(store.place, contents)
        for held in filter(kind_of, contents.hashes):
            if not held.startswith(FORGOTTEN) and held not in unwanted:
                yield from _if_named(contents.read(held)._replace(name=live_name(held)), name, path)


def _forgotten(store: Store, name: str) -> Iterator[Copy]:
    paths, _ = store_files.find(store.place)
    for kept in (each for each in paths if each.startswith(FORGOTTEN)):
        path, note = paths[kept], paths.get(f"{PRIVATE}/origins/{kept.removeprefix(FORGOTTEN)}")
        data = files.read(path) or b""
        was = f"{os.fsdecode(files.read(note) or b'')}/{os.path.basename(path)}" if note else ""
        if not (store_files.belongs(was) and kind_of(was)):
            was = _earlier_name(store, kept, data) if any(_if_named(Member(kept, data), name, path)) else ""
        yield from _if_named(Member(live_name(was), data), name, path, (path, note) if note else (path,))


def _earlier_name(store: Store, kept: str, data: bytes) -> str:
    """For a record forgotten before its place was noted. One that git never saw may be private, so it stays so."""
    file = kept.removeprefix(FORGOTTEN)
    known = git.names(store.place.root, "log", "--all", "-z", "--format=", "--name-only", "--relative", "--", ".lore")
    if shared := next((each[1:] for each in known if each.endswith(f"/{file}") and kind_of(each[1:])), ""):
        return shared
    if b"\ntype:" in data:
        return f"{PRIVATE}/notes/{file}"
    raise LoreError(f"It is not known which folder {file} was in. Move it back from forgotten/ in the private folder.")


def _if_named(member: Member, name: str, origin: str, spent: tuple[str, ...] = ()) -> Iterator[Copy]:
    # Parsing is the slow part, and most files plainly have another id.
    is_another = b"\nid: " in member.data[:400] and name.encode() not in member.data
    if not is_another and (record := record_in(member.name, member.data)) and record.id.startswith(name):
        yield Copy(record, member, origin, spent)
