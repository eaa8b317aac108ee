"""Past sessions. A host's `history.py` says where it keeps them."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, Protocol, cast

from teamlore import hosts
from teamlore.hosts import transcripts
from teamlore.hosts.transcripts import lines

_FIRST_LINES = 50

Belongs = Callable[[str], bool]  # Whether a session that ran in this folder is wanted.


class Past(NamedTuple):
    session: str  # Empty when only the transcript says.
    transcript: str  # Empty for a session in a database.


class History(Protocol):
    def sessions(self, belongs: Belongs, root: str) -> Iterator[Past]:
        """The wanted sessions. A transcript that names no folder is among them if it is filed under `root`."""


class Database(Protocol):
    """The `history.py` of a host that writes no transcript files."""

    def path(self) -> str: ...

    def messages(self, session: str, since: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each message from `since` on, with the `since` from which to read again after it."""


def of_each_host() -> dict[str, History]:
    return hosts.parts("history")


def database(host: str) -> Database:
    return cast(Database, hosts.host(host).part("history"))


def source(host: str, transcript: str = "") -> str:
    """The file that holds a session."""
    return transcript or database(host).path()


def origin(path: str, shape: transcripts.Shape) -> tuple[str, str]:
    """The session and the folder that a transcript's first lines name."""
    session = ""
    with suppress(OSError), open(path, "rb") as file:
        for row in islice(lines.rows(file), _FIRST_LINES):
            named, folder = shape.origin(row or {})
            session = session or named
            if folder:
                return named or session, folder
    return session, ""


def entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []
