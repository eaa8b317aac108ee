"""Weigh words and ties to code together: what else is given in full, and what is only named.

The agent does the last step of ranking. A title costs it a few tokens, and it reads the record if it wants to.
Every weight and bar here is a share of the gate.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import log, sqrt

from teamlore.recall.select import reaches
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.ties.saved import CITES, FOLDER, NAMED, SYMBOL, Tie, Ties
from teamlore.tuples import NamedTuple

MOST = 5  # Decisions, in both tiers together.
_MOST_BY_TIES = 2  # Of those in full, where there is a topic.
_SURE, _WORTH_NAMING, _LEAST = 2.1, 0.6, 1 / 3  # The second is for the best candidate, the third for those beside it.
_DIRECT = {CITES: 0.5, NAMED: 0.25, SYMBOL: 0.25}
_CHANCE = 0.25
_TIED, _NEARBY = 1 / 3, 0.5  # The least for a tie to the files themselves, and the most for what their folders cite.
_POPULAR, _MUCH_CITED = 0.75, 30  # What the most cited record gains, if at least this many files cite it.
_TOUCHED = 0.5  # What is left of a tie to a file that was worked on before this prompt.


class Work(NamedTuple):
    paths: Sequence[str]
    task: str
    touched: Sequence[str] = ()
    by_words: Mapping[int, float] | None = None  # Each likely row's relevance, where there is a topic.


class Tiers(NamedTuple):
    full: list[Record]
    named: list[Record]
    handed_on: Mapping[str, Tie]  # By a successor's id, the files' own citation of what it supersedes.


class _Pull(NamedTuple):
    direct: dict[int, float]  # How firmly each row is tied to the files themselves.
    cited: set[int]  # The rows that they cite.
    nearby: dict[int, float]  # Every row that is tied to them or to their folders, with what that adds.


def beside(index: Index, ties: Ties, work: Work, sure: Sequence[Record]) -> Tiers:
    """What is given and what is named after the records that are `sure` already, so ties crowd none of those out."""
    found = ties.to(index, work.paths)
    pull = _pull(index, found)
    scores = _scores(index, ties, work, pull)
    rows = sorted((row for row in scores if scores[row] >= _LEAST), key=lambda row: (-scores[row], row))[: 3 * MOST]
    records = index.at_rows(rows) if rows else {}
    room = MOST - sum(each.kind == "decision" for each in sure)
    most_in_full = room if work.by_words is None else room - MOST + _MOST_BY_TIES
    full, named = list[Record](), list[Record]()
    for row in rows:
        record, is_direct = records[row], row in pull.direct
        if record in sure or record.is_muted or not reaches(record, () if is_direct else work.paths, work.task):
            continue
        # Code that cites a record, or that a record names, is evidence enough for the best candidate.
        is_sure = scores[row] >= _SURE or (is_direct and (work.by_words is None or row == rows[0]))
        if is_sure and _is_served(record) and len(full) < most_in_full:
            full.append(record)
        elif record.is_rule or _is_open_adr(record):
            named.append(record)
    handed_on = {tie.id: tie for tie in found if tie.replaces and tie.how == CITES}
    return Tiers(full, named[: max(room - len(full), 0)], handed_on)


def _scores(index: Index, ties: Ties, work: Work, pull: _Pull) -> dict[int, float]:
    words = work.by_words or {}
    earlier = _pull(index, ties.to(index, work.touched if words else ())).direct
    # A note is never named, so it is a candidate only through its ties.
    decisions = [row for row, kind, _ in index.lineages(words) if kind == "decision"] if words else []
    evidence = {row: words[row] + _TOUCHED * earlier.get(row, 0) for row in decisions}
    evidence |= {row: words.get(row, 0) + pull.direct.get(row, 0) + gain for row, gain in pull.nearby.items()}
    if not (max(evidence.values()) >= _LEAST if pull.nearby else _stands_out(evidence)):
        return {}
    popular = _popularity(index, ties)
    # Popularity is a guess at what these files would cite, so nothing gains more by it than the best that they do cite.
    own = sorted(pull.cited, key=lambda row: (-evidence[row] - _POPULAR * popular.get(row, 0), row))
    favoured = own if work.by_words is None else own[:1]
    popular |= dict.fromkeys(favoured, max(popular.values(), default=0))
    candidates = evidence if work.by_words is None else {*evidence, *popular}
    return {row: evidence.get(row, 0) + _POPULAR * popular.get(row, 0) for row in candidates}


def _stands_out(evidence: Mapping[int, float]) -> bool:
    """With only words to go on, the third best decision shows what this prompt scores by chance."""
    ranked = [*sorted(evidence.values(), reverse=True), 0, 0, 0]
    return ranked[0] - _CHANCE * ranked[2] >= _WORTH_NAMING


def _pull(index: Index, found: Sequence[Tie]) -> _Pull:
    own = [tie for tie in found if tie.how in _DIRECT and not tie.path.endswith("/") and not tie.replaces]
    crowds, squares = Counter((tie.path, tie.how) for tie in own), defaultdict[str, float](float)
    for tie in own:
        # A file that cites many records says less of each, and a second file adds less than the first.
        squares[tie.id] += _DIRECT[tie.how] ** 2 / sqrt(crowds[tie.path, tie.how])
    standing = index.standing_for({tie.id for tie in found})
    cited = {tie.id for tie in own if tie.how == CITES}
    nearby, gains = dict[int, float](), _nearness(found)
    for old, row in standing:
        nearby[row] = max(gains[old], nearby.get(row, 0))
    return _Pull(
        {row: sqrt(squares[old]) for old, row in standing if old in squares},
        {row for old, row in standing if old in cited},
        nearby,
    )


def _nearness(found: Sequence[Tie]) -> dict[str, float]:
    """What many neighbours cite is likelier to bear on a file than what one of them does."""
    neighbours = Counter(tie.id for tie in found if tie.how == FOLDER)
    most = max(neighbours.values(), default=0)
    gains = {cited: _NEARBY * log(1 + files, 1 + most) for cited, files in neighbours.items()}
    return gains | {tie.id: max(_TIED, gains.get(tie.id, 0)) for tie in found if tie.how != FOLDER}


def _popularity(index: Index, ties: Ties) -> dict[int, float]:
    """From 0 to 1, by how many files cite each row. Most ADRs are cited a little, and that says nothing."""
    cited = ties.cited()
    most = log(1 + max([_MUCH_CITED, *cited.values()]))
    standing = sorted(index.standing_for(cited), key=lambda pair: cited[pair[0]])
    return {row: (log(1 + cited[old]) / most) ** 2 for old, row in standing}


def _is_served(record: Record) -> bool:
    return record.is_followed or (record.kind == "note" and record.is_live)


def _is_open_adr(record: Record) -> bool:
    """What an agent proposed, or wrote and nobody has committed, is not one."""
    return (record.source, record.status) == ("adr", "proposed") and "uncommitted" not in record.extra
