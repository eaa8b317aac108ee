"""One table in a TOML file, added or removed by splicing. `remove` undoes `add` exactly.

Each result is parsed and compared with what was meant, so a layout that we misjudge is refused.
"""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from teamlore.errors import Unreadable
from teamlore.text.marked_block import cut

Path = tuple[str, ...]

_FLOAT = cache(float)  # Each nan is then the same object, and does not make a file differ from itself.


def loads(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=_FLOAT)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        reason = str(error).partition(" (at ")[0]
        raise Unreadable(f"this is not valid TOML: {reason}", int(line[1]) if line else 1) from None


def add(text: str, path: Path, table: dict[str, Any], newline: str = "\n") -> str:
    """`text` with `table` at its end, under a `path` that it does not have yet."""
    import tomlkit

    others = _others(text, path)
    for key in reversed(path):
        table = {key: table}
    new = tomlkit.dumps(table).strip().replace("\n", newline)
    end = len(re.sub(r"\r?\n\Z", "", text))
    after = text[:end] + newline * 2 + new + text[end:] if text else new + newline
    with suppress(Unreadable):
        if _others(after, path) == others:
            return after
    raise _cannot_edit(text, path)


def remove(text: str, path: Path) -> str:
    """`text` without the table at `path`, whether it has a header, dotted keys or braces."""
    others, after = _others(text, path), text
    for start, end, is_header, keys in reversed(list(_statements(text))):
        if all(key[: len(path)] == path for key in keys):
            after = cut(after, start, end, 2 if is_header else 1)
    if _others(after, path) != others or any(key[: len(path)] == path for key in _leaves(loads(after))):
        raise _cannot_edit(text, path)
    return after


def _statements(text: str) -> Iterator[tuple[int, int, bool, list[Path]]]:
    """Where each header or assignment starts and ends, and what it sets. It is the fewest whole lines that parse."""
    start = None
    table: Path = ()
    for line in re.finditer(r"[^\r\n]+", text):
        start = line.start() if start is None else start
        source = text[start : line.end()]
        with suppress(tomllib.TOMLDecodeError):
            values = tomllib.loads(source)
            if source.lstrip().startswith("["):
                [table] = _leaves(values)
                yield start, line.end(), True, [table]
            elif values:
                yield start, line.end(), False, list(_leaves(values, table))
            start = None


def _leaves(value: Any, at: Path = ()) -> dict[Path, Any]:
    """Each plain value, list and empty table, by its full path."""
    if not isinstance(value, dict) or not value:
        return {at: value}
    return {path: leaf for key, inner in value.items() for path, leaf in _leaves(inner, (*at, key)).items()}


def _others(text: str, path: Path) -> dict[Path, Any]:
    """All that the file sets, but for the table at `path` and any empty one that would hold it."""
    leaves = _leaves(loads(text))
    above = [path[:length] for length in range(len(path)) if leaves.get(path[:length]) == {}]
    return {key: value for key, value in leaves.items() if key[: len(path)] != path and key not in above}


def _cannot_edit(text: str, path: Path) -> Unreadable:
    line = text.count("\n", 0, max(text.find(path[0]), 0)) + 1
    return Unreadable(f"{path[0]} is written in a way that cannot be edited line by line", line)
