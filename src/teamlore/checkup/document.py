"""A file of memory as passages of prose and code, and the lines in it that findings point to."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from teamlore.checkup.tree import folder_of, text_within
from teamlore.records.finding import Finding, Severity
from teamlore.records.record import Record
from teamlore.text import markdown, marked_block
from teamlore.text.plain import one_line, visible
from teamlore.text.secrets import mask

_QUOTED_BYTES = 200
_KINDS = {"heading_open": "heading", "tr_open": "row", "list_item_open": "item"}
# A guide in such a folder is shipped, copied or tested with, and speaks of some other project.
_CARGO = re.compile(r"(?:^|/)(?:assets|skills/[^/]+)/")
_COMMENT = re.compile(r"(?s)(`[^`]*+`)|<!--.*?(?:-->|\Z)")


class Passage(NamedTuple):
    kind: str  # heading, paragraph, item, row or code
    line: int
    lines: list[tuple[int, str]]  # Numbered, and without a bullet, hashes or comments.
    text: str  # Unwrapped.
    level: int = 0  # Of a heading.
    language: str = ""  # Of code.
    heading: str = ""  # The nearest one above.
    lead: str = ""  # What introduces its list, its table or its fence.


class Spot(NamedTuple):
    file: str
    line: int
    evidence: str

    def finding(
        self, code: str, message: str, fix: str, replacement: str | None = None, severity: Severity = "warning"
    ) -> Finding:
        return Finding(code, severity, self.file, self.line, message, quote(self.evidence), fix, replacement)


class Document:
    """It is read only when a rule needs more than its record."""

    def __init__(self, root: str, file: str, type: str = "", record: Record | None = None) -> None:
        self.root = root
        self.file = file  # Relative to the root; in full for a file outside the repository.
        self.type = type  # instructions, rule, skill, adr, record or host-memory
        self.record = record  # In a decision log, its first entry.

    @cached_property
    def travels(self) -> bool:
        """Whether it is written to be used in other repositories, as a skill is."""
        is_cargo = _CARGO.search(self.file) or "/." in f"/{folder_of(self.file)}"
        return self.type == "skill" or (self.type == "instructions" and bool(is_cargo))

    @cached_property
    def text(self) -> str:
        root = os.path.dirname(os.path.realpath(self.file)) if os.path.isabs(self.file) else self.root
        return text_within(root, self.file) or ""

    @cached_property
    def rows(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_of(self.text)

    @property
    def prose(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.kind != "code"]

    @property
    def prose_lines(self) -> list[tuple[int, str]]:
        return [line for passage in self.prose for line in passage.lines]

    def at(self, line: int, evidence: str = "") -> Spot:
        return Spot(self.file, line, evidence or self.rows[line - 1])

    def line_with(self, *needles: str) -> int:
        """The line that holds the first of `needles` to be found, or else line 1."""
        start = next((self.text.find(needle) for needle in needles if needle in self.text), 0)
        return self.text.count("\n", 0, start) + 1

    def corrected(self, line: int, old: str, new: str) -> str | None:
        """A line with `old` changed to `new`. Rules see lines without their comments, and a fix must keep those."""
        return self.rows[line - 1].replace(old, new, 1) if old in self.rows[line - 1] else None


def quote(text: str) -> str:
    # Masked before it is cut, since half a secret is no longer recognised.
    return one_line(mask(visible(text)), _QUOTED_BYTES)


def passages_of(text: str) -> list[Passage]:
    """All but the block that `init` writes."""
    rows = text.split("\n")
    ours = set(marked_block.content(text)) if "teamlore:" in text else set()
    found, heading = list[Passage](), ""
    leads: dict[int, str] = {}  # By how deep they are nested.
    for depth, passage in _blocks(text, rows):
        if passage.level:
            heading, leads = passage.text, {}
        elif passage.kind in ("paragraph", "item"):
            leads = {at: lead for at, lead in leads.items() if at < depth}
        if passage.text and rows[passage.line - 1] not in ours:
            found.append(passage._replace(heading=heading, lead=leads[max(leads)] if leads else ""))
        if passage.kind in ("paragraph", "item") and passage.text.rstrip("*_").endswith((":", "：")):
            leads[depth] = passage.text
    return found


def _blocks(text: str, rows: list[str]) -> Iterator[tuple[int, Passage]]:
    kind, level = "paragraph", 0
    for token in markdown.blocks(text):
        if token.type in _KINDS:
            kind, level = _KINDS[token.type], int(token.tag[1]) if token.type == "heading_open" else 0
        if token.map and token.type == "fence":
            code = _passage("code", token.map[0] + 2, token.content)
            yield token.level, code._replace(language=token.info.strip().lower().partition(" ")[0])
        elif token.map and token.type == "tr_open":
            yield token.level, _passage("row", token.map[0] + 1, rows[token.map[0]].strip())
        elif token.map and token.type == "inline" and kind != "row":
            is_code = token.level == 1 and rows[token.map[0]].startswith("    ") and "`" not in token.content
            passage = _passage("code" if is_code else kind, token.map[0] + 1, token.content)
            yield token.level, passage._replace(level=level)
            kind, level = "paragraph", 0
        elif token.type == "table_close":
            kind = "paragraph"


def _passage(kind: str, line: int, text: str) -> Passage:
    if kind != "code" and "<!--" in text:
        text = _COMMENT.sub(lambda part: part[1] or "\n" * part[0].count("\n"), text)
    return Passage(kind, line, list(enumerate(text.split("\n"), line)), " ".join(text.split()))
