"""Turn plans into tasks. Every plan is worked out before any file is written."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from teamlore.formats import record as record_format
from teamlore.formats import secrets
from teamlore.formats.plans import story
from teamlore.formats.plans.story import Plan, Story
from teamlore.formats.text import count, one_line, visible
from teamlore.model import rank
from teamlore.model.errors import LoreError
from teamlore.model.ids import derived_id
from teamlore.model.limits import RECORD_BYTES, head
from teamlore.model.record import FINISHED, Record
from teamlore.ops import inputs, memories, plan_merge, plans, review
from teamlore.ops.memories import Warn
from teamlore.ops.plans import Held
from teamlore.store import git, writes
from teamlore.store.store import Store

_NAMED = 5


class Incoming(NamedTuple):
    plan: Plan
    file: str  # As the person gave it.
    origin: str
    name: str = ""  # The plan to make or update, where the person has said.


class Change(NamedTuple):
    old: Record | None
    new: Record


class Staged(NamedTuple):
    held: Held  # As it will be.
    changes: list[Change]
    document: Any

    @property
    def tasks(self) -> list[Record]:
        return [change.new for change in self.changes if change.new.kind == "task"]


def stage(store: Store, incoming: Sequence[Incoming], *, with_checks: bool, warn: Warn) -> list[Staged]:
    """What an import would write. A caller that goes on to `save` holds the lock throughout."""
    known, staged = plans.held(store), []
    for each in incoming:
        if not each.plan.stories:
            warn(f"{each.file} has no stories, so it gives no task. To have some drafted: teamlore plan {each.file}")
            continue
        if (plan := _masked(each.plan)) != each.plan:
            warn(f"{each.file} holds a secret, which is masked in the store and in what `export` writes.")
        name = story.slug(each.name) or plans.name_for(known, plan, each.origin)
        if any(other.held.name == name for other in staged):
            raise LoreError(
                f"{each.file} is a second version of the plan {name}. Import one at a time, the latest last."
            )
        staged.append(_staged(store, each._replace(plan=plan, name=name), known, with_checks, warn))
        known[name] = staged[-1].held
    return staged


def save(store: Store, staged: Sequence[Staged]) -> list[Record]:
    """Returns the tasks that are new or changed. Importing again finishes an interrupted import."""
    progress, written = store.effort.progress or (lambda items, _: items), []
    for plan in staged:
        if plan.document is not None:
            plans.keep_document(store, plan.held.name, plan.document)
        for old, new in progress(plan.changes, "Importing"):
            if old:
                writes.update(store, old, partial(_rewritten, new))
            else:
                writes.put(store, new, writes.prepare(store, new)[1], expect=None)
            written.append(new)
    return [each for each in writes.indexed(store, written) if each.kind == "task"]


def _staged(store: Store, given: Incoming, known: dict[str, Held], with_checks: bool, warn: Warn) -> Staged:
    before, loose = (known.get(name, Held(name, None, [])) for name in (given.name, ""))
    stories, unknown = story.linked(story.in_order(given.plan.stories))
    ids = plan_merge.ids_of(given.name, stories, before.tasks, loose.tasks)
    old, forgotten = {task.id: task for task in (*before.tasks, *loose.tasks)}, memories.forgotten(store)
    own = {task.id: task for task in before.tasks}
    may_change = not store.actor.agent or before.is_proposed
    order = [ids[each.key] for each in stories]
    earlier, marks = plans.imported(before.spec).get("order", "").split(), list(map(plans.mark, order))
    shared = set(earlier) & set(marks)
    reorder = [each for each in earlier if each in shared] != [each for each in marks if each in shared]
    last = max((t.rank for plan in known.values() for t in plan.tasks if rank.is_rank(t.rank)), default="")
    ranks = plan_merge.ranks_of(order, own if may_change else {}, last, reorder=reorder)
    gone = {each.key for each in stories if ids[each.key] in forgotten and ids[each.key] not in old}
    changes, remarks = [], [f"{fault}; that is ignored" for fault in unknown] + story.circles(stories)
    for each in (each for each in stories if each.key not in gone):
        each = each._replace(after=tuple(k for k in each.after if k not in gone), checks=each.checks * with_checks)
        try:
            fresh = plan_merge.from_story(store, given.name, each, ids, ranks[ids[each.key]])
            if held := old.get(fresh.id):
                task, remark = plan_merge.merged(store, held, fresh, with_checks=with_checks)
            else:
                task, remark = plan_merge.created(store, fresh), ""
            if task:
                saved = writes.prepare(store, task)[0]
                changes.append(Change(held, saved._replace(file=held.file) if held else saved))
        except LoreError as error:
            raise LoreError(f"{given.file}: story {each.key}: {error} Nothing was imported.") from None
        remarks += [remark] * bool(remark)
    left = [task.key for task in before.tasks if task.is_live and task.id not in ids.values() and plans.imported(task)]
    if left:
        listed = ", ".join(left[:_NAMED]) + " and more" * (len(left) > _NAMED)
        remarks.append(f"it no longer has {listed}. To drop a task here too: teamlore task dismiss ID")
    for remark in remarks:
        warn(f"{given.file}: {remark}{'' if remark.endswith((' ID', '.')) else '.'}")
    now = own | {change.new.id: change.new for change in changes if change.new.plan}
    _show_untaken(given.file, stories, {key: now.get(each) for key, each in ids.items()}, warn)
    spec = _spec(store, given, before, order) if may_change else None
    after = Held(given.name, spec or before.spec, list(now.values()))
    # The note goes last, since it says that the order has been taken in.
    changes += [Change(before.spec, spec)] if spec else []
    return Staged(after, changes, given.plan.document if may_change else None)


def _spec(store: Store, given: Incoming, before: Held, order: list[str]) -> Record | None:
    """The note that holds all that the file says outside its stories. None when it is up to date."""
    plan, old = given.plan, before.spec
    title = one_line(plan.title if story.slug(plan.title) == given.name else f"{plan.title} ({given.name})", 200)
    title = title if plan.title else given.name
    body = head(inputs.prose(plan.spec), RECORD_BYTES // 2)
    marks = {"text": derived_id(title, body), "order": " ".join(map(plans.mark, order))}
    if old and (old.archived or not old.is_here):
        return None
    if old and plans.imported(old) == marks and (old.accepted or store.actor.agent):
        return None
    note = old or inputs.new_record(store, "note", title, "active")._replace(
        id=plans.spec_id(given.name), type="fact", task=f"plan:{given.name}"
    )
    note = note._replace(extra={**note.extra, "origin": given.origin, "imported": marks})
    if not old or plans.imported(old).get("text") != marks["text"] or not old.accepted:
        note = writes.prepare(store, note._replace(title=title, body=body or title))[0]
        if not store.actor.agent:
            note = note._replace(status="accepted", accepted=review.stamp_for(note, git.person(store.place.root)))
    return note._replace(file=old.file) if old else note


def _rewritten(new: Record, text: str, old: Record) -> str:
    keys = {key: new.extra.get(key) for key in (*old.extra, *new.extra) if new.extra.get(key) != old.extra.get(key)}
    keys |= {"paths": new.paths} if new.paths != old.paths else {}
    keys |= {"status": new.status} if new.status != old.status else {}
    keys |= {"accepted": new.accepted._asdict()} if new.accepted and new.accepted != old.accepted else {}
    return record_format.change(text, keys, new if (new.title, new.body) != (old.title, old.body) else None)


def _show_untaken(file: str, stories: Sequence[Story], tasks: Mapping[str, Record | None], warn: Warn) -> None:
    """Every command is shown whole, since a person decides from this list whether to trust them."""
    untaken = dict.fromkeys(
        command
        for each in stories
        if (task := tasks[each.key]) and task.status not in FINISHED
        for command in inputs.commands(each.checks)
        if command not in task.checks
    )
    if untaken:
        listed = "".join("\n  " + command.replace("\n", "\n    ") for command in untaken)
        warn(
            f"{file} names {count(len(untaken), 'check command')}, which will not be run:{listed}\n"
            f"If you trust them: teamlore import {file} --trust-checks"
        )


def _masked(value: Any, key: str = "") -> Any:
    """A key is read with its value, since `"password": "…"` is a secret only together."""
    if isinstance(value, str):
        plain = visible(value)
        if not next(secrets.find(f"{key}: {plain}"), None):
            return value
        return secrets.mask(f"{key}: {plain}").removeprefix(f"{key}: ")
    if isinstance(value, dict):
        return {name: _masked(each, name) for name, each in value.items()}
    if isinstance(value, Plan | Story):
        return value._make(map(_masked, value))
    return type(value)(map(_masked, value)) if isinstance(value, list | tuple) else value
