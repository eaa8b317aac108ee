"""The entries of a file that holds many decisions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from teamlore.records.adr.fields import DATE, ID, NUMBER, clean_title, is_blank
from teamlore.records.adr.outline import Block, bold_lead, plain
from teamlore.records.adr.sections import find, sections_of
from teamlore.records.adr.why import prose
from teamlore.records.adr.words import fold, role_of
from teamlore.text.plain import sentences

_WHEN = rf"[\[(]?(?:{DATE})(?:[ T]\d\d?:\d\d[\d:.Z+-]*(?: ?(?:[AP]M|UTC))?)?[\])]?"
_STAMP = re.compile(rf"{_WHEN}(?:[ :|·–—-]+|$)")
_NOT_A_DECISION = re.compile(
    r"(?i)\W*(?:(?:entry |decision |adr )?(?:template|format)\W*$|how to\b|examples?\W*$|table of contents|contents$"
    r"|index$|open\b.*\b(?:questions?|decisions?|work|items?)|(?:pending|future|deferred|upcoming) (?:dec|work|cons)"
    r"|log of updates|(?:initiali[sz]ed|created) memory bank|memory bank initiali|.*(?:YYYY|XXX|NNN)|adr-[nx]+\b)"
    r"|[\[{<][^\]}>]*[\]}>]$|(?:short |decision )?title$"
)
_CONTAINERS = ("decisions", "entscheidungen", "decisiones", "意思決定", "决策")
_CHOICE = re.compile(
    r"(?i)^(?:use|using|adopt|keep|prefer|avoid|drop|choose|chose|store|switch|no|never|always|do not|don.t|why|we)\b"
    r"|\b(?:over|instead of|rather than|vs|not)\b"
)


class Entry(NamedTuple):
    title: str
    label: str  # The heading, line or cell that holds its number, its date or its status.
    blocks: tuple[Block, ...]
    line: int  # Counted from 0.
    end: int
    date: str = ""  # Text that holds the date, from the entry or from a heading above it.


def entries_of(blocks: Sequence[Block], end: int, *, trusted: bool) -> list[Entry]:
    """`trusted` says that the file's name promises a log, so that entries need no labels of their own."""
    blocks = _without_asides(blocks)
    entries, tables = _written_out(blocks, end, trusted)
    rows = list(filter(None, map(_row, tables))) if trusted else []
    # A table beside full entries is their index.
    found = entries if len(entries) * 2 > len(rows) else rows
    return [entry for entry in found if fold(entry.title) and not _NOT_A_DECISION.match(entry.title)]


def _written_out(blocks: Sequence[Block], end: int, trusted: bool) -> tuple[list[Entry], list[Block]]:
    """The entries that are not rows of a table, and the rows that belong to none of them."""
    headings = [block for block in blocks[1:] if block.kind == "heading" and block.depth > 1 and not block.role]
    choices = trusted and 2 * sum(bool(_CHOICE.search(block.text)) for block in headings) >= len(headings)
    entries: list[Entry] = []
    rows: list[Block] = []
    dated = Block("heading", "", 0)
    at = 0
    while at < len(blocks):
        block = blocks[at]
        stop = at + 1
        entry = None
        if block.kind == "heading" and not block.role and block.depth <= dated.depth:
            dated = Block("heading", "", 0)
        if block.kind == "row":
            rows.append(block)
        elif _is_title(block):
            last = _heading_end(blocks, at)
            if _is_entry(blocks[at:last], not at, trusted, choices):
                entry, stop = _headed(block, blocks[at + 1 : last]), last
            elif re.search(DATE, block.text):
                dated = block
        elif trusted and _opens_entry(block, bool(dated.source), not headings):
            stop = _loose_end(blocks, at)
            entry = _loose(blocks[at:stop])
        if entry:
            last_line = blocks[stop].line if stop < len(blocks) else end
            entries.append(entry._replace(end=last_line, date=entry.date or dated.text))
        at = stop
    return entries, rows


def _without_asides(blocks: Sequence[Block]) -> list[Block]:
    """Empty the sections that hold a template, an index or open questions. Real entries may follow inside."""
    kept = []
    aside = 0
    for block in blocks:
        if block.kind == "heading" and block.role and fold(block.text) in _CONTAINERS:
            block = block._replace(role="")
        if block.kind == "heading":
            if block.depth <= aside or re.match(rf"{ID}|{_WHEN}", block.text):
                aside = 0
            if not aside and block.depth > 1 and _NOT_A_DECISION.match(block.text):
                aside = block.depth
                block = Block("heading", "", block.line, block.depth)
        if not aside or not block.source or _STAMP.match(block.source):
            kept.append(block)
    return kept


def _heading_end(blocks: Sequence[Block], at: int) -> int:
    opener = blocks[at]
    for index in range(at + 1, len(blocks)):
        block = blocks[index]
        # "Context" and "Decision" are sometimes on their entry's own level.
        titled = block.role == "decision" and block.value
        own_part = block.role not in ("", opener.role) and block.depth == opener.depth and not titled
        if block.kind == "heading" and block.depth <= opener.depth and not own_part:
            return index
    return len(blocks)


def _is_entry(span: Sequence[Block], first: bool, trusted: bool, choices: bool) -> bool:
    heading, text = span[0], span[0].text
    if not text or len(span) == 1:
        return False
    if re.match(rf"\W*(?:{ID})", text):
        return trusted or bool({"decision", "status"} & {block.role for block in span})
    if _names_the_log(heading, first):
        return False
    inner = [block for block in span[1:] if _is_title(block)]
    if not _STAMP.sub("", text):
        return sum(block.role == "decision" for block in span) == 1 and not inner
    own = [block for block in span if block.line < inner[0].line] if inner else span
    roles = {block.role for block in own} - {""}
    if not trusted:
        return "decision" in roles and len(roles) > 1
    if roles & {"decision", "why", "status", "date", "context", "alternatives", "rejected"}:
        return True
    return not _is_group(own, inner) and bool(choices or re.match(NUMBER, text) or re.search(DATE, text))


def _names_the_log(heading: Block, first: bool) -> bool:
    return (first and heading.depth == 1) or bool(re.search(r"(?i)\b(?:decisions|log)$", heading.text))


def _is_title(block: Block) -> bool:
    """A heading that does not only name a part of a record."""
    return block.kind == "heading" and bool(not block.role or block.value)


def _is_group(own: Sequence[Block], inner: Sequence[Block]) -> bool:
    """Whether a heading only gathers the entries under it."""
    if inner and len(own) == 1:
        return True
    return any(re.match(rf"{ID}|{NUMBER}|{_WHEN}", block.text) for block in inner)


def _headed(heading: Block, inside: Sequence[Block]) -> Entry:
    struck = heading.source.count("~~") == 2
    label = plain(heading.source.replace("~~", "")) + (" (deprecated)" if struck else "")
    title = _title(plain(heading.source.replace("~~", "")))
    if not fold(title):
        stated = find(sections_of(inside), "title", "decision")
        title = sentences(prose((stated[0] if stated else inside)[:1]), 0)
    return Entry(title, label, tuple(inside), heading.line, 0, label if re.search(DATE, label) else "")


def _title(text: str) -> str:
    text = clean_title(_STAMP.sub("", text, count=1) if _STAMP.match(text) else text)
    text = re.sub(rf"^{_WHEN}[ :|·–—-]*|(?: [|·–—-] | ?(?=[\[(])){_WHEN}$", "", text)
    return clean_title(text)


def _opens_entry(block: Block, dated: bool, flat: bool) -> bool:
    if block.kind == "heading" or block.role:
        return block.role == "decision" and block.depth <= (6 if block.kind == "heading" else 1)
    if block.depth > (block.kind == "item") or _is_link(block.source):
        return False
    if _STAMP.match(block.text) or re.match(rf"(?:{ID}) ?[:.(–—-]", block.text):
        return True
    return block.kind == "item" and (dated or (flat and bool(bold_lead(block.source)[0] or _CHOICE.match(block.text))))


def _loose_end(blocks: Sequence[Block], at: int) -> int:
    """Where an entry with no heading of its own ends. Its date line may be above or below "Decision"."""
    opener = blocks[at]
    decided = opener.role == "decision"
    parts = False
    for index in range(at + 1, len(blocks)):
        block = blocks[index]
        if block.role == "decision" and (decided or index > at + 1):
            return index
        decided = decided or block.role == "decision"
        parts = parts or (block.kind == "heading" and bool(block.role))
        if block.kind == "heading" and not block.role and (not parts or re.match(rf"{ID}|{_WHEN}", block.text)):
            return index
        below = index == at + 1 and opener.role and not opener.value
        if not below and _opens_entry(block, False, False) and not block.role:
            return index
        if opener.kind == "item" and not block.role and block.depth <= (block.kind == "item"):
            return index
    return len(blocks)


def _loose(span: Sequence[Block]) -> Entry | None:
    first = span[1] if span[0].role and not span[0].value and len(span) > 1 else span[0]
    source = first.value or first.source
    if (first.role and not first.value) or is_blank(plain(source)):
        return None
    text = plain(source)
    stamp = _STAMP.match(text)
    lead = _title(bold_lead(re.sub(rf"^(?:\*\*)?{_WHEN}:?(?:\*\*)?[ :–—-]+(?=\*\*)", "", source))[0])
    title = lead.rstrip(":") if fold(lead) else sentences(_title(text), 0)
    rest = _title(text).removeprefix(lead or title).lstrip(" :–—-")
    blocks = [block for block in span if block is not first]
    # The title is not repeated as the reason.
    opening = [Block("text", rest, first.line)] if rest else []
    at = 1 if first is not span[0] else 0
    label = text[:60] if re.match(ID, text) else ""
    return Entry(title, label, (*blocks[:at], *opening, *blocks[at:]), span[0].line, 0, stamp[0] if stamp else label)


def _row(row: Block) -> Entry | None:
    roles = [role_of(plain(column)) for column in row.columns[:20]]
    cells = dict(reversed(list(zip(roles, row.cells, strict=False))))
    source = cells.get("title") or cells.get("decision") or cells.get("proposal")
    if not source or any(_is_link(cell) for cell in (source, row.cells[0])):
        return None
    lead, rest = bold_lead(source.replace("~~", ""))
    title = lead or sentences(rest, 0)
    topic = plain(row.cells[0]) if not roles[0] and not re.search(r"\d", row.cells[0]) else ""
    fields = [
        Block("text", cell, row.line, 0, role or "other", cell)
        for role, cell in zip(roles, row.cells, strict=False)
        if cell and role != "title" and cell is not source
    ]
    if not is_blank(rest := rest if lead else rest.removeprefix(title)):
        fields.insert(0, Block("text", rest, row.line, 0, "decision", rest.lstrip(" ,:;–—-")))
    marked = re.search(r"(?i)\*\*(?:superseded|reversed|deprecated)\b[^*]*\*\*", row.source)
    if marked or source.startswith("~~"):
        fields.append(Block("text", "", row.line, 0, "status", marked[0] if marked else "deprecated"))
    title = f"{topic}: {title}" if topic and len(title.split()) < 4 else title
    return Entry(clean_title(title), "" if roles[0] else plain(row.cells[0]), tuple(fields), row.line, row.line + 1)


def _is_link(source: str) -> bool:
    """An index points at its records; it does not hold them."""
    return bool(re.match(r"[^\[]{0,24}\[[^\[\]]*\]\((?:#|[^()]*\.(?:md|rst|adoc))", source))
