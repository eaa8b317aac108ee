"""One thing that a memory file says."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from teamlore.errors import Unreadable
from teamlore.text.dates import DATE, parse_date

# The first that a heading holds gives the type of the notes under it.
_TYPES = (
    ("pending", r"\b(?:next steps?|to-? ?dos?|open questions?|current (?:tasks?|focus)|in progress|what.s left)\b"),
    ("done", r"\b(?:completed|done|recent changes)\b"),
    ("gotcha", r"\b(?:gotchas?|pitfalls?|fixes|known issues|lessons|caveats?)\b"),
    ("preference", r"\bpreferences?\b"),
)


class Entry(NamedTuple):
    line: int
    title: str
    body: str = ""
    kind: str = "note"
    type: str = "fact"
    date: str = ""  # As it was written.
    cues: tuple[str, ...] = ()
    link: str = ""  # The file that an index's line stands for.
    story: str = ""  # The key of the story that a progress log tells of.
    ties: Mapping[str, str] = {}  # Header keys that tie its record to that story's task.


def date_in(*texts: str) -> str:
    """The first date that one of `texts` holds, as it is written there."""
    return next((found[0] for text in texts if (found := re.search(DATE, text, re.I))), "")


def day_comes_first(dates: list[str]) -> bool | None:
    """Whether a file writes 05/02/2026 for February, where its other dates leave no doubt."""
    pairs = [(int(found[1]), int(found[2])) for date in dates if (found := re.match(r"(\d\d?)\D(\d\d?)\D\d{4}", date))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def created(entry: Entry, day_first: bool | None) -> str:
    """The entry's date in ISO 8601, or nothing when it has none. One that cannot be read is never guessed."""
    try:
        return parse_date(entry.date.replace("_", "-"), day_first) if entry.date else ""
    except Unreadable as error:
        raise Unreadable(error.reason, entry.line) from None


def type_under(headings: tuple[str, ...]) -> str:
    found = (name for heading in reversed(headings) for name, words in _TYPES if re.search(words, heading.lower()))
    return next(found, "fact")
