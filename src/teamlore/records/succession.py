"""Which decisions have been replaced, and by what."""

from collections.abc import Collection

from teamlore.tuples import NamedTuple

FORKED = "replaces the same decision as"
RIVAL = "answers the same question as"
CYCLIC = "is in a circle of decisions that supersede each other"


class Succession(NamedTuple):
    successors: dict[str, set[str]]  # For each replaced id, those that name it.
    heads: dict[str, set[str]]  # For each replaced id, where its chains of successors end.
    cyclic: set[str]  # Ids that replace each other in a circle. Their links to each other lift nothing.


def resolve(links: Collection[tuple[str, str]]) -> Succession:
    """`links` are pairs of a new id and the old one that it replaces."""
    reversed_links = [(old, new) for new, old in links]
    cyclic = _unordered(links) & _unordered(reversed_links)
    sound = [(new, old) for new, old in links if new not in cyclic or old not in cyclic]
    successors: dict[str, set[str]] = {}
    for new, old in sound:
        successors.setdefault(old, set()).add(new)
    heads: dict[str, set[str]] = {}
    for each in _newest_first(sound):
        if each in successors:
            heads[each] = set().union(*(heads.get(new, {new}) for new in successors[each]))
    return Succession(successors, heads, cyclic)


def _unordered(links: Collection[tuple[str, str]]) -> set[str]:
    return {each for link in links for each in link} - set(_newest_first(links))


def _newest_first(links: Collection[tuple[str, str]]) -> list[str]:
    """Ids in an order that puts each after all that replace it. Those on or below a circle are missing."""
    replaces: dict[str, list[str]] = {}
    waiting_for: dict[str, int] = {}
    for new, old in links:
        replaces.setdefault(new, []).append(old)
        waiting_for[old] = waiting_for.get(old, 0) + 1
    order = [new for new in replaces if new not in waiting_for]
    for each in order:
        for old in replaces.get(each, ()):
            waiting_for[old] -= 1
            if not waiting_for[old]:
                order.append(old)
    return order
