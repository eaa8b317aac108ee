"""A record's title, dates, authors and tags."""

import re
from collections.abc import Callable, Iterable, Sequence

from teamlore.errors import Unreadable
from teamlore.records.adr.outline import Block, plain
from teamlore.records.adr.sections import Section, find
from teamlore.records.adr.words import fold
from teamlore.text.dates import parse_date
from teamlore.text.plain import one_line

ID = (
    r"(?:(?:[A-Z]{2,8}[-_])?(?i:m?adr|agdr|[a-z]?dr|dec|decision(?: record)?|architecture decision record|ad)"
    r"[-_ #:]{0,3}(?:[A-Za-z]{1,12}-)?|[A-Z]{1,4}-(?=0)|D-?)\d+(?:[-.]\d+)*[a-z]?\b"
)
NUMBER = r"#?\d{1,4}(?:\.\d+)*(?:[.:)](?!\d)| [-–—|] )|0\d+[-_ ]|\d{1,2}\.\d{1,2} (?=[A-Z])|\[\d{1,4}\]"
DATE = (
    r"(?<!\d)(?:\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[日일]?|\d\d?[-/.]\d\d?[-/.]\d{4}|(?:19|20)\d{6}"
    r"|\d\d?(?:st|nd|rd|th|er|\.)?[ /-](?:of |de )?[^\W\d]{3,10}[.,]?[ /-](?:de )?\d{4}"
    r"|\d{4}[ /-][^\W\d]{3,10}[ /-]\d\d?"
    r"|\b[^\W\d]{3,10}\.?[ -]\d\d?(?:st|nd|rd|th)?,?[ -]\d{4})(?!\d)"
)
_KIND = (
    r"(?i)^(?:title|m?adr|decision(?: record)?|architectur(?:e|al) decision record(?: \(adr\))?)"
    r"(?: ?[:–—-] |$)|^\[adr\] "
)
_NOTHING = ("", "n a", "na", "none", "null", "nil", "no", "nothing", "not applicable", "false")
_TITLE_BYTES = 300

DayFirst = Callable[[], bool | None]


def is_blank(text: str) -> bool:
    return fold(text) in _NOTHING


def clean_title(text: str) -> str:
    """A heading without its number or id."""
    text = re.sub(_KIND, "", text)
    text = re.sub(rf"^[\[(]?(?:{ID}|{NUMBER})[\])]?[ .:：|–—-]*", "", text)
    return one_line(re.sub(r"^(?i:title|decision): | \{#[^{}]*\}$", "", text), _TITLE_BYTES)


def title_from_name(name: str) -> str:
    words = clean_title(re.sub(r"^\d[\d_.-]*", "", name)).replace("-", " ").replace("_", " ").strip() or name
    return one_line(words[:1].upper() + words[1:], _TITLE_BYTES)


def lines_of(blocks: Iterable[Block]) -> list[str]:
    """Each line that stands: an unticked box does not."""
    lines = (line for block in blocks for line in (block.value or block.source).split("\n"))
    ticked = (re.sub(r"(?:\[ ?\](?!\()|[☐⬜])[^\[☐⬜☑☒✅]*|\[[xX]\](?!\()", "", line) for line in lines)
    return [text for line in ticked if (text := plain(line))]


def date_in(text: str, day_first: DayFirst = lambda: None) -> str:
    """The first date in `text`, as its writer's calendar showed it."""
    for spelled in re.findall(DATE, text):
        ambiguous = re.fullmatch(r"(?:0?\d|1[0-2])([-/.])(?:0?\d|1[0-2])[-/.]\d{4}", spelled)
        order = day_first() if ambiguous else None
        try:
            # Where dates are written with dots, the day comes first.
            return parse_date(spelled, True if order is None and "." in spelled else order)
        except Unreadable:
            if ambiguous:
                break
    return ""


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What the dates with only one reading show, if they agree."""
    pairs = (pair for text in texts for pair in re.findall(r"\b([0-3]?\d)[-/.]([0-3]?\d)[-/.](?:19|20)\d\d\b", text))
    votes = {int(first) > 12 for first, second in pairs if (int(first) > 12) != (int(second) > 12)}
    return votes.pop() if len(votes) == 1 else None


def names_under(sections: Sequence[Section], role: str) -> tuple[str, ...]:
    """The authors or the tags."""
    lines = next((lines_of(blocks[:12]) for blocks in find(sections, role)), [])
    names = (one_line(name.strip(" \"'[]{}`#"), 80) for line in lines for name in re.split(r"[,;，、]| (?=#)", line))
    return tuple(dict.fromkeys(name for name in names if not is_blank(name)))[:20]
