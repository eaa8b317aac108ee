"""The outline of a Markdown file: which of its lines are code, comments, headings and prose."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from teamlore.text import front_matter

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

BULLET = r"(?:[-*+•]|\d{1,3}[.)])(?:\s++|$)"
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(\S.*)")
_SPAN_OR_COMMENT = re.compile(r"(?P<span>(?<!`)(`++)[^`]++\2)|<!--.*?(?:-->|(?P<open>$))")
_LONGEST_BLOCK = 10_000


class Line(NamedTuple):
    number: int  # Counted from 1.
    text: str
    fence: str | None = None  # In a fenced block, its language, which may be empty.
    opened: int = 0  # The number of the line that opened the fence.
    is_mark: bool = False  # It opens or closes the fence.

    @property
    def is_code(self) -> bool:
        return self.fence is not None

    @property
    def indent(self) -> int:
        return len(self.text.expandtabs(4)) - len(self.text.expandtabs(4).lstrip())

    @property
    def heading(self) -> tuple[int, str]:
        """Its depth and words, or 0 for a line that is no heading."""
        found = _HEADING.match(self.text)
        if self.is_code or not found:
            return 0, ""
        return len(found[1]), re.sub(r" #+$", "", found[2]).strip()


def all_lines(text: str, head: str = "") -> list[Line]:
    """Every line as it is written, but for those of the front matter `head`."""
    body, first = text[len(head) :], head.count("\n") + 1
    found = [Line(number, line) for number, line in enumerate(body.split("\n"), first)]
    if "```" not in body and "~~~" not in body:
        return found  # The parser is slow to load.
    # The parser would count a lone carriage return as a line.
    for token in _outliner().parse(body.replace("\r", " ") + "\n"):
        if token.type != "fence" or not token.map:
            continue
        start, end = token.map
        language = re.split(r"[^\w+-]", token.info.strip().lower())[0]
        code = range(start + 1, start + 1 + token.content.count("\n"))
        for at in range(start, end):
            found[at] = found[at]._replace(fence=language, opened=first + start, is_mark=at not in code)
    return found


def lines(text: str) -> list[Line]:
    """What a file says: front matter, HTML comments and the fences' own marks are left out."""
    return [line for line in uncommented(all_lines(text, front_matter.of(text))) if not line.is_mark]


def uncommented(written: list[Line]) -> list[Line]:
    """The lines without their HTML comments. A line that holds nothing else is left out."""
    found, in_comment = [], False
    for line in written:
        if not in_comment and (line.is_code or "<!--" not in line.text):
            found.append(line)
            continue
        whole = "<!--" * in_comment + line.text
        in_comment = any(match["open"] is not None for match in _SPAN_OR_COMMENT.finditer(whole))
        if (text := _SPAN_OR_COMMENT.sub(r"\g<span>", whole)).strip():
            found.append(line._replace(text=text))
    return found


def block_parser() -> "MarkdownIt":
    """CommonMark with tables. It leaves the text in a block as it is, since inline parsing is slow on hostile text."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])


def blocks(text: str) -> list["Token"]:
    """The parser's tokens for what stands below the front matter. Their lines are the file's, counted from 0."""
    head = front_matter.of(text)
    body = "\n" * head.count("\n") + text[len(head) :]
    return _outliner(tables=True).parse(body.replace("\r", " ") + "\n")


def spans(text: str) -> list["Token"]:
    """The words, code spans, links and tags in a block's text. Very long text is data, and has none."""
    return _inliner().parseInline(text)[0].children or [] if len(text) <= _LONGEST_BLOCK else []


@cache
def _inliner() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # `__init__.py` and `src/*/a*.py` are names.
    return MarkdownIt("commonmark").disable("emphasis")


@cache
def _outliner(*, tables: bool = False) -> "MarkdownIt":
    """Agents read these files raw, so a fence counts however far it is indented, and also between tags."""
    from markdown_it.rules_block import html_block

    def comment(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        start = state.bMarks[line] + state.tShift[line]
        return state.src.startswith("<!--", start) and html_block(state, line, end, silent)

    parser = block_parser().disable(["code", "lheading", *([] if tables else ["table"])])
    parser.block.ruler.at("html_block", comment, {"alt": ["paragraph", "blockquote"]})
    return parser
