"""The backups in the private folder: write one, list them, thin them, and rewrite them."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from teamlore.conversations import spool
from teamlore.errors import LoreError
from teamlore.store import files, modes, private
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.upkeep.backup import store_files, zip_file
from teamlore.upkeep.backup.zip_file import Contents, Member

FOLDER = "backups"
_NAME = re.compile(r"teamlore-(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d)Z(?:-(\d+))?\.zip")
_LATEST_KEPT = 5
_MONTHS_KEPT = 12
_WAIT_SECONDS = 600
Change = Callable[[str, bytes], bytes | None]


class Backup(NamedTuple):
    created: str
    number: int  # Among those of the same second.
    file: str
    bytes: int
    files: int = 0  # This and the rest are known only of a backup that was just written.
    left_out: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()  # Older backups that were thinned out.

    def to_json(self) -> dict[str, Any]:
        fresh = {"files": self.files, "left_out": list(self.left_out), "removed": list(self.removed)}
        return {"file": self.file, "created": self.created, "bytes": self.bytes, **(fresh if self.files else {})}


def write(store: Store) -> Backup:
    """It needs no lock on the store, so the caller may hold that, and nobody waits for a long backup."""
    folder = os.path.join(private.required(store.place, "Backups"), FOLDER)
    spool.drain(store.place)
    created, left_out = clock.stamp(), list[str]()
    with _drafting(folder, "No backup was written") as draft:
        held = zip_file.write(draft, partial(_members, store.place, left_out), created)
        number = 1 + max((each.number for each in listed(store) if each.created == created), default=0)
        suffix = f"-{number}" if number > 1 else ""
        os.replace(draft, file := os.path.join(folder, f"teamlore-{created.replace(':', '')}{suffix}.zip"))
        removed = _surplus(listed(store), created)
        for old in removed:
            files.discard(old)
    return Backup(created, number, file, os.path.getsize(file), held, tuple(left_out), removed)


def rewrite(place: Place, change: Change) -> list[str]:
    """Change or drop files in every backup. Returns the backups that are damaged, and so were left as they are."""
    damaged = []
    with _drafting(os.path.join(private.writable(place), FOLDER), "Could not rewrite the backups") as draft:
        for path in zips(place):
            try:
                with zip_file.opened(path) as contents:
                    if all(change(each.name, each.data) == each.data for each in contents.members()):
                        continue
                    zip_file.write(draft, partial(_changed, contents, change), contents.created)
                os.replace(draft, path)
            except LoreError:
                damaged.append(path)
    return damaged


def zips(place: Place) -> list[str]:
    """Every backup, renamed ones too, the oldest first."""
    folder = os.path.join(private.current(place), FOLDER)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.lower().endswith(".zip")]


def listed(store: Store) -> list[Backup]:
    """This clone's backups, the latest first. A file that a person has renamed is theirs, and is not among them."""
    found = []
    for path in zips(store.place):
        if parts := _NAME.fullmatch(os.path.basename(path)):
            with suppress(FileNotFoundError):
                created = f"{parts[1]}:{parts[2]}:{parts[3]}Z"
                found.append(Backup(created, int(parts[4] or 1), path, os.path.getsize(path)))
    return sorted(found, reverse=True)


def last(store: Store) -> str:
    """When the latest backup was written, or nothing. One dated by a clock that ran fast does not count."""
    return next((each.created for each in listed(store) if each.created <= clock.stamp()), "")


@contextmanager
def _drafting(folder: str, failure: str) -> Iterator[str]:
    """Hold the folder's lock. Gives the path that a zip has until it is verified."""
    modes.make_folder(folder)
    draft = os.path.join(folder, "partial.tmp")
    with files.locked(os.path.join(folder, "lock"), _WAIT_SECONDS):
        try:
            yield draft
        except OSError as error:
            raise LoreError(f"{failure}: {error.filename or folder}: {error.strerror}. Nothing was lost.") from error
        finally:
            with suppress(OSError):
                os.remove(draft)


def _members(place: Place, left_out: list[str]) -> Iterator[Member]:
    """Every file. The store is listed twice, since a record may move to the archive as we pass."""
    seen: set[str] = set()
    for _ in range(2):
        paths, left_out[:] = store_files.find(place)
        for name, path in paths.items():
            if name not in seen and (data := files.read(path)) is not None:
                seen.add(name)
                yield Member(name, data, os.name == "posix" and os.access(path, os.X_OK))


def _changed(contents: Contents, change: Change) -> Iterator[Member]:
    for member in contents.members():
        if (data := change(member.name, member.data)) is not None:
            yield member._replace(data=data)


def _surplus(backups: list[Backup], now: str) -> tuple[str, ...]:
    """Keep the latest few, and the first of each recent month and of every year.

    It is the first, so that backups made after a mishap cannot push out the one from before it.
    """
    past = [each for each in backups if each.created <= now]
    monthly = {each.created[:7]: each for each in past}
    yearly = {each.created[:4]: each for each in past}
    kept = {*past[:_LATEST_KEPT], *list(monthly.values())[:_MONTHS_KEPT], *yearly.values()}
    return tuple(each.file for each in past if each not in kept)
