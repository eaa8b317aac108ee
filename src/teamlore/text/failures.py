"""The part of a failed command's output that is worth reading. A test runner may end on many passing lines."""

import re
from itertools import groupby

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FAILING = re.compile(r"(?i)(?<!\b0 )(?:\b(?:fail(?:ed|ure)?|not ok|panic(?:ked)?|traceback)|error)\b|[✗✕✖●]")
_PASSING = re.compile(r"^\s*(?:(?:ok|PASS|PASSED|--- PASS)\b|[✓✔])|(?: PASSED|\.\.\. ok)(?: +\[[ \d]+%\])?\s*$")
_BEFORE, _AFTER = 2, 6
_LONGEST_LINE = 300
_GAP = "…"


def failing_part(output: str, room: int) -> str:
    """At most `room` characters. Passing lines go first, and then all but the first failures and the end."""
    if len(output) <= room:
        return output
    lines = _COLOUR.sub("", output).split("\n")
    rest = _only(lines, {at for at, line in enumerate(lines) if not _PASSING.search(line)})
    if len(rest) <= room:
        return output[-room:] if rest == _GAP else rest
    start, end = rest[: -(room // 4)], rest[-(room // 4) :]
    lines = [line[:_LONGEST_LINE] for line in start.split("\n")]
    failing = (at for at, line in enumerate(lines) if _FAILING.search(line))
    if not (wanted := {near for at in failing for near in range(at - _BEFORE, at + _AFTER + 1)}):
        return rest[-room:]
    gap = f"\n{_GAP}\n"
    return _only(lines, wanted)[: room - len(end) - len(gap)].removesuffix(f"\n{_GAP}") + gap + end


def _only(lines: list[str], wanted: set[int]) -> str:
    """The wanted lines, with a mark in place of each run of others."""
    runs = groupby(range(len(lines)), wanted.__contains__)
    return "\n".join("\n".join(lines[at] for at in run) if is_wanted else _GAP for is_wanted, run in runs)
