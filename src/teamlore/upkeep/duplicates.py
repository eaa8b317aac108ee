"""Notes that say the same thing in the same scope.

Merging two that differ would hide one from agents, so only what cannot change the meaning is ignored: emphasis,
"the", contractions, a capital, a full stop. Every other word and sign counts, and so does their order.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import islice

from teamlore.records.record import RETIRED, Record
from teamlore.upkeep.grouping import grouped

_LEAD_IN = re.compile(r"(?i)\A(?:(?:please|note|remember|gotcha|fyi|nb)(?: that)?[:,] +|(?:note|remember) that )+")
_TOKEN = re.compile(r"(?:```.*?```|`[^`]+`|\S)+", re.S)
_STOP = re.compile(r"(?<=[\w)`'\"])[.!]\Z")
_EMPHASIS = re.compile(r"(?<!\S)(\*\*?)(?=\w)([^*`/]*\w)\1(?![\w*/])")
_LONG_WORD = re.compile(r"\b\w{9,}")  # Longer than any that is ignored or spelled out.
_VERBS = "do does did is are was were has have must should would could"
_SPELLED_OUT = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "it's": "it is",
    **{f"{verb}n't": f"{verb} not" for verb in _VERBS.split()},
}
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"")


def groups(notes: Iterable[Record]) -> list[list[Record]]:
    """Each set of two or more that are alike, with the one to keep first.

    The order depends on nothing that a clone can change, so two never each archive the one that the other kept.
    A pin is the exception: tidy brings a pinned note back.
    """
    # Two `done` notes in the same words are the same job done twice.
    standing = (note for note in notes if note.status not in RETIRED and note.type != "done")
    return [sorted(group, key=_precedence) for some in _alike(standing, _outline) for group in _alike(some, words_of)]


def _alike(notes: Iterable[Record], key: Callable[[Record], object]) -> list[list[Record]]:
    return [group for group in grouped(notes, key).values() if len(group) > 1]


def _outline(note: Record) -> tuple[object, ...]:
    """What duplicates share and is quick to see. It tells most notes apart before their every word is read."""
    long_words = (word[0].lower() for word in islice(_LONG_WORD.finditer(_text(note)), 3))
    return note.source, note.type, note.task, note.is_muted, _scope(note), *long_words


def adds_to(kept: Record, other: Record) -> bool:
    """Whether a duplicate has something that agents would miss: a person's confirmation, or the only cues."""
    return (other.status == "accepted" != kept.status) or bool(other.cues and not kept.cues)


def words(text: str) -> tuple[tuple[str, ...], ...]:
    """The words of each sentence."""
    text = _LEAD_IN.sub("", unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY).strip())
    sentences: list[list[str]] = [[]]
    for token in _TOKEN.findall(_EMPHASIS.sub(r"\2", text)):
        word, opens = _STOP.sub("", token), not sentences[-1]
        # Only a sentence's first capital says nothing: `User` and `user` may be two things.
        word = word.lower() if opens and word[0].isalpha() and word[1:].islower() else word
        sentences[-1] += _SPELLED_OUT[word].split() if word in _SPELLED_OUT else [word]
        if _STOP.search(token):
            sentences.append([])
    return tuple(tuple(word for word in each if word != "the") for each in sentences if each)


def words_of(note: Record) -> tuple[tuple[str, ...], ...]:
    return words(_text(note))


def _text(note: Record) -> str:
    text = note.body if note.body.lstrip().startswith(note.title) else f"{note.title}\n{note.body}"
    return unicodedata.normalize("NFC", text)


def _scope(note: Record) -> tuple[str, ...]:
    """The order of globs matters only when one of them excludes."""
    return note.paths if any(glob.startswith("!") for glob in note.paths) else tuple(sorted(set(note.paths)))


def _precedence(note: Record) -> tuple[object, ...]:
    return not note.is_pinned, bool(note.owner), note.created, note.id
