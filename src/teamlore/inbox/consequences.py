"""What accepting a record would change as things stand now, beyond what the record itself says."""

from collections.abc import Iterator, Sequence

from teamlore.memory.unchanged import Changed
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.store.store import Store
from teamlore.tasks import task_states
from teamlore.tasks.flags import flags


def of(index: Index, record: Record) -> list[str]:
    replaced = index.with_ids(record.supersedes) if record.supersedes else []
    lines = [line for old in replaced for line in _of_replacing(index, old, record)]
    if record.kind == "task":
        lines += _of_task(record)
    if record.edited:
        lines += [f"To see the edit: git log -p -1 -- {record.file_in_repository}, or git diff if it is not committed."]
    return lines


def require_as_told(store: Store, record: Record, told: Sequence[str] | None) -> None:
    """Refuse if accepting would now do something else than the person was `told`. The caller holds the lock."""
    if told is not None and store.read(lambda index: of(index, index.named(record.id))) != list(told):
        raise Changed(record)


def _of_replacing(index: Index, old: Record, record: Record) -> Iterator[str]:
    yield f'It replaces "{old.title}" [{old.id}].'
    if old.status == "rejected":
        yield "That one has been withdrawn already."
        return
    if old.superseded_by and record.id not in old.superseded_by:
        for rival in index.heads_of(old):
            yield f'That one has since been replaced by "{rival.title}" [{rival.id}], which stays in force as a rival.'
    if set(old.paths) != set(record.paths):
        before, after = (", ".join(each.paths) or "everywhere" for each in (old, record))
        yield f"The scope changes from {before} to {after}."
    if lifted := set(old.bans) - set(record.bans):
        yield f"It lifts the ban on {', '.join(sorted(lifted))}."


def _of_task(task: Record) -> Iterator[str]:
    if state := task_states.imported_state(task):
        yield f"Its plan says that it is {state}, and so it will be."
    elif task.status == "proposed":
        yield from (f"A doubt: {doubt}." for doubt in flags(task))
    elif is_stranded(task):
        yield f"It {task.attention.partition(';')[0]}. Accepting it lets it go on without that."


def is_stranded(task: Record) -> bool:
    """Whether it waits for something that will never be done. Accepting it lets that go."""
    return task.status == "todo" and bool(task.attention and task.after) and not (task.edited or task.origin)
