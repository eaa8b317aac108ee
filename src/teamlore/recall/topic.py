"""What bears on a topic, and why the rest does not."""

import os
from collections.abc import Sequence

from teamlore.hints import TYPE_CHECKING, Any
from teamlore.recall import gate
from teamlore.recall.query import parse, spelled
from teamlore.recall.rank import rank
from teamlore.recall.select import PROPOSED_ADRS, SERVED, reaches
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record
from teamlore.store.index import Index, Where
from teamlore.tuples import NamedTuple

if TYPE_CHECKING:
    from teamlore.recall.meaning import Meaning

Found = list[tuple[Record, RuledOut | None]]  # Each with the ruled-out option that the topic names, if any.
_FILE_NAMES = 0.5


class Topic(NamedTuple):
    text: str
    paths: Sequence[str] = ()  # Once paths are known, a record for other paths does not bear on it.
    task: str = ""
    touched: Sequence[str] = ()  # Files that the agent has worked on. Their records count for more.
    gate: str = "balanced"
    meaning: "Meaning | None" = None


class Reason(NamedTuple):
    """Why a record was given or held back."""

    record: Record
    given: bool
    reason: str
    relevance: float = 0
    terms: tuple[str, ...] = ()
    meaning: float | None = None

    def to_json(self) -> dict[str, Any]:
        named = {"id": self.record.id, "title": self.record.title, "given": self.given, "reason": self.reason}
        closeness = None if self.meaning is None else round(self.meaning, 3)
        return {**named, "relevance": round(max(self.relevance, 0), 4), "terms": list(self.terms), "meaning": closeness}


def bearing(index: Index, topic: Topic, where: Where = SERVED) -> Found:
    return _passing(index, topic, _judged(index, topic, _in_scope(index, topic, where)))


def weigh(index: Index, topic: Topic) -> tuple[Found, dict[int, float]]:
    """What bears on a topic by its words alone, and each likely row's relevance as a share of the gate."""
    served = _in_scope(index, topic, SERVED)
    judged = _judged(index, topic, served)
    proposed = _judged(index, topic, _in_scope(index, topic, PROPOSED_ADRS)) if index.count(PROPOSED_ADRS) else []
    relevance = {each.scored.row: each.relevance for each in (*judged, *proposed)}
    if topic.paths:
        # A file's name and folder say what the work is about, too.
        names = " ".join(name for path in topic.paths for name in os.path.splitext(path)[0].split("/")[-2:])
        for each in _judged(index, Topic(names), served._replace(kinds=("decision",))):
            relevance[each.scored.row] = relevance.get(each.scored.row, 0) + _FILE_NAMES * each.relevance
    needed = gate.THRESHOLDS[topic.gate]
    return _passing(index, topic, judged), {row: each / needed for row, each in relevance.items()}


def _passing(index: Index, topic: Topic, judged: list[gate.Judged]) -> Found:
    judged = [each for each in judged if each.passes or each.may_warn]
    records = index.at_rows(each.scored.row for each in judged)
    found = []
    for each in judged:
        # A successor stands in for what it replaced, but only where its own scope allows.
        if reaches(record := records[each.scored.row], topic.paths, topic.task) and not record.is_muted:
            option = _named(topic, record) if each.may_warn else None
            if option or (each.passes and (each.is_sure or not record.is_rule)):
                found.append((record, option))
    return found[: gate.MOST]


def explain(index: Index, topic: Topic, given: Sequence[Record]) -> list[Reason]:
    """The likeliest records, whatever their standing, with what became of each."""
    served = _judged(index, topic, _in_scope(index, topic, SERVED))
    rows = {each.scored.row for each in served}
    others = [each for each in _judged(index, topic, Where(kinds=SERVED.kinds)) if each.scored.row not in rows]
    records = index.at_rows(each.scored.row for each in (*served, *others))
    chosen = [record for record, _ in bearing(index, topic)]
    reasons = []
    for each in (*served, *(each for each in others if each.passes)):
        record, scored = records[each.scored.row], each.scored
        reason = _held_by_standing(record, topic) or _by_relevance(each, topic, record in chosen, record in given)
        relevance = each.relevance if scored.row in rows else 0
        reasons.append(
            Reason(record, record in given, reason, relevance, spelled(parse(topic.text), scored.terms), scored.meaning)
        )
    return reasons


def _in_scope(index: Index, topic: Topic, where: Where) -> Where:
    rows = index.scoped_to(topic.paths) if topic.paths else None
    return where._replace(replaced=where is SERVED, tasks=("", topic.task), scoped_rows=rows)


def _judged(index: Index, topic: Topic, where: Where) -> list[gate.Judged]:
    query = parse(topic.text)
    if gate.is_small_talk(query):
        return []
    meaning = topic.meaning.of_records(index, query.typed, where) if topic.meaning else None
    ranked = rank(index, query, where, 2 * gate.MOST, meaning=meaning)
    nearby = index.scoped_to((*topic.paths, *topic.touched), among=[each.row for each in ranked]) if ranked else set()
    return gate.judge(ranked, query, topic.gate, nearby)


def _named(topic: Topic, record: Record) -> RuledOut | None:
    from teamlore.recall.options import named_option

    return named_option(parse(topic.text), record)


def _held_by_standing(record: Record, topic: Topic) -> str:
    if record.is_muted:
        return "it is muted"
    if record.status not in SERVED.statuses and not record.is_heard:
        return f"it is {record.status}"
    if record.task not in ("", topic.task):
        return f"it belongs to task {record.task}"
    return "" if reaches(record, topic.paths, topic.task) else f"it applies only to {', '.join(record.paths)}"


def _by_relevance(judged: gate.Judged, topic: Topic, chosen: bool, given: bool) -> str:
    if chosen and not given:
        return "it is relevant, but did not fit the budget"
    if chosen and judged.passes:
        return "it matches the prompt closely"
    if chosen:
        return "it rules out something that is named"
    if given:
        return "it applies to the path or the task"
    if judged.passes and not judged.is_sure:
        return "it matches the prompt only loosely"
    if judged.relevance < gate.THRESHOLDS[topic.gate]:
        return "it has too little in common with the prompt"
    return "other records match much better"
