"""Questions that are answered a page at a time. SQL counts and pages, so only the records on show are loaded."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from teamlore.memory.said_again import SaidAgain
from teamlore.records.record import DRAFT_DAYS, Record
from teamlore.records.succession import CYCLIC, FORKED, RIVAL
from teamlore.store.index import WAITING, Index, Where
from teamlore.store.store import Store
from teamlore.system import clock

T = TypeVar("T")


class Outside(NamedTuple):
    """What makes a record need a person, and is not in the index. Both are by id."""

    repeated: Mapping[str, SaidAgain]
    drifted: Mapping[str, list[str]]


# Most urgent first: an agent may be standing still for an answer.
NEEDS = ("question", "task", "fork", "repeat", "proposal", "revisit", "drift")

NEWEST = "created DESC, file"
LAST_SETTLED = "settled DESC, file"

_NEEDED = f"""WITH not_holding (id) AS (SELECT value FROM json_each(?)),
asked (row, need, created, rank, file, id) AS (
    SELECT row, CASE WHEN kind = 'question' THEN 0 WHEN kind = 'task' THEN 1
        WHEN instr(attention, ?) OR instr(attention, ?) OR instr(attention, ?) THEN 2 ELSE 4 END,
        created, rank, file, id
    FROM records INDEXED BY records_waiting WHERE {WAITING}
    UNION ALL
    SELECT row, 3, created, rank, file, id FROM records WHERE id IN not_holding AND attention = ''
    UNION ALL
    SELECT row, 5, revisit_on, rank, file, id FROM records INDEXED BY records_revisited
    WHERE revisit_on != '' AND revisit_on <= ? AND status = 'accepted' AND source = 'store' AND attention = ''
        AND kind = 'decision' AND live AND id NOT IN not_holding
),
needed AS (
    SELECT * FROM asked
    UNION ALL
    SELECT row, 6, created, rank, file, id FROM records
    WHERE id IN (SELECT value FROM json_each(?)) AND live AND NOT muted AND row NOT IN (SELECT row FROM asked)
)"""


class Page(NamedTuple):
    number: int  # Counted from 1.
    size: int
    total: int

    @classmethod
    def of(cls, number: int, size: int, total: int) -> "Page":
        """The nearest page that exists, since the last one goes when its last item does."""
        return cls(max(1, min(number, -(-total // size))), size, total)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)


def at_once(store: Store, work: Callable[[Store], T]) -> T:
    """Run operations that only read, on one state of the store and for the price of one scan."""

    def held(index: Index) -> T:
        class Held(Store):
            def read(self, question: Callable[[Index], Any]) -> Any:
                return question(index) if self.effort == store.effort else super().read(question)

        return work(Held(*store))

    return store.read(held)


def count_needs(index: Index, outside: Outside) -> dict[str, int]:
    query = f"{_NEEDED} SELECT need, count(*) FROM needed GROUP BY need"
    counted = dict(index.db.execute(query, _needed_now(outside)))
    return {need: counted.get(number, 0) for number, need in enumerate(NEEDS)}


def needing(index: Index, outside: Outside, need: str, page: Page) -> list[tuple[Record, str]]:
    """What needs a person, each with its need: of one sort, or all. Within a sort: most repeated, then oldest."""
    test = f"need = {NEEDS.index(need)}" if need else "1"
    query = f"""{_NEEDED} SELECT row, need FROM needed WHERE {test}
        ORDER BY need, json_extract(?, '$.' || json_quote(id)) DESC, created, rank, file LIMIT ? OFFSET ?"""
    times = json.dumps({name: each.times for name, each in outside.repeated.items()})
    found = dict(index.db.execute(query, [*_needed_now(outside), times, page.size, page.start]))
    return list(zip(_in_order(index, list(found)), (NEEDS[number] for number in found.values()), strict=True))


def need_of(index: Index, outside: Outside, record: Record) -> str:
    """What one record needs of a person, if anything."""
    row = index.db.execute(
        f"{_NEEDED} SELECT need FROM needed WHERE file = ?", [*_needed_now(outside), record.file]
    ).fetchone()
    return NEEDS[row[0]] if row else ""


def count_unsound(index: Index) -> int:
    """How many files are wrong in themselves. One that cannot be read is in no list."""
    return int(index.db.execute("SELECT count(DISTINCT file) FROM problems WHERE NOT derived").fetchone()[0])


def count_statuses(index: Index, where: Where) -> dict[str, int]:
    tests, values = where.sql()
    return dict(index.db.execute(f"SELECT status, count(*) FROM records WHERE {tests} GROUP BY status", values))


def stretch(index: Index, where: Where, order: str, start: int, end: int) -> list[Record]:
    """The records from one place up to another, in one of the orders above."""
    tests, values = where.sql()
    query = f"SELECT row FROM records WHERE {tests} ORDER BY {order} LIMIT ? OFFSET ?"
    return _in_order(index, [row for (row,) in index.db.execute(query, [*values, end - start, start])])


def replaced_by(index: Index, ids: Sequence[str]) -> list[Record]:
    """The decisions that these replace, or would if accepted. An ADR may say so in either file."""
    query = f"""SELECT coalesce(renamed.new, old) FROM links LEFT JOIN renamed USING (old)
        WHERE links.new IN ({", ".join("?" * len(ids))})"""
    return index.with_ids(old for (old,) in index.db.execute(query, ids).fetchall())


def linked(index: Index, records: Sequence[Record]) -> dict[str, Record]:
    """The records that these name, by id: what they replace, are replaced by, come after or belong to."""
    ids = [name for each in records for name in (*each.supersedes, *each.superseded_by, *each.after, each.task) if name]
    return {each.id: each for each in index.with_ids(ids)} if ids else {}


def awaited(index: Index, task: Record) -> list[Record]:
    """The open questions that block a task, and the tasks before it that are not done."""
    if task.kind != "task" or not task.is_live:
        return []
    earlier = [each for name in task.after for each in index.tasks_named(name) if each.status != "done"]
    if task.status != "blocked":
        return earlier
    query = """SELECT row FROM records JOIN texts USING (row)
        WHERE kind = 'question' AND status = 'open' AND instr(json, ?)"""
    naming = _in_order(index, [row for (row,) in index.db.execute(query, [task.id])])
    return [*(question for question in naming if task.id in question.jobs), *earlier]


def held_back(index: Index, paths: Sequence[str], limit: int = 10) -> list[Record]:
    """The newest muted or proposed records that apply to these paths or, with none, at all."""
    rows = index.scoped_to(paths) if paths else None
    tests, values = Where(kinds=("decision", "note"), live=True, rows=rows).sql()
    query = f"""SELECT row FROM records WHERE {tests} AND (muted OR (status = 'proposed' AND NOT heard))
        ORDER BY {NEWEST} LIMIT ?"""
    return _in_order(index, [row for (row,) in index.db.execute(query, [*values, limit])])


def _needed_now(outside: Outside) -> list[str]:
    not_holding = json.dumps([name for name, each in outside.repeated.items() if each.is_not_holding])
    days = (clock.stamp(days_ago=DRAFT_DAYS), clock.stamp()[:10])
    return [not_holding, FORKED, CYCLIC, RIVAL, *days, json.dumps(list(outside.drifted))]


def _in_order(index: Index, rows: list[int]) -> list[Record]:
    records = index.at_rows(rows)
    return [records[row] for row in rows]
