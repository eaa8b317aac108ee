"""Tie the entries of a progress log to the tasks that they tell of."""

import posixpath
from collections.abc import Mapping, Sequence

from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.tasks import plans
from teamlore.tasks.plans import Held
from teamlore.transfer.memories.entry import Entry
from teamlore.transfer.memories.memory_import import Source
from teamlore.transfer.sources import origin


def tied(store: Store, sources: Sequence[Source], arriving: Sequence[Held], name: str) -> list[Source]:
    """`arriving` are the plans of this same import. `name` is the plan, where the person has said."""
    if not any(entry.story for each in sources for entry in each.entries):
        return list(sources)
    known, found = plans.held(store) | {each.name: each for each in arriving}, []
    for each in sources:
        keys = {entry.story for entry in each.entries if entry.story}
        folder = posixpath.dirname(origin(store, each.path))
        plan = plans.named(known, name) if name and keys else _plan_of(keys, folder, known, arriving)
        own = {task.key: task for task in plan.tasks} if plan else {}
        entries = (_tied(entry, own.get(entry.story)) for entry in each.entries)
        found.append(each._replace(entries=[entry for entry in entries if entry]))
    return found


def _plan_of(keys: set[str], folder: str, known: Mapping[str, Held], arriving: Sequence[Held]) -> Held | None:
    """Every plan has a US-001, so the plan is the one that came with the log, or else the latest beside it."""
    fitting = [plan for plan in known.values() if keys & {task.key for task in plan.tasks}]
    beside = [plan for plan in fitting if posixpath.dirname(plan.origin) == folder]
    new = [plan for plan in beside or fitting if plan in arriving]
    if len(new) == 1 or len(fitting) == 1:
        return (new or fitting)[0]
    return max(beside, key=lambda plan: max(task.rank for task in plan.tasks), default=None)


def _tied(entry: Entry, task: Record | None) -> Entry | None:
    """What a story did stays with its task. What it taught is for later work, so it must outlive the task."""
    if not entry.story:
        return entry
    entry = entry._replace(cues=(entry.story,))
    if entry.type == "done":
        return entry._replace(ties={"task": task.id}) if task else None
    return entry._replace(ties={"of": task.id}) if task else entry
