"""What the rules share: guides as paragraphs and list items, and the lines that a finding points to."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from teamlore.checkup.survey import Document, Survey
from teamlore.records.record import Record
from teamlore.text import marked_block, secrets
from teamlore.text.plain import one_line, visible

_EVIDENCE_BYTES = 200
_START = re.compile(r"\s*(?:>\s*)*(?:(#{1,6})\s+|([-*+]\s+|\d+[.)]\s+)|(?=(\||\*\*)))?")


class Passage(NamedTuple):
    line: int
    text: str  # Unwrapped, without its bullet or hashes.
    level: int  # Of a heading. Otherwise 0.
    heading: str  # The nearest one above.
    lead: str  # For a list item, the line that introduces its list, if that ends in a colon.


def standing(survey: Survey) -> list[Document]:
    """The guides that give orders in every task that they apply to. A skill is for one kind of job."""
    return [document for document in survey.documents if document.type in ("instructions", "rule")]


def own(survey: Survey, kind: str) -> Iterator[Record]:
    """The live records of one kind in the store."""
    return (record for record in survey.records if record.kind == kind and record.is_live and record.is_ours)


def passages(document: Document) -> list[Passage]:
    """Paragraphs, list items, table rows and headings, without the block that `init` writes."""
    # Several rules ask. A document cannot be a cache key, but its text can.
    return _passages(document.text)


@lru_cache(maxsize=4096)
def _passages(whole: str) -> list[Passage]:
    ours = set(marked_block.content(whole)) if "teamlore:" in whole else set()
    found: list[tuple[int, list[str], int, str, str]] = []
    heading, lead, lead_indent, last = "", "", -1, -1
    for number, line in Document("", whole, "").prose_lines:
        start = _START.match(line)
        if not start or line in ours or not (text := line[start.end() :].strip()):
            continue
        level, indent = len(start[1] or ""), len(line) - len(line.lstrip()) if start[2] else -1
        if start.lastindex is None and number == last + 1:
            found[-1][1].append(text)
        else:
            lead = lead if indent > lead_indent else ""
            found.append((number, [text], level, heading, lead))
        if level:
            heading = text
        elif text.rstrip("*_").endswith(":") and not lead:
            lead, lead_indent = text, indent
        last = -1 if level else number
    return [Passage(number, " ".join(parts), level, above, lead) for number, parts, level, above, lead in found]


def named(survey: Survey, *names: str) -> list[str]:
    """The files with one of these names, in any folder."""
    endings = tuple(f"/{name}" for name in names)
    return sorted(file for file in survey.files if file.endswith(endings) or file in names)


def quote(text: str) -> str:
    # Masked before it is cut, since half a secret is no longer recognised.
    return one_line(secrets.mask(visible(text)), _EVIDENCE_BYTES)


def corrected(document: Document, number: int, old: str, new: str) -> str | None:
    """A line with `old` changed to `new`. Rules see lines without their comments, and a fix must keep those."""
    line = document.text.split("\n")[number - 1]
    return line.replace(old, new, 1) if old in line else None


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def line_with(survey: Survey, file: str, *needles: str) -> int:
    """The line that holds the first of `needles` to be found, or else line 1."""
    # A private record lies outside the repository, where the survey reads nothing more.
    text = survey.read(file) or next((each.text for each in survey.documents if each.file == file), "")
    return next((line_at(text, text.find(needle)) for needle in needles if needle in text), 1)


def title_line(survey: Survey, record: Record) -> int:
    start = record.title[:40]
    return line_with(survey, record.file, f"# {start}", start)
