"""The ranked list of tasks: add one, move one, and see which is ready."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.memory import inputs
from teamlore.records import body as markdown
from teamlore.records import file as record_format
from teamlore.records import kinds
from teamlore.records.record import Record, Stamp
from teamlore.records.stamp import digest
from teamlore.store import claims, writes
from teamlore.store.claims import Claim
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.tasks import rank_keys
from teamlore.text.plain import one_line

ADVISED = "A person sent the last attempt back with this advice."
_TASKS = Where(kinds=("task",))
# Clones that import one plan must write the same bytes, so these keys keep their order in the header.
_FIRST_KEYS = ("key", "plan", "issue", "after", "checks")


class Standing(NamedTuple):
    task: Record
    ready: bool
    waits_for: str = ""  # Why it is not ready, in words.
    claim: Claim | None = None

    def to_json(self) -> dict[str, Any]:
        taken = {"by": self.claim.by, "at": self.claim.at, "branch": self.claim.branch} if self.claim else None
        return self.task.to_json() | {"ready": self.ready, "waits_for": self.waits_for or None, "claim": taken}


def draft(
    store: Store,
    title: str,
    *,
    why: str = "",
    body: str = "",
    paths: Sequence[str] = (),
    cues: Sequence[str] = (),
    blank: Record | None = None,
    **own: Any,
) -> Record:
    """A proposed task that is not saved yet, and has no rank. `own` are the fields of its kind; `after` holds ids.

    Many tasks can share one `blank`, which saves asking git for each who is calling.
    """
    title = inputs.line(title, "The title")
    reason = markdown.with_parts("", title=title, why=inputs.prose(why))
    text = "\n\n".join(filter(None, (reason, inputs.prose(body))))
    header, sections = {}, {}
    for name in dict.fromkeys((*_FIRST_KEYS, *own)):
        field = kinds.fields_of("task")[name]
        value = inputs.field_value(field, own.get(name, field.empty))
        if field.in_header:
            header[name] = value
        elif value:
            sections[name] = value
    task = (blank or new_task(store))._replace(
        title=title,
        body=markdown.with_parts(text, **sections),
        paths=inputs.relative_globs(store, paths),
        cues=inputs.lines(cues),
        extra={},
    )
    return task.with_values(**header)


def new_task(store: Store) -> Record:
    return inputs.new_record(store, "task", "", "proposed")


def stamped(store: Store, task: Record, person: str, status: str = "todo") -> Record:
    """An unsaved task as a person's word. Do this last: the stamp covers its id, its spec and its checks."""
    as_saved, _ = writes.prepare(store, task)
    return task._replace(status=status, accepted=Stamp(person, clock.stamp(), digest(as_saved)))


@inputs.public
def add(store: Store, /, title: str, *, after: Sequence[str] = (), top: bool = False, **spec: Any) -> Record:
    """A new task goes last. An agent's waits for a person."""
    task = draft(store, title, after=dependencies(store, after), **spec)
    inputs.tell_of_unmet(store, task.paths)
    task = task if store.actor.agent else stamped(store, task, task.author)
    with store.place.lock():
        listed = ranked(store, finished=True)  # One that is done may be reopened, and then has its old rank.
        for other in listed:
            if other.is_live and (digest(other), other.after) == (digest(task._replace(id=other.id)), task.after):
                return other
        ranks = sorted(each.rank for each in listed if rank_keys.is_rank(each.rank))
        key = rank_keys.between("", ranks[0]) if top and ranks and not store.actor.agent else ""
        key = key or rank_keys.between(ranks[-1] if ranks else "", "")
        return writes.create(store, task._replace(extra={"rank": key, **task.extra}))


def named(store: Store, name: str) -> Record:
    """The task with this id, this key in its plan, or an id that starts this way."""
    found = store.read(lambda index: index.tasks_named(name))
    found = found or store.with_archive().read(lambda index: index.tasks_named(name))
    unfinished = [each for each in found if each.is_live]
    if len(found) == 1 or len(unfinished) == 1:
        return (unfinished or found)[0]
    if found:
        listed = ", ".join(f"{each.id} ({one_line(each.plan or each.title, 40)})" for each in found)
        raise LoreError(f"{one_line(name)} names more than one task: {listed}. Give its id.")
    raise LoreError(f"There is no task {one_line(name)}. `teamlore task list --all` shows them.")


def dependencies(store: Store, names: Iterable[str], *, of: str = "") -> tuple[str, ...]:
    """The ids of tasks that must come first. Refuses those that wait, however indirectly, for the task `of`."""
    ids = tuple(dict.fromkeys(named(store, name).id for name in names if name))
    after = {each.id: each.after for each in ranked(store)} if of and ids else {}
    if of in _reached(ids, after):
        raise BadUsage(f"{of} would wait for itself. Take a task out of --after.")
    return ids


def ranked(store: Store, *, finished: bool = False) -> list[Record]:
    """The top task first."""
    return store.read(lambda index: index.select(_TASKS._replace(live=not finished), by_rank=True))


def move(
    store: Store, name: str, *, before: str = "", after: str = "", top: bool = False, bottom: bool = False
) -> Record:
    inputs.require_person(store, "task rank", name)
    if sum(map(bool, (before, after, top, bottom))) != 1:
        raise BadUsage("Say where it goes, with one of --top, --bottom, --before ID and --after ID.")
    with store.place.lock():
        task, beside = named(store, name), named(store, before or after) if before or after else None
        others = [each for each in ranked(store) if each.id != task.id]
        at = 0 if top else len(others)
        if beside:
            at = _position(beside, others) + bool(after)
        return _place(store, task, others[:at], others[at:])


def _position(task: Record, others: Sequence[Record]) -> int:
    ids = [each.id for each in others]
    if task.id not in ids:
        raise LoreError(f"{task.id} is {'that same task' if task.is_live else task.status}. Name another.")
    return ids.index(task.id)


def _place(store: Store, task: Record, above: Sequence[Record], below: Sequence[Record]) -> Record:
    low = ""
    for each in above:
        # Tasks written by hand have no rank, and two branches can give out the same one.
        low = each.rank if rank_keys.is_rank(each.rank) else _set_rank(store, each, rank_keys.between(low, "")).rank
    tied = [each for each in below if each.rank and each.rank <= low]
    high = next((each.rank for each in below if rank_keys.is_rank(each.rank) and each.rank > low), "")
    moved = _set_rank(store, task, low := rank_keys.between(low, high))
    for each in tied:
        _set_rank(store, each, low := rank_keys.between(low, high))
    return moved


def board(store: Store, among: Sequence[Record] | None = None, *, on: str = "") -> list[Standing]:
    """Every unfinished task in order, or those `among`, with whether it can be started now, here or `on` a branch."""
    tasks = ranked(store) if among is None else among
    known, asked = _with_earlier(store, tasks), _open_questions(store, tasks)
    taken, here = claims.of(store.place, {task.id for task in tasks}), git.branch(store.place.root)
    knotted = _knotted({each.id: each.after for each in known.values() if each.is_live})
    standings = []
    for task in tasks:
        claim = taken.get(task.id)
        if claim and not claim.stands and not _is_unmerged(store, claim, here):
            claim = None
        reason = _held_back(task, claim, asked.get(task.id)) or _unmet(task, known, knotted, {here, on or here})
        standings.append(Standing(task, not reason, reason, claim))
    return standings


def unfinished_before(store: Store, task: Record) -> list[str]:
    """The ids of the open tasks that this one was to come after."""
    return [each.id for each in ranked(store) if each.id in task.after] if task.after else []


def next_task(store: Store) -> Record | None:
    return next((each.task for each in board(store) if each.ready), None)


def plan_of(store: Store, task: Record) -> Record | None:
    """The note that holds the specification of the plan that a task is part of."""
    where = Where(kinds=("note",), live=True, tasks=(f"plan:{task.plan}",))
    return next(iter(store.read(lambda index: index.select(where, 1))), None) if task.plan else None


def advice_on(store: Store, task: Record) -> list[Record]:
    """What a person said when they sent the task back, the latest first."""
    rules = store.read(lambda index: index.select(Where(kinds=("decision",), tasks=(task.id,))))
    return [each for each in rules if each.is_rule and each.why == ADVISED]


def _with_earlier(store: Store, tasks: Sequence[Record]) -> dict[str, Record]:
    """These tasks and those that they come after, by id."""
    known = {task.id: task for task in tasks}
    needed = {name for task in tasks for name in task.after}
    if missing := needed - known.keys():
        known |= store.read(lambda index: {each.id: each for name in missing for each in index.tasks_named(name)})
    if missing := needed - known.keys():
        known |= {each.id: each for each in store.with_archive().read(lambda index: index.with_ids(missing))}
    return known


def _open_questions(store: Store, tasks: Sequence[Record]) -> dict[str, Record]:
    """The question that each blocked task may be waiting on."""
    if not any(task.status == "blocked" for task in tasks):
        return {}
    questions = store.read(lambda index: index.select(Where(kinds=("question",), statuses=("open",))))
    return {job: question for question in questions for job in question.jobs}


def _held_back(task: Record, claim: Claim | None, question: Record | None) -> str:
    if task.status == "proposed":
        return "a person to accept it"
    if task.edited:
        return "a person to accept its changed spec"
    if task.status == "review":
        return "a person to review it"
    if task.status == "blocked":
        why = f": {one_line(task.moved.why, 200)}" if task.moved and task.moved.why else ""
        return f"an answer to {question.id}" if question else f"a person to unblock it{why}"
    if claim:
        taken = f"{claim.by}, who has taken it{f' on {claim.branch}' if claim.branch else ''}"
        return f"{claim.branch} to be merged, where it is done" if claim.finished else taken
    return ""


def _unmet(task: Record, known: Mapping[str, Record], knotted: Mapping[str, Sequence[str]], here: set[str]) -> str:
    for name in task.after:
        before = known.get(name) or next((each for each in known.values() if each.key == name), None)
        if not before:
            return f"{one_line(name)}, which is no task here"
        label = before.key or before.id
        if before.status != "done":
            if task.id in _reached([before.id], knotted):
                return f"{label}, which waits for it in turn"
            return label if before.is_live else f"{label}, which was dismissed"
        # Its code is on the branch where it was done, and not in this checkout.
        if not before.is_here and before.moved and before.moved.branch not in here:
            return f"{before.moved.branch or before.origin} to be merged, where {label} is done"
    return ""


def _is_unmerged(store: Store, claim: Claim, here: str) -> bool:
    """Whether the task was finished on another branch that still has something to merge."""
    if not claim.finished or claim.branch in ("", here):
        return False
    return bool(git.run(store.place.root, "rev-list", "-1", f"HEAD..refs/heads/{claim.branch}", "--"))


def _knotted(after: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """The part of `after` that no order can finish: any circle, and what waits for one."""
    sorter, left = TopologicalSorter(after), dict(after)
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        sorter.done(*ready)
        for each in ready:
            left.pop(each, None)
    return left


def _reached(ids: Iterable[str], after: Mapping[str, Sequence[str]]) -> set[str]:
    reached, waiting = set(ids), list(ids)
    while waiting:
        new = set(after.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += new
    return reached


def _set_rank(store: Store, task: Record, key: str) -> Record:
    return writes.update(store, task, lambda text, _: record_format.change(text, {"rank": key}))
