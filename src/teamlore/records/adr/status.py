"""A record's status, from every place that can state one: fields, histories, its title and its banners."""

import re
from collections.abc import Iterable, Sequence

from teamlore.records.adr.fields import DATE, DayFirst, clean_title, date_in, is_blank, lines_of
from teamlore.records.adr.outline import Block, plain, unstruck
from teamlore.records.adr.phrases import ENDED, badge_status, clauses, said_of_itself, status_in
from teamlore.records.adr.sections import Section, find
from teamlore.records.adr.words import fold, is_status, statuses_in

_TAGS = (
    r"(?i:super[sc]eded(?: by [^\[\]():]*)?|deprecated|obsolete|retired|archived|rejected|withdrawn|abandoned|declined"
    r"|cancell?ed|reverted|revoked|proposed|draft|wip|on hold|pending|(?:in|under) review|not accepted)"
)
_CALLOUT = r"(?i)^(?:\W*\b(?:note|warning|important|caution|attention|danger|notice|info|update)\b)*\W*"
_ITSELF = r"(?i)this (?:adr|decision|record|document|proposal|page)\b|this is\b|(?:do not|don.t) "


def least(statuses: Iterable[str]) -> str:
    """Where the parts of a record disagree, the one that binds least wins. Nobody retires a record by accident."""
    found = list(statuses)
    ended = [status for status in found if status in ENDED]
    return next(iter(ended + [status for status in ("proposed", "accepted", "unknown") if status in found]), "")


def stated_status(sections: Sequence[Section]) -> str:
    """The status that a record's fields give it, `unknown` for one that cannot be read, or an empty string."""
    fields = [section.blocks[:30] for section in sections if section.role == "status"][:4]
    flags = [blocks[0].source for blocks in find(sections, "flag")]
    verdicts = [blocks[0].text for blocks in find(sections, "decision")[:1] if is_status(blocks[0].text)]
    others = [status for text in (*flags, *verdicts) if (status := status_in(text)) != "accepted"]
    return least((*map(_field, fields), *others))


def _field(blocks: Sequence[Block]) -> str:
    lines = [line for line in lines_of(blocks) if line]
    if lines and status_in(lines[0]) == "unknown":
        # Some teams keep the whole menu, and put their pick in bold.
        picks = [pick for block in blocks for pick in re.findall(r"\*\*([^*|/]+)\*\*", block.value or block.source)]
        lines[0] = picks[0] if len(picks) == 1 else lines[0]
    if status := _history(lines):
        return status
    stated = [block for block in blocks if not re.match(r"(?i)\W*(?:super[sc]edes|amends|replaces)", block.source)]
    source = " ".join(block.source for block in stated)
    if all(map(is_blank, lines)) and unstruck(source) != source and status_in(plain(unstruck(source))) == "accepted":
        return "deprecated"
    return badge_status(source, labelled=False) or ("" if blocks and not stated else "unknown")


def _history(lines: Sequence[str]) -> str:
    """The last entry wins: the newest by date, or else the lowest on the page."""
    entries = [(line, status) for at, line in enumerate(lines) if (status := _entry(line) if at else status_in(line))]
    dated = sorted((entry for entry in entries if date_in(entry[0])), key=lambda entry: date_in(entry[0]))
    if not entries or len(dated) == len(entries):
        return dated[-1][1] if dated else ""
    if dated and entries[0] not in dated:
        # A headline above a history is the present state, and the history may stop short of it.
        return least((entries[0][1], *(status for _, status in (dated[-1], entries[-1]) if status in ENDED)))
    return entries[-1][1]


def _entry(line: str) -> str:
    """A later line counts only where it is about the record's own state."""
    # A wrapped sentence may happen to start a line with "rejected", and "Approved by:" names people.
    wrapped = line[:1].islower() and not is_status(line)
    if wrapped or (re.match(r"(?i)\W*(?:proposed|approved|accepted|decided) by\b", line) and not date_in(line)):
        return ""
    parts = clauses(line)
    at = next((at for at, part in enumerate(parts[: 4 if re.search(DATE, line) else 2]) if said_of_itself(part)), None)
    if at is None or re.match(r"(?i)\W*(?:super[sc]edes|replaces|amends)\b", line):
        return ""
    status = said_of_itself(parts[at])
    if status != "accepted":
        return status
    return status_in(", ".join(parts[at:])) if not at or re.search(DATE, line) else ""


def tagged_status(source: str) -> str:
    """A title's tag, as in "[Deprecated] Use X" or "DRAFT: Use X". The bare word in a title is not one."""
    title = clean_title(plain(unstruck(source)))
    if fold(title) and not fold(clean_title(plain(source))):
        return "deprecated"
    shapes = rf"[\[(]({_TAGS})(?:[ ,:]+[\d-]+)?[\])]|^\W*({_TAGS})(?::| [-–—|] | ADR\b)|(?: [-–—|]|:) ({_TAGS})\W*$"
    tags = [match[match.lastindex or 0] for match in re.finditer(shapes, title)]
    tags += re.findall(rf"[\[(]({_TAGS})[\])]", plain(source))
    tags += [word for word in re.findall(rf"^\W*({_TAGS})\b", title) if word.isupper() and not title.isupper()]
    return least(map(status_in, tags))


def banner_status(blocks: Sequence[Block], *, in_log: bool = False) -> str:
    """What a notice or a badge above the record's first part says against it."""
    found = []
    for block in blocks[:12]:
        opens_part = block.role == "status" or (block.kind == "heading" and block.role not in ("", "date", "meta"))
        if opens_part and not block.value:
            break
        found.append(badge_status(block.source, labelled=True))
        if block.role in ("", "other") and block.kind != "row":
            found.append(_notice(re.sub(_CALLOUT, "", block.text), in_log or block.kind == "item"))
    return least(status for status in found if status != "accepted")


def _notice(text: str, among_fields: bool) -> str:
    for at, sentence in enumerate(re.split(r"(?<=[.!]) ", text)[:4]):
        opening = next(iter(clauses(sentence)), "")
        status = said_of_itself(opening)
        if re.match(_ITSELF, sentence):
            unsettled = re.search(r"(?i)\b(?:not (?:yet|been)|under (?:review|discussion)|in progress)\b", opening)
            if status or (unsettled and not re.search(r"(?i)implement|super[sc]e", opening)):
                return status or "proposed"
        elif status and not at:
            # "Rejected: Redis" names an option, and "Proposed: 2026-03-01" is a date.
            field = among_fields and not opening.isupper() and fold(opening) != fold(sentence)
            denied = re.search(r"(?i): *(?:no|false|n/?a|none|-)?\W*$", sentence)
            history = status == "proposed" and re.search(rf"(?i)\bby\b|{DATE}", sentence)
            if not field and not denied and not history:
                return status
    return ""


def filed_status(file: str) -> str:
    folder = file.lower().rpartition("/")[0].rpartition("/")[2]
    filed = re.fullmatch(rf"_?({_TAGS})s?", folder)
    return status_in(filed[1]) if filed else ""


def stated_date(sections: Sequence[Section], day_first: DayFirst) -> str:
    texts = (line for blocks in find(sections, "date") for line in lines_of(blocks[:3]))
    # "Superseded on ..." is when the record ended, not when it was made.
    statuses = (line for blocks in find(sections, "status") for line in lines_of(blocks[:4])[:4])
    openings = (re.split(r"(?i)super[sc]e|amend|review|updat|revis|revert|deprec", line)[0][:60] for line in statuses)
    begun = (text for text in openings if any(said[2] not in ENDED[1:] for said in statuses_in(text)[:1]))
    return next((date for group in (texts, begun) for text in group if (date := date_in(text, day_first))), "")
