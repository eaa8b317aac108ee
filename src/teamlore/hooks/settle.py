"""An agent is about to ask a person something. It is first handed what they have said on the subject, to judge."""

from collections.abc import Sequence
from datetime import datetime

from teamlore.conversations.chat import Question
from teamlore.hooks.exchange import Exchange, cite
from teamlore.memory import questions
from teamlore.recall import likeness, select
from teamlore.recall.pack import pack
from teamlore.recall.query import parse
from teamlore.recall.wording import aside, entry, quoted
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.system import clock, git

_JUDGE = (
    "If what follows answers it, act on that instead of asking, and say so. "
    "If not, ask again: you will not be stopped twice."
)


def sends_back(exchange: Exchange, asked: Sequence[Question]) -> bool:
    """Hand the agent the nearest rules and answers, each only once."""
    store, state = exchange.store, exchange.state
    found = store.read(lambda index: [_bearing(exchange, index, question) for question in asked])
    if not any(found):
        return False
    lines, certain = [], []
    for question, near in zip(asked, found, strict=True):
        if not near:
            lines.append(f"Still open, so ask it again: {quoted(question.text, 160)}")
        elif _is_certain(question, near):
            lines.append(f"The team has already answered {quoted(question.text, 160)}")
            certain.append(near[0])
        else:
            lines.append(f"This may have been answered before: {quoted(question.text, 160)}")
    best = [near[0] for near in found if near]
    records = select.distinct([*best, *(each for near in found for each in near)])[: max(questions.MOST, len(best))]
    given = pack([entry(record) for record in records], store.settings.budget_prompt + 200, detail_first=len(records))
    exchange.refuse(f"{aside([*lines, _JUDGE])}\n{given.text}")
    state.said += [_key(record) for record in records]
    state.note_given(exchange.event.moment, "", given.records, given.whole)
    store.count_use("settled", certain)
    store.count_use("given", [record for record in given.records if record not in certain])
    if certain:
        exchange.notify(f"{_who_and_when(certain[0], git.person(store.place.root))}: {cite(certain[0])}")
    else:
        exchange.notify(f"asked the agent whether this answers its question: {cite(records[0])}")
    return True


def _bearing(exchange: Exchange, index: Index, question: Question) -> list[Record]:
    store, state, text = exchange.store, exchange.state, question.text
    if not parse(text).has_subject and question.options:
        text = f"{question.lead} {question}"
    settled, related = questions.settling(store, index, text, task=store.task)
    # A follow-up is always close to what the person has just said, and the agent has that before it.
    found = [each for each in (*settled, *related) if each.source != "private" or each.session != state.session]
    if not found or _key(found[0]) in state.said:
        return []
    return [each for each in found if _key(each) not in state.said]


def _is_certain(question: Question, near: list[Record]) -> bool:
    """Whether it is the question that a rule answered, and the person has said nothing since that may overturn it."""
    if any(each.source == "private" for each in near):
        return False
    return likeness.likeness(parse(question.text), near[0]) >= likeness.CERTAIN


def _key(record: Record) -> str:
    return f"settled {record.id}"


def _who_and_when(record: Record, person: str) -> str:
    if not record.accepted:
        return f"{record.file} answers this"
    who = "you" if record.accepted.by == person else record.accepted.by
    try:
        then = datetime.fromisoformat(record.accepted.at).astimezone().date()
    except ValueError:
        return f"{who} answered this before"
    days = (clock.now().astimezone().date() - then).days
    when = {0: "today", 1: "yesterday"}.get(days) or (
        f"on {then:%A}" if 0 < days < 7 else f"on {then.day} {then:%B %Y}"
    )
    return f"{who} answered this {when}"
