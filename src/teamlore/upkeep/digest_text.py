"""What a digest says. Nothing here reads the clock, the machine or the person, so every clone says the same."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from teamlore.memory import closing_message
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.text.ids import derived_id
from teamlore.text.plain import count, one_line
from teamlore.text.secrets import mask
from teamlore.upkeep.days import Calendar
from teamlore.upkeep.grouping import grouped
from teamlore.upkeep.inventory import finished_at, turns_of

AUTHOR = "teamlore"
_LINES = 30
_MOST_LINKS = 3000  # However long their ids, this many fit in a record.
_MONTH_LINES = 6
_TITLE_BYTES, _DETAIL_BYTES = 140, 160
# What each sort of member is called on its line and in a count, the weightiest first.
_SORTS = {
    "Finished": "finished task",
    "Done": "done note",
    "Answered": "answered question",
    "Dismissed": "dismissed task",
    "Handed off": "handoff",
    "Talked": "conversation",
}
_LABELS = {"task": "Finished", "note": "Done", "question": "Answered", "handoff": "Handed off", "session": "Talked"}
# A formatter may put a backslash before a bracket or an underscore.
_LINK = re.compile(r"\[((?:[\w.-]|\\_){1,64})\\?\]")
Daily = tuple[date, Sequence[Record], Record]  # A day, its members and its digest.


class Account(NamedTuple):
    """A day in an agent's words."""

    agent: str
    text: str


def in_order(members: Iterable[Record], calendar: Calendar) -> tuple[Record, ...]:
    weight = list(_SORTS).index
    ordered = sorted(members, key=lambda each: (weight(_label(each)), calendar.moment(finished_at(each)), each.id))
    return tuple(ordered[:_MOST_LINKS])


def of_day(day: date, members: Sequence[Record], account: Account | None = None) -> Record:
    parts = [
        f"An observation by {account.agent}, which no person has checked: {account.text}" if account else "",
        "\n".join(f"- {line(member, detail=True)}" for member in members[:_LINES]),
        f"Also: {' '.join(f'[{member.id}]' for member in members[_LINES:])}" if members[_LINES:] else "",
    ]
    return _digest(day.isoformat(), day, members, parts, account.agent if account else AUTHOR)


def of_quarter(name: str, days: Sequence[Daily]) -> Record:
    parts, everyone = [], list[Record]()
    for month, its_days in grouped(days, lambda daily: daily[0].isoformat()[:7]).items():
        members = [member for _, some, _ in its_days for member in some]
        everyone += members
        parts += [
            f"## {month}: {tally(members)}",
            "\n".join(f"- {line(member)}" for member in highlights(members, _MONTH_LINES)),
            "Day by day: " + ", ".join(f"{day.day} [{digest.id}]" for day, _, digest in its_days),
        ]
    return _digest(name, days[-1][0], everyone, parts, AUTHOR)


def highlights(members: Sequence[Record], most: int) -> list[Record]:
    """The weightiest sorts. Of a sort that does not all fit, some from each part of the period."""
    chosen, by_label = list[Record](), grouped(members, _label)
    for label in _SORTS:
        alike = list({each.title: each for each in by_label[label]}.values())
        room = min(most - len(chosen), len(alike))
        chosen += [alike[number * len(alike) // room] for number in range(room)]
    return chosen


def line(member: Record, *, detail: bool = False) -> str:
    more = plain(_ending(member), _DETAIL_BYTES) if detail else ""
    return f"{_label(member)}: {plain(member.title, _TITLE_BYTES)}{f' → {more}' if more else ''} [{member.id}]"


def tally(members: Iterable[Record]) -> str:
    numbers = Counter(map(_label, members))
    return ", ".join(count(numbers[label], noun) for label, noun in _SORTS.items() if numbers[label])


def linked(digest: Record) -> set[str]:
    return {name.replace("\\", "") for name in _LINK.findall(digest.body)}


def is_by_agent(digest: Record) -> bool:
    """Whether an agent wrote part of it."""
    return digest.author != AUTHOR


def _digest(period: str, day: date, members: Iterable[Record], parts: Iterable[str], author: str) -> Record:
    title, body = f"{period}: {tally(members)}", "\n\n".join(filter(None, parts))
    digest = Record("", "digest", title, "active", created=day.isoformat(), author=author, body=body)
    digest = digest._replace(extra={"period": period})
    return digest._replace(id=derived_id(record_format.write(digest)))


def _label(member: Record) -> str:
    return "Dismissed" if member.status == "dismissed" else _LABELS[member.kind]


def _ending(member: Record) -> str:
    """How it came out."""
    if member.kind != "session":
        return member.answer or member.outcome
    replies = (turn.text for turn in reversed(turns_of(member)) if turn.role == "assistant" and turn.text.strip())
    return closing_message.parts(next(replies, "")[:4000])[0]


def plain(text: str, limit: int | None = None) -> str:
    """A member's words, unable to pass for a link to another. A hand-written file may hold a secret."""
    return one_line(mask(one_line(text)), limit).replace("[", "(").replace("]", ")")
