"""The ties as they were last built. Hooks read them, so this starts nothing and imports only the standard library."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from teamlore.hints import Any
from teamlore.store.index import Index
from teamlore.store.place import Place
from teamlore.tuples import NamedTuple

FILE = "ties.db"
VERSION = 2
_MOST_GONE = 3
# How a record is tied to a file, strongest first.
HOWS = ("blame", "cites", "scope", "named", "symbol", "commit", "likely", "folder")
BLAME, CITES, SCOPE, NAMED, SYMBOL, COMMIT, LIKELY, FOLDER = HOWS


class Tie(NamedTuple):
    id: str
    how: str
    path: str  # For FOLDER, the file nearby that cites it. A named folder ends in a slash.
    detail: str = ""  # The citation, the symbol or the commit.
    replaces: str = ""  # The superseded record that the tie was to.


class Ties(NamedTuple):
    """Ties that were never built, or are damaged, read as none."""

    file: str = ""
    unsaved: sqlite3.Connection | None = None

    @classmethod
    def saved(cls, place: Place) -> "Ties":
        return cls(os.path.join(place.lore, "local", FILE))

    def to(self, index: Index, paths: Iterable[str]) -> list[Tie]:
        """Every tie to these files or folders, strongest first. A record may have several, and any status."""
        found = [tie for path in dict.fromkeys(paths) for tie in self._to(index, path.rstrip("/"))]
        return sorted(dict.fromkeys(with_successors(index, found)), key=lambda tie: HOWS.index(tie.how))

    def of(self, record_id: str) -> list[Tie]:
        found = (Tie(*row) for row in self._rows("SELECT id, how, path, detail FROM ties WHERE id = ?", record_id))
        return sorted(found, key=lambda tie: (HOWS.index(tie.how), tie.path))

    def files_called(self, names: Iterable[str]) -> dict[str, str]:
        """The file that each name means, where only one file's path ends that way."""
        listing, found = f"\n{self.kept('files')}\n", {}
        for name in names:
            before, end, after = listing.partition(f"/{name}\n")
            if end and end not in after:
                found[name] = before.rpartition("\n")[2] + end[:-1]
        return found

    def cited(self) -> dict[str, int]:
        """How many files cite each record."""
        return dict(self._rows("SELECT id, files FROM cited"))

    def drifted(self) -> dict[str, list[str]]:
        """The live records that have lost most of their code, each with what is gone."""
        return {record_id: gone.split("\n") for record_id, gone in self._rows("SELECT id, gone FROM drift")}

    def kept(self, key: str) -> str:
        """What the last build left for the next."""
        return next((value for (value,) in self._rows("SELECT value FROM kept WHERE key = ?", key)), "")

    def _to(self, index: Index, path: str) -> list[Tie]:
        path = path.encode("utf-8", "replace").decode()
        if "*" in path:  # A task's paths may be globs.
            path = path.partition("*")[0].rpartition("/")[0]
        folders = [path[: at + 1] for at, char in enumerate(path) if char == "/"]
        here = self._rows(
            f"""SELECT id, how, path, detail FROM ties WHERE path IN ({", ".join("?" * (len(folders) + 1))})
            OR path BETWEEN ? AND ?""",
            *(path, *folders, f"{path}/", f"{path}/\U0010ffff"),
        )
        # The files at the top of a repository have nothing in common.
        query = "SELECT id, ?, path, detail FROM ties WHERE folder = ? AND folder != '' AND path != ? AND how = ?"
        is_folder = any(tied.startswith(f"{path}/") for _, _, tied, _ in here)
        nearby = [] if is_folder else self._rows(query, FOLDER, path.rpartition("/")[0], path, CITES)
        rows = json.dumps(list(index.scoped_to([path])))
        within = index.db.execute("SELECT id FROM records WHERE row IN (SELECT value FROM json_each(?))", [rows])
        scoped = [Tie(record_id, SCOPE, path) for (record_id,) in within]
        return [*scoped, *(Tie(*row) for row in (*here, *nearby))]

    @contextmanager
    def opened(self) -> Iterator["Ties"]:
        """For several questions in a row, since opening the file costs more than any of them."""
        db = None
        if not self.unsaved and os.path.isfile(self.file) and not os.path.islink(self.file):
            with suppress(sqlite3.DatabaseError):
                db = sqlite3.connect(self.file)
        if db is None:
            yield Ties(unsaved=self.unsaved)
            return
        with closing(db):
            yield Ties(unsaved=db) if _answer(db, "PRAGMA user_version") == [(VERSION,)] else Ties()

    def _rows(self, query: str, *values: str) -> list[Any]:
        with self.opened() as ties:
            return _answer(ties.unsaved, query, *values) if ties.unsaved else []


def with_successors(index: Index, ties: Sequence[Tie]) -> list[Tie]:
    """A tie to a superseded decision also leads to what has replaced it. A scope is not handed on."""
    handed_on = [tie for tie in ties if tie.how != SCOPE]
    heads = index.successors({tie.id for tie in handed_on})
    return [*ties, *(tie._replace(id=new, replaces=tie.id) for tie in handed_on for new in heads.get(tie.id, ()))]


def _answer(db: sqlite3.Connection, query: str, *values: str) -> list[Any]:
    try:
        return db.execute(query, values).fetchall()
    except sqlite3.DatabaseError:
        return []


def drift_remark(gone: Sequence[str]) -> str:
    more = f" and {len(gone) - _MOST_GONE} more" if len(gone) > _MOST_GONE else ""
    return f"Most of its code is gone: {', '.join(gone[:_MOST_GONE])}{more}."
