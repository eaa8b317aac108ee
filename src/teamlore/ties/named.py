"""The paths and symbols that a record's text names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from teamlore.records.record import Record

_LARGEST_FOLDER = 50
_WORD = re.compile(r"[\w./@+$-]+")
_COMPOUND = re.compile("[a-z][A-Z]|[A-Za-z]_[A-Za-z]")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_PLAINLY_CODE = re.compile("^[a-z]{2,}[A-Z][a-z]|_")  # `GitHub`, `iPhone` and `macOS` are words.
_CALLED = re.compile(r"\b(\w+)\(|\w(?:\.|::|#)(?=(\w+))")
_FILE_NAME = re.compile(r"[\w.-]{1,200}\.[a-z]\w{0,5}")


class Names(NamedTuple):
    paths: list[str]
    symbols: list[str]  # Only those of several words, as `round_tax` and `TaxRate` are. `Rate` could be anything.
    calls: set[str]  # What it writes as `tax.user_id` or `user_id()`. Without that, a method's name is anyone's.


def names_in(record: Record) -> Names:
    text = f"{record.title} {record.body}"
    words = {word.rstrip(".") for word in set(_WORD.findall(text))}
    spelled = (word for word in words if "/" in word or ("." in word and _FILE_NAME.fullmatch(word)))
    paths = {re.sub(r"^(\.*/)+", "", word) for word in spelled if not word.startswith("//")}
    parts = {part for word in words if "/" not in word for part in word.split(".")}
    calls = {called or member for called, member in _CALLED.findall(text)}
    quoted = set(re.findall(r"\w+", " ".join(_CODE_SPAN.findall(text))))
    as_code = (part for part in parts if part in quoted or _PLAINLY_CODE.search(part))
    symbols = (part for part in as_code if part.isascii() and part.isidentifier() and _COMPOUND.search(part))
    return Names(sorted(paths - {""}), sorted(symbols), calls)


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
    def _folders(self) -> Counter[str]:
        """How many files each folder holds, at any depth."""
        sizes = Counter[str]()
        for parent, size in Counter(file.rpartition("/")[0] + "/" for file in self.files).items():
            sizes.update({parent[: at + 1]: size for at, char in enumerate(parent) if char == "/"})
        return sizes

    def is_narrow(self, found: Sequence[str]) -> bool:
        """A name that several files answer to, or a large folder, points at no code in particular."""
        return len(found) == 1 and self._folders[found[0]] <= _LARGEST_FOLDER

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
