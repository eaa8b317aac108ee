"""Markdown as a flat run of blocks, without its code and comments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from teamlore.records.adr import raw_html
from teamlore.records.adr.words import ONE_LINE_ROLES, role_of, statuses_in
from teamlore.text.markdown import block_parser
from teamlore.text.plain import one_line

# Inline parsing is slow on hostile text, so it is done on demand and only on the start of a block.
_BLOCK_CHARS = 1500
_BLOCKS = block_parser()
_INLINE = MarkdownIt("commonmark").enable("strikethrough")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]\n]{1,200})\]: *<?([^\s>]+)>?(?: +[\"'(].*)? *$")
_LABEL = re.compile(r"([^:：\n`\[]{1,60})[:：](?!//)(\*\*|__|[*_](?=\s))?|\*\*([^*\n]{1,40})\*\*(?:\s+[-–—]\s|\s*$)")
_STAMP = re.compile(r"[*_\[]{0,3}\d{4}-\d\d-\d\d[^\]\n]{0,20}\]")
_STRIKE = re.compile(r"(?i)</?(?:s|del|strike)>")
_TAG = re.compile(r"(?i)<!--|</?(?:a|b|br|code|details|div|em|font|i|img|li|p|span|strong|su[bp]|summary|u|ul)\b")


class Block(NamedTuple):
    kind: str  # heading, text, item or row
    source: str  # Its inline Markdown.
    line: int  # Counted from 0.
    depth: int = 0  # A heading's level, or the number of lists around it.
    role: str = ""  # The part of a record that its heading or label names.
    value: str = ""  # What follows the label.
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return plain(self.source)


@lru_cache(maxsize=2048)
def plain(source: str) -> str:
    """One line of plain text. Code keeps its backticks; struck-out text and link targets go."""
    parts = []
    struck = 0
    for token in _INLINE.parseInline(_STRIKE.sub("~~", source[:_BLOCK_CHARS]))[0].children or ():
        struck += {"s_open": 1, "s_close": -1}.get(token.type, 0)
        if struck or token.type == "image":
            continue
        if token.type == "code_inline":
            parts.append(f"`{token.content}`")
        elif token.type.endswith("break") or (token.type == "html_inline" and _TAG.match(token.content)):
            parts.append(" ")
        else:
            parts.append(token.content)
    return one_line("".join(parts))


def unstruck(source: str) -> str:
    return _STRIKE.sub("", source).replace("~~", "")


def bold_lead(source: str) -> tuple[str, str]:
    """The bold words that open a block, and the rest of it."""
    match = re.match(r"[^\w*`\[]{0,4}(\*\*|__)(.+?)\1(?!\*)", source, re.DOTALL)
    return (plain(match[2]), plain(source[match.end() :])) if match else ("", plain(source))


def outline(text: str) -> list[Block]:
    targets = {match[1].lower(): match[2] for match in _DEFINITION.finditer(text)}
    tokens = _BLOCKS.parse(raw_html.join_tables(_DEFINITION.sub("", text)))
    blocks: list[Block] = []
    depth = 0
    in_header = True
    rows: list[tuple[int, list[str]]] = []
    for at, token in enumerate(tokens):
        line = token.map[0] if token.map else 0
        if token.type == "heading_open" and tokens[at + 1].content:
            in_header = in_header and role_of(tokens[at + 1].content) in ("", "meta", *ONE_LINE_ROLES)
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
        elif token.type == "tr_open":
            rows.append((line, []))
        elif token.type == "table_close":
            blocks += _table(rows, depth)
            rows = []
        elif token.type == "html_block":
            blocks += _html(token.content, line, depth, in_header)
        elif token.type == "code_block" and blocks and re.match(r"!!!|\?\?\?", blocks[-1].source):
            # MkDocs indents the text of a notice.
            blocks.append(Block("text", token.content.strip()[:_BLOCK_CHARS], line, depth))
        elif token.type == "inline" and rows:
            rows[-1][1].append(_linked(token.content, targets))
        elif token.type == "inline":
            source = _before_code(_linked(token.content, targets), tokens[at + 2 : at + 3])
            blocks += _blocks(source, line, depth, tokens[max(at - 2, 0) : at])
    return blocks


def _before_code(source: str, after: Sequence[Token]) -> str:
    """Code is left out, so a colon that introduced it would now introduce whatever follows it."""
    is_code = any(token.type in ("fence", "code_block") for token in after)
    if is_code and source.endswith(":") and not _label(source)[0]:
        return source[:-1] + " (code omitted)."
    return source


def _html(source: str, line: int, depth: int, in_header: bool) -> Iterator[Block]:
    """Further down, HTML other than a table is decoration."""
    if title := re.match(r"\s*<h([1-6])[^>]*>([^\n]*)</h", source):
        yield _heading(title[2], line, int(title[1]))
        source, line = source[title.end() :].partition(">")[2], line + 1
    if not source.lstrip().startswith("<!--") and (rows := raw_html.table_rows(source)):
        yield from _table([(line, cells) for cells in rows], depth)
    elif in_header:
        yield from (Block("text", text, line, depth, *_label(text)) for text in raw_html.paragraphs(source))


def _linked(source: str, targets: Mapping[str, str]) -> str:
    """Reference links as inline ones, so that a block can be read alone."""

    def inline(match: re.Match[str]) -> str:
        target = targets.get((match[2] or match[1]).lower())
        return f"[{match[1]}]({target})" if target else match[0]

    return re.sub(r"\[([^\[\]]{1,200})\](?:\[([^\[\]]{0,200})\])?(?!\()", inline, source) if targets else source


def _blocks(source: str, line: int, depth: int, before: Sequence[Token]) -> Iterator[Block]:
    opener = before[-1]
    lines = source.split("\n")
    # A rule straight under "Status: x" makes a heading that nobody meant.
    if opener.type == "heading_open" and (opener.markup[0] == "#" or not (_label(lines[-1])[1] or lines[1:])):
        yield _heading(source[:_BLOCK_CHARS], line, int(opener.tag[1]))
        return
    kind = "item" if before[0].type == "list_item_open" else "text"
    starts = [at for at in range(len(lines)) if not at or _starts_block(lines, at)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        part = "\n".join(lines[start:end]).strip()[:_BLOCK_CHARS]
        if loose := re.match(r"(#{1,4})([^\W\d].*)$|(.+)\n(?:~{3,}|\^{3,})$", part):
            yield _heading(loose[2] or loose[3], line + start, len(loose[1] or "###"))
            continue
        for field in _fields(part):
            yield Block("text" if start else kind, field, line + start, depth, *_label(field))


def _starts_block(lines: Sequence[str], at: int) -> bool:
    line = lines[at].strip()
    role, value = _label(lines[at - 1].strip())
    if (role in ONE_LINE_ROLES and value and not value.endswith((" by", ","))) or _STAMP.match(line):
        return True
    # Prose that happens to wrap before "reason: ..." is not a label.
    return bool(re.match(r"\*\*[^*]{1,40}(?::\*\*|\*\*:)", line) or (_label(line)[0] and not line[0].islower()))


def _fields(source: str) -> list[str]:
    """A header may hold several fields on one line."""
    if _label(source)[0] not in ONE_LINE_ROLES and not re.match(r"\*\*(?:ID|ADR|Type)\b", source):
        return [source]
    return re.split(r" [|·•] (?=[^:|·•]{1,30}:)|<br ?/?>| (?=\*\*[^*:]{1,30}(?::\*\*|\*\*:))", source)


def _label(source: str) -> tuple[str, str]:
    match = _LABEL.match(source)
    role = role_of(match[1] or match[3]) if match else ""
    if not match or not role:
        return "", ""
    value = source[match.end() :].strip()
    # In "**Status: accepted**" the bold closes after the value.
    if match[1] and match[1].count("**") == 1 and not match[2]:
        value = value.replace("**", "", 1)
    return role, value


def _heading(source: str, line: int, level: int) -> Block:
    role = role_of(source)
    return Block("heading", source, line, level, *((role, "") if role else _label(source)))


def _table(rows: Sequence[tuple[int, list[str]]], depth: int) -> Iterator[Block]:
    columns = tuple(rows[0][1])
    roles = [role_of(column) for column in columns]
    # A table of fields often has no header, and may hold two fields to a row.
    fields = [(line, cells[at : at + 2]) for line, cells in rows for at in range(0, len(cells), 2)]
    stated = any(role_of(cells[0]) == "status" and statuses_in(cells[-1]) for _, cells in fields)
    if len(rows) == 2 and all(roles[:2]) and "status" in roles and not {"decision", "title"} & set(roles):
        for role, value in zip(roles, rows[1][1], strict=False):
            yield Block("text", value, rows[1][0], depth, role, value)
    elif stated or (len(columns) == 2 and any(role_of(cells[0]) for _, cells in rows[1:])):
        for line, cells in fields:
            yield Block("text", ": ".join(cells), line, depth, role_of(cells[0]) or "other", cells[-1])
    else:
        for line, cells in rows[1:]:
            yield Block("row", ", ".join(filter(None, cells)), line, depth, "", "", tuple(cells), columns)
