"""Questions about conversations that the cache answers."""

import json
from collections.abc import Iterable, Sequence

from teamlore.records.record import Record
from teamlore.store.index import Index, any_of
from teamlore.tuples import NamedTuple


class Said(NamedTuple):
    """One turn, as the terms of each of its fields."""

    row: int
    session: int
    role: str
    text: str
    speaker: str
    day: str


def matching(index: Index, terms: Sequence[str], limit: int) -> list[int]:
    query = "SELECT rowid FROM turns WHERE turns MATCH ? ORDER BY bm25(turns, 1, 0.3, 0.5) LIMIT ?"
    return [row for (row,) in index.db.execute(query, [any_of(terms), limit])] if terms else []


def gists(index: Index) -> dict[int, int]:
    """The key of each turn's gist. Tool output is left to keywords."""
    return dict(index.db.execute("SELECT row, gist FROM said WHERE role != 'tool' AND text != ''"))


def at_rows(index: Index, rows: Iterable[int]) -> dict[int, Said]:
    found = index.db.execute(
        """SELECT row, session, role, turns.* FROM said CROSS JOIN turns ON turns.rowid = row
        WHERE row IN (SELECT value FROM json_each(?))""",
        [json.dumps(list(rows))],
    )
    return {row[0]: Said(*row) for row in found}


def hits(index: Index, rows: Iterable[int]) -> dict[int, Record]:
    """For each turn, its session's record, with the turn as its body."""
    query = "SELECT * FROM said WHERE row IN (SELECT value FROM json_each(?))"
    found = index.db.execute(query, [json.dumps(list(rows))]).fetchall()
    sessions = index.at_rows({session for _, session, *_ in found})
    return {
        row: sessions[session]._replace(body=text, extra={"role": role, "name": name, "at": at}).with_values(turn=turn)
        for row, session, turn, role, name, at, _, text in found
    }


def transcript(index: Index, session: Record) -> str:
    """A session's turns as text, numbered as search numbers them."""
    found = index.db.execute(
        """SELECT turn, role, name, text FROM said WHERE session IN (SELECT row FROM records WHERE file = ?)
        ORDER BY row""",
        [session.file],
    )
    return "\n\n".join(f"## {turn}. {name or role}\n\n{text}" for turn, role, name, text in found)
