"""Write a verified zip of the whole store into the private folder, and thin the old ones."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from teamlore.conversations import spool
from teamlore.errors import LoreError
from teamlore.store import files, modes, private
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.upkeep.backup import store_files, zip_file

FOLDER = "backups"
_NAME = re.compile(r"teamlore-(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d)Z(?:-(\d+))?\.zip")
_PARTIAL = "partial.tmp"
_LATEST_KEPT = 5
_MONTHS_KEPT = 12
_WAIT_SECONDS = 600


class Backup(NamedTuple):
    file: str
    created: str
    bytes: int
    files: int = 0  # This and the rest are known only of a backup that was just written.
    left_out: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()  # Older backups that were thinned out.

    def to_json(self) -> dict[str, Any]:
        if not self.files:
            return {"file": self.file, "created": self.created, "bytes": self.bytes}
        return {**self._asdict(), "left_out": list(self.left_out), "removed": list(self.removed)}


def write(store: Store) -> Backup:
    """It needs no lock on the store, so the caller may hold that, and nobody waits for a long backup."""
    base = private.writable(store.place)
    if base == private.spool(store.place):
        raise LoreError(
            f"Backups are kept under {private.home()}, which cannot be written from here. "
            "Run this outside the sandbox, or set TEAMLORE_HOME."
        )
    spool.drain(store.place)
    folder, created = os.path.join(base, FOLDER), clock.stamp()
    modes.make_folder(folder)
    partial = os.path.join(folder, _PARTIAL)
    left_out: list[str] = []
    with files.locked(os.path.join(folder, "lock"), _WAIT_SECONDS):
        try:
            number = _pack(partial, lambda: _members(store.place, left_out), created)
            file = _free_name(store, folder, created)
            os.replace(partial, file)
        except OSError as error:
            raise LoreError(
                f"No backup was written: {error.filename or folder}: {error.strerror}. Earlier ones are as they were."
            ) from error
        finally:
            with suppress(OSError):
                os.remove(partial)
        removed = [each.file for each in _surplus(listed(store), created) if each.file != file]
        for old in removed:
            os.remove(old)
    return Backup(file, created, os.path.getsize(file), number, tuple(left_out), tuple(removed))


def listed(store: Store) -> list[Backup]:
    """This clone's backups, the latest first. A file that a person has renamed is theirs, and is not among them."""
    base = private.find(store.place)
    folder = os.path.join(base, FOLDER) if base else ""
    found = []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if parts := _NAME.fullmatch(name):
            with suppress(FileNotFoundError):
                path = os.path.join(folder, name)
                backup = Backup(path, f"{parts[1]}:{parts[2]}:{parts[3]}Z", os.path.getsize(path))
                found.append((backup.created, int(parts[4] or 1), backup))
    return [backup for *_, backup in sorted(found, reverse=True)]


def last(store: Store) -> str:
    """When the latest backup was written, or nothing. One dated by a clock that ran fast does not count."""
    now = clock.stamp()
    return next((each.created for each in listed(store) if each.created <= now), "")


def zips(base: str) -> list[str]:
    """Every backup in a private folder, renamed ones too, the oldest first."""
    folder = os.path.join(base, FOLDER)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.lower().endswith(".zip")]


def rewrite(base: str, change: Callable[[str, bytes], bytes | None]) -> list[str]:
    """Change or drop files in every backup. Returns the backups that are damaged, and so were left as they are."""
    folder, damaged = os.path.join(base, FOLDER), []
    modes.make_folder(folder)
    partial = os.path.join(folder, _PARTIAL)
    with files.locked(os.path.join(folder, "lock"), _WAIT_SECONDS):
        try:
            for path in zips(base):
                try:
                    _rewrite(path, partial, change)
                except LoreError:
                    damaged.append(path)
        except OSError as error:
            raise LoreError(f"Could not rewrite the backups in {folder}: {error.strerror}. Try again.") from error
        finally:
            with suppress(OSError):
                os.remove(partial)
    return damaged


def _rewrite(path: str, partial: str, change: Callable[[str, bytes], bytes | None]) -> None:
    with zip_file.opened(path) as contents:

        def members() -> Iterator[zip_file.Member]:
            for member in map(contents.read, contents.hashes):
                if (data := change(member.name, member.data)) is not None:
                    yield member._replace(data=data)

        if all(change(each.name, each.data) == each.data for each in map(contents.read, contents.hashes)):
            return
        _pack(partial, members, contents.created)
    os.replace(partial, path)


def _pack(path: str, members: Callable[[], Iterable[zip_file.Member]], created: str) -> int:
    """Write a zip and verify it. Returns how many files it holds."""
    try:
        return _packed(path, members(), created, compress=True)
    except zip_file.TooDense:
        # A store so repetitive that its zip looks like a bomb must still be restorable.
        return _packed(path, members(), created, compress=False)


def _packed(path: str, members: Iterable[zip_file.Member], created: str, *, compress: bool) -> int:
    with suppress(FileNotFoundError):
        os.remove(path)
    with open(path, "xb", opener=modes.opener) as file:
        zip_file.write(file, members, created, compress=compress)
        file.flush()
        os.fsync(file.fileno())
    with zip_file.opened(path) as contents:
        zip_file.verify(contents)
        return len(contents.hashes)


def _members(place: Place, left_out: list[str]) -> Iterator[zip_file.Member]:
    """Every file. The store is listed twice, since a record may move to the archive as we pass."""
    seen: set[str] = set()
    for _ in range(2):
        paths, left_out[:] = store_files.find(place)
        for name, path in paths.items():
            if name not in seen and (data := files.read(path)) is not None:
                seen.add(name)
                yield zip_file.Member(name, data, os.name == "posix" and os.access(path, os.X_OK))


def _free_name(store: Store, folder: str, created: str) -> str:
    """A name that sorts after every other of the same second."""
    twins = (_NAME.fullmatch(os.path.basename(each.file)) for each in listed(store) if each.created == created)
    number = max((int(twin[4] or 1) for twin in twins if twin), default=0) + 1
    return os.path.join(folder, f"teamlore-{created.replace(':', '')}{f'-{number}' if number > 1 else ''}.zip")


def _surplus(backups: list[Backup], now: str) -> list[Backup]:
    """Keep the latest few, and the first of each recent month and of every year.

    It is the first, so that backups made after a mishap cannot push out the one from before it.
    """
    past = [each for each in backups if each.created <= now]
    monthly = {each.created[:7]: each for each in past}
    yearly = {each.created[:4]: each for each in past}
    kept = {*past[:_LATEST_KEPT], *list(monthly.values())[:_MONTHS_KEPT], *yearly.values()}
    return [each for each in past if each not in kept]
