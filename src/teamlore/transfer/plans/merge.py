"""Bring one story into the task list. The file changes a task only where the file itself has changed."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.records import body as markdown
from teamlore.records.record import FINISHED, Record
from teamlore.records.stamp import digest
from teamlore.store import writes
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.tasks import plans, rank_keys, task_list
from teamlore.tasks.plans import Held
from teamlore.tasks.story import Story
from teamlore.text.ids import derived_id

_HEADING = r"(?im)^(#{1,6}[ \t]+[*_]*)(?=(?:%s)[*_: \t]*$)"


class Merged(NamedTuple):
    task: Record | None  # None when nothing changes.
    remark: str = ""


def ids_of(name: str, stories: Sequence[Story], held: Sequence[Record], loose: Sequence[Record]) -> dict[str, str]:
    """Each story's task id, by key. A story keeps its task when it is renumbered, so long as its title stays."""
    by_key = {task.id: task for task in loose} | {task.key: task for task in held}
    found = {each.key: task.id for each in stories if (task := by_key.get(each.key)) and task.title == each.title}
    taken = set(found.values())
    by_title = {task.title: task for task in held if task.id not in taken}
    for table, field in ((by_title, "title"), (by_key, "key")):
        for story in stories:
            if story.key not in found and (task := table.get(getattr(story, field))) and task.id not in taken:
                found[story.key] = task.id
                taken.add(task.id)
    taken |= {task.id for task in held}
    for story in (each for each in stories if each.key not in found):
        plain = derived_id("task", name, story.key)
        found[story.key] = derived_id(plain, story.title) if plain in taken else plain
    return found


def ranks_of(ids: Sequence[str], before: Held, last: str) -> dict[str, str]:
    """A new task goes after the story before it. The others swap ranks only when the file's order has changed."""
    held = {task.id: task.rank for task in before.tasks if rank_keys.is_rank(task.rank)}
    ranks = {each: held[each] for each in ids if each in held}
    earlier, marks = plans.imported(before.spec).get("order", "").split(), list(map(plans.mark, ids))
    shared = set(earlier) & set(marks)
    if [each for each in earlier if each in shared] != [each for each in marks if each in shared]:
        ranks = dict(zip(ranks, sorted(ranks.values()), strict=True))
    used = sorted(ranks.values())
    low = "" if used else last
    for each in ids:
        if each not in ranks:
            ranks[each] = rank_keys.between(low, next((other for other in used if other > low), "") if used else "")
        low = ranks[each]
    return ranks


def from_story(store: Store, blank: Record, name: str, story: Story, ids: Mapping[str, str], place: str) -> Record:
    """The task as the file has it, proposed. `place` is its rank."""
    # In a task these headings mean something else, and what stands under them would be replaced.
    text = re.sub(_HEADING % "outcome", r"\1Expected ", story.details)
    criteria = "done.when|acceptance criteria|definition of done"
    task = task_list.draft(
        store,
        story.title,
        why=story.why,
        body=re.sub(_HEADING % criteria, r"\1More ", text) if story.done_when else text,
        paths=[
            path for path in story.paths if not re.match(r"[/~\\]|\w:", path) and ".." not in re.split(r"[/\\]", path)
        ],
        done_when=story.done_when,
        checks=story.checks,
        after=[ids[key] for key in story.after],
        issue=story.issue,
        key=story.key,
        plan=name,
        blank=blank,
    )
    task = task._replace(id=ids[story.key], created=story.created or task.created)
    task, _ = writes.prepare(store, task)
    marks = {"text": _fingerprint(task), "state": story.state, "checks": " ".join(map(_short, task.checks))}
    marks["why"] = story.reason
    return _with(task._replace(extra={"rank": place, **task.extra}), imported=_filled(marks))


def approved(store: Store, task: Record, person: str) -> Record:
    """A proposed task as the person's word, in the state that its file gave it."""
    return _moved(task_list.stamped(store, task, person), plans.imported(task).get("state", "todo"))


def merged(store: Store, old: Record | None, fresh: Record, *, with_checks: bool) -> Merged:
    """`old` with what has changed in the file since the last import."""
    if not old:
        return Merged(fresh if store.actor.agent else approved(store, fresh, fresh.author))
    was, now = plans.imported(old), plans.imported(fresh)
    if not old.is_here or old.archived or (store.actor.agent and old.status != "proposed"):
        return Merged(None, _left_alone(old, fresh))
    reworded = now["text"] != was.get("text")
    try:
        old = writes.reread(store, old)[1]
    except LoreError as error:
        return Merged(None, str(error))
    if not old.plan:  # It was added here, and has come back in an exported file.
        fresh, reworded = _with(fresh, key=old.key, plan="", rank=old.rank), now["text"] != _fingerprint(old)
        if not reworded and (now["state"] not in FINISHED or old.status in FINISHED):
            return Merged(None)
    return _updated(store, old, fresh, reworded=reworded, with_checks=with_checks)


def _updated(store: Store, old: Record, fresh: Record, *, reworded: bool, with_checks: bool) -> Merged:
    was, now = plans.imported(old), plans.imported(fresh)
    # Nobody has vouched for a proposal's words or checks, so the file's take their place.
    adopted = old.status == "proposed" and not store.actor.agent
    before = was.get("state", "todo")
    status = _status(old, before, now["state"]) if now["state"] != before or adopted else old.status
    task, marks, remark = _with(old, key=fresh.key, rank=fresh.rank), {**was, "state": now["state"]}, ""
    marks["why"] = now.get("why", "")
    if adopted or (reworded and not {old.status, status} <= set(FINISHED)):
        task, marks["text"] = _reworded(task, fresh), now["text"]
        if was and _fingerprint(old) not in (was.get("text"), now["text"]):
            remark = f"{fresh.key} was changed both here and in the file, and now says what the file says"
    if adopted or (with_checks and status not in FINISHED):
        own = [] if adopted else _own_checks(old)
        task = _with(task, checks=list(dict.fromkeys((*own, *fresh.checks))))
        marks["checks"] = now.get("checks", "")
    task = _with(task, imported=_filled(marks))
    if store.actor.agent:
        return Merged(task if task != old else None)
    if adopted or _needs_stamp(old, task, status):
        task = task_list.stamped(store, task, fresh.author, old.status)
    task = _moved(task, status)
    return Merged(task if task != old else None, remark)


def _left_alone(old: Record, fresh: Record) -> str:
    """What to say of a task that this import may not change."""
    was, now = plans.imported(old), plans.imported(fresh)
    has_ended = now["state"] != was.get("state", "todo") and now["state"] in FINISHED
    if not old.is_live or (now["text"] == was.get("text") and not has_ended):
        return ""
    cause = "only a person changes an approved task" if old.is_here else f"it is on {old.origin}"
    return f"{fresh.key} has changed, and was left as it is: {cause}"


def _reworded(task: Record, fresh: Record) -> Record:
    body = markdown.with_parts(fresh.body, ruled_out=task.ruled_out or None, outcome=task.outcome or None)
    task = task._replace(title=fresh.title, body=body, paths=fresh.paths)
    return _with(task, after=list(fresh.after), issue=fresh.issue or task.issue)


def _own_checks(task: Record) -> list[str]:
    """The checks that were added here, and did not come from the file."""
    imported = plans.imported(task).get("checks", "").split()
    return [each for each in task.checks if _short(each) not in imported]


def _needs_stamp(old: Record, task: Record, status: str) -> bool:
    return (not old.edited and digest(task) != digest(old)) or (status != old.status and not old.accepted)


def _status(old: Record, before: str, state: str) -> str:
    """The file can finish a task. It can take back only what it said itself."""
    untouched = old.status == before and (not old.moved or old.moved.by == "import")
    if untouched or old.status == "proposed" or (state == "done" and old.status != "dismissed"):
        return state
    return old.status


def _moved(task: Record, status: str) -> Record:
    if status == task.status:
        return task
    why = "" if status in ("todo", "done") else plans.imported(task).get("why", "the imported plan says so")
    return _with(task._replace(status=status), moved=_filled({"by": "import", "at": clock.stamp(), "why": why}))


def _with(task: Record, **keys: object) -> Record:
    """An empty value removes its key."""
    return task._replace(
        extra={key: value for key, value in {**task.extra, **keys}.items() if value or key not in keys}
    )


def _filled(marks: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in marks.items() if value}


def _fingerprint(task: Record) -> str:
    return derived_id(digest(task._replace(id="", extra={})), *task.after)


def _short(command: str) -> str:
    return derived_id(command)[:6]
