"""Rank the turns of conversations.

An answer seldom repeats its question's words, so a turn also draws on the turns around it and on its session.
"""

from collections import Counter
from collections.abc import Mapping
from heapq import nlargest
from math import log

from teamlore.recall import turn_queries
from teamlore.recall.query import Query
from teamlore.recall.rank import Scored, best_terms, worth_of
from teamlore.recall.turn_queries import Said
from teamlore.store.index import Index
from teamlore.store.schema import TURNS

_SHORTLIST = 200
_AROUND = {-2: 0.4, -1: 0.7, 1: 0.5, 2: 0.3}  # How much of a term in a nearby turn counts, by its distance.
_SESSION = 0.5
_SPEAKER = 1.5
_DAY = 0.7
_TOOL = 0.6
_LOOK_UP = 2
_USUAL_TURN = 30
_HALF_WORTH = 0.6
_MEANING, _UNRELATED = 1.5, 0.3
_PRIOR = 0.1  # People talk in everyday words, so a word's rarity in technical writing says less here.


def rank_turns(index: Index, query: Query, limit: int, meaning: Mapping[int, float] | None = None) -> list[Scored]:
    meaning = meaning or {}
    frequencies = index.frequencies(TURNS, query.with_pairs())
    worth = worth_of({term: weight**_PRIOR for term, weight in query.with_pairs().items()}, frequencies)
    total = frequencies.pop("", 0)
    said = _shortlist(index, best_terms(worth, frequencies, total), meaning, limit)
    speakers = {term for each in said.values() if each.role != "tool" for term in each.speaker.split()} & set(worth)
    # A speaker's name says who spoke. In the text it is mostly the other person being greeted.
    topic = {term: value for term, value in worth.items() if term not in speakers} or worth
    own = {row: _gains(each.text, topic) for row, each in said.items()}
    scores = {row: _score(each, _with_neighbours(each, said, own), topic, meaning) for row, each in said.items()}
    best: dict[int, float] = {}
    for row, score in scores.items():
        best[said[row].session] = max(score, best.get(said[row].session, 0))
    ranked = []
    for row, score in scores.items():
        each = said[row]
        named = not speakers.isdisjoint(each.speaker.split())
        # A word or two is looked up. Only a question is answered by a turn that has none of its words.
        holds = own[row] or meaning.get(row, 0) > _UNRELATED or (named and topic is worth)
        if each.text and (holds or (score and len(query.weights) > _LOOK_UP)):
            score = (score + _SESSION * best[each.session]) / (1 + _SESSION) * (1 + 0.05 * log(1 + len(each.text) / 50))
            score *= _trust(each, speakers)
            ranked.append(Scored(row, score / query.spread, 0, tuple(own[row]), meaning=meaning.get(row)))
    return sorted(ranked, key=lambda scored: (-scored.score, scored.row))[:limit]


def _shortlist(index: Index, terms: list[str], meaning: Mapping[int, float], limit: int) -> dict[int, Said]:
    """The turns that match in words or in meaning, and those around them."""
    rows = turn_queries.matching(index, terms, _SHORTLIST + 2 * limit)
    nearest = nlargest(_SHORTLIST // 4 + limit, meaning, meaning.__getitem__)
    rows += [row for row in nearest if meaning[row] > _UNRELATED]
    return turn_queries.at_rows(index, {row + step for row in rows for step in (0, *_AROUND)})


def _with_neighbours(turn: Said, said: Mapping[int, Said], own: Mapping[int, dict[str, float]]) -> dict[str, float]:
    gains = dict(own[turn.row])
    for step, share in _AROUND.items():
        if (near := said.get(turn.row + step)) and near.session == turn.session:
            for term, gain in own[near.row].items():
                lesser, greater = sorted((gains.get(term, 0), share * gain))
                gains[term] = greater + 0.15 * lesser
    return gains


def _score(turn: Said, gains: Mapping[str, float], topic: Mapping[str, float], meaning: Mapping[int, float]) -> float:
    for_day = _DAY * sum(topic.get(term, 0) for term in turn.day.split())
    for_meaning = _MEANING * max(0, meaning.get(turn.row, 0) - _UNRELATED)
    return sum(gains.values()) + for_day + for_meaning


def _trust(turn: Said, speakers: set[str]) -> float:
    """A tool's output counts for less, and so does anyone but the speakers that the query names."""
    trust = _TOOL if turn.role == "tool" else 1.0
    if speakers and speakers.isdisjoint(turn.speaker.split()):
        trust *= 1 / _SPEAKER
    return trust


def _gains(text: str, worth: dict[str, float]) -> dict[str, float]:
    terms = text.split()
    half = _HALF_WORTH * (0.75 + 0.25 * len(terms) / _USUAL_TURN)
    return {
        term: worth[term] * count / (count + half) for term, count in Counter(filter(worth.__contains__, terms)).items()
    }
