"""JSON with comments and trailing commas, edited by splicing so that every other byte stays.

`remove` undoes `add` exactly, except that it cannot know whether a container left empty was there before.
"""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from teamlore.errors import Unreadable

Path = tuple[str | int, ...]

_SPACE = " \t\r\n"
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_TRIVIA = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT})*+", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*+"|[-+.\w]+')
_MAX_DEPTH = 100


class _Node(NamedTuple):
    start: int
    end: int
    value: Any
    members: tuple["_Member", ...] = ()


class _Member(NamedTuple):
    key: str | int
    start: int
    node: _Node
    comma: int | None


def loads(text: str) -> Any:
    """The value in `text`. A file with nothing in it is an empty object."""
    root = _root(text)
    return root.value if root else {}


def add(text: str, path: Path, value: Any, newline: str = "\n") -> str:
    """Put `value` last in its container, making any that are missing. A path ends in -1 for a list."""
    root = _root(text)
    if root is None:
        text = (text + newline if text.strip(_SPACE) else "") + "{}" + newline
        return add(text, path, value, newline)
    trail = _trail(text, root, path[:-1])
    parent, (key, *missing) = trail[-1], path[len(trail) - 1 :]
    if not isinstance(parent.value, dict if isinstance(key, str) else list):
        name = f'"{path[len(trail) - 2]}"' if len(trail) > 1 else "the top level"
        raise _error(text, parent.start, f"{name} is not {'an object' if isinstance(key, str) else 'a list'}")
    for step in reversed(missing):
        value = {step: value} if isinstance(step, str) else [value]
    return _append(text, root, parent, key, value, newline)


def replace(text: str, path: Path, value: str) -> str:
    """Put `value` in the place of the one at `path`, which must exist."""
    old = _trail(text, _parse(text, _skip(text, 0), 0), path)[-1]
    return text[: old.start] + json.dumps(value, ensure_ascii=False) + text[old.end :]


def remove(text: str, path: Path, keep: Collection[Path] = ()) -> str:
    """Take out the value at `path`, and each container that this empties, unless its path is in `keep`."""
    root = _root(text)
    trail = _trail(text, root, path) if root else []
    if len(trail) <= len(path):
        return text
    if not path:
        rest = text[: trail[0].start] + text[trail[0].end :]
        return text if rest.strip(_SPACE) else ""
    parent = trail[-2]
    after = _cut(text, parent, next(i for i, member in enumerate(parent.members) if member.key == path[-1]))
    close = parent.end - 1 - (len(text) - len(after))
    if after[parent.start + 1 : close].strip(_SPACE):
        return after
    after = after[: parent.start + 1] + after[close:]
    return after if path[:-1] in keep else remove(after, path[:-1], keep)


def _append(text: str, root: _Node, parent: _Node, key: str | int, value: Any, newline: str) -> str:
    unit = (_indent(text, root.members[0].start) if root.members else "") or "  "
    inner = text[parent.start + 1 : parent.end - 1]
    last = parent.members[-1] if parent.members else None
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    # After any comments, so that each stays beside what it describes.
    at = parent.start + 1 + len(inner.rstrip(_SPACE))
    if _ends_in_line_comment(text[last.node.end if last else parent.start : at]):
        at += len(text[at:]) - len(text[at:].lstrip(" \t"))
    if inner.strip(_SPACE) and "\n" not in inner and "\r" not in inner:
        new = " " + label + json.dumps(value)
    else:
        outer = _indent(text, parent.start)
        own_line = last and re.search(r"[\r\n]", text[parent.start : last.start])
        indent = _indent(text, last.start) if last and own_line else outer + unit
        new = ("\n" + label + _render(value, unit)).replace("\n", newline + indent)
        if not inner.strip(_SPACE):
            return text[: parent.start + 1] + new + newline + outer + text[parent.end - 1 :]
    if last and last.comma is None:
        return text[: last.node.end] + "," + text[last.node.end : at] + new + text[at:]
    return text[:at] + new + ("," if last else "") + text[at:]


def _render(value: Any, unit: str) -> str:
    """Laid out as Prettier would: one member on each line, but a list of plain values on one."""
    if isinstance(value, dict) and value:
        lines, ends = [f"{json.dumps(key)}: {_render(inner, unit)}" for key, inner in value.items()], "{}"
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        lines, ends = [_render(inner, unit) for inner in value], "[]"
    else:
        return json.dumps(value)
    return ends[0] + ("\n" + ",\n".join(lines)).replace("\n", "\n" + unit) + "\n" + ends[1]


def _cut(text: str, parent: _Node, index: int) -> str:
    member = parent.members[index]
    before, after = text[: member.start], text[member.node.end :]
    if member.comma is not None:
        after = text[member.node.end : member.comma] + text[member.comma + 1 :]
    elif index and (comma := parent.members[index - 1].comma) is not None:
        before = text[:comma] + text[comma + 1 : member.start]
    trimmed = before.rstrip(_SPACE)
    gap = re.search(r"[\r\n]", before[len(trimmed) :])
    previous_end = parent.members[index - 1].node.end if index else parent.start
    if gap and _ends_in_line_comment(trimmed[previous_end:]):
        # A line comment keeps its trailing blanks, and must not swallow what follows.
        return before[: len(trimmed) + gap.start()] + after if after[:1] in "\r\n" else before + after
    if index == 0 and len(parent.members) > 1 and after[:1] not in "\r\n":
        return before + after.lstrip(" ")
    return trimmed + after


def _ends_in_line_comment(between: str) -> bool:
    comments = list(re.finditer(_COMMENT, between, re.DOTALL))
    return bool(comments) and comments[-1][0].startswith("//") and comments[-1].end() == len(between)


def _indent(text: str, at: int) -> str:
    line = text[max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _trail(text: str, root: _Node, path: Path) -> list[_Node]:
    """The nodes from the root along `path`, as far as they exist."""
    trail = [root]
    for key in path:
        found = [member for member in trail[-1].members if member.key == key]
        if len(found) > 1:
            raise _error(text, found[1].start, f'"{key}" appears twice')
        if not found:
            break
        trail.append(found[0].node)
    return trail


def _root(text: str) -> _Node | None:
    start = _skip(text, 0)
    if start == len(text):
        return None
    root = _parse(text, start, 0)
    if (end := _skip(text, root.end)) != len(text):
        raise _error(text, end, "this is not valid JSON: there is text after the end")
    return root


def _parse(text: str, start: int, depth: int) -> _Node:
    close = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if close is None:
        match = _SCALAR.match(text, start)
        token = match[0] if match else ""
        try:
            return _Node(start, start + len(token), json.loads(token))
        except ValueError:
            raise _error(text, start, "this is not valid JSON: expected a value") from None
    if depth > _MAX_DEPTH:
        raise _error(text, start, "this JSON is nested too deeply")
    members: list[_Member] = []
    at = _skip(text, start + 1)
    while not text.startswith(close, at):
        if members and members[-1].comma is None:
            raise _error(text, at, f"this is not valid JSON: expected a comma or {close}")
        key: str | int = len(members)
        node = _parse(text, at, depth + 1)
        if close == "}":
            colon = _skip(text, node.end)
            if not isinstance(node.value, str) or not text.startswith(":", colon):
                raise _error(text, at, "this is not valid JSON: expected a quoted name and a colon")
            key, node = node.value, _parse(text, _skip(text, colon + 1), depth + 1)
        after = _skip(text, node.end)
        members.append(_Member(key, at, node, after if text.startswith(",", after) else None))
        at = after if members[-1].comma is None else _skip(text, after + 1)
    values = {member.key: member.node.value for member in members}
    return _Node(start, at + 1, values if close == "}" else list(values.values()), tuple(members))


def _skip(text: str, at: int) -> int:
    match = _TRIVIA.match(text, at)
    return match.end() if match else at


def _error(text: str, at: int, reason: str) -> Unreadable:
    return Unreadable(reason, text.count("\n", 0, at) + 1)
