"""Stamp a record as a person's word, and do what follows for the records around it."""

from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.memory.unchanged import Changed
from teamlore.recall.likeness import CERTAIN, likeness
from teamlore.recall.query import parse
from teamlore.recall.select import reaches
from teamlore.records import body as markdown
from teamlore.records import file as record_format
from teamlore.records.record import Record, Stamp
from teamlore.records.stamp import digest, quote_seal
from teamlore.store import files, writes
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import changes, clock, git


def sign(store: Store, as_shown: Record) -> Record:
    """Stamp a record as the person's word. The caller holds the lock."""

    def change(text: str, current: Record) -> str:
        require_unchanged(current, as_shown)
        return text if current.status == "accepted" and not current.attention else signed(store, text, current)

    record = writes.update(store, as_shown, change)
    writes.endorse(store, record)
    _follow_up(store, record)
    return record


def signed(store: Store, text: str, record: Record) -> str:
    stamp = stamp_for(record, git.person(store.place.root))
    statuses = {"question": "answered", "task": "todo" if record.status == "proposed" else record.status}
    status = statuses.get(record.kind, "accepted")
    header = {"id": record.id, "status": status, "accepted": stamp._asdict(), "rejected": None}
    return record_format.change(text, header)


def create_signed(store: Store, record: Record, *, drafted: bool = False) -> Record:
    """Save a person's own decision, or one that was `drafted` for them. The caller holds the lock."""
    as_saved, _ = writes.prepare(store, record)
    stamp = stamp_for(as_saved, git.person(store.place.root) if record.owner or drafted else record.author)
    record = writes.create(store, record._replace(status="accepted", accepted=stamp))
    _follow_up(store, record)
    return record


def stamp_for(record: Record, person: str) -> Stamp:
    return Stamp(person, clock.stamp(), digest(record))


def mend_hints(store: Store, ids: tuple[str, ...]) -> None:
    """Bring the `status` line of replaced decisions up to date, for those who read the files.

    The line is only a hint, and is written last: a crash or a full disk here changes nothing that binds.
    """
    for old in store.read(lambda index: index.with_ids(ids)) if ids else ():
        if old.is_here and old.accepted and old.status in ("accepted", "superseded"):
            _hint(store, old)
            unpromote(store, old)


def sign_answer(store: Store, question: Record, said: str, decision: Record | None) -> Record:
    """Record a person's answer, and the rule that it became. The caller holds the lock."""

    def change(text: str, current: Record) -> str:
        body = current.body
        if current.answer and current.accepted and current.answer.split() != said.split():
            body = markdown.with_remark(body, f"Replaced answer, of {current.accepted.at[:10]}", current.answer)
        answered = current._replace(body=markdown.with_parts(body, answer=said))
        text = record_format.change(text, {"decision": decision.id if decision else None}, answered)
        return signed(store, text, record_format.read(text, current.file, "question")[0])

    return writes.update(store, question, change)


def _follow_up(store: Store, record: Record) -> None:
    """A new rule replaces what it supersedes, and answers the open questions that plainly ask for it."""
    mend_hints(store, record.supersedes)
    waiting = Where(kinds=("question",), statuses=("open",))
    for question in store.read(lambda index: index.select(waiting)) if record.is_rule else ():
        in_scope = reaches(record, question.paths, question.task)
        if in_scope and likeness(parse(question.title), record) >= CERTAIN:
            with suppress(LoreError):
                sign_answer(store, question, record.title.removeprefix(record.question).strip(), record)


def publish(store: Store, draft: Record) -> Record:
    """Move a private draft into the store. The draft goes last: if a crash leaves both, the next read clears it."""
    data, current = writes.reread(store, draft)
    require_unchanged(current, draft)
    extra = {key: value for key, value in current.extra.items() if key not in ("rejected", "conversation")}
    if "lesson" in extra:
        # Its evidence quotes conversations and private notes, which are not what the person accepts.
        current = current._replace(body=markdown.with_parts(current.body, evidence="")).with_values(evidence="")
    # A heard rule that it replaces is private, so the team's copy cannot name it.
    withdrawn = [old for old in store.read(lambda index: index.with_ids(current.supersedes)) if old.source == "private"]
    shared = tuple(old for old in current.supersedes if old not in {each.id for each in withdrawn})
    current = current._replace(source="store", extra=extra).with_values(supersedes=shared)
    if current.said:
        current = current._replace(extra={**current.extra, **quote_seal(current, current.said)})
    record = create_signed(store, current, drafted=True)
    for old in withdrawn:
        writes.update(store, old, lambda text, _: record_format.change(text, {"status": "rejected"}))
    files.discard(draft.file)  # Indexing the rule has usually cleared it.
    changes.record(draft.file, data, None)
    return record


def require_unchanged(current: Record, as_shown: Record) -> None:
    if digest(current) != digest(as_shown):
        raise Changed(as_shown)


def unpromote(store: Store, record: Record) -> None:
    if "promoted" in record.extra and not record.is_live:
        from teamlore.memory import promoted  # Hooks load this module, and seldom come here.

        promoted.withdraw(store, record)


def _hint(store: Store, old: Record) -> None:
    with suppress(LoreError):
        writes.update(store, old, lambda text, _: record_format.change(text, {"status": old.status}))
