"""Read prd.json: a list of stories, at the top or inside phases or epics, under any of the usual names."""

import re
from collections.abc import Iterator
from typing import Any

from teamlore.errors import Unreadable
from teamlore.tasks.story import Plan, Remark, Story, keyed, paragraphs, priority_of, section, state_of, with_status
from teamlore.text.plain import one_line
from teamlore.transfer.plans import fields, task_master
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
    stories, groups, remarks = _items(document)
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
        stories=[each._replace(checks=tuple(dict.fromkeys(each.checks + gates))) for each in stories],
        document=document,
        groups=groups,
        remarks=remarks,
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
    found = Story(
        key=text(row, fields.ID) or name,
        title=text(row, fields.TITLE),
        why=text(row, fields.WHY),
        details=_details(row, used),
        done_when=tuple(filter(None, map(criterion, criteria))),
        checks=tuple(dict.fromkeys(commands)),
        after=tuple(name for each in _all(row, fields.AFTER) for name in _dependencies(each)),
        paths=tuple(dict.fromkeys(path for path in paths if re.fullmatch(r"\S+", path))),
        priority=priority_of(scalar(first(row, ("priority",)))),
        issue=text(row, fields.ISSUE),
        parents=tuple(_dependencies(first(row, fields.PARENT))),
    )
    return _with_state(found, row)


def criterion(value: Any) -> str:
    if isinstance(value, dict):
        said = (f"{key} {scalar(each)}" for key, each in value.items() if not spelled({key: 0}, fields.CHECKS))
        return one_line(text(value, fields.CRITERION) or ", ".join(each for each in said if not each.endswith(" ")))
    return one_line(re.sub(r"^(?:[-*] +)?(?:\[[ xX]\] +)?", "", scalar(value)))


def _items(document: Any) -> tuple[list[Story], list[Story], list[Remark]]:
    """The stories, the phases or epics around them, and what is neither.

    Where each list counts from 1 again, a dependency means the story in its own list.
    """
    named = list(rows(document))
    plain = [story(row, name) for name, row in named]
    unique, stories, outline = keyed(plain), list[Story](), _Outline(document)
    for held in lists(document):
        span = slice(len(stories), len(stories) + len(held))
        own, own_rows = _with_one_spelling(plain[span]), [row for _, row in named[span]]
        own = list(task_master.amended(own, own_rows)) if task_master.recognises(own_rows) else own
        keys = {before.key: now.key for before, now in reversed(list(zip(own, unique[span], strict=True)))}
        blocks = [(each.key, name) for each, row in zip(own, own_rows, strict=True) for name in _blocked_by(row)]
        for each, now in zip(own, unique[span], strict=True):
            blocking = (key for key, blocked in blocks if blocked == each.key)
            after = tuple(keys.get(key, key) for key in (*each.after, *blocking))
            parents = (*(keys.get(key, key) for key in each.parents), *outline.parents[id(held)])
            stories.append(each._replace(key=now.key, title=now.title, why=now.why, after=after, parents=parents))
    return stories, outline.groups(), outline.remarks


def _with_one_spelling(stories: list[Story]) -> list[Story]:
    """A dependency on `1` means the story `1.0`, and the other way round, unless the list has both."""
    keys = {alias: each.key for each in stories for alias in (f"{each.key}.0", each.key.removesuffix(".0"))}
    keys |= {each.key: each.key for each in stories}
    return [each._replace(after=tuple(keys.get(key, key) for key in each.after)) for each in stories]


def _blocked_by(row: Row) -> list[str]:
    return [name for each in items(row.get("blocks")) for name in _dependencies(each)]


class _Outline:
    """What a document has around its lists of stories."""

    def __init__(self, document: Any) -> None:
        self._held = {id(each) for each in lists(document)}
        self._groups: list[Story] = []
        self.parents: dict[int, tuple[str, ...]] = {}  # By a list's identity.
        self.remarks: list[Remark] = []
        self._walk(document, ())

    def groups(self) -> list[Story]:
        """A phase that depends on 1 means phase 1, and not story 1."""
        keys = {each.title: each.key for each in self._groups}
        return [each._replace(after=tuple(keys.get(key, key) for key in each.after)) for each in self._groups]

    def _walk(self, node: Any, parents: tuple[str, ...]) -> None:
        if id(node) in self._held:
            self.parents[id(node)] = parents
            return
        for key, value in node.items() if isinstance(node, dict) else (("", each) for each in node):
            if _holds(value, self._held):
                is_group = not key and isinstance(value, dict)
                self._walk(value, (self._add_group(value, parents),) if is_group else parents)
            elif fields.plain(key) in fields.STORIES[:-1] and _has_rows(value):
                self.remarks.append(Remark(key, f"`{key}` is a second list, which is kept only as text"))
            elif not key and isinstance(value, dict) and (name := text(value, fields.ID + fields.TITLE)):
                self.remarks.append(Remark(name, f"{name} holds no stories, unlike its neighbours, and is left out"))

    def _add_group(self, row: Row, parents: tuple[str, ...]) -> str:
        group = story({key: value for key, value in row.items() if not _holds(value, self._held)})
        key = f"group {len(self._groups) + 1}"
        self._groups.append(group._replace(key=key, title=group.key or group.title or key, parents=parents, unknown=""))
        return key


def _with_state(story: Story, row: Row) -> Story:
    """`passes` decides whether a story is done, as it does for the loops that write these files."""
    flags = [row[key] for key in spelled(row, fields.PASSES) if isinstance(row[key], bool | int | str)]
    if flags and (state_of(str(flags[0])) == "done" or flags[0] in (1, "1")):
        return story._replace(state="done")
    for flag, state in (("skipped", "dismissed"), ("blocked", "blocked")):
        if first(row, (flag,)) is True:
            return story._replace(state=state)
    story = with_status(story, text(row, fields.STATUS) or next((each for each in flags if isinstance(each, str)), ""))
    return story._replace(state="todo") if flags and story.state in ("done", "review") else story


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
