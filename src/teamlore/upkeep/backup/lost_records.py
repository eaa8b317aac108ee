"""Find a copy of a record that the store no longer has: among the forgotten, or in a backup."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.upkeep.backup import restore_plan, store_files, write, zip_file
from teamlore.upkeep.backup.held_records import FORGOTTEN, kind_of, live_name, record_in
from teamlore.upkeep.backup.store_files import PRIVATE
from teamlore.upkeep.backup.zip_file import Member


class Copy(NamedTuple):
    record: Record
    member: Member  # Under the name that it has when it is live.
    origin: str
    spent: tuple[str, ...] = ()  # Files to remove once it is back.


def find(store: Store, name: str) -> Copy | None:
    """The latest copy of the record whose id starts with `name`."""
    if copies := _forgotten(store, name):
        return _only(copies, name)
    for each in write.listed(store):
        # A damaged backup must not hide the sound ones before it.
        with suppress(LoreError), zip_file.opened(each.file) as contents:
            unwanted = restore_plan.drawn_from_forgotten(store.place, contents)
            names = (n for n in contents.hashes if kind_of(n) and not n.startswith(FORGOTTEN) and n not in unwanted)
            members = (contents.read(n)._replace(name=live_name(n)) for n in names)
            copies = [Copy(record, member, each.file) for member in members if (record := _named(member, name))]
        if copies:
            return _only(copies, name)
    return None


def _forgotten(store: Store, name: str) -> list[Copy]:
    paths, copies = store_files.find(store.place).paths, []
    for kept, path in paths.items():
        if not kept.startswith(FORGOTTEN):
            continue
        data, note = files.read(path) or b"", paths.get(f"{PRIVATE}/origins/{kept.removeprefix(FORGOTTEN)}")
        was = f"{os.fsdecode(files.read(note) or b'')}/{os.path.basename(path)}" if note else ""
        if not (store_files.belongs(was) and kind_of(was)):
            was = _earlier_name(store, kept, data) if _named(Member(kept, data), name) else ""
        if was and (record := _named(member := Member(live_name(was), data), name)):
            copies.append(Copy(record, member, path, (path, note) if note else (path,)))
    return copies


def _earlier_name(store: Store, kept: str, data: bytes) -> str:
    """For a record forgotten before its place was noted. One that git never saw may be private, so it stays so."""
    file = kept.removeprefix(FORGOTTEN)
    known = git.names(store.place.root, "log", "--all", "-z", "--format=", "--name-only", "--relative", "--", ".lore")
    if shared := next((each[1:] for each in known if each.endswith(f"/{file}") and kind_of(each[1:])), ""):
        return shared
    if b"\ntype:" in data:
        return f"{PRIVATE}/notes/{file}"
    raise LoreError(f"It is not known which folder {file} was in. Move it back from forgotten/ in the private folder.")


def _named(member: Member, name: str) -> Record | None:
    # Parsing is the slow part, and most files plainly have another id.
    if b"\nid: " in member.data[:400] and name.encode() not in member.data:
        return None
    record = record_in(member.name, member.data)
    return record if record and record.id.startswith(name) else None


def _only(copies: Iterable[Copy], name: str) -> Copy:
    by_id = {copy.record.id: copy for copy in copies}
    if name not in by_id and len(by_id) > 1:
        raise LoreError(f"{name} names more than one record: {', '.join(sorted(by_id)[:6])}. Give more of the id.")
    return by_id.get(name) or next(iter(by_id.values()))
