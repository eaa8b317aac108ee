"""Bring back a record or a whole backup, byte for byte, and never over newer work."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any, NamedTuple

from teamlore.conversations import storage
from teamlore.errors import BadUsage, LoreError
from teamlore.memory import find, inputs
from teamlore.records.record import Record
from teamlore.store import archive, files, private, usage
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.text.ids import is_id
from teamlore.upkeep.backup import lost_records, restore_plan, write, zip_file
from teamlore.upkeep.backup.store_files import PRIVATE, SHARED
from teamlore.upkeep.backup.zip_file import Member

_WRITERS = 16


class Skipped(NamedTuple):
    file: str
    why: str


class Restored(NamedTuple):
    origin: str  # "archive", or the file that it came from. Empty for a record that was here all along.
    restored: tuple[str, ...] = ()  # Files, named as a record's is.
    skipped: tuple[Skipped, ...] = ()
    unchanged: int = 0
    record: Record | None = None
    dry_run: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            **self._asdict(),
            "origin": self.origin or None,
            "restored": list(self.restored),
            "skipped": [each._asdict() for each in self.skipped],
            "record": self.record.to_json() if self.record else None,
        }


def restore(store: Store, name: str, *, dry_run: bool = False) -> Restored:
    """`name` is a record's id, a zip's path, or the name of one of this clone's backups. `.lore` need not exist."""
    if name.lower().endswith(".zip") or os.path.isfile(name) or not is_id(name.strip().strip("[]")):
        return _whole(store, _zip(store, name), dry_run)
    if not os.path.isdir(store.place.lore):
        raise LoreError(
            f"{store.place.root} has no store. Restore a whole backup: `teamlore backup --list` shows them."
        )
    done = _one(store, name.strip().strip("[]"), dry_run)
    if done.record and done.origin and not dry_run:
        usage.note(store.place, "restored", [done.record.id])
        return done._replace(record=find.show(store, done.record.id))
    return done


def _zip(store: Store, name: str) -> str:
    places = (os.path.expanduser(name), os.path.join(store.folder, name))
    known = (each.file for each in write.listed(store) if os.path.basename(each.file) == name)
    if found := next(filter(os.path.isfile, places), None) or next(known, None):
        return os.path.abspath(found)
    error = LoreError if name.strip() else BadUsage
    raise error(f"{name!r} is neither a record's id nor a file. `teamlore backup --list` shows the backups.")


def _whole(store: Store, path: str, dry_run: bool) -> Restored:
    place = store.place
    with zip_file.opened(path) as contents:
        zip_file.verify(contents)
        if not dry_run:
            # Anyone can make a zip, and one may hold accepted rules, check commands and settings.
            inputs.require_person(store, "restore", path)
            os.makedirs(place.lore, exist_ok=True)
        with nullcontext() if dry_run else place.lock():
            steps = restore_plan.plan(place, contents)
            wanted = [step for step in steps if not step.skip]
            base = _private_folder(place, (step.name for step in wanted), dry_run)
            # Each write waits for the disk, and many can wait together.
            with ThreadPoolExecutor(_WRITERS) as pool:
                list(
                    pool.map(
                        lambda step: _put(place, base, contents.read(step.name), step.over), () if dry_run else wanted
                    )
                )
        restored = tuple(_shown(place, base, step.name) for step in wanted)
        skipped = tuple(Skipped(_shown(place, base, step.name), step.skip) for step in steps if step.skip)
        return Restored(path, restored, skipped, len(contents.hashes) - len(steps), None, dry_run)


def _one(store: Store, name: str, dry_run: bool) -> Restored:
    try:
        record = find.show(store, name)
        if not record.is_here:
            raise LoreError(
                f"{record.id} is read from {record.origin or record.file}, and this store has no copy of it."
            )
    except BadUsage:
        raise
    except LoreError as error:
        if copy := lost_records.find(store, name):
            return _from_copy(store, copy, dry_run)
        raise LoreError(f"{error} The forgotten records and the backups were searched too.") from None
    if not record.archived:
        return Restored("", unchanged=1, record=record, dry_run=dry_run)
    if record.kind == "session" and not dry_run:
        record = storage.bring_back(store.place, record)
    elif not dry_run:
        with store.place.lock():
            record = archive.bring_back(store, record)
    return Restored("archive", (record.file,), record=record, dry_run=dry_run)


def _from_copy(store: Store, copy: lost_records.Copy, dry_run: bool) -> Restored:
    place, name = store.place, copy.member.name
    file = _shown(place, base := _private_folder(place, [name], dry_run), name)
    if copy.record.accepted:
        # Nothing vouches for a stamp in a file that git has never seen.
        inputs.require_person(store, "restore", copy.record.id)
    with nullcontext() if dry_run else place.lock():
        if os.path.lexists(place.path(file)):
            raise LoreError(f"{file} is there, and is never overwritten. Move it away, and run this again.")
        if not dry_run:
            _put(place, base, copy.member, None)
            for path in copy.spent:
                files.replace(path, None, expect=files.read(path), scratch=os.path.dirname(path))
    return Restored(copy.origin, (file,), record=copy.record._replace(file=file), dry_run=dry_run)


def _private_folder(place: Place, names: Iterable[str], dry_run: bool) -> str:
    """It is made only if something is to go in it."""
    needed = not dry_run and any(not name.startswith(SHARED) for name in names)
    return private.writable(place) if needed else private.find(place) or PRIVATE


def _put(place: Place, base: str, member: Member, over: bytes | None) -> None:
    path = restore_plan.target(place, base, member.name)
    if member.name.startswith(SHARED):
        place.write(f".{member.name}", member.data, expect=over)
    else:
        files.replace(path, member.data, expect=over, scratch=base)
    if member.executable:
        mode = os.stat(path).st_mode
        os.chmod(path, mode | (mode & 0o444) >> 2)


def _shown(place: Place, base: str, name: str) -> str:
    return f".{name}" if name.startswith(SHARED) else restore_plan.target(place, base, name)
