"""Each time that a lesson came up: a note that teaches it, or a repeat of one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from teamlore.memory import repeats
from teamlore.records.record import Record
from teamlore.store.place import Place
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask

_LONGEST = 400
_FEW_WORDS = 3
_ORDER = (
    r"(?i)(?:we )?(?:don'?t|do not|never|always|avoid|stop \w+ing)\b|(?:we )?use .*(?:\bnot|instead of|rather than) "
)


class Sighting(NamedTuple):
    at: str
    key: str  # The note's id.
    text: str
    session: str
    task: str
    record: Record

    @property
    def is_private(self) -> bool:
        return self.record.source == "private"

    def is_apart_from(self, other: "Sighting") -> bool:
        """Whether the two are from separate sessions or tasks. Where neither is known, another day will do."""
        known = [(a, b) for a, b in ((self.session, other.session), (self.task, other.task)) if a and b]
        if known:
            return any(a != b for a, b in known)
        if (self.session or self.task) and (other.session or other.task):
            return True
        return bool(self.at and other.at) and self.at[:10] != other.at[:10]


def is_lesson(note: Record) -> bool:
    teaches = note.type in ("gotcha", "preference") or (note.type == "fact" and is_order(note.title))
    return note.kind == "note" and note.is_here and note.status != "rejected" and teaches


def text_of(note: Record) -> str:
    rest = note.body.removeprefix(note.title) if len(note.title.split()) < _FEW_WORDS else ""
    return one_line(mask(f"{note.title} {rest}"[: 4 * _LONGEST]), _LONGEST)


def in_notes(place: Place, records: Iterable[Record]) -> list[Sighting]:
    first = {
        note.id: Sighting(note.created, note.id, text_of(note), note.session, note.task, note)
        for note in filter(is_lesson, records)
    }
    again = (
        first[each.note]._replace(at=each.at, session=each.session, task=each.task)
        for each in (repeats.every(place) if first else ())
        if each.note in first
    )
    return [*first.values(), *again]


def is_order(sentence: str) -> bool:
    return bool(re.match(_ORDER, sentence))
