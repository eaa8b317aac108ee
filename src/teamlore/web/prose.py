"""Lay out a record's text for reading.

This is on purpose no Markdown renderer. That would hide comments, link targets and definitions, which an agent is
still given, from the person who accepts them.
"""

import re
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup, escape

from teamlore.text.plain import visible

_HEADING = re.compile(r"#{1,6}[ \t]+(\S.*)")
_BULLET = re.compile(r"[-*+][ \t]+(\S.*)")
_FENCE = re.compile(r" {0,3}(?:```|~~~)[^`]*")
_RULER = re.compile(r"[ \t|:-]*\|[ \t|:-]*")  # The line under a table's head.


class Block(NamedTuple):
    kind: str  # heading, list, code, table or paragraph
    lines: list[str]


def blocks(text: str) -> list[Block]:
    read: list[tuple[str, str]] = []
    in_code = False
    lines = text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        last = read[-1][0] if read else ""
        if (fence := _FENCE.fullmatch(line)) or in_code:
            in_code ^= bool(fence)
            read.append(("code", line))
        elif "|" in line and (last == "table" or ("-" in following and _RULER.fullmatch(following))):
            read.append(("table", line))
        elif line.startswith("    ") and last in ("", "code"):
            read.append(("code", line[4:]))
        elif heading := _HEADING.fullmatch(line):
            read.append(("heading", heading[1]))
        elif bullet := _BULLET.fullmatch(line):
            read.append(("list", bullet[1]))
        elif line.strip() and line[0] in " \t" and last == "list":
            read[-1] = ("list", f"{read[-1][1]}\n{line.strip()}")
        else:
            read.append(("paragraph" if line.strip() else "", line))
    return [Block(kind, [line for _, line in run]) for kind, run in groupby(read, lambda each: each[0]) if kind]


def cells(table: list[str]) -> list[list[str]]:
    """Each row's cells, the head first. A row keeps those that the head has no column for."""
    rows = (row.strip().removeprefix("|") for row in (table[0], *table[2:]))
    split = (re.split(r"(?<!\\)\|", re.sub(r"(?<!\\)\|$", "", row)) for row in rows)
    return [[cell.strip().replace("\\|", "|") for cell in row] for row in split]


def inline(text: str) -> Markup:
    """Escaped text, with what stands in backticks set as code."""
    if "`" not in text:
        return escape(visible(text))
    parts = re.split(r"`([^`\n]+)`", visible(text))
    return Markup().join(Markup("<code>{}</code>").format(each) if at % 2 else each for at, each in enumerate(parts))
