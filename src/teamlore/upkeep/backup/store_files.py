"""Which files make up a store, and what a backup calls them: `lore/…` and `private/…`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from teamlore.store import files, private
from teamlore.store.place import Place

SHARED, PRIVATE = "lore", "private"
# What can be made again, and what is true only of this clone or of a running process.
_NOT_KEPT = {
    SHARED: ("local",),
    PRIVATE: ("backups", "links", "claims", "runs", "worktrees", "schedule", "signed", "typed", "clone.json"),
}
_LONGEST_NAME = 255


class Found(NamedTuple):
    paths: dict[str, str]  # By name in a backup.
    left_out: list[str]  # Links that lead away, and names that a zip cannot hold.


def belongs(name: str) -> bool:
    """Whether a backup may hold this name. It is judged as the most lenient file system would read it."""
    top, *parts = name.replace("\\", "/").split("/")
    plain = [part.rstrip(". ").casefold() for part in parts]
    return (
        name.startswith((f"{SHARED}/", f"{PRIVATE}/"))
        and all(plain)
        and all(len(part) <= _LONGEST_NAME for part in parts)
        and plain[0] not in _NOT_KEPT[top]
        and ".git" not in plain
        and not any(character < " " or "\ud800" <= character <= "\udfff" for character in name)
        and not (os.name == "nt" and ":" in name)
    )


def find(place: Place) -> Found:
    found = Found({}, [])
    # A spooled file was begun afresh, so its fuller twin in the private folder comes last.
    for top, base in ((SHARED, place.lore), (PRIVATE, private.spool(place)), (PRIVATE, private.find(place))):
        for name, path in _below(base, top, place.root) if base else ():
            usable = os.path.isfile(path) and (not os.path.islink(path) or files.inside(place.root, path))
            if usable and belongs(name):
                found.paths[name] = path
            elif os.path.lexists(path):
                found.left_out.append(path)
    return found


def _below(folder: str, name: str, root: str) -> Iterator[tuple[str, str]]:
    entries: list[os.DirEntry[str]] = []
    with suppress(FileNotFoundError, NotADirectoryError):
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    if name not in _NOT_KEPT and any(entry.name == ".git" for entry in entries):
        return  # A checkout, which git looks after.
    for entry in entries:
        passing = name.startswith(PRIVATE) and entry.name.rpartition(".")[2] in ("lock", "tmp")
        if passing or entry.name in _NOT_KEPT.get(name, ()):
            continue
        # As for every read, a kind's folder may be a link to another place in the repository.
        if entry.is_dir(follow_symlinks=name == SHARED and files.inside(root, entry.path)):
            yield from _below(entry.path, f"{name}/{entry.name}", root)
        else:
            yield f"{name}/{entry.name}", entry.path
