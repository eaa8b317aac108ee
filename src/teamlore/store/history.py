"""Questions about the past that the cache answers, without loading the records that it only counts."""

import json
from collections.abc import Collection
from typing import NamedTuple

from teamlore.model.record import Record
from teamlore.store.index import Index

_OURS = "source IN ('store', 'private', 'personal', 'adr', 'worktree', 'default')"
_WHEN = "iif(settled != '', settled, created)"
_STAMP = f"json_extract(json, '$[{Record._fields.index('accepted')}][1]')"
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
# A record with only a date is placed at noon, which is that day nearly everywhere.
_INSTANT = "iif(length(created) = 10, created || 'T12:00:00Z', created)"
_LIVE = "live AND NOT archived"


class Bound(NamedTuple):
    """A moment, and its day where the user is. The day is for records that have a date and no time."""

    instant: str
    day: str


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


def replaced_by(index: Index, new: str) -> list[str]:
    return [old for (old,) in index.db.execute("SELECT DISTINCT old FROM links WHERE new = ?", [new])]


def sizes(index: Index) -> list[tuple[str, int, int, int, int]]:
    """For each kind: how many are live, retired and archived, and the bytes of text in the live ones."""
    return index.db.execute(
        f"""SELECT kind, sum({_LIVE}), sum(NOT live AND NOT archived), sum(archived), sum(size * ({_LIVE}))
        FROM records WHERE ({_OURS} OR source = 'guide') AND kind NOT IN ('session', 'digest') GROUP BY kind"""
    ).fetchall()


def written(index: Index, *, live: bool = False, kind: str = "") -> list[str]:
    """When each record was made, in order. One with no date comes first."""
    query = f"""SELECT {_INSTANT} FROM records WHERE {_OURS} AND kind NOT IN ('session', 'digest')
        AND ? IN ('', kind) AND {_LIVE if live else 1}"""
    return sorted(at for (at,) in index.db.execute(query, [kind]))


def unused(index: Index, used: Collection[str]) -> list[int]:
    """The rows of the rules and notes that agents could be given, less those in `used`. Oldest first."""
    query = f"""SELECT row FROM records WHERE kind IN ('decision', 'note') AND status IN ('accepted', 'active')
        AND {_OURS} AND NOT archived AND NOT muted AND id NOT IN (SELECT value FROM json_each(?))
        ORDER BY created, id"""
    return [row for (row,) in index.db.execute(query, [json.dumps(list(used))])]


def prompts(index: Index, longest: int) -> list[tuple[int, int, str, str]]:
    """What people typed, if it was short: its conversation's row, its turn, its time and its text."""
    query = "SELECT session, turn, at, text FROM said WHERE role = 'user' AND length(text) <= ?"
    return index.db.execute(query, [longest]).fetchall()
