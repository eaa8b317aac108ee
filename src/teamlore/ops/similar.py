"""Does a new record repeat or oppose a live one?"""

import re
from typing import Any, NamedTuple

from teamlore.formats import globs
from teamlore.model.record import Record, RuledOut
from teamlore.recall import likeness
from teamlore.recall.proposing import proposed
from teamlore.recall.query import parse
from teamlore.store.index import Index, Where
from teamlore.store.store import Store


class Similar(NamedTuple):
    record: Record
    relation: str  # opposes or repeats

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.record.id,
            "title": self.record.title,
            "status": self.record.status,
            "relation": self.relation,
        }

    def __str__(self) -> str:
        noun = "rule" if self.record.is_rule else "proposal" if self.record.kind == "decision" else self.record.kind
        verb = "opposes" if self.relation == "opposes" else "repeats or changes"
        return f'This {verb} the {noun} "{self.record.title[:120]}" [{self.record.id}].'


def similar(store: Store, record: Record) -> list[Similar]:
    return store.read(lambda index: _similar(index, record)) if record.kind in ("decision", "note") else []


def _similar(index: Index, record: Record) -> list[Similar]:
    where = Where(kinds=(record.kind,), live=True, tasks=("", record.task))
    subject = " , ".join((record.title, *(option for option, _ in record.ruled_out)))
    found = []
    for _, other in likeness.alike(index, subject, where):
        if other.id == record.id or other.id in record.supersedes or not overlap(record, other):
            continue
        if any(
            proposed(parse(a.title.removeprefix(a.question)), _with_titled(b))
            for a, b in ((record, other), (other, record))
        ):
            found.append(Similar(other, "opposes"))
        elif likeness.is_repeat(record, other):
            found.append(Similar(other, "repeats"))
    return found[:3]


def _with_titled(record: Record) -> Record:
    """A title such as "Use Postgres, not MySQL" rules something out by itself."""
    named = re.findall(r"(?i)(?:, not|\bnever|instead of|rather than) (?:use )?([^,;.]+)", record.title)
    return record._replace(ruled_out=(*record.ruled_out, *map(RuledOut, named)))


def overlap(a: Record, b: Record) -> bool:
    """Whether two scopes can hold one file. Only folders that plainly differ rule that out."""
    starts = [[globs.fixed_start(glob) for glob in each.paths if glob[0] != "!"] or [""] for each in (a, b)]
    return any(one.startswith(two) or two.startswith(one) for one in starts[0] for two in starts[1])
