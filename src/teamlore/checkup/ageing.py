"""Lines of an instruction file that go stale by themselves: those that hold a figure, or only repeat the code."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from teamlore.transfer.memories.choices import own_lines
from teamlore.transfer.memories.entry import DATE
from teamlore.transfer.memories.outline import BULLET

_FEWEST_LINES = 3
_LONGEST_REMARK = 7
# Numbers that name or order something, and so stay true.
_NO_FIGURE = (
    rf"^[\s>#*]*(?:{BULLET}|\d+(?:\.\d+)+\.? )|https?://\S+|\]\([^)]*\)|<!--.*?-->|#\d+|§ ?[\d.]+|\b\d+(?:\.\d+){{3}}\b"
    r"|(?i:\b(?:step|phase|rule|section|tier|level|part|option|gate|layer|adr|rfc|iso|pep|code|exit)[ -]\d+(?:\.\d+)*)"
    r"|`(?![^`]*\d\.\d)[^`]*`"
)
_FIGURES = (
    ("a date", rf"(?i){DATE}|\b(?:in|since|until|of|by|q[1-4]) 20\d\d\b"),
    ("a version", r"(?<![\w./-])(?:v\d+|\d+\.\d+)(?![\w/]|\.[a-z]{2})|(?<=\w )[A-Z][\w.#+]+ \d\d?\+?(?![\w%:/-])"),
    ("a number", r"(?<![\w./:-])(?:\d[\d,]+\+?(?![\w/-]|\.\w)|\d+ ?(?:%|[kKMG]i?B\b|ms\b)|[2-9] [a-z]+s\b)"),
)
_RUNS = r"\b(?:(?:npm|pnpm|yarn|bun)(?: run)?|make|just) ([\w:.-]+)"
_ADVICE = r"(?i)\b(?:never|always|must|before|after|only|not|don't|first|unless|requires?|if|when)\b"
_BRANCH = r"[├└│]|[|`+]-- "


class Passage(NamedTuple):
    first: int
    last: int
    what: str


def figures(text: str) -> Iterator[Passage]:
    for number, line, code in own_lines(text):
        words = "" if code or len(line) > 2000 else re.sub(_NO_FIGURE, " ", line)
        if what := next((what for what, pattern in _FIGURES if re.search(pattern, words)), ""):
            yield Passage(number, number, what)


def repeats(text: str, scripts: Collection[str]) -> Iterator[Passage]:
    """Folder trees, and lists of the project's `scripts` that add no advice."""
    for code, group in groupby(own_lines(text), key=lambda each: each[2]):
        lines = [(number, line) for number, line, _ in group]
        inner = [line for _, line in lines[1:-1] if line]
        commands = [line for line in inner if not line.lstrip().startswith("#") or re.search(_ADVICE, line)]
        drawn = sum(bool(re.search(_BRANCH, line)) and not re.search("[┐┘→►▼]", line) for line in inner)
        if code and drawn >= max(_FEWEST_LINES, len(inner) / 2) and "/" in "".join(inner) and "┌" not in "".join(inner):
            yield Passage(lines[0][0], lines[-1][0], "a folder tree")
        elif code and len(commands) >= _FEWEST_LINES and all(_only_names(line, scripts) for line in commands):
            yield Passage(lines[0][0], lines[-1][0], "a list of the project's scripts")
        else:
            for named, run in groupby(lines, key=lambda each: _only_names(each[1], scripts)):
                if named and len(numbers := [number for number, _ in run]) >= _FEWEST_LINES:
                    yield Passage(numbers[0], numbers[-1], "a list of the project's scripts")


def _only_names(line: str, scripts: Collection[str]) -> bool:
    run = re.search(_RUNS, line)
    remark = line.replace(run[0], "") if run else ""
    brief = len(re.findall(r"\w+", remark)) <= _LONGEST_REMARK and not re.search(_ADVICE, remark)
    return bool(run and brief and run[1] in scripts)
