"""Bring back a record or a whole backup, byte for byte, and never over newer work."""

import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.hosts.environment import actor_in
from teamlore.memory import find, inputs
from teamlore.records.record import Record
from teamlore.store import files, private, usage
from teamlore.store.place import Place, find_or_choose
from teamlore.store.store import Store
from teamlore.text.ids import is_id
from teamlore.upkeep import steps
from teamlore.upkeep.backup import backups, lost_records, restore_plan, zip_file
from teamlore.upkeep.backup.store_files import PRIVATE, SHARED, file_of
from teamlore.upkeep.backup.zip_file import Member

_WRITERS = 16


class Restored(NamedTuple):
    origin: str  # "archive", or the file that it came from. Empty for a record that was here all along.
    restored: tuple[str, ...] = ()  # Files, named as a record's is.
    skipped: tuple[tuple[str, str], ...] = ()  # Each file, and why.
    unchanged: int = 0
    record: Record | None = None
    dry_run: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            **self._asdict(),
            "origin": self.origin or None,
            "restored": list(self.restored),
            "skipped": [{"file": file, "why": why} for file, why in self.skipped],
            "record": self.record.to_json() if self.record else None,
        }


@contextmanager
def even_if_deleted(folder: str) -> Iterator[Store]:
    """The store at `folder`, or the place for one, which is left without `.lore` unless something is put there."""
    place = find_or_choose(folder)
    existed = os.path.lexists(place.lore)
    try:
        yield Store(place, actor_in(os.environ), os.path.realpath(folder))
    finally:
        # Looking for the private folder leaves a pointer in .lore/local.
        if not existed and os.path.isdir(place.lore) and set(os.listdir(place.lore)) <= {"local"}:
            shutil.rmtree(place.lore)


def restore(store: Store, name: str, *, dry_run: bool = False) -> Restored:
    """`name` is a record's id, a zip's path, or the name of one of this clone's backups. `.lore` need not exist."""
    bare_id = name.strip().strip("[]")
    if name.lower().endswith(".zip") or os.path.isfile(name) or not is_id(bare_id):
        return _whole(store, _zip(store, name), dry_run)._replace(dry_run=dry_run)
    if not os.path.isdir(store.place.lore):
        raise LoreError(f"{store.place.root} has no store. Restore a whole backup, from `teamlore backup --list`.")
    done = _one(store, bare_id, dry_run)
    if done.record and done.origin and not dry_run:
        usage.note(store.place, "restored", [done.record.id])
        return done._replace(record=find.show(store, done.record.id))
    return done._replace(dry_run=dry_run)


def _zip(store: Store, name: str) -> str:
    known = (path for path in backups.zips(store.place) if os.path.basename(path) == name)
    for path in filter(os.path.isfile, (os.path.expanduser(name), os.path.join(store.folder, name), *known)):
        return os.path.abspath(path)
    error = LoreError if name.strip() else BadUsage
    raise error(f"{name!r} is neither a record's id nor a file. `teamlore backup --list` shows the backups.")


def _whole(store: Store, path: str, dry_run: bool) -> Restored:
    place = store.place
    with zip_file.opened(path) as contents:
        held = contents.verify()
        if not dry_run:
            # Anyone can make a zip, and one may hold accepted rules, check commands and settings.
            inputs.require_person(store, "restore", path)
            os.makedirs(place.lore, exist_ok=True)
        with nullcontext() if dry_run else place.lock():
            obstacles = restore_plan.obstacles(place, contents)
            wanted = [name for name, why in obstacles.items() if not why]
            base = _private_folder(place, wanted, dry_run)
            # Each write waits for the disk, and many can wait together.
            with ThreadPoolExecutor(_WRITERS) as pool:
                list(pool.map(lambda name: _put(place, base, contents.read(name)), () if dry_run else wanted))
    skipped = tuple((file_of(name, base), why) for name, why in obstacles.items() if why)
    return Restored(path, tuple(file_of(name, base) for name in wanted), skipped, held - len(obstacles))


def _one(store: Store, name: str, dry_run: bool) -> Restored:
    try:
        record = find.show(store, name)
        if not record.is_here:
            raise LoreError(f"{record.id} is read from {record.origin or record.file}, and this store has no copy.")
    except BadUsage:
        raise
    except LoreError as error:
        if copy := lost_records.find(store, name):
            return _from_copy(store, copy, dry_run)
        raise LoreError(f"{error} The forgotten records and the backups were searched too.") from None
    if not record.archived:
        return Restored("", unchanged=1, record=record)
    if not dry_run:
        record = steps.bring_back(store, record)
    return Restored("archive", (record.file,), record=record)


def _from_copy(store: Store, copy: lost_records.Copy, dry_run: bool) -> Restored:
    place, name = store.place, copy.member.name
    file = file_of(name, base := _private_folder(place, [name], dry_run))
    if copy.record.accepted:
        # Nothing vouches for a stamp in a file that git has never seen.
        inputs.require_person(store, "restore", copy.record.id)
    with nullcontext() if dry_run else place.lock():
        if os.path.lexists(place.path(file)):
            raise LoreError(f"{file} is there, and is never overwritten. Move it away, and run this again.")
        if not dry_run:
            _put(place, base, copy.member)
            for path in copy.spent:
                files.discard(path)
    return Restored(copy.origin, (file,), record=copy.record._replace(file=file))


def _private_folder(place: Place, names: Sequence[str], dry_run: bool) -> str:
    """It is made only if something is to go in it."""
    needed = not dry_run and any(name.startswith(PRIVATE) for name in names)
    return private.writable(place) if needed else private.find(place) or PRIVATE


def _put(place: Place, base: str, member: Member) -> None:
    file = file_of(member.name, base)
    if member.name.startswith(SHARED):
        place.write(file, member.data, expect=restore_plan.replaceable(place, member.name))
    else:
        files.replace(file, member.data, expect=None, scratch=base)
    if member.executable:
        mode = os.stat(place.path(file)).st_mode
        os.chmod(place.path(file), mode | (mode & 0o444) >> 2)
