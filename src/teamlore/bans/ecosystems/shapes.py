"""What an ecosystem tells about a file, and the steps that several of them share."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from teamlore.bans.lexing import Source


class Entry(NamedTuple):
    """A dependency in a manifest. Parsers give no positions, so theirs is the position of the entry's section."""

    name: str
    at: int


class Import(NamedTuple):
    at: int
    module: str
    member: str = ""
    local: str = ""  # What the file calls it. A star stands for all of its members.
    is_own: bool = False  # It is known to be part of the same project.


class Installer(NamedTuple):
    programs: str
    subcommands: str  # Separated by commas. A star stands for any word.
    flags_with_values: str


Reader = Callable[[str], Iterable[Entry]]


class Ecosystem(Protocol):
    @property
    def MANIFESTS(self) -> Mapping[str, Reader]:
        """The reader for each glob of a file's name."""

    @property
    def INSTALLERS(self) -> Sequence[Installer]: ...

    def package(self, argument: str) -> str:
        """The name in an installer's argument."""

    def is_same(self, banned: str, name: str) -> bool: ...

    def imports(self, source: Source) -> Iterable[Import]: ...

    def provides(self, banned: str, imported: Import) -> bool: ...


def is_under(name: str, parent: str, separator: str) -> bool:
    return (name + separator).startswith(parent + separator)


def matches(pattern: str, text: str) -> Iterator[Entry]:
    return (Entry(found[1], found.start(1)) for found in re.finditer(pattern, text, re.M))


def sections(document: Any, paths: str, text: str) -> Iterator[tuple[Any, int]]:
    """The tables and lists at some dotted paths, with where each starts. A star stands for any key."""
    for path in paths.split():
        found = [(document, 0)]
        for step in path.split("."):
            found = [
                (value, _key_position(key, text, at))
                for table, at in found
                if isinstance(table, dict)
                for key, value in table.items()
                if step in ("*", key)
            ]
        yield from ((value, at) for value, at in found if isinstance(value, dict | list))


def _key_position(key: str, text: str, start: int) -> int:
    found = re.compile(rf"""(?m)(?:^|[\[.{{,"'])[ \t]*\b{re.escape(key)}(?:["']\s*:|["']?[ \t]*[]=.])""").search(
        text, start
    )
    return found.start() if found else start


def toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)
