"""Gather the sightings of each lesson, without comparing every one with every other."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from teamlore.recall.words import synonyms
from teamlore.upkeep.lessons.sameness import SAME, Bar, Lesson, differ, same
from teamlore.upkeep.lessons.sightings import Sighting

TIMES = 3
_RAREST_TERMS = 6
_CROWDED = 200  # A word that more sentences hold than this tells none of them apart.
_COMPARED = 12
_OCCASIONS = 24


class Group(NamedTuple):
    evidence: tuple[Sighting, ...]  # The first three from separate sessions or tasks.
    sightings: list[Sighting]


class Shelf:
    """Sentences, found by the words that they hold."""

    def __init__(self, lessons: Iterable[Lesson]) -> None:
        self.lessons = {lesson.text: lesson for lesson in lessons}
        self._holding: dict[str, list[str]] = {}
        for text, lesson in self.lessons.items():
            for term in lesson.query.with_pairs():
                self._holding.setdefault(term, []).append(text)

    def like(self, lesson: Lesson, bar: Bar = SAME) -> list[str]:
        """The texts on this lesson's subject."""
        shared = Counter[str]()
        held = (
            [text for word in (term, *sorted(synonyms(term))) for text in self._holding.get(word, ())[:_CROWDED]]
            for term in lesson.query.weights
        )
        for texts in sorted((each for each in held if each and each != [lesson.text]), key=len)[:_RAREST_TERMS]:
            shared.update(texts)
        least = min(2, len(lesson.query.weights) - 1)
        near = (text for text, terms in shared.most_common(_COMPARED) if terms >= least and text != lesson.text)
        exact = [lesson.text] if lesson.text in self.lessons else []
        return exact + [text for text in near if same(lesson, self.lessons[text], bar)]


def groups(sightings: Sequence[Sighting]) -> Iterator[Group]:
    """Each lesson that came up three times, oldest first. The same sightings always give the same groups."""
    ordered = sorted(sightings, key=_order)
    by_text: dict[str, list[Sighting]] = {}
    for each in ordered:
        by_text.setdefault(each.text, []).append(each)
    shelf = Shelf(Lesson(text, seen[0].record.cues) for text, seen in by_text.items())
    taken: set[str] = set()
    for text, lesson in shelf.lessons.items():
        if text in taken or not lesson.query.weights:
            continue
        alike = [other for other in shelf.like(lesson) if other not in taken]
        seen = sorted((each for other in alike for each in by_text[other]), key=_order)
        if evidence := _three(seen, shelf):
            taken.update(alike)
            yield Group(evidence, seen)


def _three(seen: list[Sighting], shelf: Shelf) -> tuple[Sighting, ...]:
    def agree(a: Sighting, b: Sighting) -> bool:
        # A vague sentence can be like two that are plainly not like each other.
        return a.is_apart_from(b) and (a.text == b.text or not differ(shelf.lessons[a.text], shelf.lessons[b.text]))

    occasions: dict[tuple[str, str, str], Sighting] = {}
    for each in seen:
        occasions.setdefault((each.session, each.task, "" if each.session or each.task else each.at[:10]), each)
    for three in combinations(list(occasions.values())[:_OCCASIONS], TIMES):
        if all(agree(a, b) for a, b in combinations(three, 2)):
            return three
    return ()


def _order(sighting: Sighting) -> tuple[str, ...]:
    return sighting.at, sighting.key, sighting.session, sighting.task
