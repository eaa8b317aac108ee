"""Record a decision or a note. A person's decision binds at once; an agent's waits for a person."""

from collections.abc import Sequence
from typing import Any

from teamlore.errors import BadUsage
from teamlore.memory import ban_inputs, inputs, repeats, signing
from teamlore.records import body as markdown
from teamlore.records.fields import RuledOut
from teamlore.records.file import change
from teamlore.records.record import Record
from teamlore.records.stamp import digest, quote_seal
from teamlore.store import writes
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.text.plain import one_line


@inputs.public
def decide(store: Store, /, choice: str, *, why: str = "", **parts: Any) -> Record:
    if not inputs.prose(why) and not parts.get("question"):
        raise BadUsage("A decision needs its reason, so that the next agent knows when it applies. Say why.")
    with store.place.lock():  # Taken first, so that all its reads share one look at the files.
        record = drafted(store, choice, why=why, **parts)
        if store.actor.agent:
            return _proposed(store, record)
        if same := _held_already(store, record):
            return same if same.is_rule else signing.sign(store, same)
        return signing.create_signed(store, record)


def drafted(
    store: Store,
    choice: str,
    *,
    why: str = "",
    ruled_out: Sequence[str | RuledOut] = (),
    revisit: str = "",
    revisit_on: str = "",
    paths: Sequence[str] = (),
    task: str = "",
    supersedes: Sequence[str] = (),
    cues: Sequence[str] = (),
    question: str = "",
    **bans: Sequence[str],
) -> Record:
    """A decision that is not saved yet."""
    title = inputs.line(choice, "The choice")
    record = inputs.new_record(store, "decision", title, "proposed")._replace(
        body=markdown.with_parts(
            "",
            title=title,
            why=inputs.prose(why),
            question=question or None,
            ruled_out=inputs.options(ruled_out) or None,
            revisit=inputs.prose(revisit) or None,
        ),
        paths=inputs.scope(store, paths),
        task=inputs.task(store, task),
        cues=inputs.lines(cues),
    )
    record = record.with_values(
        revisit_on=inputs.day(revisit_on),
        supersedes=_ids(store, supersedes),
        **{name: ban_inputs.tidied(store, name, given) for name, given in bans.items()},
    )
    ban_inputs.require_no_ban_on_choice(store, record)
    return record


def propose(store: Store, record: Record) -> Record:
    """Save a decision that waits for a person, unless it is there already."""
    with store.place.lock():
        return _proposed(store, record)


def _proposed(store: Store, record: Record) -> Record:
    if same := _held_already(store, record):
        return same
    plain = _same_as(store, record.with_values(supersedes=()))
    if not plain or plain.status != "proposed":
        return writes.create(store, record)
    # The agent was told of a rule on the same subject, and has said it again with the link.
    linked: dict[str, Any] = {"supersedes": record.supersedes}
    if record.said:
        linked |= {"said": record.said, **quote_seal(plain.with_values(**linked), record.said)}
    return writes.update(store, plain, lambda text, _: change(text, linked))


def _held_already(store: Store, record: Record) -> Record | None:
    """Refuses a new decision that replaces what cannot be replaced."""
    if not (same := _same_as(store, record)) and record.supersedes:
        store.read(lambda index: inputs.replaceable(index, record.supersedes))
    return same


def _ids(store: Store, names: Sequence[str]) -> tuple[str, ...]:
    return store.read(lambda index: tuple(dict.fromkeys(index.named(name).id for name in names))) if names else ()


@inputs.public
def note(
    store: Store,
    text: str,
    *,
    type: str = "fact",
    paths: Sequence[str] = (),
    task: str = "",
    cues: Sequence[str] = (),
    private: bool = False,
    personal: bool = False,
) -> Record:
    """A `personal` note is kept in the user's own folder, and holds in every repository."""
    if personal:
        inputs.require_person(store, "note", "--personal TEXT")
        if task:
            raise BadUsage("A personal note holds in every repository, so it cannot belong to a task.")
    title, body = markdown.split_title(inputs.prose(text))
    title = title or markdown.first_line(body)
    inputs.line(title, "The note")
    record = inputs.new_record(store, "note", title, "active")._replace(
        body=body,
        type=inputs.note_type(type),
        paths=inputs.scope(store, paths),
        task=inputs.task(store, task),
        cues=inputs.lines(cues),
        source="personal" if personal else "private" if private else "store",
    )
    with store.place.lock():
        return repeats.count(store, _same_as(store, record) or writes.create(store, record))


def _same_as(store: Store, record: Record) -> Record | None:
    """The live record that says exactly this already. Saying it again adds nothing."""
    titled = Where(kinds=(record.kind,), live=True, title=one_line(record.title, 200), source=record.source)
    for other in store.read(lambda index: index.select(titled)):
        is_heard = bool(other.said) and not other.is_rule
        alike = (is_heard, other.type, other.revisit_on) == (bool(record.said), record.type, record.revisit_on)
        if alike and set(record.cues) <= set(other.cues) and digest(other) == digest(record._replace(id=other.id)):
            return other
    return None
