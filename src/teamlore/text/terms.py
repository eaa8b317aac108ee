"""Search terms. Records and queries go through the same steps, so punctuation can never be syntax.

An identifier or a path gives a term for the whole and one for each part. Scripts written without spaces
give a term for each pair of characters.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from teamlore.text.stem import stem

_LONGEST = 80
_REMEMBERED = 200_000
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_EDGES = "\"'`*_()[]{}<>.,;:!?"
_COMPOUND = r"[^\W_]+(?:[-_./\\:@]+[^\W_]+)*"
_LEVELS = tuple(str.maketrans(marks, " " * len(marks)) for marks in ("/\\", ".:@", "-_"))
_HUMPS = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+"


def indexed(text: str) -> str:
    """Every term of `text`, in order, with spaces between."""
    return " ".join(map(_known.__getitem__, text.split()))


def words(chunk: str) -> Iterator[tuple[str, float]]:
    """The lower-case words in a run of text without spaces, each with its share: a part counts for less."""
    plain = chunk.strip(_EDGES)
    if plain.isascii() and plain.isalpha() and (plain[1:].islower() or plain.isupper()):
        yield plain.lower()[:_LONGEST], 1.0
        return
    pieces = [chunk] if chunk.isascii() else re.split(f"([{_UNSPACED}]+)", _folded(chunk))
    for run in pieces[1::2]:
        yield from ((run[at : at + 2], 0.8) for at in range(len(run) - 1))
        yield from ((char, 1.0 if len(run) == 1 else 0.1) for char in run)
    for piece in pieces[::2]:
        if "'" in piece:
            piece = re.sub(r"(?<=\w)'(?:s\b)?", "", piece)
        if "+" in piece or "#" in piece:
            piece = re.sub(r"\b([cCfF])#", r"\1sharp", re.sub(r"\b([cC])\+\+", r"\1pp", piece))
        for compound in re.findall(_COMPOUND, piece):
            yield from _whole_and_parts(compound, 0, 1.0)


@lru_cache(maxsize=_REMEMBERED)
def term(word: str) -> str:
    return stem(word) if word.isascii() and word.isalpha() else word


def _whole_and_parts(compound: str, level: int, share: float) -> Iterator[tuple[str, float]]:
    if level < len(_LEVELS) and not compound.isalnum():
        parts = compound.translate(_LEVELS[level]).split()
        if parts == [compound]:
            yield from _whole_and_parts(compound, level + 1, share)
            return
        yield "".join(filter(str.isalnum, compound)).casefold()[:_LONGEST], share
        for part in (part for part in parts if any(map(str.isalnum, part))):
            yield from _whole_and_parts(part, level + 1, share * 0.8)
        return
    yield compound.casefold()[:_LONGEST], share
    humps = re.findall(_HUMPS, compound) if _may_have_humps(compound) else []
    if len(humps) > 1 and sum(map(str.isdigit, compound)) <= 4:
        yield from ((hump.lower(), share * 0.7) for hump in humps if len(hump) > 1)
    elif len(name := compound.rstrip("0123456789")) >= 3 and name != compound and name.isalpha():
        yield name.casefold()[:_LONGEST], share * 0.7


def _may_have_humps(word: str) -> bool:
    return word.isascii() and len(word) <= _LONGEST and not word.isdigit() and not (word.isalpha() and word.islower())


def _folded(text: str) -> str:
    """Text without accents, width variants or invisible characters."""
    import unicodedata

    bare = re.sub("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).replace("’", "'").replace("・", " ")


class _Known(dict[str, str]):
    """Prose repeats its words, so each distinct run of text is worked out once."""

    def __missing__(self, chunk: str) -> str:
        if len(self) > _REMEMBERED:
            self.clear()
        plain = chunk.strip(_EDGES)
        punctuated = plain != chunk and plain.isalpha()
        self[chunk] = found = self[plain] if punctuated else " ".join(term(word) for word, _ in words(chunk))
        return found


_known = _Known()
