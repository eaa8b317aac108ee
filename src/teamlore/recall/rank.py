"""Score records against a query. Every way in, hooks included, ranks with this code.

FTS5's own BM25 is zero for a word that half the records share, and so for every word of a store's first
record. Here a word's worth falls as more records hold it, but never to nothing.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from math import inf, log

from teamlore.recall.query import Query
from teamlore.recall.words import synonyms, weight
from teamlore.store.index import Index, Match, Where
from teamlore.store.schema import SHELVES, shelf_of
from teamlore.tuples import NamedTuple

_SHORTLIST = 16
_MOST_TERMS = 32
_LEAST_POSTINGS = 1500
_UNSEEN_RECORDS = 30  # A small store is judged as if it had this many more records, on other topics.
_LEAST_RARITY = 0.15
_RARE_RULE = 100  # A word that one decision in so many holds is as rare as any, so growth alone mutes no old rule.
_HALF_WORTH = 1.2  # The mentions at which a term gives half of its worth.
_USUAL_BODY = 250  # Characters of terms. A longer body's mentions count for less.
_IN_PASSING, _TELLING = 0.2, 0.7  # A long record holds most words, so one mention must be of a telling one.
_SYNONYM = 0.8
_WITH_SYNONYMS = 16  # How many of a long prompt's terms get them.
_PAIR, _PAIR_SHARE = 0.1, 0.2  # What two terms gain by standing side by side in both texts.
_MEANING, _UNRELATED = 2.0, 0.23  # The weight of closeness in meaning, and the closeness that says nothing.


class Fields(NamedTuple):
    """What one mention counts for, in each of a record's fields."""

    title: float
    cues: float
    options: float
    body: float


# Cues say what a record is about, so beside them a word in its reason is more likely there by chance.
_PLAIN, _BESIDE_CUES = Fields(2.5, 2.5, 3.0, 1.0), Fields(2.0, 2.5, 3.0, 0.4)


class Scored(NamedTuple):
    row: int
    score: float  # Comparable between queries, so that a gate can be set on it.
    coverage: float = 0  # The share of the query that the record holds word for word.
    terms: tuple[str, ...] = ()
    newness: str = ""
    names_option: bool = False  # A term matched something that the record rules out.
    crowd: int = 0  # How many records of its kind could have matched by chance.
    meaning: float | None = None
    shelf: str = ""
    length: float = 1  # Of its body, in usual bodies, and at least 1.


def rank(
    index: Index,
    query: Query,
    where: Where,
    limit: int,
    *,
    searching: bool = False,
    meaning: Mapping[int, float] | None = None,
) -> list[Scored]:
    """The best records first. One that matches but has been replaced stands for its live successors.

    Unless `searching`, a word's rarity and the `limit` are each shelf's own, so a pile of notes cannot mute a rule.
    `meaning` gives the closeness of each row that `where` allows.
    """
    weights, stands_for = _with_synonyms(query)
    counted = {
        shelf: index.frequencies(shelf, weights) for shelf in dict.fromkeys(map(shelf_of, where.kinds)) or SHELVES
    }
    everywhere = dict(sum(map(Counter, counted.values()), Counter[str]())) if searching else {}
    found: dict[int, Scored] = {}
    heads: dict[int, str] = {}
    for shelf, frequencies in counted.items():
        rare = _RARE_RULE if shelf == "decisions" and not searching else inf
        worth = worth_of(weights, everywhere or frequencies, rare)
        total = frequencies.pop("", 0)
        for match in index.matching(shelf, best_terms(worth, frequencies, total), where, _SHORTLIST + limit):
            fields = _BESIDE_CUES if match.cues and not searching else _PLAIN
            found[match.row] = _score(match, query, worth, stands_for, fields)._replace(crowd=total, shelf=shelf)
            heads[match.row] = match.heads
    if meaning:
        nearest = [row for row in sorted(meaning, key=meaning.__getitem__)[-limit:] if row not in found]
        for row, kind, heads[row] in index.lineages(nearest):
            found[row] = Scored(row, 0, crowd=index.frequencies(shelf_of(kind), ()).get("", 0), shelf=shelf_of(kind))
        found = {row: _with_meaning(each, meaning.get(row), searching) for row, each in found.items()}
    best = _best_first(index, found.values(), heads if where.replaced else {})
    return best[:limit] if searching else list(_first_of_each_shelf(best, limit))


def _first_of_each_shelf(best: Iterable[Scored], limit: int) -> Iterator[Scored]:
    taken = Counter[str]()
    for each in best:
        taken[each.shelf] += 1
        if taken[each.shelf] <= limit:
            yield each


def _with_synonyms(query: Query) -> tuple[dict[str, float], dict[str, str]]:
    """The weight of each term to look for, and the query's term that each synonym stands for."""
    weights, stands_for = {}, {}
    for term in sorted(query.weights, key=query.weights.__getitem__)[-_WITH_SYNONYMS:]:
        for other in synonyms(term):
            weights[other] = min(weight(other), query.weights[term]) * _SYNONYM
            if other not in query.weights:
                stands_for[other] = term
    return weights | query.with_pairs(), stands_for


def _best_first(index: Index, found: Iterable[Scored], heads: Mapping[int, str]) -> list[Scored]:
    """A record that has `heads` hands its score to them."""
    best: dict[int, Scored] = {}
    for each in sorted(found, key=lambda each: (round(each.score, 9), each.newness), reverse=True):
        if not each.terms and each.score <= 0:
            continue
        if successors := heads.get(each.row, "").split():
            for row in index.rows_of(successors):
                best.setdefault(row, each._replace(row=row))
        else:
            best.setdefault(each.row, each)
    return list(best.values())


def worth_of(weights: Mapping[str, float], frequencies: Mapping[str, int], rare: float = inf) -> dict[str, float]:
    """A term has its whole weight if one record holds it, or one in `rare`."""
    size = frequencies.get("", 0) + _UNSEEN_RECORDS
    rarity = {term: log(size / records, min(size, rare)) for term, records in frequencies.items() if term}
    return {term: weights[term] * min(1, max(_LEAST_RARITY, rarity[term])) for term in rarity}


def best_terms(worth: Mapping[str, float], frequencies: Mapping[str, int], total: int) -> list[str]:
    """The terms to shortlist by. A long prompt's commonest words would cost the most and add the least."""
    chosen, room = [], max(_LEAST_POSTINGS, total * 5 // 4)
    for term in sorted(frequencies, key=worth.__getitem__, reverse=True)[:_MOST_TERMS]:
        if frequencies[term] <= room:
            chosen.append(term)
            room -= frequencies[term]
    return chosen


def _with_meaning(scored: Scored, closeness: float | None, searching: bool) -> Scored:
    if closeness is None:
        return scored
    gain = _MEANING * (closeness - _UNRELATED)
    # For a prompt, a distant meaning shows that shared words are chance. A search for a word must still find it.
    return scored._replace(score=scored.score + (max(gain, 0) if searching else gain), meaning=closeness)


def _score(
    match: Match, query: Query, worth: Mapping[str, float], stands_for: Mapping[str, str], fields: Fields
) -> Scored:
    length = max(1, len(match.body) / _USUAL_BODY)
    fields = fields._replace(body=fields.body / (0.6 + 0.4 * length))
    texts = (match.title, match.cues, match.options, match.body)
    mentions = _mentions(texts, fields, worth)
    # Each word of the query gains once, by itself or by the best of its synonyms.
    gains: dict[str, float] = {}
    for term, count in mentions.items():
        asked, gain = stands_for.get(term, term), worth[term] * count / (count + _HALF_WORTH)
        gains[asked] = max(gain, gains.get(asked, 0))
    held = {term for term, count in mentions.items() if count >= _IN_PASSING or worth[term] >= _TELLING}
    score, text = sum(gains.values()), f" {' , '.join(texts)} "
    for (first, second), joined in query.pairs.items():
        if joined in held:
            held |= {first, second}
        elif first in mentions and second in mentions and f" {first} {second} " in text:
            gain = max(gains[first], gains[second])
            score += min(_PAIR, gain) + _PAIR_SHARE * gain
    return Scored(
        match.row,
        score / query.spread,
        sum(query.weights.get(term, 0) for term in held) / sum(query.weights.values()),
        tuple(sorted(mentions, key=worth.__getitem__, reverse=True)),
        match.newness,
        not held.isdisjoint(match.options.split()),
        length=length,
    )


def _mentions(texts: tuple[str, ...], fields: Fields, wanted: Collection[str]) -> dict[str, float]:
    mentions: dict[str, float] = {}
    for text, counts_for in zip(texts, fields, strict=True):
        for term in filter(wanted.__contains__, text.split()):
            mentions[term] = mentions.get(term, 0) + counts_for
    return mentions
