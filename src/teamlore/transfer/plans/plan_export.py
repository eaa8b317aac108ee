"""Write tasks as a prd.json, for another loop or for a person who keeps that file."""

from collections.abc import Mapping
from typing import Any

from teamlore.errors import LoreError, Unreadable
from teamlore.memory import inputs
from teamlore.records import body as markdown
from teamlore.records.record import Record
from teamlore.records.stamp import normalise
from teamlore.store.store import Store
from teamlore.tasks import plan_order, plans
from teamlore.tasks.plans import Held
from teamlore.tasks.story import Plan, Story
from teamlore.transfer.plans import prd, write

NO_PLAN = "none"


def export_prd(store: Store, name: str = "") -> Any:
    """One plan's prd.json. With no name, the only plan there is, and the approved tasks that belong to none."""
    plan, loose = _chosen(store, name)
    listed = sorted((*plan.tasks, *loose), key=lambda task: (not task.rank, task.rank))
    document = plans.document(store, plan.name) if plan.name else None
    if not (document and prd.lists(document)):
        title, text = (plan.spec.title, plan.spec.body) if plan.spec else ("", "")
        document = write.blank(Plan(plan.name or "tasks", title, "" if text == title else text, []))
    try:
        before = {each.key: each for each in plan_order.resolved(prd.read(document))[0]}
    except Unreadable as error:
        raise LoreError(f"The copy of {plan.name} in .lore/plans is damaged: {error}. Import it again.") from None
    # A story that its file has dropped stays dropped, and one that was renumbered has left its key to another.
    order = plans.imported(plan.spec).get("order", "").split()
    listed = [t for t in listed if not (before and order and plans.imported(t) and t.plan) or plans.mark(t.id) in order]
    keys = {task.id: task.key if task.plan and task.key else task.id for task in listed}
    stories = [_story(task, keys, before.get(keys[task.id])) for task in listed]
    reworded = {each.key: _changed(before[each.key], each) for each in stories if each.key in before}
    return write.updated(document, stories, reworded)


def _chosen(store: Store, name: str) -> tuple[Held, list[Record]]:
    """The plan to export, and the tasks of no plan that go with it."""
    known = {each: _local(plan) for each, plan in plans.held(store).items() if _local(plan).tasks}
    empty = Held("", None, [])
    loose = [task for task in known.pop("", empty).tasks if task.status not in ("proposed", "dismissed")]
    if name == NO_PLAN and name not in known:
        return empty, loose
    if name:
        return plans.named(known, name), []
    if len(known) > 1:
        raise LoreError(
            f"A prd.json holds one plan, and there are several: {plans.names(known)}. Name one with --plan"
            + (f", or give `--plan {NO_PLAN}` for the tasks that belong to none." if loose else ".")
        )
    return next(iter(known.values()), empty), loose


def _local(plan: Held) -> Held:
    """Progress on a task counts wherever it was made. A task that only another branch has stays there."""
    is_ours = bool(plan.spec and plan.spec.is_here)
    return plan._replace(tasks=[task for task in plan.tasks if task.is_here or is_ours])


def _story(task: Record, keys: Mapping[str, str], before: Story | None) -> Story:
    state = task.status if task.status in ("done", "dismissed", "blocked") else "todo"
    whole = markdown.with_parts(task.body, done_when=(), ruled_out=(), outcome="")
    return Story(
        key=keys[task.id],
        title=task.title,
        why=task.why if before else whole,
        done_when=task.done_when,
        checks=task.checks,
        after=tuple(keys[each] for each in task.after if each in keys),
        state=before.state if before and task.status in ("proposed", before.state) else state,
    )


def _changed(before: Story, now: Story) -> list[str]:
    """The fields that were edited here. A description with headings of its own cannot be told apart, and stays."""
    why = inputs.prose(before.why)
    differs = {
        "title": before.title != now.title,
        "why": markdown.parts(why, task=True).why == why and normalise(why) != normalise(now.why),
        "done_when": bool(now.done_when) and inputs.lines(before.done_when) != now.done_when and "#" not in why,
        "after": set(before.after) != set(now.after),
    }
    return [field for field, changed in differs.items() if changed]
