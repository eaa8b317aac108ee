"""A rule that an agent heard: the agent words it, and we check that the person said what it quotes."""

from typing import Any

from teamlore.conversations import again, typed
from teamlore.conversations.typed import Quote
from teamlore.errors import LoreError
from teamlore.memory import add, inputs
from teamlore.recall import select
from teamlore.records.record import Record
from teamlore.records.stamp import quote_seal
from teamlore.store import writes
from teamlore.store.store import Store


@inputs.public
def save(store: Store, /, choice: str, *, said: str, repeats: str = "", **parts: Any) -> Record:
    """A heard rule, if the quote is verified. Otherwise an ordinary proposal without the quote, given a reason."""
    if quote := typed.verify(store, said, choice):
        return keep(store, choice, quote, repeats=repeats, **parts)
    fault = "is not in any prompt that the person typed here"
    if not typed.stands_alone(said, choice):
        fault = "is too short to carry this rule alone, and answered no question in this conversation"
    if repeats:
        raise LoreError(f"Nothing was saved: a repeat counts only with their exact words, and the quote {fault}.")
    if not inputs.prose(parts.get("why", "")):
        raise LoreError(
            f"Nothing was saved: the quote {fault}. Copy their whole sentence, or give `why` to propose it."
        )
    proposal = add.propose(store, add.drafted(store, choice, **parts))
    store.notify(f"The quote {fault}, so it was left out, and this is an ordinary proposal.")
    return proposal


def keep(store: Store, choice: str, quote: Quote, *, repeats: str = "", **parts: Any) -> Record:
    """Save a rule with a verified quote, privately. `parts` are those of `add.drafted`.

    A rule that it `repeats`, or that has the same words, is counted and returned instead.
    """
    record = add.drafted(store, choice, question=quote.question, **parts)
    again.require_not_undone(store, record, quote)
    if repeated := again.merge(store, record, quote, repeats):
        return repeated
    # The rule belongs to the conversation that it quotes, and is forgotten with it.
    origin = {"conversation": quote.conversation} if quote.conversation else {}
    record = record._replace(source="private", session=quote.session or record.session, extra=origin)
    record = _in_place_of_all(store, record).with_values(said=quote.words)
    as_saved, _ = writes.prepare(store, record)
    record = add.propose(store, record._replace(extra={**record.extra, **quote_seal(as_saved, quote.words)}))
    again.note_first(store, record, quote)
    _drop_hints(store, record)
    return record


def _drop_hints(store: Store, rule: Record) -> None:
    """The answer that a rule quotes need not be kept as a hint too, if the rule has taken in all of it."""
    for hint in store.read(lambda index: index.select(select.HINTS._replace(session=rule.session))):
        answer = hint.title.removeprefix(hint.question).strip(" .!。")
        if hint.is_hint and not hint.why and typed.occurs(answer, rule.said, "", alone=True):
            with store.place.lock():
                writes.remove(store, hint)


def _in_place_of_all(store: Store, record: Record) -> Record:
    """A change of mind keeps the old scope unless it gives one, and replaces what a heard rule stood in for, too."""
    named = store.read(lambda index: index.with_ids(record.supersedes))
    if not record.paths and all(each.paths for each in named):
        record = record._replace(paths=tuple(dict.fromkeys(glob for each in named for glob in each.paths)))
    behind = store.read(
        lambda index: index.with_ids([old for each in named if each.is_heard for old in each.supersedes])
    )
    earlier = sorted(old.id for old in behind if old.is_rule or (old.source == "private" and old.superseded_by))
    return record.with_values(supersedes=tuple(dict.fromkeys((*record.supersedes, *earlier))))


def outcome(record: Record) -> str:
    """What the agent that saved a heard rule is told."""
    return (
        "The quote is verified, so this person's agents follow it from now on. "
        f"Tell them that `reject {record.id}` undoes that, and `accept {record.id}` makes it the team's rule."
    )
