"""Questions that the cache answers. A user's text reaches SQL only as a bound value."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from teamlore.errors import BadUsage, LoreError
from teamlore.hints import Any
from teamlore.records.kinds import BANS
from teamlore.records.record import DRAFT_DAYS, UNMERGED, Problem, Record, json_path
from teamlore.store.cache import loads
from teamlore.system import clock
from teamlore.text import globs
from teamlore.text.ids import SHORTEST_PREFIX, is_id
from teamlore.tuples import NamedTuple

_LOAD = "SELECT row, json, status, attention, successors, overrides FROM records JOIN texts USING (row)"
WAITING = "attention != '' AND (source != 'private' OR heard OR created > ?)"
_HEARD = "(heard AND live)"
RANKED = "rank = '', rank, created, id"
_TRIED_FIRST = 8
_ANY_OF = "IN (SELECT value FROM json_each(?))"


class Where(NamedTuple):
    """Which records a query may return. An empty field, or None, rules nothing out."""

    kinds: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    live: bool = False
    replaced: bool = False  # Also those that fail `statuses` or `live`, but have a live successor.
    heard: bool = False  # Also the heard rules, whatever `statuses` says.
    tasks: tuple[str, ...] = ()  # The empty task stands for records that belong to no one job.
    scoped_rows: Collection[int] | None = None  # Of the records that have paths, only these.
    rows: Collection[int] | None = None
    pinned: bool = False
    unmuted: bool = False
    uncued: bool = False
    source: str | None = None
    branch: str | None = None
    title: str | None = None
    session: str | None = None
    merged: bool = False  # Leave out what was decided on a branch that has no force here.

    def sql(self) -> tuple[str, list[Any]]:
        tests, values = ["1"], list[Any]()
        # Given rows, SQLite would still walk every record of the kind. The sign keeps it off that index.
        sign = "" if self.rows is None else "+"
        listed = {"status": self.statuses, "kind": self.kinds, "type": self.types, "task": self.tasks}
        for column, wanted in listed.items():
            if wanted:
                test = f"{sign}{column} IN ({', '.join('?' * len(wanted))})"
                if column == "status" and self.heard:
                    test = f"({test} OR {_HEARD})"
                tests.append(f"({test} OR heads != '')" if column == "status" and self.replaced else test)
                values += wanted
        if self.live:
            tests.append("(live OR heads != '')" if self.replaced else "live")
        flags = (("pinned", self.pinned), ("NOT muted", self.unmuted), ("NOT cued", self.uncued))
        tests += [f"status != '{UNMERGED}'"] * self.merged
        tests += [test for test, wanted in flags if wanted]
        for test, rows in ((f"(NOT scoped OR row {_ANY_OF})", self.scoped_rows), (f"row {_ANY_OF}", self.rows)):
            if rows is not None:
                tests.append(test)
                values.append(_array(rows))
        for column in ("source", "branch", "title", "session"):
            if (value := getattr(self, column)) is not None:
                tests.append(f"records.{column} = ?")
                values.append(value)
        return " AND ".join(tests), values


class Match(NamedTuple):
    """A record that holds some of a query's terms, as the terms of each of its fields."""

    row: int
    heads: str
    newness: str  # Breaks a tie the same way in every clone.
    title: str
    cues: str
    options: str
    body: str


class Index(NamedTuple):
    db: sqlite3.Connection
    complete: bool = True  # False when a hook ran out of time before every file was indexed.

    def named(self, name: str) -> Record:
        """The one record with this id, or with an id that starts this way."""
        name = name.strip().strip("[]")
        if not is_id(name):
            raise LoreError(f"{name!r} is not a record id. `teamlore list` shows the ids.")
        found = self._records("WHERE id = ?", [name])
        if not found and len(name) < SHORTEST_PREFIX and not self.tasks_named(name):
            raise BadUsage(f"Give at least {SHORTEST_PREFIX} characters of the id, not {name!r}.")
        if not found and len(name) >= SHORTEST_PREFIX:
            found = self._records("WHERE id > ? AND id < ? LIMIT 6", [name, name + "~"])
        found = found or self._records("WHERE key = ? AND key != '' LIMIT 6", [name.lower()])
        if len(found) == 2 and found[0].id == found[1].id and {each.source for each in found} == {"store", "private"}:
            # An accepted draft whose private copy outlived a crash.
            found = [each for each in found if each.source == "store"]
        if len(found) == 1:
            return found[0]
        if found:
            listed = ", ".join(f"{record.id} ({record.file})" for record in found)
            advice = "Give more of the id" if found[0].id != found[1].id else "Remove the `id` line from all but one"
            raise LoreError(f"{name} names more than one record: {listed}. {advice}.")
        for problem in self.problems():
            if name.lower() in problem.file.lower().rpartition("/")[2]:
                raise LoreError(f"{problem}. The file was left as it is.")
        raise LoreError(f"No record has the id {name}. `teamlore list --all` shows the ids.")

    def tasks_named(self, name: str) -> list[Record]:
        """The tasks with this id, or else this key in their plan, or else an id that starts this way."""
        name = name.strip().strip("[]")
        found = self._records("WHERE id = ? AND +kind = 'task'", [name])
        found = found or self._records("WHERE key = ? AND key != '' LIMIT 6", [name.lower()])
        if found or len(name) < SHORTEST_PREFIX:
            return found
        return self._records("WHERE id > ? AND id < ? AND +kind = 'task' LIMIT 6", [name, name + "~"])

    def job(self, name: str) -> str:
        """The id of the task that `name` names. Any other text is a job's own name. A finished task is no job."""
        found = self.tasks_named(name) if name else []
        return name if len(found) != 1 else found[0].id if found[0].is_live else ""

    def troubles(self) -> list[str]:
        """What could not be read elsewhere."""
        return sorted(set(self._column("SELECT value FROM meta WHERE key LIKE 'trouble %'")))

    def with_ids(self, ids: Iterable[str]) -> list[Record]:
        return self._records(f"WHERE id {_ANY_OF} ORDER BY created, id", [_array(ids)])

    def in_file(self, file: str) -> list[Record]:
        return self._records("WHERE file = ?", [file])

    def at_rows(self, rows: Iterable[int]) -> dict[int, Record]:
        found = self.db.execute(f"{_LOAD} WHERE row {_ANY_OF}", [_array(rows)])
        return {row: _record(*rest) for row, *rest in found}

    def rows_of(self, ids: Iterable[str]) -> list[int]:
        return self._column(f"SELECT row FROM records WHERE id {_ANY_OF}", _array(ids))

    def select(
        self, where: Where, limit: int = -1, *, widest_first: bool = False, by_rank: bool = False
    ) -> list[Record]:
        """Newest first. With `widest_first`, pinned and then repository-wide records lead. Tasks go `by_rank`."""
        tests, values = where.sql()
        order = f"{'pinned DESC, scoped, ' if widest_first else ''}created DESC, file"
        order = RANKED if by_rank else order
        rows = self._column(f"SELECT row FROM records WHERE {tests} ORDER BY {order} LIMIT ?", *values, limit)
        records = self.at_rows(rows)
        return [records[row] for row in rows]

    def latest_settled(self, where: Where, limit: int) -> list[Record]:
        tests, values = where.sql()
        return self._records(f"WHERE {tests} ORDER BY settled DESC, rank DESC LIMIT ?", [*values, limit])

    def count(self, where: Where) -> int:
        tests, values = where.sql()
        return int(self.db.execute(f"SELECT count(*) FROM records WHERE {tests}", values).fetchone()[0])

    def waiting(self) -> list[Record]:
        """What needs a person, oldest first."""
        return self._records(f"WHERE {WAITING} ORDER BY created, rank, file", [clock.stamp(days_ago=DRAFT_DAYS)])

    def count_waiting(self) -> int:
        query = f"SELECT count(*) FROM records WHERE {WAITING}"
        return int(self.db.execute(query, [clock.stamp(days_ago=DRAFT_DAYS)]).fetchone()[0])

    def answered_since(self, when: str) -> list[Record]:
        answered = "kind = 'question' AND status IN ('answered', 'rejected')"
        return self._records(f"WHERE {answered} AND settled >= ? ORDER BY settled", [when])

    def heads_of(self, old: Record) -> list[Record]:
        """The live rules that have taken a superseded decision's place."""
        return self.with_ids(self.successors([old.id]).get(old.id, ()))

    def standing_for(self, ids: Collection[str]) -> list[tuple[str, int]]:
        """Each id of a decision or note with its row or, once it is replaced, the rows of its live successors."""
        query = f"SELECT id, row, heads FROM records WHERE id {_ANY_OF} AND +kind IN ('decision', 'note')"
        found = self.db.execute(query, [_array(ids)]).fetchall() if ids else []
        return [(old, each) for old, row, heads in found for each in (self.rows_of(heads.split()) if heads else [row])]

    def successors(self, ids: Collection[str]) -> dict[str, list[str]]:
        """The ids of the live rules that have taken the place of each of these that is superseded."""
        query = f"SELECT id, heads FROM records WHERE id {_ANY_OF} AND +heads != ''"
        return {old: heads.split() for old, heads in self.db.execute(query, [_array(ids)])} if ids else {}

    def replaced_by(self, new: str) -> list[str]:
        """The present ids of the records that this one supersedes."""
        query = """SELECT DISTINCT coalesce(renamed.new, old) FROM links LEFT JOIN renamed USING (old)
            WHERE links.new = ?"""
        return self._column(query, new)

    def heard(self) -> list[Record]:
        """The rules that the person has said and not yet accepted or rejected, newest first."""
        return self._records("WHERE row IN (SELECT row FROM records WHERE heard) AND live ORDER BY created DESC", [])

    def prompts(self) -> Iterator[tuple[str, str, str, str]]:
        """Each prompt of the person's, newest first: its conversation, session, text, and the reply before it."""
        return self.db.execute(
            """SELECT records.id, records.session, said.text, coalesce(earlier.text, '')
            FROM said JOIN records ON records.row = said.session LEFT JOIN said AS earlier
                ON earlier.row = said.row - 1 AND earlier.session = said.session AND earlier.role = 'assistant'
            WHERE said.role = 'user' ORDER BY records.created DESC, said.row DESC"""
        )

    def has_bans(self) -> bool:
        """A decision that cannot be read may have some."""
        query = "SELECT 1 FROM records WHERE banning UNION ALL SELECT 1 FROM problems WHERE file LIKE ? LIMIT 1"
        return bool(self.db.execute(query, [".lore/decisions/%"]).fetchone())

    def holds(self, file: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM records WHERE file = ?", [file]).fetchone())

    def bans(self, where: Where) -> list[tuple[int, str, list[str]]]:
        """For each rule, and each kind of ban that it has: its row, the kind and the bans."""
        tests, values = where.sql()
        places = ", ".join(f"'{json_path(kind)}'" for kind in BANS)
        query = f"""SELECT row, json_extract(json, {places}) FROM records INDEXED BY records_banning
            JOIN texts USING (row) WHERE banning AND {tests}"""
        found = self.db.execute(query, values)
        return [(row, kind, bans) for row, each in found for kind, bans in zip(BANS, loads(each), strict=True) if bans]

    def in_force(self, ids: Iterable[str]) -> set[str]:
        query = f"SELECT id FROM records WHERE id {_ANY_OF} AND (status = 'accepted' OR {_HEARD})"
        return set(self._column(query, _array(ids)))

    def tally(self) -> list[tuple[str, str, str, int]]:
        """How many records there are of each kind, source and status."""
        return self.db.execute("SELECT kind, source, status, count(*) FROM records GROUP BY 1, 2, 3").fetchall()

    def problems(self) -> list[Problem]:
        rows = self.db.execute("SELECT DISTINCT file, line, message FROM problems ORDER BY 1, 2")
        return [Problem(*row) for row in rows]

    def scoped_to(self, paths: Iterable[str], among: Collection[int] | None = None) -> set[int]:
        """The rows of the records whose globs take in any of `paths`."""
        query = "SELECT row, globs FROM scopes WHERE instr(?, needle)"
        query, values = (query, []) if among is None else (f"{query} AND row {_ANY_OF}", [_array(among)])
        rows = set()
        for path in paths:
            rows |= {row for row, scope in self.db.execute(query, [path, *values]) if _takes_in(scope, path)}
        return rows

    def frequencies(self, shelf: str, terms: Iterable[str]) -> dict[str, int]:
        """How many of the shelf's records hold each term. The empty term gives the number of records."""
        query = f"SELECT term, records FROM counts WHERE shelf = ? AND records AND term {_ANY_OF}"
        return dict(self.db.execute(query, [shelf, json.dumps(["", *terms])]))

    def matching(self, shelf: str, terms: Sequence[str], where: Where, limit: int) -> list[Match]:
        """The likeliest records that hold any of `terms`. FTS5 only shortlists: `recall` does the ranking."""
        if not terms:
            return []
        # Most matches are never wanted, so `where` is first tried on the best few alone.
        ranking = f"SELECT rowid FROM {shelf} WHERE {shelf} MATCH ? ORDER BY bm25({shelf}, 3, 3, 3, 1) LIMIT ?"
        tests, values = where.sql()
        query = f"""SELECT row, heads, created || records.id, {shelf}.*
            FROM (SELECT value AS ranked FROM json_each(?)) CROSS JOIN records ON row = ranked
            CROSS JOIN {shelf} ON {shelf}.rowid = row WHERE {tests} LIMIT ?"""
        for most in (_TRIED_FIRST * limit, -1):
            ranked = self._column(ranking, any_of(terms), most)
            found = self.db.execute(query, [_array(ranked), *values, limit]).fetchall()
            if len(found) == limit or len(ranked) < most:
                break
        return list(map(Match._make, found))

    def gists(self, where: Where) -> dict[int, int]:
        """The key of each record's gist, decisions first."""
        tests, values = where.sql()
        query = f"SELECT row, gist FROM records WHERE {tests} AND kind != 'session' ORDER BY kind != 'decision'"
        return dict(self.db.execute(query, values))

    def lineages(self, rows: Iterable[int]) -> list[tuple[int, str, str]]:
        """Each row, its kind, and the ids of the live records that have replaced it."""
        query = f"SELECT row, kind, heads FROM records WHERE row {_ANY_OF}"
        return self.db.execute(query, [_array(rows)]).fetchall()

    def containing(self, text: str, where: Where, limit: int) -> list[Record]:
        """Records that hold `text` as it stands, for a query that is all punctuation."""
        tests, values = where.sql()
        said = " || ".join(f"json_extract(json, '{json_path(key)}')" for key in ("title", "body"))
        clauses = f"WHERE {tests} AND instr({said}, ?) ORDER BY created DESC LIMIT ?"
        return self._records(clauses, [*values, text, limit])

    def notes_with(self, key: str, value: str) -> list[Record]:
        """The notes whose header has this value under one of its other keys."""
        at = f"{json_path('extra')}.{key}"
        return self._records("WHERE kind = 'note' AND json_extract(json, ?) = ?", [at, value])

    def _column(self, query: str, *values: Any) -> list[Any]:
        return [value for (value,) in self.db.execute(query, values)]

    def _records(self, clauses: str, values: Sequence[Any]) -> list[Record]:
        return [_record(*rest) for _, *rest in self.db.execute(f"{_LOAD} {clauses}", values)]


def _array(values: Iterable[Any]) -> str:
    return json.dumps(list(values))


def any_of(terms: Iterable[str]) -> str:
    """An FTS5 query. Terms hold only letters and digits, and are quoted so that none is an operator."""
    return " OR ".join(f'"{term}"' for term in terms)


@lru_cache(maxsize=4096)
def _takes_in(scope: str, path: str) -> bool:
    """A hook asks of one path several times: for its rules, its ties and its bans."""
    return globs.matches(scope.split("\0"), path)


def stored_record(stored: str) -> Record:
    """A record as its own file has it, before the others are taken into account."""
    return Record.from_array(loads(stored))


def _record(stored: str, status: str, attention: str, successors: str, overrides: str) -> Record:
    record = stored_record(stored)._replace(status=status, attention=attention)
    if successors or overrides or record.superseded_by:
        return record.with_values(superseded_by=tuple(successors.split()), overrides=tuple(overrides.split()))
    return record
