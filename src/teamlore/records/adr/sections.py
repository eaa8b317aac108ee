"""A record's parts, whether front matter, a heading or a label names them."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from teamlore.records.adr.outline import Block
from teamlore.records.adr.words import ONE_LINE_ROLES, OPTION_ROLES, is_status, role_of
from teamlore.text import front_matter

# A status or a date anywhere else belongs to something that the record only talks about.
_HOLDS_FIELDS = ("", "meta", "summary", "title", *ONE_LINE_ROLES)
# Site generators state a status as a switch.
_FLAGS = "draft|wip|proposed|rejected|withdrawn|deprecated|obsolete|archived|superseded"
_AMENDMENT = r"(?i)^\W*(?:\S+ ){0,2}(?:amendments?|addend(?:um|a)|revision|appendix|annex|erratum|supplement)\b"
_APPROVALS = "(?:published|accepted|approved|active)"


class Section(NamedTuple):
    role: str
    blocks: tuple[Block, ...]


def split_front_matter(text: str) -> tuple[list[Section], str]:
    """The header's fields, and the text with the header blanked so that lines keep their numbers."""
    below = re.sub(r"(?s)\A\s*+<!--.*?-->", "", text)  # A licence may come first.
    head = front_matter.of(below, opening=rf"{front_matter.COMMENTS}[\w -]{{1,40}}[:=]")
    if not head:
        return [], text
    flags = re.findall(rf"(?im)^(?:({_FLAGS}) *[:=] *\W?(?:true|yes)|{_APPROVALS} *[:=] *\W?(?:false|no))\b", head)
    outer = front_matter.entries(front_matter.inside(head))
    nested = front_matter.entries([line for key, lines in outer if role_of(key) in ("", "meta") for line in lines[1:]])
    values = [(role_of(key), ", ".join(front_matter.items(lines))) for key, lines in (*outer, *nested)]
    sections = [Section(role, (Block("text", value[:1500], 0),)) for role, value in values if role]
    sections += [Section("flag", (Block("text", flag or "draft", 0),)) for flag in flags]
    body = below[len(head) :]
    return sections, "\n" * (text.count("\n") - body.count("\n")) + body


def sections_of(blocks: Sequence[Block]) -> list[Section]:
    sections: list[Section] = []
    around: list[Block] = []
    for at, block in enumerate(blocks):
        if block.kind == "heading":
            around = [heading for heading in around if heading.depth < block.depth]
        if block.role and _counts(block, around):
            value = (Block("text", block.value, block.line),) if block.value else ()
            section = Section(block.role, (*value, *_content(blocks, at)))
            if not _is_of_a_later_part(section, around, sections):
                sections.append(section)
        if block.kind == "heading":
            around.append(block)
    return sections


def find(sections: Sequence[Section], *roles: str) -> list[tuple[Block, ...]]:
    """What is written under each of these roles, in the order asked for."""
    return [part.blocks for role in roles for part in sections if part.role == role and part.blocks]


def under(blocks: Sequence[Block], at: int) -> list[Block]:
    """What belongs to the heading or the list item at `at`."""
    opener = blocks[at]

    def belongs(block: Block) -> bool:
        if opener.kind == "heading":
            return block.kind != "heading" or block.depth > opener.depth
        return block.kind != "heading" and block.depth >= opener.depth + (block.kind == "item")

    return list(takewhile(belongs, (blocks[index] for index in range(at + 1, len(blocks)))))


def _counts(block: Block, around: Sequence[Block]) -> bool:
    if block.kind == "heading":
        # Each option may have a "Rationale" or a "Status" of its own.
        return not any(heading.role in OPTION_ROLES for heading in around[:-1])
    if block.depth > 1 or any(heading.role in OPTION_ROLES for heading in around):
        return False
    if block.role in ("status", "date", "author", "tags", "title") and around:
        return around[-1].role in _HOLDS_FIELDS if around[-1].role else len(around) == 1
    return True


def _is_of_a_later_part(section: Section, around: Sequence[Block], before: Sequence[Section]) -> bool:
    """An amendment or a phase has a status and a date of its own, which are not the record's."""
    parts = [heading.text for heading in around if not heading.role]
    if section.role not in ONE_LINE_ROLES or not parts:
        return False
    if section.role != "supersedes" and any(re.search(_AMENDMENT, part) for part in parts):
        return True
    stated = {each.role for each in before}
    # A closing "Update" may well retire the whole record.
    retires = any(re.search(r"(?i)super[sc]eded|deprecated", block.text) for block in section.blocks[:1])
    return section.role == "status" and {"status", "decision"} <= stated and not retires


def _content(blocks: Sequence[Block], at: int) -> Iterator[Block]:
    opener = blocks[at]
    if opener.kind == "heading" and opener.role in ONE_LINE_ROLES:
        yield from _field_under_heading(opener.role, under(blocks, at))
    elif opener.kind == "heading":
        yield from under(blocks, at)
    elif opener.depth:
        yield from (block for block in under(blocks, at) if not block.role or block.depth > opener.depth)
    elif not (opener.value and opener.role in ONE_LINE_ROLES):
        following = (blocks[index] for index in range(at + 1, len(blocks)))
        yield from takewhile(lambda block: not _ends_label(opener.role, block), following)


def _field_under_heading(role: str, inside: Sequence[Block]) -> Iterator[Block]:
    for block in inside:
        if block.role not in ("", role):
            if block.value:
                continue
            return
        states_status = role == "status" and not block.role and is_status(block.text)
        if block.kind == "heading" and not states_status:
            return
        yield block


def _ends_label(role: str, block: Block) -> bool:
    if block.kind == "heading" or (block.role and role in ONE_LINE_ROLES):
        return True
    labelled = re.match(r"\*\*(?!Option|Alternative)[^*]{1,40}(?::\*\*|\*\*:)", block.source)
    return not block.depth and bool(block.role or labelled)
