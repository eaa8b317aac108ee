"""The plans that a store holds. Each is its tasks, a note with its specification, and any prd.json it came from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from teamlore.errors import LoreError, Unreadable
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.tasks import task_list
from teamlore.tasks.story import Plan, slug, unused
from teamlore.text import jsonc
from teamlore.text.ids import derived_id
from teamlore.text.json_output import dump
from teamlore.text.plain import decode, one_line


class Held(NamedTuple):
    name: str
    spec: Record | None
    tasks: list[Record]  # By rank, with the finished and the archived.

    @property
    def origin(self) -> str:
        return str(self.spec.extra.get("origin", "")) if self.spec else ""

    @property
    def is_proposed(self) -> bool:
        """Whether no person has approved any of it."""
        return not any(each.accepted for each in (*self.tasks, *filter(None, [self.spec])))


def held(store: Store) -> dict[str, Held]:
    """Each plan by its name. The tasks that belong to none have the empty name."""
    store, grouped = store.with_archive(), dict[str, list[Record]]()
    for task in task_list.ranked(store, finished=True):
        grouped.setdefault(task.plan, []).append(task)
    specs = {note.id: note for note in store.read(lambda index: index.with_ids(map(spec_id, grouped)))}
    return {name: Held(name, specs.get(spec_id(name)), own) for name, own in grouped.items()}


def named(plans: Mapping[str, Held], name: str) -> Held:
    if name.strip() and (found := plans.get(name) or plans.get(slug(name))) and found.name:
        return found
    known = f"The plans are: {names(plans)}." if any(plans) else "Make one with `teamlore plan` or `teamlore import`."
    raise LoreError(f"There is no plan {one_line(name)!r}. {known}")


def names(plans: Mapping[str, Held]) -> str:
    return ", ".join(one_line(name) for name in sorted(plans) if name)


def name_for(plans: Mapping[str, Held], plan: Plan, origin: str) -> str:
    """The plan that a file is a later version of, or else a free name.

    Ids cannot tell: every plan has a US-001, and one prd.json is written again for each feature. Titles can.
    """
    wanted, titles = slug(plan.name) or "plan", {story.title for story in plan.stories}

    def likeness(other: Held) -> float:
        shared = len(titles & {task.title for task in other.tasks}) / min(len(titles), len(other.tasks))
        same_name = wanted in (other.name, other.name.rpartition("-")[0])
        if other.origin == origin and same_name and (shared or len(other.tasks) == 1):
            return 1 + shared
        return shared if (other.origin == origin or same_name) and shared > 0.5 else 0

    best = max((each for each in plans.values() if each.name), key=likeness, default=None)
    return best.name if best and likeness(best) else unused(wanted, set(plans))


def spec_id(name: str) -> str:
    return derived_id("plan", name)


def mark(task_id: str) -> str:
    """What stands for a task in the order that its file last gave."""
    return task_id[:6]


def imported(record: Record | None) -> dict[str, str]:
    """What the plan's file said when it was last imported, which tells its changes from those made here."""
    marks = record.extra.get("imported") if record else None
    return {key: str(value) for key, value in marks.items()} if isinstance(marks, Mapping) else {}


def document(store: Store, name: str) -> Any:
    """The prd.json that a plan came from, or None."""
    data = store.place.read(file := _file(name))
    try:
        return None if data is None else jsonc.loads(decode(data).text)
    except Unreadable as error:
        raise LoreError(f"{error.at(file)}. Import the plan again to mend it.") from None


def keep_document(store: Store, name: str, value: Any) -> None:
    """None removes it. The caller holds the lock."""
    data = None if value is None else f"{dump(value, indent=2)}\n".encode()
    before = store.place.read(file := _file(name))
    if data != (before and before.replace(b"\r\n", b"\n")):
        store.place.write(file, data, expect=before)


def _file(name: str) -> str:
    # The ending keeps a plan called `con` or `nul` legal on Windows.
    return f".lore/plans/{slug(name)}-prd.json"
