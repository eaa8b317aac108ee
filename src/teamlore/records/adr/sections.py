"""A record's parts, whether front matter, a heading or a label names them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from teamlore.records.adr.outline import Block
from teamlore.records.adr.words import ONE_LINE_ROLES, OPTION_ROLES, is_status, role_of

# A status or a date anywhere else belongs to something that the record only talks about.
_HOLDS_FIELDS = ("", "meta", "summary", "title", *ONE_LINE_ROLES)
# Site generators state a status as a switch.
_FLAGS = "draft|wip|proposed|rejected|withdrawn|deprecated|obsolete|archived|superseded"
_APPROVALS = "(?:published|accepted|approved|active)"


class Section(NamedTuple):
    role: str
    blocks: tuple[Block, ...]


def split_front_matter(text: str) -> tuple[list[Section], str]:
    """The header's fields, and the text with the header blanked so that lines keep their numbers.

    It is read by line: real headers are often not valid YAML, and one bad value should not lose the rest.
    """
    match = re.match(r"\s*+(?:<!--(?:(?!-->).)*+-->\s*+)?(---|\+\+\+) *\n(.*?)\n(?:\1|\.\.\.) *(?:\n|\Z)", text, re.S)
    if not match or not re.match(r"\s*+(?:#.*\n\s*+)*+[\w -]{1,40}[:=]", match[2]):
        return [], text
    fields: list[tuple[str, list[str]]] = []
    flags = re.findall(rf"(?im)^(?:({_FLAGS}) *[:=] *\W?(?:true|yes)|{_APPROVALS} *[:=] *\W?(?:false|no))\b", match[2])
    for line in match[2].split("\n"):
        key = re.match(r"( *+)(\w[\w -]{0,40})[:=](?!//)(.*)", line)
        if key and not (key[1] and fields and fields[-1][0] not in ("", "meta")):
            fields.append((role_of(key[2]), [key[3]]))
        elif fields and not line.lstrip().startswith("#"):
            fields[-1][1].append(line)
    sections = [Section(role, (Block("text", _scalar(lines), 0),)) for role, lines in fields if role]
    sections += [Section("flag", (Block("text", flag or "draft", 0),)) for flag in flags]
    return sections, "\n" * match[0].count("\n") + text[match.end() :]


def _scalar(lines: Sequence[str]) -> str:
    values = [re.sub(r"^[>|][+-]?$| #(?: .*)?$", "", line[:1500].strip()).strip() for line in lines]
    listed = any(value.startswith("- ") for value in values)
    text = (", " if listed else " ").join(value.removeprefix("- ").strip("\"'") for value in values if value)
    return text[:1500].replace('\\"', '"')


def sections_of(blocks: Sequence[Block]) -> list[Section]:
    sections = []
    around: list[Block] = []
    for at, block in enumerate(blocks):
        if block.kind == "heading":
            around = [heading for heading in around if heading.depth < block.depth]
        if block.role and _counts(block, around):
            value = (Block("text", block.value, block.line),) if block.value else ()
            sections.append(Section(block.role, (*value, *_content(blocks, at))))
        if block.kind == "heading":
            around.append(block)
    return sections


def find(sections: Sequence[Section], *roles: str) -> list[tuple[Block, ...]]:
    """What is written under each of these roles, in the order asked for."""
    return [part.blocks for role in roles for part in sections if part.role == role and part.blocks]


def under(blocks: Sequence[Block], at: int) -> Iterator[Block]:
    """What belongs to the heading or the list item at `at`."""
    opener = blocks[at]
    for index in range(at + 1, len(blocks)):
        block = blocks[index]
        if block.kind == "heading":
            if opener.kind != "heading" or block.depth <= opener.depth:
                return
        elif opener.kind != "heading" and block.depth < opener.depth + (block.kind == "item"):
            return
        yield block


def _counts(block: Block, around: Sequence[Block]) -> bool:
    if block.kind == "heading":
        # Each option may have a "Rationale" or a "Status" of its own.
        return not any(heading.role in OPTION_ROLES for heading in around[:-1])
    if block.depth > 1 or any(heading.role in OPTION_ROLES for heading in around):
        return False
    if block.role in ("status", "date", "author", "tags", "title") and around:
        return around[-1].role in _HOLDS_FIELDS if around[-1].role else len(around) == 1
    return True


def _content(blocks: Sequence[Block], at: int) -> Iterator[Block]:
    opener = blocks[at]
    if opener.kind == "heading":
        for block in under(blocks, at):
            other = opener.role in ONE_LINE_ROLES and block.role not in ("", opener.role)
            if other and block.value:
                continue
            if opener.role == "status" and block.kind == "heading" and not block.role and is_status(block.text):
                yield block
                continue
            if other or (opener.role in ONE_LINE_ROLES and block.kind == "heading"):
                return
            yield block
    elif opener.depth:
        yield from (block for block in under(blocks, at) if not block.role or block.depth > opener.depth)
    elif not (opener.value and opener.role in ONE_LINE_ROLES):
        for index in range(at + 1, len(blocks)):
            block = blocks[index]
            labelled = re.match(r"\*\*(?!Option|Alternative)[^*]{1,40}(?::\*\*|\*\*:)", block.source)
            if block.kind == "heading" or (not block.depth and (block.role or labelled)):
                return
            if block.role and opener.role in ONE_LINE_ROLES:
                return
            yield block
