"""Weigh words and ties to code together: what else is given in full, and what is only named.

The agent does the last step of ranking. A title costs it a few tokens, and it reads the record if it wants to.
Every weight and bar here is a share of the gate.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import log, sqrt

from teamlore.recall.select import reaches
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.ties.saved import CITES, NAMED, SYMBOL, Ties
from teamlore.tuples import NamedTuple

MOST = 5  # Decisions, in both tiers together.
_MOST_BY_TIES = 2  # Of those in full, where there is a topic.
_SURE, _WORTH_NAMING, _LEAST = 2.1, 0.7, 1 / 3  # The second is for the best candidate, the third for those beside it.
_DIRECT = {CITES: 0.5, NAMED: 0.25, SYMBOL: 0.25}
_NEARBY = 1 / 3
_POPULAR, _MUCH_CITED = 0.75, 30  # What the most cited record gains, if at least this many files cite it.
_TOUCHED = 0.5  # What is left of a tie to a file that was worked on before this prompt.


class Work(NamedTuple):
    paths: Sequence[str]
    task: str
    touched: Sequence[str] = ()
    by_words: Mapping[int, float] | None = None  # Each likely row's relevance, where there is a topic.


def beside(index: Index, ties: Ties, work: Work, sure: Sequence[Record]) -> tuple[list[Record], list[Record]]:
    """What is given and what is named after the records that are `sure` already, so ties crowd none of those out."""
    evidence, direct = _evidence(index, ties, work)
    if max(evidence.values(), default=0) < (_LEAST if work.paths else _WORTH_NAMING):
        return [], []
    popular = _popularity(index, ties)
    candidates = evidence if work.by_words is None else {*evidence, *popular}
    scores = {row: evidence.get(row, 0) + _POPULAR * popular.get(row, 0) for row in candidates}
    rows = sorted((row for row in scores if scores[row] >= _LEAST), key=lambda row: (-scores[row], row))[: 3 * MOST]
    records = index.at_rows(rows)
    room = MOST - sum(each.kind == "decision" for each in sure)
    most_in_full = room if work.by_words is None else room - MOST + _MOST_BY_TIES
    full, named = list[Record](), list[Record]()
    for row in rows:
        record = records[row]
        if record in sure or record.is_muted or not reaches(record, () if row in direct else work.paths, work.task):
            continue
        # Code that cites a record, or that a record names, is evidence enough for the best candidate.
        is_sure = scores[row] >= _SURE or (row in direct and (work.by_words is None or row == rows[0]))
        if is_sure and _is_served(record) and len(full) < most_in_full:
            full.append(record)
        elif record.is_rule or _is_open_adr(record):
            named.append(record)
    return full, named[: max(room - len(full), 0)]


def _evidence(index: Index, ties: Ties, work: Work) -> tuple[dict[int, float], Collection[int]]:
    """What speaks for each row, and the rows that are tied to the very files."""
    words = work.by_words or {}
    direct, nearby = _pull(index, ties, work.paths)
    earlier, _ = _pull(index, ties, work.touched if words else ())
    evidence = {row: words.get(row, 0) + direct.get(row, 0) + _NEARBY * (row in nearby) for row in {*words, *nearby}}
    evidence |= {row: words[row] + _TOUCHED * earlier[row] for row in words if row in earlier and row not in nearby}
    return evidence, direct


def _pull(index: Index, ties: Ties, paths: Sequence[str]) -> tuple[dict[int, float], set[int]]:
    """How firmly each row is tied to the files themselves, and every row that is tied to them or their folders."""
    found = ties.to(index, paths)
    own = [tie for tie in found if tie.how in _DIRECT and not tie.path.endswith("/")]
    crowds, squares = Counter((tie.path, tie.how) for tie in own), defaultdict[str, float](float)
    for tie in own:
        # A file that cites many records says less of each, and a second file adds less than the first.
        squares[tie.id] += _DIRECT[tie.how] ** 2 / sqrt(crowds[tie.path, tie.how])
    standing = _standing_for(index, {tie.id for tie in found})
    return {row: sqrt(squares[old]) for old, row in standing if old in squares}, {row for _, row in standing}


def _popularity(index: Index, ties: Ties) -> dict[int, float]:
    """From 0 to 1, by how many files cite each row."""
    cited = ties.cited()
    most = log(1 + max([_MUCH_CITED, *cited.values()]))
    standing = sorted(_standing_for(index, cited), key=lambda pair: cited[pair[0]])
    return {row: log(1 + cited[old]) / most for old, row in standing}


def _standing_for(index: Index, ids: Collection[str]) -> list[tuple[str, int]]:
    """Each id of a decision or note with its row or, once it is replaced, the rows of its live successors."""
    query = """SELECT id, row, heads FROM records
        WHERE id IN (SELECT value FROM json_each(?)) AND +kind IN ('decision', 'note')"""
    found = index.db.execute(query, [json.dumps(list(ids))]).fetchall() if ids else []
    return [(old, each) for old, row, heads in found for each in (index.rows_of(heads.split()) if heads else [row])]


def _is_served(record: Record) -> bool:
    return record.is_followed or (record.kind == "note" and record.is_live)


def _is_open_adr(record: Record) -> bool:
    """What an agent proposed, or wrote and nobody has committed, is not one."""
    return (record.source, record.status) == ("adr", "proposed") and "uncommitted" not in record.extra
