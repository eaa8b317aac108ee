"""The lines of a Markdown file, each with its true number and whether it is in a code fence."""

import re
from typing import NamedTuple

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\s*(?:#.*\n\s*)*+(?:[\w-]+ *:|---))(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FENCE = re.compile(r"[\s>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?!.*`)|~{3,}+)\s*([\w+-]*)")
_SPAN_OR_COMMENT = re.compile(r"(?<!`)(`++)[^`]++\1|<!--")


class Line(NamedTuple):
    number: int
    text: str
    fence: str | None = None  # Inside a fence, its language, which may be empty.
    opened: int = 0  # The number of the line that opened the fence.


def lines(text: str) -> list[Line]:
    """Front matter, HTML comments and the fences' own marks are left out."""
    header = _FRONT_MATTER.match(text)
    skipped = header[0].count("\n") if header else 0
    found = []
    mark, language, opened, in_comment = "", "", 0, False
    for number, line in enumerate(text[header.end() if header else 0 :].split("\n"), skipped + 1):
        if mark:
            bare = line.strip(" \t>")
            if bare.startswith(mark) and not bare.strip(mark[0]):
                mark = ""
            else:
                found.append(Line(number, line, language, opened))
        elif not in_comment and (fence := _FENCE.match(line)):
            mark, language, opened = fence[1], fence[2].lower(), number
        elif in_comment or "<!--" in line:
            line, in_comment = _uncommented(line, in_comment)
            if line.strip():
                found.append(Line(number, line))
        else:
            found.append(Line(number, line))
    return found


def _uncommented(line: str, in_comment: bool) -> tuple[str, bool]:
    """What the line says outside comments, and whether a comment is open at its end."""
    kept, at = list[str](), 0
    while True:
        if in_comment:
            if (end := line.find("-->", at)) < 0:
                return "".join(kept), True
            at = end + 3
        match = _SPAN_OR_COMMENT.search(line, at)
        if not match:
            return "".join(kept) + line[at:], False
        in_comment = not match[1]
        kept.append(line[at : match.start() if in_comment else match.end()])
        at = match.end()
