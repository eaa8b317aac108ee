"""Every file of this clone that may hold a record's text: list them, and clear them."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.store import files, modes, private, worktrees
from teamlore.store.place import Place
from teamlore.upkeep.backup import backups
from teamlore.upkeep.backup.store_files import PRIVATE, SHARED, kind_of
from teamlore.upkeep.erase.traces import LOCAL, Traces

_DATABASES = (".db", ".db-journal", ".db-wal", ".db-shm")
_NOT_TEXT = ("lock", ".gitignore", "private", "watched", "clone.json")


class File(NamedTuple):
    name: str  # As a backup would call it.
    path: str
    checkout: Place | None = None  # For a file that git may track.


def checkouts(place: Place) -> list[Place]:
    others = (Place(each.root) for each in worktrees.others(place, None))
    return [*(each for each in others if os.path.isdir(each.lore) and not os.path.islink(each.lore)), place]


def stored(place: Place) -> Iterator[File]:
    """The private files, then the shared. Backups and `.lore/local/` are apart."""
    skipped = (backups.FOLDER, "links", modes.CHECKOUTS)
    for base in filter(None, (private.find(place), *map(private.spool, checkouts(place)), private.personal())):
        yield from _below(base, PRIVATE, skipped)
    for checkout in checkouts(place):
        for file in _below(checkout.lore, SHARED, (LOCAL,), checkout):
            yield file._replace(checkout=checkout)


def clear(place: Place, traces: Traces, last: str) -> list[File]:
    """Returns the files that changed or went. `last` goes last, so that an interrupted erasure can be run again."""
    changed = []
    for file in sorted(stored(place), key=lambda file: file.path == last):
        before = files.read(file.path)
        if before is not None and traces.cleared(file.name, before) != before:
            _clear(file, traces)
            changed.append(file)
    return changed


def clear_local(checkout: Place, traces: Traces) -> None:
    """A database keeps deleted words in its free pages, its full-text index and its log, so each goes whole."""
    for name, path, _ in _below(os.path.join(checkout.lore, LOCAL), LOCAL, ("spool",)):
        if name.endswith(_DATABASES) or traces.cleared(name, files.read(path) or b"") is None:
            try:
                files.discard(path)
            except OSError as error:
                raise LoreError(f"{path} may hold the text, and is still there: {error.strerror}. Delete it.") from None


def _clear(file: File, traces: Traces) -> None:
    with _lock(file):
        if (before := files.read(file.path)) is None:
            return
        after = traces.cleared(file.name, before)
        if file.checkout:
            file.checkout.write(f".{file.name}", after, expect=before)
        else:
            files.replace(file.path, after, expect=before, scratch=os.path.dirname(file.path))


def _lock(file: File) -> AbstractContextManager[None]:
    if file.checkout:
        return file.checkout.lock()
    # A hook may be adding to a conversation this moment.
    base = file.path[: -len(file.name.removeprefix(PRIVATE))]
    lock = os.path.join(base, "capture", f"{file.name.removesuffix('.md').rpartition('-')[2]}.lock")
    return files.locked(lock) if kind_of(file.name) == "session" and os.path.exists(lock) else nullcontext()


def _below(base: str, top: str, skipped: tuple[str, ...], checkout: Place | None = None) -> Iterator[File]:
    """As for every read, a kind's folder may be a link to another place in the repository."""
    for entry in sorted(os.listdir(base)) if os.path.isdir(base) else ():
        path = os.path.join(base, entry)
        leads_away = os.path.islink(path) and not (checkout and files.inside(checkout.root, path))
        if leads_away or entry in (*skipped, ".git"):
            continue
        if os.path.isdir(path):
            yield from _below(path, f"{top}/{entry}", ())
        elif os.path.isfile(path) and entry not in _NOT_TEXT and not entry.endswith(".lock"):
            yield File(f"{top}/{entry}", path)
