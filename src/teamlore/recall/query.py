"""A prompt or a search, as weighted terms."""

from collections.abc import Sequence
from functools import lru_cache

from teamlore.recall.words import EMPTY, synonyms, weight
from teamlore.text.terms import term, words
from teamlore.tuples import NamedTuple

_EMPTY_WEIGHT = 0.05
_PASTED_WEIGHT = 0.6
_FEW_LINES = 2
_MOST_PASTED = 8
_LONG = 12  # The mass from which a prompt is mostly background.
_SUBJECT = 1.35


class Query(NamedTuple):
    text: str
    weights: dict[str, float]  # From 0 to 1: how much each term says, before the store is consulted.
    pairs: dict[tuple[str, str], str]  # Neighbouring terms, and the term that they make as one word.
    mass: float  # How much it says in all.

    @property
    def spread(self) -> float:
        """A longer prompt meets more words by chance, so its scores are divided by this."""
        return float(max(1.0, self.mass) ** 0.2 * max(1.0, self.mass / _LONG) ** 0.25)

    @property
    def has_subject(self) -> bool:
        """Whether its words say what it is about. Those of "Which approach do you prefer?" do not."""
        return self.mass >= _SUBJECT

    @property
    def typed(self) -> str:
        """The text without what was pasted into it, unless that is all there is."""
        lines = self.text.split("\n")
        return (
            "\n".join(line for line in lines if len(lines) <= _FEW_LINES or not _is_pasted(line)).strip() or self.text
        )

    def with_pairs(self) -> dict[str, float]:
        return {joined: weight(joined) for joined in self.pairs.values()} | self.weights


@lru_cache(maxsize=64)
def parse(text: str, *, keep_empty: bool = False) -> Query:
    """`keep_empty` keeps words such as "not" and "why", for a search that has no others."""
    weights: dict[str, float] = {}
    pairs: dict[tuple[str, str], str] = {}
    typed: set[str] = set()
    lines = text.split("\n")
    for line in lines:
        previous, scale = "", _PASTED_WEIGHT if len(lines) > _FEW_LINES and _is_pasted(line) else 1
        for chunk in line.split():
            found = list(words(chunk))
            for word, share in found:
                if keep_empty or word not in EMPTY:
                    stem = term(word)
                    worth = scale * share * (_EMPTY_WEIGHT if word in EMPTY else weight(stem))
                    weights[stem] = max(worth, weights.get(stem, 0))
                    if scale == 1:
                        typed.add(stem)
            word = found[0][0] if len(found) == 1 and found[0][0] not in EMPTY and scale == 1 else ""
            if previous and word:
                pairs[term(previous), term(word)] = term(previous + word)
            previous = word if chunk[-1].isalnum() else ""
    # A log is mostly numbers and names that no record holds, so its length is not held against the request.
    mass = sum(weights[stem] for stem in typed)
    return Query(text, weights, pairs, mass + min(sum(weights.values()) - mass, _MOST_PASTED))


@lru_cache(maxsize=256)
def _said(text: str) -> dict[str, str]:
    return {term(word): word for chunk in text.split() for word, _ in words(chunk)}


def spelled(query: Query, terms: Sequence[str]) -> tuple[str, ...]:
    """Matched terms as the query's own words. One that matched by a synonym is marked with `~`."""
    said = _said(query.text)
    said = said | {
        joined: f"{said[first]} {said[second]}" for (first, second), joined in query.pairs.items() if joined not in said
    }
    found = [said[each] for each in terms if each in said]
    near = [f"~{said[own]}" for each in terms if each not in said for own in query.weights if each in synonyms(own)]
    return tuple(dict.fromkeys([*found, *(word for word in near if word[1:] not in found)]))


def _is_pasted(line: str) -> bool:
    """Whether a line reads as a log or as code. Its words say less than those that the person typed."""
    return line.startswith(("  ", "\t")) or sum(map(line.count, "0123456789:/=_()[]{}<>")) > len(line) / 10
