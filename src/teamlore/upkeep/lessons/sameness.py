"""Do two sentences teach one lesson?

Shared words say that they do, unless the two name different things, give different numbers, or plainly pull different
ways. That is a guess, so a person still reads all that is joined.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from teamlore.recall.likeness import accounted
from teamlore.recall.query import Query, parse
from teamlore.recall.words import EMPTY, EVERYDAY, synonyms, thesaurus
from teamlore.text.terms import indexed, term, words


class Bar(NamedTuple):
    """How much of each sentence the other must account for."""

    closer: float
    both: float  # The two shares added up.


SAME, NEARLY = Bar(0.58, 1.05), Bar(0.48, 0.85)
_PLENTY, _PER_MISSING_WORD = 4, 0.08
_GLANCE = 0.4
_BY_A_CUE = 0.5
_SHORT_PHRASE = 2
_NUMBERS = {"two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "ten": "10", "thirty": "30", "sixty": "60"}
_WORD = r"`[^`]+`|\w+(?:[-_./:'’]\w+)*"
# How a lesson is told, which says nothing of what it is.
_PADDING = (
    r"(?i)\b(?:gotcha|beware|careful|watch out|heads up|remember|forget|make sure|be sure|note that|turns out"
    r"|avoid|prefer|requires?|required|please)\b"
)
_GOES_WRONG = r"(?i)\b(?:breaks?|broke|broken|crash(?:es|ed)?|blows? up|errors? out|failures?)\b"
_CLAUSE_BREAK = r"[,;:.](?:\s|$)|\b(?=(?:if|when|unless|because|so|but|or)\b)"
_DENIAL = r"\b(?:not|never|no|cannot|stop|avoid|instead of|rather than)\b|n['’]t\b"
_OPPOSITES = (("before", "after"), ("enable", "disable"))


class Lesson:
    """A sentence, read once however often it is compared."""

    def __init__(self, text: str, cues: Sequence[str] = ()) -> None:
        self.text, self._cues = text, cues
        self._said = re.sub(_GOES_WRONG, "fails", re.sub(_PADDING, ",", text))
        chunks = [[word for word, _ in words(chunk) if word not in EMPTY] for chunk in self._said.split()]
        self.words = [word for chunk in chunks for word in chunk]
        self.terms = list(dict.fromkeys(map(term, self.words)))
        # The terms of each word that says something: the whole, and then the parts of a name.
        self.units = list(dict.fromkeys(tuple(map(term, chunk)) for chunk in chunks if chunk))

    def glimpses(self, other: "Lesson") -> bool:
        """Whether it seems to say enough of the other's words for the two to be weighed. Most pairs stop here."""
        run_together = "".join(self.words)  # So that "lock file" holds "lockfile".
        seen = [each for each in other.terms if each in self._alike or (len(each) > 4 and each in run_together)]
        return len(seen) >= _GLANCE * len(other.units)

    @cached_property
    def _alike(self) -> set[str]:
        return set(self.terms).union(*(thesaurus().get(each, ()) for each in self.terms))

    @cached_property
    def query(self) -> Query:
        return parse(self._said)

    @cached_property
    def cues(self) -> set[str]:
        return set(indexed(" ".join(self._cues)).split())

    @cached_property
    def reach(self) -> set[str]:
        """Every term that it could account for."""
        terms = self.query.with_pairs()
        return {*terms, *self.cues}.union(*map(synonyms, terms))

    @cached_property
    def wording(self) -> list[str]:
        found = re.findall(_WORD, self._said.lower())
        return [term(word.strip("`")) for word in found if word not in ("a", "an", "the")]

    @cached_property
    def numbers(self) -> set[str]:
        found = re.findall(r"\d+(?:[.,]\d+)*|[a-z]+", self.text.lower())
        spelled = (_NUMBERS.get(word, word) for word in found)
        return {word.replace(",", "").lstrip("0") for word in spelled if word[0].isdigit()} - {""}

    @cached_property
    def denied(self) -> set[str]:
        """The terms after a "not", but for those that another clause affirms. A condition denies nothing."""
        affirmed, denied = set[str](), set[str]()
        for clause in re.split(_CLAUSE_BREAK, self.text.lower()):
            if clause.startswith(("if ", "when ", "unless ")):
                continue
            if len(parts := re.split(_DENIAL, clause, maxsplit=1)) == 1:
                affirmed.update(parse(clause).weights)
            else:
                denied.update(parse(parts[1]).weights)
        return denied - affirmed - self.numbers

    @cached_property
    def kinds(self) -> set[tuple[str, str, bool]]:
        """Which one of a kind it speaks of, as in "the staging database", and whether "the" makes that sure."""
        found = re.findall(r"(?:\b(the|our) |^)(?=(?!the |our )([\w-]+) (\w+))", self.text.lower())
        return {
            (term(which.replace("-", "")), term(kind), bool(sure)) for sure, which, kind in found if kind not in EMPTY
        }

    @cached_property
    def names(self) -> list[set[str]]:
        """The terms of each product, file or identifier that it names."""
        found = []
        for word in re.finditer(_WORD, self.text):
            weights = parse(word[0]).weights
            opens = not re.search(r"\w[ ,]*$", self.text[: word.start()])
            capital = word[0][0].isupper() and (not opens or max(weights.values(), default=0) > 0.85)
            if weights and (capital or re.search(r"[`_./]|\w[A-Z]", word[0])):
                found.append(set(weights))
        return found


def same(a: Lesson, b: Lesson, bar: Bar = SAME) -> bool:
    if not (a.glimpses(b) or b.glimpses(a)):
        return False
    (share_a, words_a), (share_b, words_b) = _share(a, b), _share(b, a)
    shared, closer = min(words_a, words_b), max(share_a, share_b)
    # Two or three words may be no more than the subject, so they must be nearly all that one of the two says.
    needed = bar.closer + _PER_MISSING_WORD * max(0, _PLENTY - shared)
    enough = shared > 1 or min(share_a, share_b) > 0.99
    return enough and closer >= min(needed, 0.99) and share_a + share_b >= bar.both and not differ(a, b)


def _share(one: Lesson, other: Lesson) -> tuple[float, int]:
    """How much of `one` the other says too, and in how many words."""
    known, cued = accounted(one.query, other.query), other.cues
    said, whole, words = 0.0, 0.0, 0
    for terms in one.units:
        shares = [known.get(each) or _BY_A_CUE * (each in cued) for each in terms]
        share = max(shares[0], sum(shares[1:]) / max(1, len(shares) - 1))
        # A rare name would outweigh all that is said about it.
        weight = max(one.query.weights.get(each, 0) for each in terms) ** 0.5
        said, whole, words = said + weight * share, whole + weight, words + (share > _BY_A_CUE)
    return said / (whole or 1), words


def differ(a: Lesson, b: Lesson) -> bool:
    """Whether something shows them to be two lessons, however much they share."""
    if (a.numbers - b.numbers and b.numbers - a.numbers) or _opposes(a, b) or _opposes(b, a):
        return True
    own_a, own_b = _own_terms(a, b), _own_terms(b, a)
    if _names_its_own(a, own_a) and _names_its_own(b, own_b):
        return True
    for _, kind, sure in (each for each in a.kinds if each[0] in own_a):
        if any(kind == its_kind and other in own_b and (sure or its) for other, its_kind, its in b.kinds):
            return True
    return _is_one_form(a, b, own_a, own_b)


def _own_terms(one: Lesson, other: Lesson) -> set[str]:
    return {each for each, share in accounted(one.query, other.query).items() if not share}


def _opposes(one: Lesson, other: Lesson) -> bool:
    """Whether `one` denies what the other says, or has the opposite word."""
    both_deny = not other.denied.isdisjoint(one.denied.union(*map(synonyms, one.denied)))
    if one.denied and one.denied <= other.reach and not both_deny:
        return True
    # "Lint before a push" and "push after a lint" agree, so the same thing must follow each word.
    return any(_following(one, word, opposite) & _following(other, opposite, word) for word, opposite in _OPPOSITES)


def _following(lesson: Lesson, word: str, opposite: str) -> set[str]:
    """The terms after `word` in its clause. A sentence that has the opposite too takes no side."""
    if word not in lesson.text.lower() or opposite in lesson.text.lower():
        return set()
    rest = lesson.text.lower().partition(word)[2]
    return set(parse(re.split(_CLAUSE_BREAK, rest)[0]).weights)


def _names_its_own(lesson: Lesson, own: set[str]) -> bool:
    return any(len(name & own) * 2 >= len(name) for name in lesson.names)


def _is_one_form(a: Lesson, b: Lesson, own_a: set[str], own_b: set[str]) -> bool:
    """The same words around another subject ("The billing tests need Redis"), or with two of them exchanged."""
    start = _agreeing(a.wording, b.wording)
    end = _agreeing(a.wording[start:][::-1], b.wording[start:][::-1])
    one, other = a.wording[start : len(a.wording) - end], b.wording[start : len(b.wording) - end]
    if len(one) > 2 and one == other[-1:] + other[1:-1] + other[:1]:
        return one[1:-1] not in (["and"], ["or"])
    if max(len(one), len(other)) > min(_SHORT_PHRASE, start + end):
        return False
    said_a, said_b = (
        [word for word in phrase if word in own or not own.isdisjoint(parse(word).weights)]
        for phrase, own in ((one, own_a), (other, own_b))
    )
    return bool(said_a and said_b) and not {*said_a, *said_b} <= EVERYDAY


def _agreeing(a: Sequence[str], b: Sequence[str]) -> int:
    """How many words the two start with alike."""
    return next((at for at, (one, other) in enumerate(zip(a, b, strict=False)) if one != other), min(len(a), len(b)))
