"""Read prd.json: a list of stories, at the top or inside phases or epics, under any of the usual names."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from teamlore.errors import Unreadable
from teamlore.tasks.story import Plan, Story, keyed, paragraphs, priority_of, section, state_of
from teamlore.text.plain import one_line
from teamlore.transfer.plans import fields
from teamlore.transfer.plans.fields import first, items, scalar, spelled, text

Row = dict[str, Any]

_DEPTH = 4
_TRUNKS = ("main", "master", "develop", "dev", "trunk")
SPEC = ("description", "projectdescription", "overview", "summary", "specification", "spec")
# A loop's own bookkeeping tells an agent nothing about the work.
_BOOKKEEPING = re.compile(
    r"priority|skipped|attempts|retries|version|metadata|defaults|branch(?:name)?|\$schema|slug|inprogress"
    r"|owner|assignee|author|(?:created|updated|started|completed|closed|finished)(?:at|by|on)?|last\w+"
)


def recognises(document: Any, *, sure: bool = False) -> bool:
    """Unless `sure` of a plan, a list of things with names is not enough."""
    if isinstance(document, dict):
        if spelled(document, ("kind",)):
            return False
        if any(isinstance(document[key], list | dict) for key in spelled(document, fields.STORIES[:2])):
            return True
    signs = (*fields.PASSES, *fields.STATUS, *fields.CRITERIA, *fields.AFTER, "priority")
    found = [row for each in lists(document) for row in _members(each) if isinstance(row, dict)]
    if isinstance(document, list) and any(spelled(row, ("kind",)) for row in found):
        return False
    return any((sure or spelled(row, signs)) and spelled(row, fields.TITLE + fields.WHY) for row in found)


def read(document: Any) -> Plan:
    top = document if isinstance(document, dict) else {}
    gates = _commands(top)
    stories = [story(row, name) for name, row in rows(document)]
    project = text(top, fields.PROJECT) or next(
        (
            text(each, fields.PROJECT)
            for each in map(top.get, spelled(top, ("project", "prd")))
            if isinstance(each, dict)
        ),
        "",
    )
    # One project's prd.json is written again for each feature, and only the branch tells them apart.
    branch = text(top, ("branchname", "branch")).rpartition("/")[2]
    leads = [key for key in spelled(top, SPEC) if scalar(top[key])]
    used = {*leads, fields.text_key(top, fields.PROJECT), *spelled(top, fields.CHECKS)}
    held = {id(each) for each in lists(document)}
    others = {key: value for key, value in top.items() if not _holds(value, held)}
    return Plan(
        name=project if branch.lower() in ("", *_TRUNKS) else branch,
        title=project,
        spec=paragraphs(*(scalar(top[key]) for key in leads), _details(others, used)),
        stories=[each._replace(checks=tuple(dict.fromkeys(each.checks + gates))) for each in _apart(document, stories)],
        document=document,
    )


def lists(node: Any, depth: int = 0) -> list[list[Any] | Row]:
    """Each list of stories, or map from id to story, in the file's order."""
    if depth > _DEPTH or not isinstance(node, dict | list):
        return []
    if isinstance(node, list):
        return _ungrouped(node, depth) if depth == 0 else [found for each in node for found in lists(each, depth + 1)]
    own = [node[key] for key in spelled(node, fields.STORIES) if _has_rows(node[key])]
    if own:
        return _ungrouped(own[0], depth)
    nested = [found for value in node.values() for found in lists(value, depth + 1)]
    unfilled = [node[key] for key in spelled(node, fields.STORIES[:3]) if isinstance(node[key], list)]
    return nested or (unfilled[:1] if depth == 0 else [])


def rows(document: Any) -> Iterator[tuple[str, Row]]:
    """Each story's object, with its name where a map gives one."""
    for each in lists(document):
        for number, (name, row) in enumerate(each.items() if isinstance(each, dict) else (("", r) for r in each), 1):
            if not isinstance(row, dict) or not (name or text(row, fields.ID + fields.TITLE + fields.WHY)):
                raise Unreadable(f'story {number} is not an object with a "title"; give it one, or remove it', 0)
            yield name, row


def story(row: Row, name: str = "") -> Story:
    criteria_key = next((key for key in spelled(row, fields.CRITERIA) if row[key]), "")
    criteria = _criteria(row.get(criteria_key))
    paths = [text(p, ("path",)) if isinstance(p, dict) else scalar(p) for p in _all(row, fields.PATHS)]
    names = (fields.ID, fields.TITLE, fields.WHY, fields.ISSUE)
    used = {criteria_key, *(fields.text_key(row, each) for each in names)}
    used |= {*spelled(row, fields.AFTER + fields.CHECKS + fields.PASSES + fields.STATUS)}
    used |= {*spelled(row, fields.PATHS)} if all(re.fullmatch(r"\S+", path) for path in paths) else set()
    commands = (command for each in (*criteria, row) if isinstance(each, dict) for command in _commands(each))
    return Story(
        key=text(row, fields.ID) or name,
        title=text(row, fields.TITLE),
        why=text(row, fields.WHY),
        details=_details(row, used),
        done_when=tuple(filter(None, map(criterion, criteria))),
        checks=tuple(dict.fromkeys(commands)),
        after=tuple(name for each in _all(row, fields.AFTER) for name in _dependencies(each)),
        paths=tuple(dict.fromkeys(path for path in paths if re.fullmatch(r"\S+", path))),
        state=_state(row),
        priority=priority_of(scalar(first(row, ("priority",)))),
        issue=text(row, fields.ISSUE),
    )


def criterion(value: Any) -> str:
    if isinstance(value, dict):
        said = (f"{key} {scalar(each)}" for key, each in value.items() if not spelled({key: 0}, fields.CHECKS))
        return one_line(text(value, fields.CRITERION) or ", ".join(each for each in said if not each.endswith(" ")))
    return one_line(re.sub(r"^(?:[-*] +)?(?:\[[ xX]\] +)?", "", scalar(value)))


def _apart(document: Any, stories: list[Story]) -> Iterator[Story]:
    """With keys of their own. Where each list counts from 1 again, a dependency means the story in its own list."""
    pairs = zip(stories, keyed(stories), strict=True)
    for held in lists(document):
        own = list(islice(pairs, len(held)))
        keys = {before.key: now.key for before, now in reversed(own)}
        yield from (each._replace(after=tuple(keys.get(key, key) for key in each.after)) for _, each in own)


def _state(row: Row) -> str:
    """`passes` decides whether a story is done, as it does for the loops that write these files."""
    flags = [row[key] for key in spelled(row, fields.PASSES) if isinstance(row[key], bool | int | str)]
    status = state_of(text(row, fields.STATUS))
    if flags and (state_of(str(flags[0])) == "done" or flags[0] in (1, "1")):
        return "done"
    if first(row, ("skipped",)) is True:
        return "dismissed"
    if first(row, ("blocked",)) is True:
        return "blocked"
    return "todo" if flags and status == "done" else status


def _criteria(value: Any) -> list[Any]:
    if isinstance(value, str):
        return value.split("\n")
    if isinstance(value, dict) and not spelled(value, (*fields.CRITERION, "then")):
        return [each for group in value.values() for each in items(group)]
    return items(value)


def _dependencies(value: Any) -> list[str]:
    name = text(value, fields.ID) if isinstance(value, dict) else scalar(value)
    return [each for each in re.split(r"\s*,\s*", name) if each.lower() not in ("", "none", "n/a", "-")]


def _commands(row: Row) -> tuple[str, ...]:
    found = []
    for each in _all(row, fields.CHECKS):
        if isinstance(each, dict):
            found += [text(each, ("command", "run"))] if spelled(each, ("command", "run")) else [*each.values()]
        else:
            found.append(each)
    return tuple(command.strip() for command in found if isinstance(command, str) and command.strip())


def _all(row: Row, names: tuple[str, ...]) -> list[Any]:
    return [each for key in spelled(row, names) for each in items(row[key])]


def _details(row: Row, used: set[str]) -> str:
    """Whatever else the object says, since an agent that read the file would have seen it."""
    said = {
        key: value for key, value in row.items() if key not in used and not _BOOKKEEPING.fullmatch(fields.plain(key))
    }
    texts = {
        fields.label(key): fields.prose(value) for key, value in said.items() if isinstance(value, str | list | dict)
    }
    return paragraphs(*(section(label or "More", each) for label, each in texts.items()))


def _members(held: list[Any] | Row) -> list[Any]:
    return list(held.values()) if isinstance(held, dict) else held


def _has_rows(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value) and all(isinstance(each, dict) for each in value.values())
    return isinstance(value, list) and any(isinstance(each, dict) for each in value)


def _ungrouped(held: list[Any] | Row, depth: int) -> list[list[Any] | Row]:
    """Epics and phases hold stories. A story may hold steps of its own, but then it says whether it passes."""
    members = [each for each in _members(held) if isinstance(each, dict)]
    groups = [each for each in members if any(_has_rows(each[key]) for key in spelled(each, fields.STORIES[:3]))]
    if not groups or any(spelled(each, ("passes", "acceptancecriteria")) for each in members):
        return [held]
    return [found for each in groups for found in lists(each, depth + 1)]


def _holds(value: Any, held: set[int]) -> bool:
    return id(value) in held or (isinstance(value, dict | list) and any(_holds(v, held) for v in _members(value)))
