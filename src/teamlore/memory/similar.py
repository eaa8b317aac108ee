"""The live records on the same subject as a new one. Whether the two agree is for the reader to judge."""

from typing import Any, NamedTuple

from teamlore.recall import likeness
from teamlore.recall.options import named_option
from teamlore.recall.query import parse
from teamlore.records.record import Record
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.text import globs

_SAME_SUBJECT = 0.33  # Of one title's weight, how much the other must hold. The choice often outweighs its subject.


class Similar(NamedTuple):
    record: Record

    def to_json(self) -> dict[str, Any]:
        record = self.record
        return {"id": record.id, "title": record.title, "status": record.status, "relation": "same subject"}

    def __str__(self) -> str:
        noun = "rule" if self.record.is_rule else "proposal" if self.record.kind == "decision" else self.record.kind
        return f'The {noun} "{self.record.title[:120]}" [{self.record.id}] may be on the same subject.'


def similar(store: Store, record: Record) -> list[Similar]:
    return store.read(lambda index: _similar(index, record)) if record.kind in ("decision", "note") else []


def _similar(index: Index, record: Record) -> list[Similar]:
    where = Where(kinds=(record.kind,), live=True, tasks=("", record.task))
    subject = " , ".join((record.title, *(option for option, _ in record.ruled_out)))
    found = []
    for _, other in likeness.alike(index, subject, where):
        if other.id == record.id or other.id in record.supersedes or not overlap(record, other):
            continue
        if _speaks_of(record, other) or _speaks_of(other, record):
            found.append(Similar(other))
    return found[:3]


def _speaks_of(one: Record, other: Record) -> bool:
    """Whether the title of `one` is largely in the words of the other's, or names what the other ruled out."""
    title = parse(one.title)
    shares = likeness.accounted(title, parse(other.title))
    shared = sum(weight * shares[term] for term, weight in title.weights.items())
    if shared > _SAME_SUBJECT * sum(title.weights.values()):
        return True
    return named_option(parse(one.title.removeprefix(one.question)), other) is not None


def overlap(a: Record, b: Record) -> bool:
    """Whether two scopes can hold one file. Only folders that plainly differ rule that out."""
    starts = [[globs.fixed_start(glob) for glob in each.paths if glob[0] != "!"] or [""] for each in (a, b)]
    return any(one.startswith(two) or two.startswith(one) for one in starts[0] for two in starts[1])
