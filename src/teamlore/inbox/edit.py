"""Change a record, or remove a wrong note."""

from collections.abc import Callable
from typing import Any

from teamlore.errors import BadUsage, LoreError, Unreadable
from teamlore.memory import ban_inputs, find, inputs, signing, tuning
from teamlore.memory.unchanged import require_as_shown
from teamlore.records import body as markdown
from teamlore.records import file as record_format
from teamlore.records import kinds
from teamlore.records.record import Record
from teamlore.records.stamp import digest, quote_seal
from teamlore.store import writes
from teamlore.store.store import Store
from teamlore.tasks import task_list
from teamlore.text import private_words
from teamlore.text.plain import decode
from teamlore.upkeep.forgetting import forget_conversation

# New values by name. None leaves a part as it is, and an empty value clears it. Cues are added, unless one is empty.
Changes = dict[str, Any]

_SHARED = ("title", "text", "type", "paths", "task", "cues", "evidence")
_NOT_FOR = {"decision": ("type",), "task": ("type", "task")}


def edit(store: Store, name: str, changes: Changes, *, as_shown: Record | None = None) -> Record:
    """Given `as_shown`, only if the record is still as the person saw it."""
    changes = {key: value for key, value in changes.items() if value is not None}
    for key, value in changes.items():
        if value and not _says_something(private_words.removed(value, [])) and _says_something(value):
            raise BadUsage(f"All of the new `{key}` is marked private, so nothing is left to save.")
    changes = inputs.shareable(store, changes)
    new_cues = changes.get("cues")
    if new_cues and len(changes) == 1:
        require_as_shown(store, as_shown)
        return tuning.add_cues(store, name, new_cues)
    record = _editable(store, name)
    for key in changes:
        if not _can_change(record.kind, key):
            raise BadUsage(f"{record.id} is a {record.kind}, which has no `{key}`.")
    fields = _header_changes(store, record, changes)
    if record.id in fields.get("supersedes", ()):
        raise BadUsage(f"{record.id} cannot supersede itself.")
    if record.kind == "decision" and "why" in changes and not changes["why"].strip():
        raise BadUsage("A decision needs its reason, so it cannot be cleared.")

    def change(text: str, current: Record) -> str:
        require_as_shown(store, as_shown)
        cues = {"cues": inputs.lines((*(() if "" in new_cues else current.cues), *new_cues))} if new_cues else {}
        return record_format.change(text, fields | cues, _reworded(current, changes))

    return _save(store, record, change)


def source_text(store: Store, name: str) -> tuple[Record, str]:
    """A record and its file's text, for an editor."""
    data, record = writes.reread(store, _editable(store, name))
    return record, decode(data).text


def rewrite(store: Store, record: Record, before: str, after: str) -> Record:
    """Save what a person made of `source_text` in their editor."""

    def change(text: str, _: Record) -> str:
        if text != before:
            raise LoreError(f"{record.file} changed while you were editing it.")
        return inputs.shareable(store, after)

    saved = _save(store, record, change)
    inputs.tell_of_unmet(store, (glob for glob in saved.paths if glob not in record.paths))
    return saved


def forget(store: Store, name: str) -> Record:
    record = find.show(store, name)
    if record.kind == "session":
        inputs.require_person(store, "forget", record.id)
        forget_conversation(store, record)
        return record._replace(body="")
    writes.require_writable(record)
    with store.place.lock():
        if record.kind == "task":
            raise LoreError(
                f"{record.id} is a task, and its history is kept. Drop it: teamlore task dismiss {record.id}"
            )
        if record.kind == "decision" and record.source != "private":
            raise LoreError(
                f"{record.id} is a decision, and its history is kept. Withdraw it with `teamlore reject {record.id}`, "
                f"or replace it with `teamlore decide CHOICE --why REASON --supersedes {record.id}`."
            )
        if _is_a_persons_word(record):
            inputs.require_person(store, "forget", record.id)
        kept = writes.set_aside(store, record)
    return record._replace(extra={**record.extra, "kept": kept})


def _save(store: Store, record: Record, change: Callable[[str, Record], str]) -> Record:
    """A person's edit of an accepted record signs it again."""

    def checked(text: str, current: Record) -> str:
        text = change(text, current)
        try:
            new, _ = record_format.read(text, current.file, current.kind)
        except Unreadable as error:
            raise error.at(current.file) from None
        if new.id != current.id:
            raise LoreError(f"Other records know this one as {current.id}, so its id cannot change.")
        if (new.title, new.supersedes, new.bans) != (current.title, current.supersedes, current.bans):
            ban_inputs.require_no_ban_on_choice(store, new)
        reworded = digest(new) != digest(current)
        if store.actor.agent:
            if _is_a_persons_word(current) or (new.status, new.accepted) != (
                current.status,
                current.accepted,
            ):
                how = "task add" if current.kind == "task" else "decide … --supersedes ID"
                raise LoreError(
                    f"{current.id} is a person's word, and only a person can change it. Propose what should replace "
                    f"it with `teamlore {how}`, or add a note."
                )
            return text
        if current.said and reworded:
            text = record_format.change(text, quote_seal(new, current.said))
        if current.kind == "task":
            return signing.signed(store, text, new) if current.accepted and new.edited else text
        signs = current.accepted and current.status != "proposed" and new.status in ("accepted", "active", "open")
        return signing.signed(store, text, new) if signs and (reworded or current.edited) else text

    with store.place.lock():
        saved = writes.update(store, record, checked)
        signing.mend_hints(
            store, (*record.supersedes, *saved.supersedes, *((saved.id,) if saved.superseded_by else ()))
        )
    return saved


def _editable(store: Store, name: str) -> Record:
    record = find.show(store, name)
    if record.kind == "session":
        raise LoreError(f"{record.id} is a conversation, which is kept as it was said. It is in {record.file}.")
    return record


def _is_a_persons_word(record: Record) -> bool:
    return (
        bool(record.accepted or record.said)
        or record.status == "rejected"
        or (record.kind != "decision" and not record.owner)
    )


def _can_change(kind: str, key: str) -> bool:
    if field := kinds.fields_of(kind).get(key):
        return field.editable
    return key in _SHARED and key not in _NOT_FOR.get(kind, ())


def _header_changes(store: Store, record: Record, changes: Changes) -> dict[str, Any]:
    tidy: dict[str, Callable[[Any], Any]] = {
        "type": inputs.note_type,
        "paths": lambda globs: inputs.scope(store, globs),
        "task": lambda name: inputs.task(store, name),
        "supersedes": lambda names: tuple(find.show(store, name).id for name in names if name),
        "after": lambda names: task_list.dependencies(store, names, of=record.id),
    }
    header = {key: make(changes[key]) for key, make in tidy.items() if key in changes}
    header |= {key: ban_inputs.tidied(store, key, changes[key]) for key in kinds.BANS if key in changes}
    for key, field in kinds.fields_of(record.kind).items():
        if field.in_header and key in changes and key not in header:
            header[key] = inputs.field_value(field, changes[key])
    return header


def _says_something(value: object) -> bool:
    return bool(value.strip() if isinstance(value, str) else value)


def _with_text(record: Record, text: str) -> tuple[str, str]:
    """The title and the body. Only a note takes its title from its text."""
    if record.kind == "question" and record.answer and text and not markdown.parts(text).answer:
        return record.title, markdown.with_parts(record.body, answer=text)
    gains_a_title = text.startswith("# ") and not record.body.startswith("# ")
    if record.kind == "note" and (gains_a_title or markdown.first_line(record.body) == record.title):
        heading, body = markdown.split_title(text)
        return heading or markdown.first_line(body), body
    return record.title, text


def _reworded(record: Record, changes: Changes) -> Record | None:
    title, body = record.title, record.body
    parts = {key: inputs.field_value(field, changes[key]) for key, field in kinds.SECTIONS.items() if key in changes}
    if "text" in changes:
        title, body = _with_text(record, inputs.prose(changes["text"]))
    if "title" in changes:
        new_title = inputs.line(changes["title"], "The title")
        if markdown.first_line(body) == title:
            body = body.replace(title, new_title, 1)
        elif "text" not in changes and markdown.first_line(record.why) == new_title:
            parts.setdefault("why", record.why)  # Written again, or its first line would be taken for the title.
        title = new_title
    body = markdown.with_parts(body, title=title, **parts)
    inputs.line(title, "The text")
    return None if (title, body) == (record.title, record.body) else record._replace(title=title, body=body)
