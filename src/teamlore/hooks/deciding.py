"""Deciding without leaving the chat."""

from collections.abc import Mapping, Sequence

from teamlore.bans import preview
from teamlore.conversations import drafts, typed
from teamlore.conversations.chat import Question, their_words
from teamlore.conversations.chat_commands import Word
from teamlore.errors import LoreError
from teamlore.hooks import speaker
from teamlore.hooks.exchange import Exchange, cite
from teamlore.inbox import edit, items, saving, verdicts
from teamlore.memory import find, questions, similar
from teamlore.recall.wording import flat
from teamlore.records.actor import Actor
from teamlore.records.record import Record
from teamlore.store.index import Where
from teamlore.store.store import Store


def carry_out(exchange: Exchange, word: Word, offered: Mapping[str, str]) -> bool:
    """Do what the person said. Returns whether the prompt was meant for teamlore."""
    typed.note_question(exchange.store.place, exchange.event.session, "")  # A command passes the question by.
    if not (word.subject or offered or word.verb == "decide"):
        _say_what_to_type(exchange, word.verb)
        return False
    names = word.subject.split() if word.verb != "decide" else []
    if any(name.isalpha() and not _names_a_record(exchange.store, name) for name in names):
        return False  # "accept changes" is ordinary English.
    outcomes = [_carry_out(exchange, word._replace(subject=name), offered) for name in names or [word.subject]]
    return all(outcomes)


def _carry_out(exchange: Exchange, word: Word, offered: Mapping[str, str]) -> bool:
    notices = [word.left_out]
    person = exchange.store._replace(actor=Actor(), on_notice=notices.append)
    try:
        record, done = _do(exchange, person, word, offered)
    except LoreError as error:
        exchange.notify(f"nothing was saved. {word.left_out} {error}", must_see=True)
        if word.options.get("pasted"):
            return False
        exchange.remark(f"That prompt was for teamlore, which could not carry it out: {flat(str(error), 300)}")
        return True
    undo = (
        {"reject": "accept", "accept": "reject", "decide": "reject"}.get(word.verb) if record.kind != "question" else ""
    )
    lines = [f"{done} {cite(record)}{_reach(record)}."]
    if word.verb == "accept":
        lines += [their_words(record), *items.consequences(person, record)]
    if undo:
        lines.append(f"To undo, type: {undo} {record.id}")
    exchange.notify(" ".join(lines), must_see=True)
    if word.verb == "decide" and preview.applies(record):
        notices.append(preview.command(record))  # A hook may not search the repository.
    for notice in filter(None, notices):
        exchange.notify(notice, must_see=True)
    exchange.remark(
        f"teamlore has {done} {flat(cite(record), 200)}, as that prompt asked. {'Follow it. ' * record.is_rule}"
        "Do not record it again. Acknowledge it in a few words, and do anything else that the prompt asks."
    )
    exchange.state.rules.pop(record.id, None)
    if record.is_rule:
        exchange.state.note_given("prompt", "", [record], [record])
        exchange.state.decided = record.id
        if not record.cues:
            exchange.remark(f"So that it is found again, call `remember` with id {record.id} and 10 to 15 `cues`.")
        for other in similar.similar(person, record)[:1]:
            exchange.notify(f"{other} To replace that one, type: supersede {other.record.id}", must_see=True)
    return True


def offer_drafts(exchange: Exchange, replies: Sequence[tuple[Sequence[Question], str]]) -> None:
    """Pair questions with the person's replies, and offer each pair as a rule."""
    if speaker.unattended(exchange):
        return
    for (question, *_), answer in replies if exchange.event.questions else ():
        if answer:  # Given through the host's own dialog, so no prompt holds it.
            typed.note_question(exchange.store.place, exchange.event.session, str(question))
            speaker.note_words(exchange, question.text, answer)
    if found := [record for asked, said in replies for record in drafts.draft(exchange.store, asked, said)]:
        exchange.offer(found, "keep your answer as a rule?")


def _say_what_to_type(exchange: Exchange, verb: str) -> None:
    """A bare `accept` comes with nothing just shown. It may be late, or meant for the agent, so it signs nothing."""
    state = exchange.state
    waiting = exchange.store.read(lambda index: index.select(Where(kinds=("decision",), statuses=("proposed",)), 100))
    shown = [record for record in waiting if record.id in state.ever_offered]
    if not waiting or state.awaits_accept:
        return
    ways = "; ".join(f"for {cite(record)}, type: {verb} {record.id}" for record in (shown or waiting)[:3])
    exchange.notify(f"nothing was saved, as the last turn offered nothing to {verb}; {ways}", must_see=True)
    exchange.remark(f"That prompt did not {verb} any teamlore proposal. The person has been told what to type.")


def _do(exchange: Exchange, store: Store, word: Word, offered: Mapping[str, str]) -> tuple[Record, str]:
    """The record, and what became of it."""
    if word.verb == "decide":
        return _decide(store, word), "saved the rule"
    if word.verb == "answer":
        return questions.answer(store, word.subject, word.options["text"]), "answered"
    if word.verb == "supersede":
        if not exchange.state.decided:
            raise LoreError("First say what replaces it. Type: decide: CHOICE because REASON")
        new, old = find.show(store, exchange.state.decided), find.show(store, word.subject)
        return edit.edit(
            store, new.id, edit.Changes(supersedes=(*new.supersedes, old.id))
        ), f"replaced {cite(old)} with"
    record = _judge(store, word, offered)
    return record, "rejected" if word.verb == "reject" else "saved the rule" if record.is_rule else "confirmed"


def _reach(record: Record) -> str:
    bans = ", ".join(record.bans)
    parts = (f", for {', '.join(record.paths)}" * bool(record.paths), f", forbidding {bans}" * bool(bans))
    return "".join(parts) if record.is_rule else ""


def _names_a_record(store: Store, name: str) -> bool:
    try:
        find.show(store, name)
    except LoreError:
        return False
    return True


def _decide(store: Store, word: Word) -> Record:
    if word.options.get("pasted"):
        raise LoreError("`decide:` counts only as the whole prompt, on one line or with one clause on each line.")
    if not word.subject or not word.options["why"]:
        raise LoreError("A rule needs its reason. Type: decide: CHOICE because REASON")
    return saving.decide(store, word.subject, **word.options).record


def _judge(store: Store, word: Word, offered: Mapping[str, str]) -> Record:
    if not word.subject and len(offered) > 1:
        raise LoreError(f"Say which one: {', or '.join(f'{word.verb} {each}' for each in offered)}")
    record = find.show(store, word.subject or next(iter(offered)))
    if word.verb == "reject":
        return verdicts.reject(store, record.id)
    if record.status == "proposed" and offered.get(record.id, record.version) != record.version:
        raise LoreError(f"{record.id} has changed since you saw it. Read it with `teamlore show {record.id}` first.")
    return verdicts.accept(store, record.id, as_shown=record)
