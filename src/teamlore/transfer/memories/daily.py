"""A daily log, memory/YYYY-MM-DD.md: notes that take the day's date."""

import re

from teamlore.transfer.memories import notes
from teamlore.transfer.memories.entry import Entry, date_in
from teamlore.transfer.memories.outline import front_matter, sections


def day_of(name: str, text: str) -> str:
    """The date that the file's name starts with, or else the one in its title."""
    named = date_in(name)
    titles = [section.headings[0] for section in sections(text) if section.depth == 1]
    return named if named and name.startswith(named) else date_in(*titles) if len(titles) == 1 else ""


def read(name: str, text: str) -> list[Entry]:
    day = day_of(name, text) or date_in(front_matter(text))
    # A heading that is only a date would make a poor title, and may spell the day less plainly than the name does.
    found = [each._replace(headings=tuple(filter(_has_words, each.headings))) for each in sections(text)]
    undated = (each._replace(depth=each.depth if each.headings else 0) for each in found)
    return [entry._replace(date=entry.date or day) for entry in notes.entries(list(undated))]


def _has_words(heading: str) -> bool:
    rest = re.sub(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b", "", heading.replace(date_in(heading), "", 1))
    return any(map(str.isalnum, rest))
