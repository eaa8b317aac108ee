"""Free notes, such as NOTES.md. They mark no entries, so a section is one, or each bullet of a plain list."""

import re
from collections.abc import Iterator
from itertools import pairwise

from teamlore.text.markdown import BULLET
from teamlore.transfer.memories.entry import Entry, date_in, type_under
from teamlore.transfer.memories.outline import Block, Section, front_matter, joined, lead_and_rest, sections

_PLACEHOLDER = re.compile(
    rf"\s*+(?:{BULLET})?(?:\[ \])?[\s*_]*+(?:tbd|todo|n/a|none(?: yet)?|nothing yet|\(?empty\)?|\.\.\.|…"
    r"|\[(?!\d)[^\]]*+\]|\{[^}\"]*+\}|<!--(?:(?!-->).)*+-->|\[?yyyy-mm-dd\b[^\n]*+)?[\s*_.]*+$",
    re.I | re.S,
)


def read(text: str) -> list[Entry]:
    return entries(sections(text), date_in(front_matter(text)))


def entries(found: list[Section], date: str = "") -> list[Entry]:
    deeper = [after.depth > before.depth for before, after in pairwise(found)]
    titled = sum(section.depth == 1 for section in found) == 1
    made: list[Entry] = []
    for section, has_children in zip(found, [*deeper, False], strict=True):
        # The document's own title says little about one of its sections.
        path = section.headings[1:] if titled and len(section.headings) > 1 else section.headings
        dated = date_in(*reversed(section.headings)) or date
        blank = Entry(section.line, "", type=type_under(path), date=dated, cues=section.headings)
        made += _in_section(section, blank, ": ".join(path[-2:]), has_children)
    return made


def of_block(block: Block, blank: Entry) -> Entry:
    lead, rest = lead_and_rest(block)
    if box := re.match(r"\[([ xX])\] ", lead):
        lead, blank = lead[box.end() :], blank._replace(type="pending" if box[1] == " " else "done")
    # A date further along is what the entry is about, and not when it was written.
    marked = re.match(r"[\W_]*+(.{0,32}?)[\])*]*(?::\s|\s[-–—]\s)", lead)
    noted = re.search(r"(?i)\((?:discovered|added|noted|updated|created|on)?:? ?([^()]{8,32})\)\W*$", lead)
    dates = (each[1] for each in (marked, noted) if each and each[1].startswith(date_in(each[1]) or "\n"))
    title = lead.strip("*:") if re.fullmatch(r"\*\*[^*]+\*\*:?", lead) else lead
    return blank._replace(line=block.line, title=title, body=rest, date=date_in(*dates) or blank.date)


def says_something(block: Block) -> bool:
    return block.kind != "rule" and any(map(str.isalnum, block.text)) and not _PLACEHOLDER.match(block.text)


def _in_section(section: Section, blank: Entry, title: str, has_children: bool) -> Iterator[Entry]:
    blocks = list(filter(says_something, section.blocks))
    if not blocks:
        # An empty heading is scaffold, unless it is a statement in itself.
        if title and not (has_children or section.blocks) and re.search(r": \w", section.headings[-1]):
            yield blank._replace(title=title)
    elif section.depth > 1 and any(block.kind != "bullet" for block in blocks):
        yield blank._replace(title=title, body=joined(blocks))
    else:
        for first, *others in _thoughts(blocks):
            entry = of_block(first, blank)
            yield entry._replace(body="\n\n".join(filter(None, (entry.body, joined(others)))))


def _thoughts(blocks: list[Block]) -> list[list[Block]]:
    """Blocks that stand alone. Code stays with the words above it, and a list with the line that announces it."""
    groups: list[list[Block]] = []
    for block in blocks:
        last = groups[-1] if groups else []
        announced = last and last[0].kind == "paragraph" and last[0].text.rstrip("*").endswith(":")
        in_steps = last and block.kind == last[-1].kind == "step"
        if last and (block.kind == "code" or in_steps or (announced and block.kind != "paragraph")):
            last.append(block)
        else:
            groups.append([block])
    return groups
