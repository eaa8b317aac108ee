"""A memory bank's file: a scaffold, with time-stamped entries appended under whichever heading came last."""

import re

from teamlore.text.dates import DATE
from teamlore.text.markdown import BULLET
from teamlore.transfer.memories import notes
from teamlore.transfer.memories.entry import Entry, type_under
from teamlore.transfer.memories.outline import Block, Section, body_lines, joined, lead_and_rest, sections

_STAMP = rf"\s*(?:{BULLET})?\**(?:\[\s*({DATE})\s*\]\**(?: *[-–—:])?|({DATE})\** [-–—](?= ))\s*"
_SCAFFOLD = re.compile(
    r"this file (?:tracks|documents|records|provides) (?:the project.s|recurring patterns|architectural|a high-level)"
    r"|it is optional, but recommended|.{0,40} - log of updates made",
    re.I,
)
_NAMES = ("activecontext", "productcontext", "progress", "projectbrief", "systempatterns", "techcontext")


def recognises(name: str, text: str) -> bool:
    if re.sub(r"[_-]", "", name.lower()).startswith(tuple(f"{each}.md" for each in _NAMES)):
        return True
    return any(_SCAFFOLD.match(line.text) or _is_stamped(line.text) for line in body_lines(text) if not line.is_code)


def read(text: str) -> list[Entry]:
    # Scaffold lines are blanked, not removed, so that the others keep their numbers.
    lines = text.split("\n")
    for line in body_lines(text):
        if not line.is_code and _SCAFFOLD.match(line.text):
            lines[line.number - 1] = ""
    stamped, rest = list[Entry](), []
    for section in sections("\n".join(lines), _STAMP):
        groups, others = _parted(section)
        for first, *more in groups:
            # Outside a list, the heading above is only the last one in the scaffold.
            appended = first.kind == "paragraph"
            stamped.append(_entry(first, more, () if appended else section.headings[1:]))
        rest.append(section._replace(blocks=others or [Block(section.line, "rule", "")]))
    return sorted([*(entry for entry in stamped if entry.title or entry.body), *notes.entries(rest)])


def _is_stamped(line: str) -> bool:
    return bool((stamp := re.match(_STAMP, line, re.I)) and stamp[1])


def _parted(section: Section) -> tuple[list[list[Block]], list[Block]]:
    """The blocks of each stamped entry, and those that belong to none. A stamped paragraph takes what follows it."""
    groups, others, is_open = list[list[Block]](), list[Block](), False
    for block in section.blocks:
        if block.kind != "code" and re.match(_STAMP, block.text, re.I):
            groups.append([block])
            is_open = block.kind == "paragraph"
        elif block.kind == "rule":
            is_open = False
        elif notes.says_something(block):
            (groups[-1] if is_open else others).append(block)
    return groups, others


def _entry(first: Block, more: list[Block], headings: tuple[str, ...]) -> Entry:
    stamp = re.match(_STAMP, first.text, re.I)
    date, text = (stamp[1] or stamp[2], first.text[stamp.end() :]) if stamp else ("", first.text)
    title, rest = lead_and_rest(first._replace(text=text))
    body = "\n".join(filter(None, (rest, joined(more))))
    return Entry(first.line, title, body, type=type_under(headings), date=date, cues=headings)
