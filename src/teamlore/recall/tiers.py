"""Weigh words and ties to code together: what else is given in full, and what is only named.

The agent does the last step of ranking. A title costs it a few tokens, and it reads the record if it wants to.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from teamlore.recall.select import reaches
from teamlore.records.record import Record
from teamlore.store.index import Index

MOST = 5  # Decisions, in both tiers together.
_WORTH_NAMING, _LEAST = 0.7, 0.35  # Shares of the gate: for the best candidate, and then for those beside it.


class Tiers(NamedTuple):
    full: list[Record]
    named: list[Record]


def beside(
    index: Index, sure: Sequence[Record], by_words: Mapping[int, float], paths: Sequence[str], task: str
) -> Tiers:
    """What joins the records that are `sure` already. `by_words` is each row's relevance, as a share of the gate."""
    if max(by_words.values(), default=0) < _WORTH_NAMING:
        return Tiers([], [])
    rows = sorted((row for row in by_words if by_words[row] >= _LEAST), key=by_words.__getitem__, reverse=True)
    records = index.at_rows(rows[: 2 * MOST])
    others = [records[row] for row in rows[: 2 * MOST] if records[row] not in sure]
    room = MOST - sum(each.kind == "decision" for each in sure)
    return Tiers([], [each for each in others if _may_be_named(each) and reaches(each, paths, task)][: max(room, 0)])


def _may_be_named(record: Record) -> bool:
    """An ADR that is only proposed may be. What an agent proposed, or wrote and nobody committed, may not."""
    is_open_adr = (record.source, record.status) == ("adr", "proposed") and "uncommitted" not in record.extra
    return (record.is_rule or is_open_adr) and not record.is_muted
