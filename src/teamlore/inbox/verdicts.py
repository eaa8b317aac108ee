"""What only a person does: accept or reject a record of any kind."""

from collections.abc import Mapping, Sequence

from teamlore.errors import LoreError
from teamlore.inbox.consequences import require_as_told
from teamlore.memory import find, inputs, signing
from teamlore.memory.unchanged import require_as_shown
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.store import dead_ends, writes
from teamlore.store.index import Index
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.tasks import task_actions, task_states, task_views


def accept(store: Store, name: str, *, as_shown: Record | None = None, told: Sequence[str] | None = None) -> Record:
    """Accept a record, but only if it is still `as_shown`, and has the consequences that the person was `told`."""
    inputs.require_person(store, "accept", name)
    if (task := _ours(store, name)).kind == "task":
        task = _accept_task(store, as_shown or task, told)
        task_views.write_progress(store)
        return task
    with store.place.lock():
        require_as_shown(store, as_shown)
        record = _acceptable(store, name)
        require_as_told(store, record, told)
        if (record.kind, record.source) == ("decision", "private"):
            record = signing.publish(store, as_shown or record)
        else:
            record = signing.sign(store, as_shown or record)
    mute_lesson_notes(store, record)
    return record


def accept_several(
    store: Store, names: Sequence[str], *, as_shown: Sequence[Record] = (), told: Mapping[str, Sequence[str]] = {}
) -> list[Record]:
    """All are looked at first, so that a mistyped id or a changed record leaves every one as it was."""
    inputs.require_person(store, "accept", " ".join(names))
    for record in as_shown:
        require_as_shown(store, record)
        require_as_told(store, record, told.get(record.id))
    shown = {record.id: record for record in as_shown}
    ids = list(dict.fromkeys(_acceptable(store, name).id for name in names))
    accepted: list[Record] = []
    for name in ids:
        try:
            accepted.append(accept(store, name, as_shown=shown.get(name), told=told.get(name)))
        except LoreError as error:
            if not accepted:
                raise
            done, left = " ".join(ids[: len(accepted)]), " ".join(ids[len(accepted) :])
            raise LoreError(f"{error} Accepted: {done}. Not accepted: {left}.") from error
    return accepted


def reject(store: Store, name: str, *, as_shown: Record | None = None) -> Record:
    inputs.require_person(store, "reject", name)
    if (task := _ours(store, name)).kind == "task":
        require_as_shown(store, as_shown)
        return task_actions.dismiss(store, task.id)
    verdict = {"by": git.person(store.place.root), "at": clock.stamp()}

    def change(text: str, current: Record) -> str:
        done = current.status == "rejected"
        return text if done else record_format.change(text, {"status": "rejected", "rejected": verdict})

    with store.place.lock():
        require_as_shown(store, as_shown)
        record = writes.update(store, _ours(store, name), change)
        signing.mend_hints(store, record.supersedes)
        signing.unpromote(store, record)
    return record


def _accept_task(store: Store, as_shown: Record, told: Sequence[str] | None) -> Record:
    """A spec or finished work is approved, a blocked task is tried again, and a dead end is let go."""
    with task_states.locks(store):
        require_as_shown(store, as_shown)
        require_as_told(store, as_shown, told)
        _, task = writes.reread(store, as_shown)
        signing.require_unchanged(task, as_shown)
        if task.status == "proposed" or task.edited or (task.origin and task.status == "todo"):
            state = task_states.imported_state(task)
            task = writes.update(store, task, lambda text, now: signing.signed(store, text, now))
            return task_states.set_state(store, task, state, by="import") if state else task
        if task.status == "todo" and (ends := store.read(lambda index: dead_ends.find(index.db, store.place))):
            after = [name for name in task.after if name not in ends.get(task.id, ())]
            if len(after) < len(task.after):
                return writes.update(store, task, lambda text, _: record_format.change(text, {"after": after or None}))
        following = {"review": "done", "blocked": "todo", "dismissed": "todo"}.get(task.status)
        if following == "todo" and not task.accepted:
            return writes.update(
                store, task, lambda text, now: signing.signed(store, text, now._replace(status="proposed"))
            )
        return task_states.set_state(store, task, following) if following else task


def _acceptable(store: Store, name: str) -> Record:
    record = _ours(store, name)
    if record.superseded_by:
        raise LoreError(f"{record.id} is superseded by {record.superseded_by[0]}. To bring it back, reject that one.")
    if record.kind in ("handoff", "digest") or (record.kind == "question" and not record.answer):
        advice = f" Answer it: teamlore answer {record.id} TEXT" if record.kind == "question" else ""
        raise LoreError(f"{record.id} is a {record.kind}, which cannot be accepted.{advice}")
    return record


def _ours(store: Store, name: str) -> Record:
    record = find.show(store, name)
    if record.kind == "session":
        raise LoreError(f"{record.id} is a conversation. To remove it: teamlore forget {record.id}")
    if record.source == "adr":
        raise LoreError(
            f"{record.file} is an ADR, which teamlore never changes. Change its status in the file and commit "
            f"it, or replace it: teamlore decide CHOICE --why REASON --supersedes {record.id}"
        )
    writes.require_writable(record)
    return record


def inbox(store: Store) -> list[Record]:
    return store.read(Index.waiting)


def mute_lesson_notes(store: Store, record: Record) -> None:
    """Once a lesson is a rule, the notes that it came from would tell agents the same twice."""
    if record.is_rule and "lesson" in record.extra:
        from teamlore.upkeep.lessons import lessons  # Hooks load this module, and seldom come here.

        with store.place.lock():
            lessons.mute_sources(store, record)
