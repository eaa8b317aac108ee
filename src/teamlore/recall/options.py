"""Does a text name something that a decision has ruled out? Whether it is for it or against it, the reader judges."""

import re

from teamlore.recall.query import Query, parse
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record

_SHARE = 0.7  # Of the words that are the option's own, how much a prompt must say.
_OF_THE_WHOLE = 0.5
_OF_A_NAME = 0.25
_SHORT_OPTION = 3  # In an option of so few words, a rare one is a name.
_TELLING = 0.4


def named_option(query: Query, rule: Record) -> RuledOut | None:
    """The ruled-out option that the text names most fully."""
    chosen = parse(rule.title.removeprefix(rule.question)).weights
    said = {*query.weights, *query.pairs.values()}
    best, best_share = None, 0.0
    for option in rule.ruled_out:
        whole = parse(option.option).weights
        # A word that the choice uses too does not single the option out, unless the title is "Use bun, not npm".
        is_in_title = option.option.lower() in rule.title.lower()
        own = {term: weight for term, weight in whole.items() if is_in_title or term not in chosen}
        named = {term for term in own if term in said}
        share = min(_share(own, said), _share(whole, said) / _OF_THE_WHOLE * _SHARE)
        telling = {term for term in named if own[term] > _TELLING} or (
            named if share >= 1 and len(named) > 1 else set()
        )
        enough = share >= _SHARE or (share >= _OF_A_NAME and _names_a_product(option.option, telling))
        if telling and enough and share > best_share:
            best, best_share = option, share
    return best


def _share(weights: dict[str, float], said: set[str]) -> float:
    return sum(weights[term] for term in weights if term in said) / (sum(weights.values()) or 1)


def _names_a_product(option: str, terms: set[str]) -> bool:
    """Whether one of `terms` is a name in the option, as both in "Celery with Redis" are."""
    words = option.split()
    names = [word for at, word in enumerate(words) if re.search(r"[._\d]|.[A-Z]" + ("|^[A-Z]" if at else ""), word)]
    names += words[:1] if words[1:2] in (["with"], ["on"], ["or"], ["and"], ["for"], ["via"], ["plus"]) else []
    names += [word for word in words if len(words) <= _SHORT_OPTION and 1 in parse(word).weights.values()]
    return any(not terms.isdisjoint(parse(name).weights) for name in names)
