"""A document as headings, paragraphs, list items, table rows and blocks of code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlore.text import markdown, marked_block

_KINDS = {"heading_open": "heading", "tr_open": "row", "list_item_open": "item"}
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


def read(text: str) -> list[Passage]:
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
