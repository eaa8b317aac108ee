"""Each time that a lesson came up: a gotcha, a repeat of one, or a person's correction in a conversation."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from teamlore.conversations.corrections import reads_like_a_correction
from teamlore.memory import repeats
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.store.place import Place
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask
from teamlore.upkeep import history

_LONGEST = 400
_LONGEST_PROMPT = 600  # A longer one is a specification, or was written by a program.
_FEW_WORDS = 3
_LEAD_IN = (
    r"(?i)^(?:(?:no|nope|actually|again|ok|okay|also|and|but|hey|wrong|stop|ugh|remember|that(?:'s| is) (?:wrong"
    r"|not how we do (?:it|this|things)(?: here)?))(?:[,.!:]+| [-–—]+)(?: |$)"
    r"|(?:(?:as |like )?i(?:'ve| have)?(?: already)? (?:told you|said)(?: before| already)?(?: to| that)?|please"
    r"|from now on|going forward|in (?:the )?future|remember (?:that|to)|keep in mind(?: that)?)[,.!:]*(?: |$))+"
)
_ORDER = (
    r"(?i)(?:we )?(?:don'?t|do not|never|always|avoid|stop \w+ing)\b|(?:we )?use .*(?:\bnot|instead of|rather than) "
)
_THIS_ONCE = r"(?i)\b(?:yet|for now|this time|right now|today|never ?mind|worry|know|think|understand|bother)\b"
_POINTS = r"(?i)\b(?:this|that|it|these|those|them|here|there|one|anything)\b"


class Sighting(NamedTuple):
    at: str
    key: str  # A note's id, or a conversation's id and a turn.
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
    teaches = note.type in ("gotcha", "preference") or (note.type == "fact" and _corrects(note.title))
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


def in_conversations(index: Index) -> list[Sighting]:
    prompts = history.prompts(index, _LONGEST_PROMPT)
    said = [(row, turn, at, text) for row, turn, at, prompt in prompts for text in corrections(prompt)]
    held = index.at_rows({row for row, *_ in said})
    return [
        Sighting(at or talk.created, f"{talk.id}:{turn}", text, talk.session or talk.id, "", talk)
        for row, turn, at, text in said
        for talk in (held[row],)
    ]


def corrections(prompt: str) -> Iterator[str]:
    """The sentences of a prompt that say what to do from now on, without the words that lead up to them."""
    led = False
    for sentence in re.split(r"(?<=[.!?])\s+|\n", prompt.replace("’", "'").strip()):
        text = re.sub(_LEAD_IN, "", sentence := one_line(sentence)).strip(" .!")
        pointing = re.search(_POINTS, text) and len(text.split()) <= 2 * _FEW_WORDS
        corrects = _corrects(sentence) or _corrects(text) or (led and _corrects(f"No, {text}"))
        if corrects and len(text.split()) > 1 and not (pointing or text.endswith("?") or re.search(_THIS_ONCE, text)):
            yield one_line(mask(text), _LONGEST)
        led = not text


def is_order(sentence: str) -> bool:
    return bool(re.match(_ORDER, sentence))


def _corrects(sentence: str) -> bool:
    return is_order(sentence) or reads_like_a_correction(sentence)
