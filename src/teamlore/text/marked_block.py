"""Our marked block in a text file that belongs to someone else. `remove` undoes `put` exactly."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from teamlore.text import front_matter, markdown
from teamlore.text.front_matter import EOL


class Style(NamedTuple):
    begin: str
    end: str
    markdown: bool


MARKDOWN = Style("<!-- teamlore:begin (written by `teamlore init`) -->", "<!-- teamlore:end -->", True)
IGNORE_FILE = Style("# teamlore:begin (written by `teamlore init --local`)", "# teamlore:end", False)

_MARKER = re.compile(r" {0,3}(?:<!--\s*teamlore:(begin|end)\b[^>]*-->|# teamlore:(begin|end)\b.*)\s*")
_TITLE = re.compile(r"(?:\s*[\r\n])?# [^\r\n]*")


def put(text: str, body: str, style: Style, newline: str = "\n", known: Sequence[str] = ()) -> str:
    """`text` with one block that holds `body`: where the block was, or else near the top.

    `known` are other bodies that we write, so that they can be told from the user's lines.
    """
    # Markdown formatters put a blank line beside a comment.
    gap = "\n\n" if style.markdown else "\n"
    block = gap.join((style.begin, body.strip(), style.end)).replace("\n", newline)
    spans = _spans(text, (body, *known))
    if spans:
        (start, end), *others = spans
        ours = " ".join(text[start:end] for start, end in spans)
        if ours.split() == block.split():
            return text
        for span in reversed(others):
            text = cut(text, *span)
        return text[:start] + block + text[end:]
    if at := _below_title(text) if style.markdown else 0:
        return text[:at] + newline * 2 + block + text[at:]
    return block + newline + (newline + text if text else "")


def remove(text: str, known: Sequence[str] = ()) -> str:
    for span in reversed(_spans(text, known)):
        text = cut(text, *span)
    return text


def content(text: str, known: Sequence[str] = ()) -> list[str]:
    """The lines inside the block, without markers or blank lines."""
    lines = (line for start, end in _spans(text, known) for line in re.split(EOL, text[start:end]))
    return [line for line in lines if line.strip() and not _MARKER.fullmatch(line)]


def cut(text: str, start: int, end: int, breaks: int = 2) -> str:
    """Take out the lines from `start` to `end`, with as many line `breaks` as set them off."""
    before, after = text[:start], text[end:]
    if not before:
        return re.sub(rf"\A{EOL}{{1,{breaks}}}", "", after)
    for _ in range(breaks):
        before = before[:-2] if before.endswith("\r\n") else re.sub(r"[\r\n]\Z", "", before)
    return before + after


def outside_code(text: str) -> list[re.Match[str]]:
    """The lines that are not blank and not in a fenced code block."""
    read = (line for line in markdown.all_lines(re.sub(EOL, "\n", text)) if line.text)
    written = zip(re.finditer(r"[^\r\n]+", text), read, strict=True)
    return [match for match, line in written if line.text.strip() and not line.is_code]


def _below_title(text: str) -> int:
    head = front_matter.of(text, opening="").rstrip("\r\n")
    # A fence that opens in what looks like front matter would hide the block from us.
    at = 0 if re.search(r"```|~~~", head) else len(head)
    title = _TITLE.match(text, at)
    return title.end() if title else at


def _spans(text: str, known: Sequence[str]) -> list[tuple[int, int]]:
    """The stretches that are ours. With a marker missing, that is only what we know word for word."""
    if not known and "teamlore:" not in text:
        return []
    lines = outside_code(text)
    markers = {i: found[1] or found[2] for i, line in enumerate(lines) if (found := _MARKER.fullmatch(line[0]))}
    words = [line[0].split() for line in lines]
    recognised: set[int] = set()
    for body in known:
        for run in _runs(words, body.split()):
            # A single line, such as an import, may well be the user's own.
            beside_marker = markers.get(run.start - 1) == "begin" or markers.get(run.stop) == "end"
            if beside_marker or "\n" in body.strip():
                recognised.update(run)
    ours = {*markers, *recognised}
    for first, last in pairwise(markers):
        # Beside text that we know, other lines were added by the user. Alone, they are our older wording.
        if (markers[first], markers[last]) == ("begin", "end") and recognised.isdisjoint(range(first, last)):
            ours.update(range(first, last))
    spans: list[tuple[int, int]] = []
    for start, end in (lines[i].span() for i in sorted(ours)):
        if spans and not text[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _runs(lines: list[list[str]], words: list[str]) -> list[range]:
    """Each run of lines that holds exactly `words`, however a formatter has wrapped them."""
    runs = []
    for first in range(len(lines)):
        last, seen = first, 0
        while last < len(lines) and lines[last] == words[seen : seen + len(lines[last])]:
            last, seen = last + 1, seen + len(lines[last])
        if words and seen == len(words):
            runs.append(range(first, last))
    return runs
