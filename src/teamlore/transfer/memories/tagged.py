"""memories.md: `### mem-ID` under a category, with a quoted body, and its tags and date in a comment."""

import re

from teamlore.transfer.memories import notes
from teamlore.transfer.memories.entry import Entry, type_under
from teamlore.transfer.memories.outline import Section, joined, sections

_DETAILS = re.compile(r"<!--\s*+((?:tags|created)\s*+:[^<>]*)-->", re.I)


def recognises(text: str) -> bool:
    return any(map(_is_memory, sections(text)))


def read(text: str) -> list[Entry]:
    found = sections(text)
    memories = (_entry(section) for section in found if _is_memory(section))
    others = notes.entries([section for section in found if not _is_memory(section)])
    return sorted([*(entry for entry in memories if entry.title), *others])


def _is_memory(section: Section) -> bool:
    return bool(section.headings and re.fullmatch(r"(?i)mem-[\w-]+", section.headings[-1]))


def _entry(section: Section) -> Entry:
    text, categories = joined([block for block in section.blocks if block.kind != "rule"]), section.headings[:-1]
    pairs = (part.partition(":") for comment in _DETAILS.findall(text) for part in comment.split("|"))
    details = {key.strip().lower(): value.strip() for key, _, value in pairs}
    lead, _, rest = re.sub(r"(?m)^ *> ?", "", _DETAILS.sub("", text)).strip().partition("\n\n")
    decided = bool(categories) and categories[-1].lower() in ("decision", "decisions")
    return Entry(
        section.line,
        " ".join(lead.split()),
        rest.strip(),
        kind="decision" if decided else "note",
        type=type_under(categories),
        date=details.get("created", ""),
        cues=tuple(filter(None, map(str.strip, details.get("tags", "").split(",")))),
    )
