"""MEMORY.md: lines of `- [Title](file.md) — summary`, and any notes that were written straight into it."""

import re
from urllib.parse import unquote

from teamlore.transfer.memories import notes
from teamlore.transfer.memories.entry import Entry
from teamlore.transfer.memories.outline import Block, lead_and_rest, sections

_LINK = re.compile(
    r"\**\[((?:[^\[\]]|\[[^\[\]]*+\])++)\]\(<?(?![a-z]+://)([^()#<>]+\.md)(?:#[^()]*)?>?\)\**(?:\s*+[-–—:]++)?\s*+(.*)",
    re.I,
)


def recognises(text: str) -> bool:
    bullets = [block for section in sections(text) for block in section.blocks if block.kind == "bullet"]
    return 2 * len(list(filter(None, map(_pointer, bullets)))) > len(bullets)


def read(text: str) -> list[Entry]:
    found = sections(text)
    pointers = [entry for section in found for block in section.blocks if (entry := _pointer(block))]
    taken = {entry.line for entry in pointers}
    # A rule stands in for each pointer, so that its heading is not taken for one with nothing under it.
    rest = [
        section._replace(blocks=[each._replace(kind="rule") if each.line in taken else each for each in section.blocks])
        for section in found
    ]
    return sorted(pointers + notes.entries(rest))


def _pointer(block: Block) -> Entry | None:
    lead, rest = lead_and_rest(block)
    if block.kind not in ("bullet", "step") or not (link := _LINK.match(lead)):
        return None
    return Entry(block.line, link[1], f"{link[3]}\n\n{rest}".strip(), link=unquote(link[2]).replace("\\", "/"))
