"""An agent is about to ask a person something. If they have answered it before, they are not asked."""

from collections.abc import Sequence
from datetime import datetime

from teamlore.conversations.chat import Question, is_routine
from teamlore.hooks.exchange import Exchange, cite
from teamlore.memory import questions
from teamlore.recall import select
from teamlore.recall.pack import pack
from teamlore.recall.wording import aside, entry, quoted
from teamlore.records.record import Record
from teamlore.system import clock, git


def settle(exchange: Exchange, asked: Sequence[Question]) -> list[Question]:
    """Hand the agent each decision that settles a question, once. Returns the questions that are left."""
    store, state = exchange.store, exchange.state
    found = store.read(lambda index: [questions.settling(store, index, str(each), task=store.task) for each in asked])
    settled = {
        question: records
        for question, (records, _) in zip(asked, found, strict=True)
        if records and f"settled {records[0].id}" not in state.said
    }
    left = [question for question in asked if question not in settled]
    if not settled:
        # The person is asked after all, and may be glad to be reminded of a rule on the same subject.
        for question, (_, near) in zip(asked, found, strict=True):
            if near and not is_routine(question):
                exchange.notify(f"this rule may bear on the question: {cite(near[0])}")
                break
        return left
    records = select.distinct([record for each in settled.values() for record in each])
    state.said += [f"settled {record.id}" for record in records]
    given = pack([entry(record) for record in records], store.settings.budget_prompt + 200, detail_first=len(records))
    lines = [f"The team has already answered {quoted(question.text, 160)}" for question in settled]
    lines.append("Act on the answer below instead of asking. If it does not fit this case, ask again and say why.")
    lines += [f"Still open, so ask it again: {quoted(question.text, 160)}" for question in left]
    exchange.refuse(f"{aside(lines)}\n{given.text}")
    for answers in settled.values():
        store.count_use("settled", answers)
    state.note_given(exchange.event.moment, "", given.records, given.whole)
    exchange.notify(f"{_who_and_when(records[0], git.person(store.place.root))}: {cite(records[0])}")
    return left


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
