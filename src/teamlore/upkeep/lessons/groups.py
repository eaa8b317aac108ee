"""Gather the sightings of each lesson, without comparing every one with every other."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from teamlore.recall.words import thesaurus
from teamlore.text.terms import term
from teamlore.upkeep.grouping import grouped
from teamlore.upkeep.lessons.sameness import Bar, Lesson, differ, same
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
        known = {each for lesson in self.lessons.values() for each in lesson.terms}
        starts = {each[:end] for each in known for end in range(3, len(each) + 1)}
        for text, lesson in self.lessons.items():
            # "Lock file" is found by "lockfile". Stemming is slow, so only a pair that starts like a term is tried.
            joined = (term(first + second) for first, second in pairwise(lesson.words) if first + second[:2] in starts)
            for each in {*lesson.terms, *joined}:
                self._holding.setdefault(each, []).append(text)

    def near(self, lesson: Lesson) -> list[str]:
        """The other texts that share enough of this lesson's rarer words to be worth comparing."""
        held = [texts for texts in map(self._texts_with, lesson.terms) if texts not in ([], [lesson.text])]
        shared = Counter(chain.from_iterable(sorted(held, key=len)[:_RAREST_TERMS]))
        del shared[lesson.text]
        least = min(2, len(lesson.terms) - 1)
        enough = [text for text, terms in shared.items() if terms >= least]
        return sorted(enough, key=shared.__getitem__, reverse=True)[:_COMPARED]

    def _texts_with(self, stem: str) -> list[str]:
        found = self._holding.get(stem, [])[:_CROWDED]
        for synonym in thesaurus().get(stem, ()):
            found += self._holding.get(synonym, [])[:_CROWDED]
        return found

    def like(self, lesson: Lesson, bar: Bar) -> list[str]:
        """The texts on this lesson's subject."""
        exact = [lesson.text] if lesson.text in self.lessons else []
        return exact + [text for text in self.near(lesson) if same(lesson, self.lessons[text], bar)]


def groups(sightings: Sequence[Sighting]) -> Iterator[Group]:
    """Each lesson that came up three times, oldest first. The same sightings always give the same groups."""
    by_text = grouped(sorted(sightings, key=_order), lambda each: each.text)
    shelf = Shelf(Lesson(text, seen[0].record.cues) for text, seen in by_text.items())
    taken: set[str] = set()
    for text, lesson in shelf.lessons.items():
        if text in taken or not lesson.terms:
            continue
        near = [other for other in shelf.near(lesson) if other not in taken]
        if sum(len(by_text[each]) for each in (text, *near)) < TIMES:
            continue
        alike = [text, *(other for other in near if same(lesson, shelf.lessons[other]))]
        seen = sorted((each for other in alike for each in by_text[other]), key=_order)
        if evidence := _three(seen, shelf):
            taken.update(alike)
            yield Group(evidence, seen)


def _three(seen: list[Sighting], shelf: Shelf) -> tuple[Sighting, ...]:
    def agree(a: Sighting, b: Sighting) -> bool:
        # A vague sentence can be like two that are plainly not like each other.
        return a.is_apart_from(b) and (a.text == b.text or not differ(shelf.lessons[a.text], shelf.lessons[b.text]))

    occasions = [first for first, *_ in grouped(seen, _occasion).values()]
    for three in combinations(occasions[:_OCCASIONS], TIMES):
        if all(agree(a, b) for a, b in combinations(three, 2)):
            return three
    return ()


def _occasion(sighting: Sighting) -> object:
    return (sighting.session, sighting.task) if sighting.session or sighting.task else sighting.at[:10]


def _order(sighting: Sighting) -> tuple[str, ...]:
    return sighting.at, sighting.key, sighting.session, sighting.task
