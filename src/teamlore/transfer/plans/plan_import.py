"""Turn plans into tasks. Every plan is worked out before any file is written."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from teamlore.errors import LoreError
from teamlore.memory import inputs, signing
from teamlore.records import file as record_format
from teamlore.records.record import FINISHED, Record
from teamlore.store import writes
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.tasks import plan_order, plans, rank_keys, story
from teamlore.tasks.plans import Held
from teamlore.tasks.story import Plan, Remark, Story
from teamlore.text import secrets
from teamlore.text.ids import derived_id
from teamlore.text.limits import RECORD_BYTES, head
from teamlore.text.plain import count, one_line, visible
from teamlore.transfer.plans import merge, plan_export
from teamlore.transfer.sources import Warn

_IMPORT = "import"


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
    remarks: Sequence[Remark] = ()

    @property
    def tasks(self) -> list[Record]:
        return [change.new for change in self.changes if change.new.kind == "task"]


def stage(store: Store, incoming: Sequence[Incoming], *, with_checks: bool, warn: Warn) -> list[Staged]:
    """What an import would write. A caller that goes on to `save` holds the lock throughout."""
    known, staged = plans.held(store), list[Staged]()
    for each in inputs.shareable(store, list(incoming)):
        if (plan := masked(each.plan)) != each.plan:
            warn(f"{each.file} holds a secret, which is masked in the store and in what `export` writes.")
        name = story.slug(each.name) or plans.name_for(known, plan, each.origin)
        if any(other.held.name == name for other in staged):
            raise LoreError(
                f"{each.file} is a second version of the plan {name}. Import one at a time, the latest last."
            )
        if not with_checks and _is_own_export(store, known, name, plan):
            staged.append(Staged(known.get(name, Held(name, None, [])), [], None, _resolved(plan, None)[1]))
            continue
        made = _staged(store, each._replace(plan=plan, name=name), known, with_checks, warn)
        staged.append(made if store.actor.agent else made._replace(changes=list(map(_as_any_clone, made.changes))))
        known[name] = staged[-1].held
    for each, made in zip(incoming, staged, strict=True):
        for remark in made.remarks:
            warn(f"{each.file}: {remark.text.removesuffix('.')}.")
    inputs.tell_of_unmet(store, (glob for each in staged for task in each.tasks for glob in task.paths))
    return staged


def replace(store: Store, given: Incoming, *, warn: Warn) -> None:
    """Save a draft in the place of any plan of its name. The caller holds the lock."""
    known = plans.held(store)
    earlier = known.pop(given.name, None)
    staged = _staged(store, given._replace(plan=masked(inputs.shareable(store, given.plan))), known, True, warn)
    for record in filter(None, (*earlier.tasks, earlier.spec) if earlier else ()):
        writes.remove(store, record)
    plans.keep_document(store, given.name, None)
    save(store, [staged])


def save(store: Store, staged: Sequence[Staged]) -> list[Record]:
    """Returns the tasks that are new or changed. Importing again finishes an interrupted import."""
    written = write(store, [change for plan in staged for change in plan.changes])
    # These go last, so that half an import is never taken for our own export.
    for plan in staged:
        if plan.document is not None:
            plans.keep_document(store, plan.held.name, plan.document)
    return [each for each in written if each.kind == "task"]


def write(store: Store, changes: Sequence[Change]) -> list[Record]:
    for old, new in (store.effort.progress or (lambda items, _: items))(changes, "Saving"):
        if old:
            writes.update(store, old, partial(_rewritten, new))
        else:
            writes.put(store, new, writes.prepare(store, new)[1], expect=None)
    return writes.indexed(store, [change.new for change in changes]) if changes else []


def _staged(store: Store, given: Incoming, known: Mapping[str, Held], with_checks: bool, warn: Warn) -> Staged:
    before, loose = (known.get(name, Held(name, None, [])) for name in (given.name, ""))
    stories, remarks = _resolved(given.plan, before)
    ids = merge.ids_of(given.name, stories, before.tasks, loose.tasks)
    old, order = {task.id: task for task in (*before.tasks, *loose.tasks)}, [ids[each.key] for each in stories]
    may_change = not store.actor.agent or before.is_proposed
    ranks = merge.ranks_of(order, before if may_change else Held("", None, []), _last_rank(known))
    blank = _blank(store, "task", "proposed")
    changes = []
    for each in stories:
        taken = each if with_checks else each._replace(checks=())
        try:
            fresh = merge.from_story(store, blank, given.name, taken, ids, ranks[ids[each.key]])
            task, remark = merge.merged(store, old.get(fresh.id), fresh, with_checks=with_checks)
            if task:
                changes.append(_change(store, old.get(fresh.id), task))
        except LoreError as error:
            raise LoreError(f"{given.file}: story {each.key}: {error} Nothing was imported.") from None
        remarks += [Remark(each.key, remark)] if remark else []
    remarks += _dropped(before, set(order))
    now = {task.id: task for task in (*before.tasks, *(change.new for change in changes)) if task.plan}
    _show_untaken(given, stories, {key: now.get(each) for key, each in ids.items()}, warn)
    spec = _spec(store, given, before, order) if may_change else None
    # The note goes last, since it says that the order has been taken in.
    if spec:
        changes.append(Change(before.spec, spec))
    after = Held(given.name, spec or before.spec, list(now.values()))
    return Staged(after, changes, given.plan.document if may_change else None, remarks)


def _resolved(plan: Plan, before: Held | None) -> tuple[list[Story], list[Remark]]:
    stories, remarks = plan_order.resolved(plan, {task.key for task in before.tasks} if before else ())
    dismissed = {each.key for each in stories if each.state == "dismissed"}
    for each in stories:
        ends = ", ".join(key for key in each.after if key in dismissed) if each.state == "todo" else ""
        if reason := each.reason or (ends and f"it depends on {ends}, which is dismissed"):
            remarks.append(Remark(each.key, f"{each.key} waits in the inbox, since {reason}"))
    return stories, remarks


def _last_rank(known: Mapping[str, Held]) -> str:
    ranks = (task.rank for plan in known.values() for task in plan.tasks)
    return max(filter(rank_keys.is_rank, ranks), default="")


def _change(store: Store, old: Record | None, task: Record) -> Change:
    saved = writes.prepare(store, task)[0]
    return Change(old, saved._replace(file=old.file) if old else saved)


def _is_own_export(store: Store, known: Mapping[str, Held], name: str, plan: Plan) -> bool:
    """Whether the file is what `export` would write now, and so says nothing new.

    A person's import of proposals approves them, and a story with no task is still to be made.
    """
    listed = [task for each in (name, "") if each in known for task in known[each].tasks]
    keys = {task.key or task.id for task in listed if task.status != "proposed"}
    keys |= {task.id for task in listed if not task.plan}
    if plan.document is None or any(each.key not in keys for each in plan.stories):
        return False
    for exported in (name, "", plan_export.NO_PLAN):
        with suppress(LoreError):
            if plan_export.export_prd(store, exported) == plan.document:
                return True
    return False


def _as_any_clone(change: Change) -> Change:
    """Without the person and the time, so that two clones write the same bytes. The commit records both."""
    old, new = change
    at = old.settled if old else ""
    if new.accepted and new.accepted != (old and old.accepted):
        new = new._replace(accepted=new.accepted._replace(by=_IMPORT, at=at))
    if new.moved and new.moved != (old and old.moved):
        moved = {**new.extra["moved"], "at": at}
        new = new._replace(extra={**new.extra, "moved": {key: value for key, value in moved.items() if value}})
    return Change(old, new if old else new._replace(author=_IMPORT))


def _dropped(before: Held, ids: set[str]) -> list[Remark]:
    left = [task.key for task in before.tasks if task.is_live and task.id not in ids and plans.imported(task)]
    return [Remark(key, f"it no longer has {key}, which `teamlore task dismiss` would drop here too") for key in left]


def _blank(store: Store, kind: str, status: str) -> Record:
    """Only an agent's proposal is dated. See `_as_any_clone`."""
    record = inputs.new_record(store, kind, "", status)
    return record if store.actor.agent else record._replace(created="", session="")


def _spec(store: Store, given: Incoming, before: Held, order: list[str]) -> Record | None:
    """The note that holds all that the file says outside its stories. None when it is up to date."""
    plan, old = given.plan, before.spec
    # A project's name alone would not tell one of its features from another.
    is_project = plan.name != plan.title and story.slug(plan.name) not in story.slug(plan.title)
    title = one_line(f"{plan.title}: {plan.name}" if plan.title and is_project else plan.title or given.name, 200)
    body = head(inputs.prose(plan.spec), RECORD_BYTES // 2)
    marks = {"text": derived_id(title, body), "order": " ".join(map(plans.mark, order))}
    if old and (old.archived or not old.is_here):
        return None
    if old and plans.imported(old) == marks and (old.accepted or store.actor.agent):
        return None
    note = old or _blank(store, "note", "active")._replace(
        id=plans.spec_id(given.name), type="fact", task=f"plan:{given.name}"
    )
    note = note._replace(extra={**note.extra, "origin": given.origin, "imported": marks})
    if not old or plans.imported(old).get("text") != marks["text"] or not old.accepted:
        note = writes.prepare(store, note._replace(title=title, body=body or title))[0]
        if not store.actor.agent:
            note = note._replace(status="accepted", accepted=signing.stamp_for(note, git.person(store.place.root)))
    return note._replace(file=old.file) if old else note


def _rewritten(new: Record, text: str, old: Record) -> str:
    keys = {key: new.extra.get(key) for key in (*old.extra, *new.extra) if new.extra.get(key) != old.extra.get(key)}
    keys |= {"paths": new.paths} if new.paths != old.paths else {}
    keys |= {"status": new.status} if new.status != old.status else {}
    keys |= {"accepted": new.accepted._asdict()} if new.accepted and new.accepted != old.accepted else {}
    return record_format.change(text, keys, new if (new.title, new.body) != (old.title, old.body) else None)


def _show_untaken(given: Incoming, stories: Sequence[Story], held: Mapping[str, Record | None], warn: Warn) -> None:
    """Every command is shown whole, since a person decides from this list whether to trust them."""
    untaken = dict.fromkeys(
        command
        for each in stories
        if (task := held[each.key]) and task.status not in FINISHED
        for command in inputs.commands(each.checks)
        if command not in task.checks
    )
    if untaken:
        listed = "".join("\n  " + command.replace("\n", "\n    ") for command in untaken)
        warn(
            f"{given.file} names {count(len(untaken), 'check command')}, which will not be run:{listed}\n"
            f"If you trust them: teamlore import {given.file} --trust-checks"
        )


def masked(value: Any, key: str = "") -> Any:
    """A key is read with its value, since `"password": "…"` is a secret only together."""
    if isinstance(value, str):
        plain = visible(value)
        if not next(secrets.find(f"{key}: {plain}"), None):
            return value
        return secrets.mask(f"{key}: {plain}").removeprefix(f"{key}: ")
    if isinstance(value, dict):
        return {name: masked(each, name) for name, each in value.items()}
    if isinstance(value, Plan | Story | Remark):
        return type(value)(*map(masked, value))
    return type(value)(map(masked, value)) if isinstance(value, list | tuple) else value
