"""Lines of a guide that still order what a decision has replaced or ruled out."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from teamlore.checkup.rules.orders import FAMILY, is_literal, orders, plain, terms
from teamlore.checkup.rules.prose import quote, standing
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding
from teamlore.records.record import Record
from teamlore.text import globs

_AGAINST = r"(?i)\b(?:not|never|no|avoid|without|instead|rather|replac\w+|was|were|formerly)\b|n't"

# Verbs that say where a thing goes or what it is done with. Some are nouns too, as in "Cache is in Redis".
_PLACING = (
    r"(?:cache|store|save|persist|put|hold|queue|send|publish|deploy|host|serve|log|build|test|format|lint|parse"
    r"|validate|fetch|render|style|manage|handle|track|schedule|import|call)\b"
    r"(?!:|.*\b(?:is|are|was|were|has|have|used to)\b) "
)


class _Loser(NamedTuple):
    name: str
    own: frozenset[str]  # Its terms that the winning choice lacks.
    chosen: frozenset[str]  # The winning choice's terms that it lacks.
    subject: frozenset[str]  # Empty when it is ruled out for every purpose.
    verb: str
    rule: Record


def overruled_lines(survey: Survey) -> Iterator[Finding]:
    losers = [loser for loser in _losers(survey) if loser.own]
    # Filed under its rarest term, a loser meets only the lines that could name it.
    counts = Counter(word for loser in losers for word in loser.own)
    filed: dict[str, list[_Loser]] = {}
    for loser in losers:
        filed.setdefault(min(sorted(loser.own), key=counts.__getitem__), []).append(loser)
    titles = {terms(loser.name): loser for loser in losers if loser.verb == "superseded"}
    for document in standing(survey) if filed else ():
        for passage in filter(is_literal, document.prose):
            named = (
                loser
                for said in _ordered(passage.text)
                for word in sorted(said)
                for loser in filed.get(word, ())
                if _names(said, loser) and _reaches(loser.rule, document.file, passage.text)
            )
            # The old title itself is the old decision, however little ground its successor covers.
            if lost := next(named, None) or titles.get(terms(passage.text)):
                yield Finding(
                    "overruled-line", "warning", document.file, passage.line,
                    f'"{quote(lost.name)}" was {lost.verb} by "{quote(lost.rule.title)}" ({lost.rule.file}).',
                    quote(passage.text), "Rewrite the line to follow the decision, or supersede the decision.",
                )  # fmt: skip


def outlived_promotions(survey: Survey) -> Iterator[Finding]:
    """`promote` leaves a pointer to its record, which shows exactly when the line or skill has outlived it."""
    retired = {each.id: each for each in survey.records if each.status in ("superseded", "rejected", "deprecated")}
    for document in survey.documents:
        for number, line in document.prose_lines if document.type in ("instructions", "rule", "skill") else ():
            pointer = re.search(r"(?:More|From team memory): `teamlore show ([^`]+)`", line)
            if pointer and (record := retired.get(pointer[1])):
                yield Finding(
                    "overruled-line", "warning", document.file, number,
                    f'This was promoted from "{quote(record.title)}", which is {record.status}.', quote(line),
                    "Delete it, or rewrite it without the pointer.",
                )  # fmt: skip


def _ordered(text: str) -> Iterator[set[str]]:
    imperative = f"always {plain(text)}" if re.match(_PLACING, plain(text)) else text
    yield from (set(order.what) for order in orders(imperative) if order.do)
    if "`" in text and not re.search(_AGAINST, text):
        yield from (set(terms(command)) for command in re.findall(r"`([^`]*)`", text) if " " in command)


def _names(said: set[str], loser: _Loser) -> bool:
    # Redis, ruled out as a queue, may still be the cache.
    on_subject = not loser.subject or said <= loser.own or not said.isdisjoint(loser.subject)
    rivals = {FAMILY.get(word) for word in loser.own} & {FAMILY.get(word) for word in loser.chosen} - {None}
    return loser.own <= said and not (loser.chosen and loser.chosen <= said) and (on_subject or bool(rivals))


def _reaches(rule: Record, file: str, text: str) -> bool:
    starts = filter(None, (globs.fixed_start(glob).rstrip("/") for glob in rule.paths))
    return not rule.paths or globs.matches(rule.paths, file) or any(start in text for start in starts)


def _losers(survey: Survey) -> Iterator[_Loser]:
    rules = {record.id: record for record in survey.records if record.is_rule and not record.task}
    for rule in rules.values():
        for option in rule.ruled_out:
            yield _loser(option.option, "ruled out", rule)
        for ban in rule.bans:
            if not ban.startswith("/"):
                yield _Loser(ban, frozenset(terms(ban)), frozenset(), frozenset(), "forbidden", rule)
    decisions = {record.id: record for record in survey.records if record.superseded_by}
    for old in decisions.values():
        newer, passed = old.superseded_by[0], {old.id}
        while newer in decisions and newer not in passed:
            passed.add(newer)
            newer = decisions[newer].superseded_by[0]
        if newer in rules and not re.match(_AGAINST, old.title):
            loser = _loser(old.title, "superseded", rules[newer])
            # A line that holds the whole of the old choice needs no further sign of its subject.
            yield loser._replace(subject=frozenset()) if loser.own == set(_choice(old.title)) else loser


def _loser(name: str, verb: str, rule: Record) -> _Loser:
    lost, won = frozenset(_choice(name)), frozenset(_choice(rule.title))
    subject = won | frozenset(terms(" ".join(rule.cues))) if len(won) > 1 else frozenset()
    return _Loser(name, lost - won, won - lost, subject - (lost - won), verb, rule)


def _choice(title: str) -> tuple[str, ...]:
    """The terms of what a title chooses, without what it turns down."""
    return terms(re.split(r"(?i)\b(?:not|never|over|instead of|rather than)\b", title)[0])
