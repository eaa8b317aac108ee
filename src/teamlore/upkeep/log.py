"""What was decided, shipped, corrected and dismissed, by whom and when. It is read from the records themselves."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.records.record import Record, json_path
from teamlore.store.index import Index
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.tasks import task_list
from teamlore.text import globs
from teamlore.text.plain import one_line
from teamlore.upkeep import log_times
from teamlore.upkeep.log_times import Bound

WHATS = ("decided", "corrected", "answered", "shipped", "dismissed")
KINDS = ("decision", "question", "task", "note")
LIMIT = 50
_BATCH = 200
OURS = "source != 'branch' AND source != 'link'"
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
    FROM records WHERE {OURS} AND CASE kind
        WHEN 'decision' THEN status != 'proposed'
        WHEN 'question' THEN status != 'open'
        WHEN 'task' THEN status IN ('done', 'dismissed', 'rejected')
        -- A finished task stands for the note that holds its outcome.
        WHEN 'note' THEN status = 'rejected' OR (type = 'done' AND task NOT IN ({_DONE_TASKS})) END
    UNION ALL
    -- A rule that was withdrawn was decided first.
    SELECT row, {_STAMP}, kind, id, task, iif({_REPLACES}, 'corrected', 'decided')
    FROM records JOIN texts USING (row) WHERE kind = 'decision' AND status = 'rejected' AND {OURS} AND {_STAMP} != ''
"""


class Entry(NamedTuple):
    at: str  # ISO 8601: an instant in UTC, or a date. Empty when the record does not say.
    what: str
    by: str
    record: Record
    detail: str = ""

    @property
    def when(self) -> str:
        """The day and time where the user is."""
        return log_times.local(self.at)

    def to_json(self) -> dict[str, Any]:
        record = self.record
        return {
            "at": self.at,
            "what": self.what,
            "by": self.by,
            "detail": self.detail or None,
            **{key: getattr(record, key) for key in ("id", "kind", "title", "status", "file", "archived")},
            "paths": list(record.paths),
            "task": record.task or None,
        }


def log(
    store: Store,
    *,
    since: str = "",
    until: str = "",
    by: str = "",
    what: Sequence[str] = (),
    kind: str = "",
    path: str = "",
    task: str = "",
    limit: int = LIMIT,
    skip: int = 0,
) -> list[Entry]:
    """Newest first, archived records included. `by` is part of a name, or `me`. A `limit` of 0 is none."""
    if limit < 0:
        raise BadUsage(f"The limit is a number of entries, or 0 for all, not {limit}.")
    start, end = log_times.span(since, until)
    whats = [_one_of(each, WHATS, "event") for each in ([what] if isinstance(what, str) else what) if each]
    kinds = [_one_of(kind.lower().removesuffix("s"), KINDS, "kind of record in the log")] if kind else []
    person = (git.person(store.place.root) if by.strip().lower() == "me" else by).strip().casefold()
    area, job = store.relative(path) if path else "", _task_id(store, task)
    if area is None:
        raise BadUsage(f"The path {path} is outside {store.place.root}. Give it relative to that folder.")
    most = min(limit, 10**9) or 10**9

    def look(index: Index) -> list[Entry]:
        is_sifted = bool(person or area)
        events = _events(index, start, end, {"what": whats, "kind": kinds}, job, -1 if is_sifted else skip + most)
        unloaded = 0 if is_sifted else skip
        entries = (each for each in _entries(index, events[unloaded:]) if person in each.by.casefold())
        wanted = (each for each in entries if not area or _touches(each.record, area))
        found = islice(wanted, skip - unloaded, skip - unloaded + most)
        return [entry._replace(detail=one_line(_detail(index, entry), 300)) for entry in found]

    return store.with_archive().read(look)


def _events(
    index: Index, since: Bound | None, before: Bound | None, among: dict[str, list[str]], task: str, limit: int
) -> list[tuple[int, str, str]]:
    """Each event's row, time and kind, newest first."""
    tests, values = ["1"], list[object]()
    for bound, test in ((since, "at >="), (before, "at != '' AND at <")):
        if bound:
            tests.append(f"{test} iif(length(at) = 10, ?, ?)")
            values += (bound.day, bound.instant)
    for column, wanted in among.items():
        if wanted:
            tests.append(f"{column} IN (SELECT value FROM json_each(?))")
            values.append(json.dumps(wanted))
    if task:
        tests.append("? IN (id, task)")
        values.append(task)
    order = "at DESC, what = 'dismissed' DESC, what = 'corrected' DESC, id"
    query = f"SELECT row, at, what FROM ({_EVENTS}) WHERE {' AND '.join(tests)} ORDER BY {order} LIMIT ?"
    return index.db.execute(query, [*values, limit]).fetchall()


def _entries(index: Index, events: Sequence[tuple[int, str, str]]) -> Iterator[Entry]:
    for first in range(0, len(events), _BATCH):
        batch = events[first : first + _BATCH]
        records = index.at_rows(row for row, _, _ in batch)
        yield from (Entry(at, what, _by(records[row], what), records[row]) for row, at, what in batch)


def _by(record: Record, what: str) -> str:
    verdict = record.extra.get("rejected")
    if what == "dismissed" and isinstance(verdict, dict):
        return str(verdict.get("by", ""))
    if record.kind == "task":
        return record.moved.by if record.moved else ""
    if what == "dismissed":
        return record.author if record.source == "adr" else ""
    if record.accepted and what != "shipped":
        return record.accepted.by
    return f"{record.author} for {record.owner}" if record.owner else record.author


def _detail(index: Index, entry: Entry) -> str:
    record = entry.record
    if entry.what == "corrected":
        old = index.with_ids(index.replaced_by(record.id))
        return "replaces " + ", ".join(f'"{one_line(each.title, 80)}" [{each.id}]' for each in old) if old else ""
    if record.kind == "task":
        return (record.outcome if entry.what == "shipped" else "") or (record.moved.why if record.moved else "")
    if entry.what == "dismissed":
        return "a rule, withdrawn" if record.kind == "decision" and record.accepted else ""
    if entry.what == "decided" and record.author and record.author != entry.by:
        return f"proposed by {record.author}"
    return record.answer


def _touches(record: Record, area: str) -> bool:
    """Whether the record names this file or folder, or something in the folder."""
    folder = re.split(r"/?\*", area)[0].rstrip("/")
    within = any(f"{globs.fixed_start(glob)}/".startswith(f"{folder}/") for glob in record.paths if glob[0] != "!")
    return bool(record.paths) and (within or globs.matches(record.paths, area))


def _task_id(store: Store, name: str) -> str:
    """A record's `task` may also be a name from another tracker."""
    with suppress(LoreError):
        return task_list.named(store, name).id if name else ""
    return one_line(name)


def _one_of(name: str, known: Sequence[str], noun: str) -> str:
    if name.lower() not in known:
        raise BadUsage(f"There is no {noun} called {name!r}. Choose from: {', '.join(known)}.")
    return name.lower()
