"""Which files make up a store, what a backup calls them (`lore/…` and `private/…`), and which hold records."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from teamlore.errors import Unreadable
from teamlore.records import conversation_file
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.store import files, private
from teamlore.store.place import ARCHIVE, FOLDERS, PRIVATE_FOLDERS, Place
from teamlore.text.plain import decode

SHARED, PRIVATE = "lore", "private"
# What can be made again, and what is true only of this clone or of a running process.
_NOT_KEPT = {
    SHARED: ("local",),
    PRIVATE: ("backups", "links", "claims", "runs", "worktrees", "schedule", "signed", "typed", "unsent", "clone.json"),
}
_LONGEST_NAME = 255
FORGOTTEN = f"{PRIVATE}/forgotten/"
_KINDS = {
    f"{top}/{folder}": kind
    for top, folders in ((SHARED, FOLDERS), (PRIVATE, PRIVATE_FOLDERS))
    for kind, folder in folders.items()
}


def live_name(name: str) -> str:
    """What a file is called when it is not in the archive."""
    top, _, rest = name.partition("/")
    return f"{top}/{rest.removeprefix(ARCHIVE + '/')}"


def kind_of(name: str) -> str:
    """The kind of record that a file of this name holds, or nothing. A forgotten one reads like a note."""
    if not name.lower().endswith((".md", ".markdown")) or name.lower().endswith("/readme.md"):
        return ""
    return "note" if name.startswith(FORGOTTEN) else _KINDS.get("/".join(live_name(name).split("/")[:2]), "")


def record_in(name: str, data: bytes) -> Record | None:
    kind, (top, _, rest) = kind_of(name), live_name(name).partition("/")
    with suppress(Unreadable):
        if kind == "session":
            return conversation_file.read(decode(data.partition(b"\n## ")[0]).text, rest)[0]
        if kind:
            # A file with no id has one made from this path.
            return record_format.read(decode(data).text, f".lore/{rest}" if top == SHARED else rest, kind)[0]
    return None


def file_of(name: str, private_folder: str) -> str:
    """Where a file of a backup belongs, named as a record's file is."""
    return f".{name}" if name.startswith(SHARED) else os.path.join(private_folder, *name.split("/")[1:])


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
        and not re.search("[\0-\x1f\ud800-\udfff]", name)
        and not (os.name == "nt" and ":" in name)
    )


def find(place: Place) -> tuple[dict[str, str], list[str]]:
    """Each file's path by its name. Also what is left out: links that lead away, and names that a zip cannot hold."""
    paths, left_out = {}, []
    # A spooled file was begun afresh, so its fuller twin in the private folder comes last.
    for top, base in ((SHARED, place.lore), (PRIVATE, private.spool(place)), (PRIVATE, private.find(place))):
        for name, path in _below(base, top, place.root) if base else ():
            usable = os.path.isfile(path) and (not os.path.islink(path) or files.inside(place.root, path))
            if usable and belongs(name):
                paths[name] = path
            elif os.path.lexists(path):
                left_out.append(path)
    return paths, left_out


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
