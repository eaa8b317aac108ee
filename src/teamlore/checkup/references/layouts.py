"""Compare a drawing of folders with the repository."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby

from teamlore.checkup.references import names
from teamlore.checkup.references.mention import Belief, Mention, Missing
from teamlore.checkup.references.tree import join
from teamlore.checkup.references.viewpoint import Viewpoint
from teamlore.checkup.survey import upwards

_MOST_BASES = 50


def missing_entries(view: Viewpoint, entries: list[Mention]) -> Iterator[Missing]:
    """The entries of a drawing that are missing, though the folder they are drawn in is there."""
    tree = view.tree
    tops = [list(group) for _, group in groupby(entries, lambda entry: entry.name.lstrip("/").partition("/")[0])]
    placed = [pair for group in tops for pair in _placed(view, group, leads=group is tops[0])]
    there = sum(tree.has(place) for _, place in placed if place != ".")
    lost = {place for _, place in placed if not tree.has(place)}
    gone = [(entry, place) for entry, place in placed if place in lost and lost.isdisjoint(upwards(place)[1:])]
    # A drawing of which little is here shows a plan, a sample or some other place.
    belief: Belief = "likely" if there >= 2 and there >= len(gone) * 0.7 else "possible"
    for entry, place in gone:
        name = entry.name.rstrip("/").rpartition("/")[2]
        if not names.is_pattern(entry.name.replace("[", "")) and not tree.ending_in(place):
            hidden = name[0] == "." or (re.search(r"(?:^|/)\.\w", place) and names.ending(name) in names.DATA)
            doubtful = hidden or names.is_made(place) or names.is_made_up(place) or "[" in place
            yield Missing(entry, (place,), "possible" if doubtful else belief)


def _placed(view: Viewpoint, entries: list[Mention], *, leads: bool) -> list[tuple[Mention, str]]:
    """The reading that fits best. A drawing's top may stand for the repository, whatever it is called."""
    tree, first = view.tree, entries[0]
    top = first.name.lstrip("/").partition("/")[0]
    holders = sorted(posixpath.dirname(each) for each in tree.named(top))[:_MOST_BASES]
    bases = [*view.bases, *view.folders_nearby(first)]
    readings = [[join(base, each.name) for each in entries] for base in (*bases, *holders)]
    if leads:
        readings += [[join(base, each.name.lstrip("/").partition("/")[2]) for each in entries] for base in bases]

    def fit(places: list[str]) -> int:
        return sum(place in tree.files for place in places if place not in bases)

    return list(zip(entries, max(readings, key=fit), strict=True))
