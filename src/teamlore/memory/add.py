"""Record a decision or a note. A person's decision binds at once; an agent's waits for a person."""

from collections.abc import Sequence

from teamlore.errors import BadUsage
from teamlore.memory import inputs, repeats, signing
from teamlore.records import body as markdown
from teamlore.records.fields import RuledOut
from teamlore.records.file import change
from teamlore.records.record import Record
from teamlore.records.stamp import digest
from teamlore.store import writes
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.text.plain import one_line


@inputs.public
def decide(
    store: Store,
    choice: str,
    *,
    why: str,
    ruled_out: Sequence[str | RuledOut] = (),
    revisit: str = "",
    revisit_on: str = "",
    paths: Sequence[str] = (),
    task: str = "",
    supersedes: Sequence[str] = (),
    forbid: Sequence[str] = (),
    forbid_commands: Sequence[str] = (),
    cues: Sequence[str] = (),
    question: str = "",
) -> Record:
    if not inputs.prose(why) and not question:
        raise BadUsage("A decision needs its reason, so that the next agent knows when it applies. Say why.")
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
        revisit_on=inputs.day(revisit_on), forbid=inputs.bans(forbid), forbid_commands=inputs.bans(forbid_commands)
    )

    def look(index: Index) -> tuple[Record, Record | None]:
        linked = record.with_values(supersedes=tuple(dict.fromkeys(index.named(name).id for name in supersedes)))
        if not (same := _same(index, linked)):
            inputs.replaceable(index, linked.supersedes)
        return linked, same

    def unlinked(index: Index) -> Record | None:
        plain = _same(index, record)
        return plain if plain and plain.status == "proposed" and plain.source == "store" else None

    with store.place.lock():
        linked, same = store.read(look)
        if store.actor.agent and not same and linked.supersedes and (plain := store.read(unlinked)):
            # The agent was told of a rule on the same subject, and has said it again with the link.
            return writes.update(store, plain, lambda text, _: change(text, {"supersedes": linked.supersedes}))
        if store.actor.agent or (same and same.is_rule):
            return same or writes.create(store, linked)
        return signing.sign(store, same) if same else signing.create_signed(store, linked)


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
        return repeats.count(store, store.read(lambda index: _same(index, record)) or writes.create(store, record))


def _same(index: Index, record: Record) -> Record | None:
    """The live record that says exactly this already. Saying it again adds nothing."""
    for other in index.select(Where(kinds=(record.kind,), live=True, title=one_line(record.title, 200))):
        alike = (other.source, other.type, other.revisit_on) == (
            record.source,
            record.type,
            record.revisit_on,
        )
        if alike and set(record.cues) <= set(other.cues) and digest(other) == digest(record._replace(id=other.id)):
            return other
    return None
