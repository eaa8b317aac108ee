"""The paths and symbols that a record's text names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from teamlore.records.record import Record

MOST_ALIKE = 3  # A name that more files than this answer to points at none of them.
_WORD = re.compile(r"[\w./@+$-]+")
_COMPOUND = re.compile("[a-z][A-Z]|[A-Za-z]_[A-Za-z]")
_FILE_NAME = re.compile(r"[\w.-]{1,200}\.[a-z]\w{0,5}")


class Names(NamedTuple):
    paths: list[str]
    symbols: list[str]  # Only those of several words, as `round_tax` and `TaxRate` are. `Rate` could be anything.


def names_in(record: Record) -> Names:
    words = {word.rstrip(".") for word in set(_WORD.findall(f"{record.title} {record.body}"))}
    spelled = (word for word in words if "/" in word or ("." in word and _FILE_NAME.fullmatch(word)))
    paths = {re.sub(r"^(\.*/)+", "", word) for word in spelled if not word.startswith("//")}
    parts = {part for word in words if "/" not in word for part in word.split(".")}
    symbols = (part for part in parts if part.isascii() and part.isidentifier() and _COMPOUND.search(part))
    return Names(sorted(paths - {""}), sorted(symbols))


class Tree:
    """The files of a checkout, as people name them: in full, or by their end."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = set(files)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in self.files:
            found[file.rpartition("/")[2]].append(file)
        return found

    @cached_property
    def _folders(self) -> set[str]:
        parents = {file.rpartition("/")[0] + "/" for file in self.files}
        return {parent[: at + 1] for parent in parents for at, char in enumerate(parent) if char == "/"}

    def has(self, path: str) -> bool:
        return path in self.files or path.endswith("/")

    def might_have_had(self, path: str) -> bool:
        """Not `and/or`, nor `Node.js`."""
        top, slash, _ = path.partition("/")
        name = path.rpartition("/")[2]
        return bool(slash) and (not name or bool(_FILE_NAME.fullmatch(name)) or f"{top}/" in self._folders)

    def find(self, path: str) -> list[str]:
        """A folder is given with a slash at its end."""
        if path in self.files:
            return [path]
        if (folder := path.rstrip("/") + "/") in self._folders:
            return [folder]
        return sorted(file for file in self._by_name.get(path.rpartition("/")[2], ()) if file.endswith(f"/{path}"))
