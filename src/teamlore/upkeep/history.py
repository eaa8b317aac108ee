"""Questions about the past that the cache answers, without loading the records that it only counts."""

import json
from collections.abc import Collection
from typing import NamedTuple

from teamlore.records.record import Record, json_path
from teamlore.store.index import Index

_OURS = "source != 'branch' AND source != 'link'"
_WHEN = "iif(settled != '', settled, created)"
_STAMP = f"json_extract(json, '{json_path('accepted')}[1]')"
_REPLACES = "id IN (SELECT new FROM links)"
_DONE_TASKS = "SELECT id FROM records WHERE kind = 'task' AND status = 'done'"
_EVENTS = f"""
    SELECT row, {_WHEN} AS at, kind, id, task, CASE
        WHEN status IN ('rejected', 'dismissed', 'deprecated') THEN 'dismissed'
        WHEN kind = 'decision' THEN iif({_REPLACES}, 'corrected', 'decided')
        WHEN kind = 'question' THEN 'answered'
        ELSE 'shipped' END AS what
    FROM records WHERE {_OURS} AND CASE kind
        WHEN 'decision' THEN status != 'proposed'
        WHEN 'question' THEN status != 'open'
        WHEN 'task' THEN status IN ('done', 'dismissed', 'rejected')
        -- A finished task stands for the note that holds its outcome.
        WHEN 'note' THEN status = 'rejected' OR (type = 'done' AND task NOT IN ({_DONE_TASKS})) END
    UNION ALL
    -- A rule that was withdrawn was decided first.
    SELECT row, {_STAMP}, kind, id, task, iif({_REPLACES}, 'corrected', 'decided')
    FROM records JOIN texts USING (row) WHERE kind = 'decision' AND status = 'rejected' AND {_OURS} AND {_STAMP} != ''
"""


class Bound(NamedTuple):
    """A moment, and its day where the user is. The day is for records that have a date and no time."""

    instant: str
    day: str


class Holding(NamedTuple):
    """The records of one kind."""

    kind: str
    live: int
    retired: int
    archived: int
    bytes: int  # Of the text of the live ones.
    live_since: list[str]  # When each live one was made. Empty for one with no date.
    others_since: list[str]


def events(
    index: Index,
    since: Bound | None,
    before: Bound | None,
    whats: Collection[str],
    kinds: Collection[str],
    task: str,
    limit: int,
) -> list[tuple[int, str, str]]:
    """Each event's row, time and kind, newest first."""
    tests, values = ["1"], list[object]()
    for bound, test in ((since, "at >="), (before, "at != '' AND at <")):
        if bound:
            tests.append(f"{test} iif(length(at) = 10, ?, ?)")
            values += (bound.day, bound.instant)
    for column, wanted in (("what", whats), ("kind", kinds)):
        if wanted:
            tests.append(f"{column} IN (SELECT value FROM json_each(?))")
            values.append(json.dumps(list(wanted)))
    if task:
        tests.append("? IN (id, task)")
        values.append(task)
    order = "at DESC, what = 'dismissed' DESC, what = 'corrected' DESC, id"
    query = f"SELECT row, at, what FROM ({_EVENTS}) WHERE {' AND '.join(tests)} ORDER BY {order} LIMIT ?"
    return index.db.execute(query, [*values, limit]).fetchall()


def holdings(index: Index) -> list[Holding]:
    """One pass over the records. Sorting them by kind, or fetching a row for each, would cost more than the pass."""
    query = f"""SELECT kind, sum(live), sum(NOT live AND NOT archived), sum(archived), sum(size * live),
        group_concat(iif(live, created, NULL), ' '), group_concat(iif(live, NULL, created), ' ')
        FROM records INDEXED BY records_by_kind WHERE kind NOT IN ('session', 'digest') AND {_OURS} GROUP BY kind"""
    return [Holding._make((*row[:5], *map(_instants, row[5:]))) for row in index.db.execute(query)]


def _instants(joined: str | None) -> list[str]:
    # A record with only a date is placed at noon, which is that day nearly everywhere.
    return [] if joined is None else [f"{at}T12:00:00Z" if len(at) == 10 else at for at in joined.split(" ")]


def unused(index: Index, used: Collection[str], limit: int) -> tuple[list[Record], int]:
    """The oldest rules and notes that agents could be given and that are not in `used`, and how many there are."""
    among = f"""FROM records NOT INDEXED WHERE live AND status IN ('accepted', 'active')
        AND kind IN ('decision', 'note') AND NOT muted AND {_OURS}
        AND id NOT IN (SELECT value FROM json_each(:used))"""
    values = {"used": json.dumps(list(used)), "limit": limit or -1}
    rows = [row for (row,) in index.db.execute(f"SELECT row {among} ORDER BY created, id LIMIT :limit", values)]
    records = index.at_rows(rows)
    return [records[row] for row in rows], index.db.execute(f"SELECT count(*) {among}", values).fetchone()[0]
