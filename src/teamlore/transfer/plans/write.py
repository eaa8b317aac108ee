"""Write prd.json in the dialect that it came in. Only what has changed is touched."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from teamlore.tasks import plan_order
from teamlore.tasks.story import Plan, Story, in_order, paragraphs, state_of
from teamlore.transfer.plans import fields, prd
from teamlore.transfer.plans.prd import Row

_STATUS = {"done": "done", "todo": "open", "dismissed": "skipped", "blocked": "blocked", "review": "review"}
_REFERENCE = {"id": "", "title": "", "description": "", "acceptanceCriteria": [], "priority": 0, "passes": False}


def blank(plan: Plan) -> Row:
    """The reference dialect, for tasks that came from no prd.json."""
    return {
        "project": plan.title or plan.name,
        "branchName": f"ralph/{plan.name}",
        "description": plan.spec,
        "userStories": [],
    }


def updated(document: Any, stories: Sequence[Story], reworded: Mapping[str, Sequence[str]] = {}) -> Any:
    """`document` with the state and order of `stories`, and with those that it lacks.

    `reworded` names, by key, the fields of a story that are to be written too.
    """
    document = copy.deepcopy(document)
    plan = prd.read(document)
    before = plan_order.resolved(plan)[0]
    rows = {story.key: row for story, (_, row) in zip(plan.stories, prd.rows(document), strict=True)}
    was, model = {story.key: story for story in before}, {k: v for row in rows.values() for k, v in row.items()}
    words = {state_of(word): word for row in reversed(rows.values()) if (word := fields.text(row, fields.STATUS))}
    if words.get("todo", "").lower().replace("_", " ").replace("-", " ") in ("in progress", "doing", "active"):
        del words["todo"]
    model, last = model or _REFERENCE, prd.lists(document)[-1]
    for story in stories:
        if is_new := story.key not in rows:
            row = rows[story.key] = {_key(model, fields.ID, "id"): story.key}
            last.append(row) if isinstance(last, list) else last.update({story.key: row})
        row = rows[story.key]
        _reword(row, story, model, Story._fields if is_new else reworded.get(story.key, ()))
        if is_new and (priority := fields.spelled(model, ("priority",))):
            row[priority[0]] = _lowest([each.get(priority[0]) for each in rows.values()])
        if is_new or was[story.key].state != story.state:
            _restate(row, story.state, model, words)
    _reorder(document, [story.key for story in stories], rows)
    return document


def _key(row: Row, names: tuple[str, ...], otherwise: str) -> str:
    return next(iter(fields.spelled(row, names)), otherwise)


def _reword(row: Row, story: Story, model: Row, changed: Sequence[str]) -> None:
    def key(names: tuple[str, ...], otherwise: str) -> str:
        return _key(row, names, _key(model, names, otherwise))

    if "title" in changed:
        row[key(fields.TITLE, "title")] = story.title
    if "why" in changed:
        row[key(fields.WHY, "description")] = paragraphs(story.why, story.details)
    if "done_when" in changed:
        name = key(fields.CRITERIA, "acceptanceCriteria")
        kept = {prd.criterion(each): each for each in fields.items(row.get(name))}
        shape = next((each for each in fields.items(model.get(name)) if isinstance(each, dict)), None)
        row[name] = [
            kept.get(line) or ({_key(shape, fields.CRITERION, "text"): line} if shape else line)
            for line in story.done_when
        ]
    for field, names, otherwise in (("after", fields.AFTER, "dependsOn"), ("checks", fields.CHECKS, "checks")):
        if field in changed and (getattr(story, field) or fields.spelled(row, names)):
            row[key(names, otherwise)] = list(getattr(story, field))


def _restate(row: Row, state: str, model: Row, words: Mapping[str, str]) -> None:
    status = _key(row, fields.STATUS, _key(model, fields.STATUS, ""))
    passes = _key(row, fields.PASSES, _key(model, fields.PASSES, "" if status else "passes"))
    if status:
        row[status] = words.get(state) or _STATUS[state]
    if passes:
        row[passes] = state == "done"
    for flag, meant in (("skipped", "dismissed"), ("blocked", "blocked")):
        if fields.spelled(row, (flag,)) or (state == meant and not status):
            row[_key(row, (flag,), flag)] = state == meant
    for each in fields.items(fields.first(row, fields.CRITERIA)):
        for key in fields.spelled(each, fields.PASSES) if isinstance(each, dict) and state == "done" else ():
            each[key] = True


def _lowest(priorities: list[Any]) -> Any:
    given = [each for each in priorities if each is not None]
    if all(isinstance(each, int | float) for each in given):
        return max(given, default=0) + 1
    return max(given, key=lambda each: prd.story({"priority": each}).priority or 0)


def _reorder(document: Any, keys: list[str], rows: Mapping[str, Row]) -> None:
    """Deal the file's own priorities and places out again, so that another loop would take `keys` in this order."""
    wanted = set(keys)
    now = [story.key for story in in_order(prd.read(document).stories) if story.key in wanted]
    if now == keys or len(now) != len(keys):
        return
    priorities = [{name: rows[key][name] for name in fields.spelled(rows[key], ("priority",))} for key in now]
    for key, priority in zip(keys, priorities, strict=True):
        for name in fields.spelled(rows[key], ("priority",)) if not priority else ():
            del rows[key][name]
        rows[key].update(priority)
    places = {id(rows[key]): number for number, key in enumerate(keys)}
    for held in (each for each in prd.lists(document) if isinstance(each, list)):
        moved = iter(sorted((row for row in held if id(row) in places), key=lambda row: places[id(row)]))
        held[:] = [next(moved) if id(row) in places else row for row in held]
