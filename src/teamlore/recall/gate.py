"""Decide which ranked records are worth an agent's attention. Often none is."""

from collections.abc import Collection
from math import log10

from teamlore.recall.query import Query
from teamlore.recall.rank import Scored
from teamlore.recall.words import CHORES
from teamlore.tuples import NamedTuple

MOST = 5
THRESHOLDS = {"quiet": 0.7, "balanced": 0.57, "eager": 0.38}
_ASSENT = ("y ", "yes ", "yep ", "yeah ", "ok ", "okay ", "sure ", "fine ", "lgtm ", "go ", "please do ", "continue ")
_CHORE = 0.6
_NEARBY = 1.25
_FEWEST, _USUAL_CROWD, _CROWDING = 5, (30, 100), 0.35
_USUAL_RULES = (30, 300)  # A year's worth of decisions must not raise the bar for any one of them.
_COVERAGE, _LEAST_MASS = 0.7, 0.5
_BESIDE_BEST = 0.5
_LENGTH = 0.5  # Long decisions share most words, so each scores low. This is made up for each tenfold length.
_STRICTER, _HANDFUL = 1.15, 10  # Among more than a handful, a rule that only just passes is named and not given.
_NAMED_OPTION = 0.7  # Naming a ruled-out option is strong evidence, so less else is needed.


class Judged(NamedTuple):
    scored: Scored
    relevance: float
    passes: bool
    may_warn: bool
    is_sure: bool


def is_small_talk(query: Query) -> bool:
    """A go-ahead such as "yes, send it" says nothing new about what the work is."""
    opening = query.text.lstrip()[:12].lower().replace(",", " ").replace(".", " ").replace("!", " ")
    return not query.weights or (query.mass < 1 and f"{opening} ".startswith(_ASSENT))


def judge(ranked: list[Scored], query: Query, gate: str = "balanced", nearby: Collection[int] = ()) -> list[Judged]:
    """The most relevant first. `nearby` are the rows of the records for the files being worked on."""
    scale = 1 if CHORES.isdisjoint(query.weights) else _CHORE
    needed = THRESHOLDS[gate]
    found = []
    for each in ranked:
        # The more records there are, the better the best chance match.
        crowd = max(_FEWEST, each.crowd)
        few, many = _USUAL_RULES if each.shelf == "decisions" else _USUAL_CROWD
        crowding = 1 + _CROWDING * log10(min(1, crowd / few) * max(1, crowd / many))
        relevance = each.score * scale * (_NEARBY if each.row in nearby else 1) / crowding
        is_sure = crowd <= _HANDFUL or relevance >= _STRICTER * needed
        if each.shelf == "decisions":
            relevance *= 1 + _LENGTH * log10(each.length)
        if each.coverage >= _COVERAGE and query.mass >= _LEAST_MASS and scale == 1:
            # Holding most of the prompt is evidence even when every other record holds the same words.
            relevance, is_sure = max(relevance, THRESHOLDS["balanced"] + 0.01 * each.score), True
        found.append(Judged(each, relevance, False, each.names_option and relevance >= _NAMED_OPTION * needed, is_sure))
    found.sort(key=lambda each: -round(each.relevance, 9))
    least = max(needed, found[0].relevance * _BESIDE_BEST) if found else needed
    return [each._replace(passes=each.relevance >= least) for each in found]
