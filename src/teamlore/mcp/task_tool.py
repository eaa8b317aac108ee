"""The `task` tool: one action on the list of tasks."""

from typing import Any

from teamlore.errors import BadUsage
from teamlore.memory import brief
from teamlore.recall.wording import CLOSING, OPENING, flat, in_full, quoted, quoting
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.tasks import task_actions, task_list, task_views
from teamlore.tasks.flags import flags
from teamlore.text.plain import count

_LISTED = 40
_SPEC_CHARACTERS = 4000
_BRIEF_TOKENS = 700


def task(store: Store, action: str, id: str = "", text: str = "", **spec: Any) -> str:
    if action == "add":
        added = task_actions.add(store, text, **{key: value for key, value in spec.items() if value})
        waits = f" Nobody works on it until a person runs `teamlore accept {added.id}`."
        doubts = "".join(f" A doubt: {flat(doubt, 200)}." for doubt in flags(added))
        return f"Task [{added.id}] is {added.status}.{waits if added.status == 'proposed' else ''}{doubts}"
    if action == "list":
        return _listed(store)
    if action == "next":
        found = task_actions.next_task(store)
        return _described(store, found) if found else "No task is ready."
    if action == "claim":
        taken = task_actions.claim(store, id or store.task)
        trailer = f"If you commit, end the message with `{task_views.TRAILER}: {taken.id}`."
        return f"It is yours. {trailer}\n{_described(store, taken)}"
    if not (name := id or store.task):
        raise BadUsage("`id` is required.")
    if action == "show":
        return _described(store, task_actions.named(store, name))
    if action == "release":
        return f"Task [{task_actions.release(store, name).id}] is free again."
    if action == "block":
        return f"Task [{task_actions.block(store, name, text or spec.get('why', '')).id}] waits for a person."
    if action == "outcome":
        return f"The outcome of [{task_actions.record_outcome(store, name, text).id}] is saved."
    # This server runs outside the host's sandbox and permissions, so it starts none of the repository's commands.
    return task_actions.done(store, name, text, may_run=False).verdict


def _listed(store: Store) -> str:
    board = task_actions.board(store)
    lines = [
        f"- {each.task.status} [{each.task.id}]: {quoted(f'{each.task.key} {each.task.title}'.strip(), 120)}"
        + (f" (waits for {flat(each.waits_for, 80)})" if each.waits_for else "")
        for each in board[:_LISTED]
    ]
    more = [f"Left out: {count(len(board) - _LISTED, 'task')} further down."] if len(board) > _LISTED else []
    return "\n".join([OPENING, *lines, *more, CLOSING]) if board else "No task is open."


def _described(store: Store, record: Record) -> str:
    spec = in_full(record)
    more = [f"Read on with `read`, at offset {_SPEC_CHARACTERS}."] if len(spec) > _SPEC_CHARACTERS else []
    plan = task_list.plan_of(store, record)
    more += [f"Its plan's specification: `read` [{plan.id}]."] if plan and plan.body != plan.title else []
    memory = brief.brief(store, record.title, paths=record.paths, task=record.id, budget=_BRIEF_TOKENS).text
    lines = [OPENING, f"task, {record.status} [{record.id}]", quoting(spec[:_SPEC_CHARACTERS]), *more, CLOSING, memory]
    return "\n".join(lines).rstrip()
