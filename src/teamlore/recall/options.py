"""Does a text name something that a decision has ruled out? Whether it is for it or against it, the reader judges."""

import re

from teamlore.recall.query import Query, parse
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record

_SHARE = 0.7  # Of the words that are the option's own, how much a prompt must say.
_OF_THE_WHOLE = 0.5
_OF_A_NAME = 0.25
_SHORT_OPTION = 3  # In an option of so few words, a rare one is a name.
_DISTINCTIVE = 0.4
_JOINERS = ("with", "on", "or", "and", "for", "via", "plus")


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
        distinctive = {term for term in named if own[term] > _DISTINCTIVE}
        if not distinctive and share >= 1 and len(named) > 1:
            distinctive = named
        enough = share >= _SHARE or (share >= _OF_A_NAME and _names_a_product(option.option, distinctive))
        if distinctive and enough and share > best_share:
            best, best_share = option, share
    return best


def _share(weights: dict[str, float], said: set[str]) -> float:
    return sum(weights[term] for term in weights if term in said) / (sum(weights.values()) or 1)


def _names_a_product(option: str, terms: set[str]) -> bool:
    """Whether one of `terms` is a name in the option, as both in "Celery with Redis" are."""
    words = option.split()
    names = [word for at, word in enumerate(words) if re.search(r"[._\d]|.[A-Z]" + ("|^[A-Z]" if at else ""), word)]
    if len(words) > 1 and words[1] in _JOINERS:
        names.append(words[0])
    if len(words) <= _SHORT_OPTION:
        names += [word for word in words if 1 in parse(word).weights.values()]
    return any(not terms.isdisjoint(parse(name).weights) for name in names)
