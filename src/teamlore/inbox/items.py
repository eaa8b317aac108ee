"""The inbox as a person goes through it: most urgent first, each item with what it takes to settle it."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlore.errors import BadUsage
from teamlore.inbox import edit, pages
from teamlore.inbox.pages import NEEDS, Page
from teamlore.memory import add, inputs
from teamlore.memory.unchanged import require_as_shown
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.tasks import task_actions, task_states
from teamlore.tasks.flags import flags

_NEXT_LOOK_DAYS = 90
_ALL = 10**9


class Item(NamedTuple):
    record: Record
    need: str  # One of NEEDS, or empty for a record that needs nobody.
    consequences: list[str]  # What accepting would change, beyond what the record itself says.
    rivals: list[Record]  # For a fork, the other rules that replace the same decision.
    linked: dict[str, Record]  # The records that it names.


class Needs(NamedTuple):
    items: list[Item]
    counts: dict[str, int]
    page: Page
    unsound: int  # Files to mend.


def needs(store: Store, need: str = "", *, page: int = 1, size: int = 10) -> Needs:
    """The inbox and the rules that are due for another look, most urgent first."""
    if need and need not in NEEDS:
        raise BadUsage(f"There is no sort of item named {need!r}. The sorts are: {', '.join(NEEDS)}.")

    def look(index: Index) -> Needs:
        counts = pages.count_needs(index)
        shown = Page.of(page, size, counts[need] if need else sum(counts.values()))
        items = [_item(index, *each) for each in pages.needing(index, need, shown)]
        return Needs(items, counts, shown, pages.count_unsound(index))

    return store.read(look)


def everything(store: Store) -> list[Item]:
    return needs(store, size=_ALL).items


def records(store: Store) -> list[Record]:
    """What waits, oldest first, and then the rules that are due for another look."""

    def look(index: Index) -> list[Record]:
        due = pages.needing(index, "revisit", Page(1, _ALL, _ALL))
        return [*index.waiting(), *(record for record, _ in due)]

    return store.read(look)


def count(store: Store) -> int:
    return sum(store.read(pages.count_needs).values())


def item(store: Store, name: str) -> Item:
    def look(index: Index) -> Item:
        record = index.named(name)
        return _item(index, record, pages.need_of(index, record))

    return store.read(look)


def next_look() -> str:
    """The day that is offered for looking at a rule again."""
    return clock.stamp(days_ago=-_NEXT_LOOK_DAYS)[:10]


def keep(store: Store, as_shown: Record, until: str) -> Record:
    """A rule that was due for another look still holds. With no day, it is not brought up again."""
    return edit.edit(store, as_shown.id, edit.Changes(revisit_on=until), as_shown=as_shown)


def send_back(store: Store, as_shown: Record, advice: str = "") -> Record:
    """Put a task back on the list. The advice becomes a rule for that job, before any agent can take it."""
    inputs.require_person(store, "task reopen", as_shown.id)
    require_as_shown(store, as_shown)
    if advice.strip():
        add.decide(store, advice, why="A person sent the last attempt back with this advice.", task=as_shown.id)
    return task_actions.reopen(store, as_shown.id)


def consequences(store: Store, record: Record) -> list[str]:
    return store.read(lambda index: list(_consequences(index, record)))


def _item(index: Index, record: Record, need: str) -> Item:
    replaced = index.with_ids(record.supersedes) if need == "fork" else []
    rivals = {head.id: head for old in replaced for head in index.heads_of(old) if head.id != record.id}
    effects = list(_consequences(index, record)) if record.attention else []
    return Item(record, need, effects, list(rivals.values()), pages.linked(index, [record]))


def _consequences(index: Index, record: Record) -> Iterator[str]:
    for old in index.with_ids(record.supersedes) if record.supersedes else ():
        yield f'It replaces "{old.title}" [{old.id}].'
        if set(old.paths) != set(record.paths):
            before, after = (", ".join(each.paths) or "everywhere" for each in (old, record))
            yield f"The scope changes from {before} to {after}."
        if lifted := {*old.forbid, *old.forbid_commands} - {*record.forbid, *record.forbid_commands}:
            yield f"It lifts the ban on {', '.join(sorted(lifted))}."
    if (record.kind, record.status) == ("task", "proposed"):
        state = task_states.imported_state(record)
        yield from [f"Its plan says that it is {state}, and so it will be."] if state else []
        yield from (f"A doubt: {doubt}." for doubt in flags(record) if not state)
    if record.edited:
        yield f"To see the edit: git log -p -1 -- {record.file_in_repository}, or git diff if it is not committed."
