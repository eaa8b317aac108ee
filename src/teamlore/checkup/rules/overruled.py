"""Lines of a guide that still order what a decision has replaced or ruled out."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from teamlore.checkup.document import quote
from teamlore.checkup.rules.orders import FAMILY, is_literal, orders, plain, terms
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding
from teamlore.records.record import Record
from teamlore.records.succession import resolve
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
    verb: str
    rule: Record
    own: set[str]  # Its terms that the winning choice lacks.
    chosen: set[str]  # The winning choice's terms that it lacks.
    anywhere: bool  # It is out for every purpose, and not only on the rule's subject.


def overruled_lines(survey: Survey) -> Iterator[Finding]:
    yield from _outlived_promotions(survey)
    lines = [(document, each) for document in survey.standing for each in filter(is_literal, document.prose)]
    ordered = {word for _, passage in lines for said in _ordered(passage.text) for word in said}
    losers = [*_turned_down(survey, _marks(ordered)), *_superseded(survey)]
    # The old title itself is the old decision, however little ground its successor covers.
    titles = {terms(loser.name): loser for loser in losers if loser.own and loser.verb == "superseded"}
    for document, passage in lines:
        named = (loser for said in _ordered(passage.text) for loser in losers if _names(said, loser))
        reaching = (loser for loser in named if _reaches(loser.rule, document.file, passage.text))
        if lost := next(reaching, None) or titles.get(terms(passage.text)):
            message = f'"{quote(lost.name)}" was {lost.verb} by "{quote(lost.rule.title)}" ({lost.rule.file}).'
            fix = "Rewrite the line to follow the decision, or supersede the decision."
            yield document.at(passage.line, passage.text).finding("overruled-line", message, fix)


def _outlived_promotions(survey: Survey) -> Iterator[Finding]:
    """`promote` leaves a pointer to its record, which shows exactly when the line or skill has outlived it."""
    retired = {each.id: each for each in survey.records if each.status in ("superseded", "rejected", "deprecated")}
    for document in survey.of_type("instructions", "rule", "skill"):
        for number, line in document.prose_lines:
            pointer = re.search(r"(?:More|From team memory): `teamlore show ([^`]+)`", line)
            if pointer and (record := retired.get(pointer[1])):
                message = f'This was promoted from "{quote(record.title)}", which is {record.status}.'
                fix = "Delete it, or rewrite it without the pointer."
                yield document.at(number, line).finding("overruled-line", message, fix)


def _ordered(text: str) -> Iterator[set[str]]:
    imperative = f"always {plain(text)}" if re.match(_PLACING, plain(text)) else text
    yield from (set(order.what) for order in orders(imperative) if order.do)
    if "`" in text and not re.search(_AGAINST, text):
        yield from (set(terms(command)) for command in re.findall(r"`([^`]*)`", text) if " " in command)


def _names(said: set[str], loser: _Loser) -> bool:
    if not loser.own or not loser.own <= said or (loser.chosen and loser.chosen <= said):
        return False
    # Redis, ruled out as a queue, may still be the cache.
    subject = {*_choice(loser.rule.title), *terms(" ".join(loser.rule.cues))} - loser.own
    rivals = {FAMILY.get(word) for word in loser.own} & {FAMILY.get(word) for word in loser.chosen} - {None}
    return loser.anywhere or said <= loser.own or bool(said & subject or rivals)


def _reaches(rule: Record, file: str, text: str) -> bool:
    starts = filter(None, (globs.fixed_start(glob).rstrip("/") for glob in rule.paths))
    return not rule.paths or globs.matches(rule.paths, file) or any(start in text for start in starts)


def _turned_down(survey: Survey, ordered: set[int]) -> Iterator[_Loser]:
    """The options and bans of each rule that has one whose terms are all `ordered` somewhere."""
    rules = [record for record in survey.records if record.is_rule and not record.task]
    marks = survey.remembered("losers", rules, lambda rule: [list(_marks(each.own)) for each in _losers(rule)])
    for rule, own in zip(rules, marks, strict=True):
        yield from _losers(rule) if any(map(ordered.issuperset, own)) else ()


def _marks(words: set[str]) -> set[int]:
    return {crc32(word.encode()) for word in words}


def _losers(rule: Record) -> Iterator[_Loser]:
    yield from (_loser(each.option, "ruled out", rule) for each in rule.ruled_out)
    yield from (_Loser(ban, "forbidden", rule, set(terms(ban)), set(), True) for ban in rule.bans if ban[:1] != "/")


def _superseded(survey: Survey) -> Iterator[_Loser]:
    rules = {record.id: record for record in survey.records if record.is_rule and not record.task}
    replaced = [record for record in survey.records if record.superseded_by]
    heads = resolve([(new, old.id) for old in replaced for new in old.superseded_by]).heads
    for old in (each for each in replaced if not re.match(_AGAINST, each.title)):
        for newer in sorted(rules.keys() & heads.get(old.id, ())):
            loser = _loser(old.title, "superseded", rules[newer])
            # A line that holds the whole of the old choice needs no further sign of its subject.
            yield loser._replace(anywhere=True) if loser.own == _choice(old.title) else loser


def _loser(name: str, verb: str, rule: Record) -> _Loser:
    lost, won = _choice(name), _choice(rule.title)
    return _Loser(name, verb, rule, lost - won, won - lost, anywhere=len(won) <= 1)


def _choice(title: str) -> set[str]:
    """The terms of what a title chooses, without what it turns down."""
    return set(terms(re.split(r"(?i)\b(?:not|never|over|instead of|rather than)\b", title)[0]))
