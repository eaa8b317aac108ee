"""Lines of an instruction file that go stale by themselves: those that hold a figure, or only repeat the code."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from teamlore.text.dates import DATE
from teamlore.text.markdown import BULLET, Line
from teamlore.text.statements import own_lines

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
_SCRIPTS = "a list of the project's scripts"
_BRANCH = r"[├└│]|[|`+]-- "


class Passage(NamedTuple):
    first: int
    last: int
    what: str


def figures(text: str) -> Iterator[Passage]:
    for line in own_lines(text):
        if line.is_code or len(line.text) > 2000:
            continue
        words = re.sub(_NO_FIGURE, " ", line.text)
        if what := next((what for what, pattern in _FIGURES if re.search(pattern, words)), ""):
            yield Passage(line.number, line.number, what)


def repeats(text: str, scripts: Collection[str]) -> Iterator[Passage]:
    """Folder trees, and lists of the project's `scripts` that add no advice."""
    for is_code, group in groupby(own_lines(text), key=lambda line: line.is_code):
        lines = list(group)
        if is_code and (what := _what_code_repeats(lines, scripts)):
            yield Passage(lines[0].number, lines[-1].number, what)
            continue
        for named, run in groupby(lines, key=lambda line: _only_names(line.text, scripts)):
            if named and len(numbers := [line.number for line in run]) >= _FEWEST_LINES:
                yield Passage(numbers[0], numbers[-1], _SCRIPTS)


def _what_code_repeats(fence: list[Line], scripts: Collection[str]) -> str:
    inner = [line.text for line in fence[1:-1] if line.text.strip()]
    drawn = [line for line in inner if re.search(_BRANCH, line) and not re.search("[┐┘→►▼]", line)]
    if len(drawn) >= max(_FEWEST_LINES, len(inner) / 2) and "/" in "".join(inner) and "┌" not in "".join(inner):
        return "a folder tree"
    commands = [line for line in inner if not line.lstrip().startswith("#") or re.search(_ADVICE, line)]
    if len(commands) >= _FEWEST_LINES and all(_only_names(line, scripts) for line in commands):
        return _SCRIPTS
    return ""


def _only_names(line: str, scripts: Collection[str]) -> bool:
    run = re.search(_RUNS, line)
    remark = line.replace(run[0], "") if run else ""
    brief = len(re.findall(r"\w+", remark)) <= _LONGEST_REMARK and not re.search(_ADVICE, remark)
    return bool(run and brief and run[1] in scripts)
