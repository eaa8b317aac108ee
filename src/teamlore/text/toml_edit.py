"""One table in a TOML file, added or removed by splicing. `remove` undoes `add` exactly.

Each result is parsed and compared with what was meant, so a layout that we misjudge is refused.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from teamlore.errors import Unreadable
from teamlore.text.marked_block import cut

Path = tuple[str, ...]


def loads(text: str) -> dict[str, Any]:
    try:
        # Floats stay as typed, since nan would make a file differ from itself.
        return tomllib.loads(text, parse_float=_Float)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        reason = str(error).partition(" (at ")[0]
        raise Unreadable(f"this is not valid TOML: {reason}", int(line[1]) if line else 1) from None


def add(text: str, path: Path, table: dict[str, Any], newline: str = "\n") -> str:
    """`text` with `table` at its end, under a `path` that it does not have yet."""
    before = loads(text)
    lines = [f"[{'.'.join(map(_key, path))}]", *(f"{_key(k)} = {_value(v)}" for k, v in table.items())]
    end = len(re.sub(r"\r?\n\Z", "", text))
    new = newline.join(lines)
    after = text[:end] + newline * 2 + new + text[end:] if text else new + newline
    try:
        if _without(loads(after), path) == _without(before, path):
            return after
    except Unreadable:
        pass
    raise _cannot_edit(text, path)


def remove(text: str, path: Path) -> str:
    """`text` without the table at `path`, whether it has a header, dotted keys or braces."""
    meant = _without(loads(text), path)
    after = text
    table: Path = ()
    ours = []
    for start, end, header, values in _statements(text):
        table = header or table
        for key in reversed(table):
            values = {key: values}
        if _only(values, path):
            ours.append((start, end, 2 if header else 1))
    for start, end, breaks in reversed(ours):
        after = cut(after, start, end, breaks)
    result = loads(after)
    if _without(result, path) != meant or _has(result, path):
        raise _cannot_edit(text, path)
    return after


class _Float:
    def __init__(self, typed: str) -> None:
        self.typed = typed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Float) and self.typed == other.typed

    def __str__(self) -> str:
        return self.typed


def _statements(text: str) -> Iterator[tuple[int, int, Path, dict[str, Any]]]:
    """Where each header or assignment starts and ends. It is the fewest whole lines that parse."""
    start = None
    for line in re.finditer(r"[^\r\n]+", text):
        start = line.start() if start is None else start
        source = text[start : line.end()]
        try:
            values = tomllib.loads(source)
        except tomllib.TOMLDecodeError:
            continue
        if source.lstrip().startswith("["):
            yield start, line.end(), _header(values), {}
        elif values:
            yield start, line.end(), (), values
        start = None


def _header(values: Any) -> Path:
    if not isinstance(values, dict) or not values:
        return ()
    ((key, inner),) = values.items()
    return (key, *_header(inner))


def _only(values: Any, path: Path) -> bool:
    return not path or (isinstance(values, dict) and [*values] == [path[0]] and _only(values[path[0]], path[1:]))


def _has(values: Any, path: Path) -> bool:
    return not path or (isinstance(values, dict) and path[0] in values and _has(values[path[0]], path[1:]))


def _without(values: dict[str, Any], path: Path) -> dict[str, Any]:
    rest = {key: value for key, value in values.items() if key != path[0]}
    inner = values.get(path[0], {}) if path[1:] else {}
    inner = _without(inner, path[1:]) if inner and isinstance(inner, dict) else inner
    return rest if inner == {} else {**rest, path[0]: inner}


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_value(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | bool) else str(value)


def _cannot_edit(text: str, path: Path) -> Unreadable:
    line = text.count("\n", 0, max(text.find(path[0]), 0)) + 1
    return Unreadable(f"{path[0]} is written in a way that cannot be edited line by line", line)
