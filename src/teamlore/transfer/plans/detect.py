"""Tell a plan by its content, and by its name where the content is a plain checklist."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from teamlore.errors import Unreadable
from teamlore.tasks.story import Plan, Remark, Story, keyed
from teamlore.text import jsonc
from teamlore.text.markdown import Line
from teamlore.text.plain import one_line
from teamlore.transfer import json_lines
from teamlore.transfer.memories import detect as memories
from teamlore.transfer.memories import progress
from teamlore.transfer.plans import beads, checklist, headings, markdown, prd, unboxed

_PRD = r"(?i)(?<![a-z])(?:prd|stories|product requirements)(?![a-z])"
_TASKS = r"(?i)(?<![a-z])(?:tasks|task.?list|plan|backlog)(?![a-z])"
# What comes along when an answer or a terminal is pasted: a sentence, a fence, the file's own path.
_PASTED = r"\s*(?!/[/*])[^\s{\[].*\n(?:.*\n){0,4}?(?=[{\[])"
_COMMON_NAMES = r"(?i)(?<![a-z])(?:prd|tasks?|implementation|plan|list|product requirements document|md|json)(?![a-z])"
# The stories, the lines that belong to none, and the items that only hold others.
_Found = tuple[list[Story], list[Line], Sequence[Story]]


def read(path: str, text: str, *, sure: bool = False) -> Plan | None:
    """The plan in a file, or None for any other kind of file. `path` is its name and its folder's."""
    folder, _, name = path.rpartition("/")
    if re.search(r"(?i)\.jsonl?\b", name) and (lead := re.match(_PASTED, text)):
        # Its lines stay, so that an error names the right one.
        text = "\n" * lead[0].count("\n") + re.sub(r"(?ms)^``` *$.*", "", text[lead.end() :])
    if memories.is_json(text) or (text.lstrip().startswith(("//", "/*")) and ".json" in name.lower()):
        plan = _from_json(name, text, sure or bool(re.search(_PRD, name)))
    elif not progress.recognises(name, text) and (sure or re.match(_PRD, name) or not memories.is_named(path)):
        plan = _from_markdown(name, memories.cleaned(text), sure)
    else:
        return None
    if plan is None:
        return None
    # Every feature's tasks.md has the same name, and often the same title, in a folder of its own.
    names = (re.sub(_COMMON_NAMES, " ", each).strip(" :._-—–") for each in (name.partition(".")[0], plan.title))
    return plan._replace(name=plan.name or next(filter(None, names), "") or folder)


def _from_json(name: str, text: str, sure: bool) -> Plan | None:
    if beads.recognises(memories.first_row(text) or {}):
        return beads.read(json_lines.objects(text))
    try:
        document = _loads(text)
    except Unreadable:
        is_meant = sure or re.search(r'(?i)"(?:user_?)?stories"\s*:', text)
        if is_meant and "kind" not in (memories.first_row(text) or {}):
            raise
        return None
    return prd.read(document) if prd.recognises(document, sure=sure) else None


def _loads(text: str) -> Any:
    # Only a text this deep could exhaust the stack later on, and the lenient reader refuses it.
    with suppress(ValueError, RecursionError):
        if _depth(document := json.loads(text)) < 50:
            return document
    return jsonc.loads(text)


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, inner), default=0)


def _from_markdown(name: str, text: str, sure: bool) -> Plan | None:
    lines = markdown.lines_of(text)
    title = next((markdown.bare(line.heading[1]) for line in lines if line.heading[0] == 1), "")
    is_prd = bool(re.search(_PRD, name) or re.match(_PRD, title) or title.lower().startswith("feature specification"))
    is_list = sure or bool(re.search(_TASKS, name) or re.match(r"(?i)tasks\b|implementation plan", title))
    stories, rest, groups = _headed_or_boxed(lines, is_prd=is_prd, is_list=is_list)
    if not stories and (is_prd or is_list):
        stories, rest, groups = _without_boxes(lines, sure=sure, is_tasks=bool(re.match(r"(?i)tasks[.-]", name)))
    if not stories and not (sure or re.match(r"(?i)(?:prd|tasks)[.-]", name)):
        return None
    spec = markdown.joined(
        [line for line in rest if not (line.heading[0] == 1 and markdown.bare(line.heading[1]) == title)]
    )
    return Plan("", title, spec, keyed(stories), groups=groups, remarks=list(_passed_over(lines, rest, groups)))


def _passed_over(lines: list[Line], rest: list[Line], groups: Sequence[Story]) -> Iterator[Remark]:
    """Each open box that is no part of a task. One in a code block counts, since a stray fence can swallow tasks."""
    loose, keys = {line.number for line in rest}, {group.key for group in groups}
    headings = {lines[item.start].number for item in checklist.boxes(lines) if item.key in keys}
    for line in (each for each in lines if each.is_code or each.number in loose):
        if line.number not in headings and markdown.is_open_box(line.text):
            place = f"line {line.number}"
            yield Remark(place, f"{place} is an open box that is not read as a task: {one_line(line.text, 80)}")


def _headed_or_boxed(lines: list[Line], *, is_prd: bool, is_list: bool) -> _Found:
    """Boxes are the criteria of the story above them, unless they are tasks themselves."""
    stories, rest = headings.read(lines, sure=is_prd or is_list)
    items = checklist.boxes(lines)
    families = {item.family for item in items}
    has_ids = any(re.match(r"T\d{3}|\d+\.\d", item.key) for item in items)
    under_stories = any(story.key.startswith("US") for story in stories) and "T" not in families
    are_tasks = is_list or (is_prd and "US" in families)
    if (has_ids and not under_stories) or (are_tasks and not stories):
        return checklist.read(lines, items)
    return stories, rest, ()


def _without_boxes(lines: list[Line], *, sure: bool, is_tasks: bool) -> _Found:
    """A PRD has numbered sections and lists too, so those are tasks only in a file that is said to hold tasks."""
    if (found := unboxed.table(lines))[0]:
        return *found, ()
    boxed = unboxed.boxed(lines)
    items = checklist.boxes(boxed)
    named = [item for item in items if item.family in ("US", "T", "TASK")]
    if not named and (sure or is_tasks) and (found := headings.numbered(lines))[0]:
        return *found, ()
    is_list = sure or (is_tasks and unboxed.is_only_a_list(lines))
    stories, rest, groups = checklist.read(boxed, named or (items if is_list else []))
    left = {line.number for line in rest}
    return stories, [line for line in lines if line.number in left], groups
