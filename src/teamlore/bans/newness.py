"""Which breaches a change adds. One that has only moved, or whose line was touched up, is not added."""

import re
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from operator import attrgetter

from teamlore.tuples import NamedTuple

# A rewritten line is compared with only a few old ones, so the time grows no faster than the file.
_CLUES = 4
_TRIES = 4
_LONGEST_LINE = 400


class Place(NamedTuple):
    line: int
    found: str
    text: str  # The whole line.
    identity: str  # The same for two spellings of one breach.
    waived: bool


def added(before: Sequence[Place], after: Sequence[Place]) -> list[Place]:
    for same in (attrgetter("found", "waived", "identity", "text"), attrgetter("found", "waived", "identity")):
        before, after = _without(before, after, same), _without(after, before, same)
    gone = _Gone(before)
    return [place for place in after if not gone.explains(place)]


def _without(places: Sequence[Place], others: Sequence[Place], same: Callable[[Place], object]) -> list[Place]:
    held = Counter(map(same, others))
    left = []
    for place in places:
        held[key := same(place)] -= 1
        if held[key] < 0:
            left.append(place)
    return left


class _Gone:
    """The breaches that are no longer there as they were, filed under the words of their lines."""

    def __init__(self, places: Sequence[Place]) -> None:
        self._holding = defaultdict[str, OrderedDict[int, None]](OrderedDict)
        self._places = [(place, _words(place)) for place in places]
        for at, (_, words) in enumerate(self._places):
            for word in words:
                self._holding[word][at] = None

    def explains(self, place: Place) -> bool:
        """Whether one of them has become this one. Each explains only one."""
        words = _words(place)
        clues = sorted((len(self._holding[word]), word) for word in words if self._holding.get(word))[:_CLUES]
        for at in (at for _, word in clues for at in islice(self._holding[word], _TRIES)):
            old, its = self._places[at]
            if (old.found, old.waived) == (place.found, place.waived) and 2 * len(words & its) >= len(words | its):
                for word in its:
                    del self._holding[word][at]
                return True
        return False


def _words(place: Place) -> set[str]:
    return set(re.findall(r"\w+", place.text[:_LONGEST_LINE])) or {place.found}
