"""What bears on a topic, and why the rest does not."""

import os
from collections.abc import Sequence

from teamlore.hints import Any
from teamlore.recall import gate
from teamlore.recall.query import parse, spelled
from teamlore.recall.rank import rank
from teamlore.recall.select import HINTS, PROPOSED_ADRS, SERVED, proposals_of, reaches
from teamlore.records.fields import RuledOut
from teamlore.records.record import DRAFT_DAYS, Record
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.tuples import NamedTuple

Found = list[tuple[Record, RuledOut | None]]  # Each with the ruled-out option that the topic names, if any.
_IN_FORCE = SERVED._replace(replaced=True)
_FILE_NAMES = 0.4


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


class Topic:
    """Once `paths` are known, a record for others does not bear on it. Those for `touched` files count for more."""

    def __init__(
        self, store: Store, index: Index, text: str, paths: Sequence[str], task: str, touched: Sequence[str] = ()
    ) -> None:
        self._index, self._query, self._session = index, parse(text), store.actor.session
        self._paths, self._task, self._touched = paths, task, touched
        self._scoped = index.scoped_to(paths) if paths else None
        self._gate, self._meaning = store.settings.recall_gate, None
        if store.settings.recall_model and parse(text[:400]).weights:
            from teamlore.recall.semantic import meaning_for

            self._meaning = meaning_for(store)

    def judged(self, where: Where) -> list[gate.Judged]:
        """The likeliest records in scope, the most relevant first."""
        return self._judged(self._in_scope(where))

    def weigh(self) -> tuple[Found, dict[int, float]]:
        """What bears on it by its words alone, and each likely row's relevance as a share of the gate."""
        index, judged, own = self._index, self.judged(_IN_FORCE), proposals_of(self._session)
        adrs = self.judged(PROPOSED_ADRS) if index.count(PROPOSED_ADRS) else []
        relevance = {each.scored.row: each.relevance for each in (*judged, *adrs)}
        for each in self._by_file_names():
            relevance[each.scored.row] = relevance.get(each.scored.row, 0) + _FILE_NAMES * each.relevance
        found = self._passing(judged)
        unsettled = self._bearing(own) if self._session and index.count(own) else []
        if not any(record.is_followed for record, _ in found) and index.count(HINTS):
            unsettled += self._hints()[:1]
        found += [(record, None) for record in unsettled]
        return found, {row: each / gate.THRESHOLDS[self._gate] for row, each in relevance.items()}

    def explain(self, given: Sequence[Record]) -> list[Reason]:
        """The likeliest records, whatever their standing, with what became of each."""
        served = self.judged(_IN_FORCE)
        rows, chosen = {each.scored.row for each in served}, [record for record, _ in self._passing(served)]
        others = [each for each in self._judged(Where(SERVED.kinds)) if each.passes and each.scored.row not in rows]
        records = self._index.at_rows(each.scored.row for each in (*served, *others))
        reasons = []
        for each in (*served, *others):
            record, terms = records[each.scored.row], spelled(self._query, each.scored.terms)
            reason = self._held_by_standing(record) or self._by_relevance(each, record in chosen, record in given)
            relevance = each.relevance if each.scored.row in rows else 0
            reasons.append(Reason(record, record in given, reason, relevance, terms, each.scored.meaning))
        return reasons

    def _in_scope(self, where: Where) -> Where:
        return where._replace(tasks=("", self._task), scoped_rows=self._scoped)

    def _judged(self, where: Where) -> list[gate.Judged]:
        if gate.is_small_talk(self._query):
            return []
        meaning = self._meaning.of_records(self._index, self._query.typed, where) if self._meaning else None
        ranked = rank(self._index, self._query, where, 2 * gate.MOST, meaning=meaning)
        files = (*self._paths, *self._touched) if ranked else ()
        return gate.judge(ranked, self._query, self._gate, self._index.scoped_to(files, [each.row for each in ranked]))

    def _by_file_names(self) -> list[gate.Judged]:
        """A file's name and folder say what the work is about, too."""
        names = parse(" ".join(name for path in self._paths for name in os.path.splitext(path)[0].split("/")[-2:]))
        where = self._in_scope(_IN_FORCE._replace(kinds=("decision",)))
        return [] if gate.is_small_talk(names) else gate.judge(rank(self._index, names, where, 2 * gate.MOST), names)

    def _hints(self) -> list[Record]:
        """Recent answers from other sessions. A bare one waits until it is asked for again."""
        since = clock.stamp(days_ago=DRAFT_DAYS)
        hints = (each for each in self._bearing(HINTS) if each.is_hint and "bare" not in each.extra)
        return [each for each in hints if each.created > since and each.session != self._session]

    def _bearing(self, where: Where) -> list[Record]:
        return [record for record, _ in self._passing(self.judged(where))]

    def _passing(self, judged: list[gate.Judged]) -> Found:
        judged = [each for each in judged if each.passes or each.may_warn]
        records = self._index.at_rows(each.scored.row for each in judged)
        found = []
        for each in judged:
            # A successor stands in for what it replaced, but only where its own scope allows.
            if reaches(record := records[each.scored.row], self._paths, self._task) and not record.is_muted:
                option = self._named(record) if each.may_warn else None
                if option or (each.passes and (each.is_sure or not record.is_rule)):
                    found.append((record, option))
        return found[: gate.MOST]

    def _named(self, record: Record) -> RuledOut | None:
        from teamlore.recall.options import named_option

        return named_option(self._query, record)

    def _held_by_standing(self, record: Record) -> str:
        if record.is_muted:
            return "it is muted"
        if record.status not in SERVED.statuses and not record.is_heard:
            return f"it is {record.status}"
        if record.task not in ("", self._task):
            return f"it belongs to task {record.task}"
        return "" if reaches(record, self._paths, self._task) else f"it applies only to {', '.join(record.paths)}"

    def _by_relevance(self, judged: gate.Judged, chosen: bool, given: bool) -> str:
        if chosen and not given:
            return "it is relevant, but did not fit the budget"
        if chosen:
            return "it matches the prompt closely" if judged.passes else "it rules out something that is named"
        if given:
            return "it applies to the path or the task"
        if judged.passes and not judged.is_sure:
            return "it matches the prompt only loosely"
        if judged.relevance < gate.THRESHOLDS[self._gate]:
            return "it has too little in common with the prompt"
        return "other records match much better"
