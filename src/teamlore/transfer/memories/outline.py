"""Loose Markdown as sections of blocks, each with its line number."""

import re
import textwrap
from typing import NamedTuple

from teamlore.text.front_matter import KEY, of
from teamlore.text.markdown import BULLET, Line, all_lines

_RULE = re.compile(r" {0,3}(?:(?:[-*_] ?){3,}|={3,})\s*$")


class Block(NamedTuple):
    line: int
    kind: str  # bullet, step, paragraph, code or rule
    text: str  # As written, with all that is nested under it.


class Section(NamedTuple):
    line: int
    headings: tuple[str, ...]  # Its own heading comes last.
    blocks: list[Block]
    depth: int = 0


def front_matter(text: str) -> str:
    """A log may open with a rule and a heading, so here a key must come first."""
    return of(text, opening=KEY)


def body_lines(text: str) -> list[Line]:
    return [line._replace(text=line.text.rstrip()) for line in all_lines(text, front_matter(text))]


def sections(text: str, opener: str = "(?!)") -> list[Section]:
    """A line that matches `opener` starts a block, even with no blank line above it."""
    found, above = [Section(1, (), [])], list[tuple[int, str]]()
    for number, kind, lines in _runs(text, re.compile(opener, re.I)):
        if kind == "heading":
            depth, words = Line(number, lines[0]).heading
            above = [*(each for each in above if each[0] < depth), (depth, words)]
            found.append(Section(number, tuple(name for _, name in above), [], depth))
        else:
            found[-1].blocks.append(Block(number, kind, "\n".join(lines).rstrip()))
    return found


def joined(blocks: list[Block]) -> str:
    """The blocks as one text, as close together as they were."""
    parts, end = [], 0
    for block in blocks:
        parts += ["\n" if block.line == end else "\n\n", block.text]
        end = block.line + block.text.count("\n") + 1
    return "".join(parts[1:])


def lead_and_rest(block: Block) -> tuple[str, str]:
    """A block's opening words on one line, without its bullet, and whatever is nested under them."""
    first, *lines = block.text.split("\n")
    if block.kind == "code":
        return "", block.text
    breaks = rf"\s*(?:$|{BULLET}|```|~~~|\||\*\*[^*]+:)"
    end = next((at for at, line in enumerate(lines) if re.match(breaks, line)), len(lines))
    lead = " ".join(" ".join((re.sub(rf"^\s*{BULLET}", "", first), *lines[:end])).split())
    return lead, textwrap.dedent("\n".join(lines[end:])).strip("\n")


def _runs(text: str, opener: re.Pattern[str]) -> list[tuple[int, str, list[str]]]:
    runs: list[tuple[int, str, list[str]]] = [(0, "rule", [""])]
    was_code, margin = False, 0
    for line in body_lines(text):
        _, kind, lines = runs[-1]
        in_list, opens = kind in ("bullet", "step"), _kind(line)
        is_nested = (line.is_code and was_code) or not line.text or (in_list and line.indent > margin + 1)
        can_wrap = (in_list or kind == "paragraph") and lines[-1] and not was_code
        if is_nested or (opens == "paragraph" and can_wrap and not opener.match(line.text)):
            lines.append(line.text)
        elif kind == "paragraph" and len(lines) == 1 and re.fullmatch(r"={3,}|-{3,}", line.text):
            runs[-1] = (line.number - 1, "heading", [f"{'#' if line.text[0] == '=' else '##'} {lines[0].strip()}"])
        else:
            runs.append((line.number, opens, [line.text]))
            margin = line.indent
        was_code = line.is_code
    return runs[1:]


def _kind(line: Line) -> str:
    """The kind of block that a line would open."""
    if line.is_code:
        return "code"
    if line.heading[0]:
        return "heading"
    if _RULE.match(line.text):
        return "rule"
    if re.match(rf"\s*{BULLET}", line.text):
        return "step" if line.text.lstrip()[0].isdigit() else "bullet"
    return "paragraph"
