"""Fit entries into a budget, and say what was left out."""

from collections.abc import Iterable, Mapping, Sequence

from teamlore.hints import Any
from teamlore.recall import wording
from teamlore.recall.wording import CLOSING, LATELY, OPENING, SECTIONS, Entry, quoted
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record
from teamlore.text.limits import TOKEN_BYTES, size, tokens
from teamlore.text.plain import one_line
from teamlore.tuples import NamedTuple

_TITLE = 100
_ALSO = "May also bear on this (titles only; read one with `teamlore show ID`):"


class Brief(NamedTuple):
    text: str = ""
    records: tuple[Record, ...] = ()
    omitted: int = 0
    whole: tuple[Record, ...] = ()  # Those given with more than their title.
    warnings: tuple[tuple[Record, RuledOut], ...] = ()
    on_subject: tuple[Record, ...] = ()  # What bears on the topic, also if the agent had it already.
    also: tuple[Record, ...] = ()  # The second tier, which is only named.

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "records": [record.to_json() for record in self.records],
            "also": [record.to_json() for record in self.also],
            "omitted": self.omitted,
        }


def pack(entries: Sequence[Entry], budget: int, *, more: int = 0, detail_first: int = 0) -> Brief:
    """Name as many entries as fit, in order, then spend what is left on their detail.

    `more` counts records that were left out already. The first `detail_first` entries get their reasons
    before any later one is named.
    """
    total = len(entries) + more
    if not total:
        return Brief()
    room = budget * TOKEN_BYTES - size(f"{OPENING}\n{CLOSING}")
    levels = _fit(entries, room, detail_first)
    if more or len(levels) < len(entries):
        levels = _fit(entries, room - size(_left_out(total)) - 1, detail_first)
    given = list(zip(entries, levels, strict=False))
    omitted = total - len(given)
    if not given:
        notes = (_left_out(omitted), f"{omitted} left out.", "")
        return Brief(next(note for note in notes if size(note) <= budget * TOKEN_BYTES), omitted=omitted)
    lines = [OPENING]
    for section in SECTIONS:
        texts = [entry.wordings[level] for entry, level in given if entry.section == section]
        lines += [section, *texts] if texts else []
    lines += [_left_out(omitted)] if omitted else []
    return Brief(
        "\n".join([*lines, CLOSING]),
        tuple(entry.record for entry, _ in given),
        omitted,
        tuple(entry.record for entry, level in given if level or entry.record.kind != "decision"),
        tuple((entry.record, entry.warning) for entry, _ in given if entry.warning),
    )


def leading(entries: Iterable[Entry], budget: int) -> list[Entry]:
    """The first entries, up to one that cannot fit however short they all are. The rest are never worded."""
    taken, room = [], budget * TOKEN_BYTES
    for entry in entries:
        taken.append(entry)
        if (room := room - size(entry.wordings[0])) < 0:
            break
    return taken


def remarked(entry: Entry, remarks: Mapping[str, str]) -> Entry:
    """With the remark for its record, if there is one, beside the title."""
    if not (remark := remarks.get(entry.record.id)):
        return entry
    lines = (wording.partition("\n") for wording in entry.wordings)
    return entry._replace(wordings=tuple(f"{first} ({remark}){newline}{rest}" for first, newline, rest in lines))


def in_tiers(
    entries: Sequence[Entry],
    named: Sequence[Record],
    budget: int,
    *,
    more: int,
    detail_first: int,
    remarks: Mapping[str, str],
) -> Brief:
    """Titles take room from longer wordings and further guides, but never from a record or its reason."""
    alone = pack(entries, budget, more=more, detail_first=detail_first)
    briefly = [each._replace(wordings=each.wordings[: 1 if each.record.kind == "guide" else 2]) for each in entries]
    for number in range(len(named), 0, -1):
        tail = "\n".join([_ALSO, *(_title(record, remarks) for record in named[:number]), ""])
        for wordings in (entries, briefly):
            made = pack(wordings, max(budget - tokens(tail), 0), more=more, detail_first=detail_first)
            opening = made.text.removesuffix(CLOSING) if made.records else f"{OPENING}\n"
            text = f"{opening}{tail}{CLOSING}"
            if _essence(made) >= _essence(alone) and tokens(text) <= budget:
                return made._replace(text=text, also=tuple(named[:number]))
    return alone


def _title(record: Record, remarks: Mapping[str, str]) -> str:
    short = record._replace(title=one_line(record.title, _TITLE), paths=())
    line = remarked(wording.entry(short, title_only=True), remarks).wordings[0]
    return line + ("" if record.is_rule else " (proposed, not in force)")


def _essence(brief: Brief) -> set[tuple[str, bool]]:
    """The records, those that have their reasons, and the nearest guide."""
    further = [each for each in brief.records if each.kind == "guide"][1:]
    tiers = ((brief.records, False), (brief.whole, True))
    return {(each.id, is_whole) for records, is_whole in tiers for each in records if each not in further}


def with_summary(brief: Brief, lines: Sequence[str], budget: int) -> Brief:
    """`brief`, with as many lines on recent work as its budget has room for."""
    text = brief.text if brief.records else "\n".join(filter(None, (OPENING, brief.text, CLOSING)))
    room, added = budget * TOKEN_BYTES - size(f"{text}{LATELY}\n"), []
    for line in (f"- {quoted(line, 240)}\n" for line in lines):
        if (room := room - size(line)) < 0:
            break
        added.append(line)
    if not added:
        return brief
    return brief._replace(text=f"{text.removesuffix(CLOSING)}{LATELY}\n{''.join(added)}{CLOSING}")


def _fit(entries: Sequence[Entry], room: int, detail_first: int) -> list[int]:
    """Which wording each of the leading entries gets."""
    levels: list[int] = []
    opened: set[str] = set()

    def lengthen(number: int, most: int) -> None:
        nonlocal room
        wordings = entries[number].wordings
        for level in range(min(most, len(wordings) - 1), levels[number], -1):
            if (cost := size(wordings[level]) - size(wordings[levels[number]])) <= room:
                levels[number], room = level, room - cost
                return

    for number, entry in enumerate(entries):
        cost = size(entry.wordings[0]) + 1 + (0 if entry.section in opened else size(entry.section) + 1)
        if cost > room:
            break
        room -= cost
        opened.add(entry.section)
        levels.append(0)
        if number < detail_first:
            # An ADR's longer reason would leave the records after it with none.
            lengthen(number, 1 if number or entry.record.source == "adr" else 2)
    for most in (1, 2, 3):
        for number in range(len(levels)):
            lengthen(number, most)
    return levels


def _left_out(number: int) -> str:
    return f"Left out: {number:,} more. To find them: `teamlore search WORDS`, then `teamlore show ID`."
