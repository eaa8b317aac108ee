"""What a person has said on the subject of a question. Whether it answers the question is for a model to judge."""

from collections.abc import Sequence

from teamlore.recall import gate, select
from teamlore.recall.query import parse
from teamlore.recall.rank import rank
from teamlore.records.record import Record
from teamlore.store.index import Index, Where
from teamlore.store.store import Store

MOST = 3
_CLOSE = 0.5
_CLOSE_UNCUED = 0.42  # A record without cues has fewer words to be met by.
_BESIDE_BEST = 0.5
_LEAST_SAID = 0.72  # In the weight of a question's words: a rare one counts for 1.
_SUBJECT = 1.35


def has_subject(question: str) -> bool:
    """Whether its words say what it is about. Those of "Which approach do you prefer?" do not."""
    return parse(question).mass >= _SUBJECT


def nearest(store: Store, index: Index, question: str, paths: Sequence[str] = (), task: str = "") -> list[Record]:
    """Rules, and the person's own words that are not rules yet. None unless one of them is close."""
    if parse(question).mass < _LEAST_SAID:
        return []
    query, task, meaning = parse(question), index.job(task), None
    if store.settings.recall_model:
        from teamlore.recall.semantic import meaning_for

        meaning = meaning_for(store)
    decisions = Where(("decision",), tasks=("", task), scoped_rows=index.scoped_to(paths) if paths else None)
    ranked = []
    for where in (
        decisions._replace(statuses=("accepted",), heard=True, replaced=True),
        select.HINTS._replace(tasks=decisions.tasks),
    ):
        closeness = meaning.of_records(index, question, where) if meaning else None
        ranked += rank(index, query, where, 2 * MOST, meaning=closeness)
    records = index.at_rows(each.row for each in ranked)
    judged = [
        (each.relevance, record)
        for each in gate.judge(list({each.row: each for each in ranked}.values()), query)
        if (record := records[each.scored.row]).is_followed or record.is_hint
        if select.reaches(record, paths, task)
    ]
    if not any(score >= (_CLOSE if each.cues else _CLOSE_UNCUED) for score, each in judged):
        return []
    return [each for score, each in judged if score >= _BESIDE_BEST * judged[0][0]][:MOST]
