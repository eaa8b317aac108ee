"""Loose Markdown as sections of blocks, each with its line number."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

BULLET = r"(?:[-*+•]|\d{1,3}[.)])(?:\s++|$)"
_FENCE = re.compile(rf"[\s>]*+(?:{BULLET})?(`{{3,}}+(?!.*`)|~{{3,}}+)")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(\S.*)")
_RULE = re.compile(r" {0,3}(?:(?:[-*_] ?){3,}|={3,})\s*$")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w-]+ *:)(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")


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
    return found[0] if (found := _FRONT_MATTER.match(text)) else ""


def marked(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line below the front matter: its number, its text, and whether it is part of a code fence."""
    head, fence = front_matter(text), ""
    for number, line in enumerate(text[len(head) :].split("\n"), head.count("\n") + 1):
        opened = None if fence else _FENCE.match(line)
        yield number, line.rstrip(), bool(fence or opened)
        if opened:
            fence = opened[1]
        elif fence and (bare := line.strip(" \t>")).startswith(fence) and not bare.strip(fence[0]):
            fence = ""


def sections(text: str, opener: str = "(?!)") -> list[Section]:
    """A line that matches `opener` starts a block, even with no blank line above it."""
    found, above = [Section(1, (), [])], list[tuple[int, str]]()
    for number, kind, lines in _runs(text, re.compile(opener, re.I)):
        if kind == "heading" and (heading := _HEADING.match(lines[0])):
            depth = len(heading[1])
            above = [*(each for each in above if each[0] < depth), (depth, re.sub(r" #+$", "", heading[2]).strip())]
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
    for number, line, code in marked(text):
        _, kind, lines = runs[-1]
        indent = len(line.expandtabs(4)) - len(line.lstrip())
        in_list = kind in ("bullet", "step")
        if (code and was_code) or not line or (in_list and indent > margin + 1):
            lines.append(line)
        elif code:
            runs.append((number, "code", [line]))
        elif kind == "paragraph" and len(lines) == 1 and re.fullmatch(r"={3,}|-{3,}", line):
            runs[-1] = (number - 1, "heading", [f"{'#' if line[0] == '=' else '##'} {lines[0]}"])
        elif _HEADING.match(line) or _RULE.match(line):
            runs.append((number, "heading" if "#" in line else "rule", [line]))
        elif re.match(rf"\s*{BULLET}", line):
            runs.append((number, "step" if line.lstrip()[0].isdigit() else "bullet", [line]))
            margin = indent
        elif (in_list or kind == "paragraph") and lines[-1] and not was_code and not opener.match(line):
            lines.append(line)
        else:
            runs.append((number, "paragraph", [line]))
        was_code = code
    return runs[1:]
