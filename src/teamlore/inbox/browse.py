"""Decisions and tasks a page at a time, and the chain of what replaced what."""

from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from teamlore.errors import BadUsage
from teamlore.inbox import pages
from teamlore.inbox.pages import Page
from teamlore.memory import find, why
from teamlore.records.record import FINISHED, Record
from teamlore.store.index import RANKED, Index, Where
from teamlore.store.store import Store
from teamlore.tasks import task_list
from teamlore.ties import build

STANDINGS = {
    "accepted": ("accepted",),
    "proposed": ("proposed",),
    "superseded": ("superseded", "deprecated"),
    "rejected": ("rejected",),
    "all": (),
}
BEST_MATCHES = 50
_TASKS_A_PAGE = 20


class Decisions(NamedTuple):
    records: list[Record]
    counts: dict[str, int]  # For each standing. A search is not counted.
    page: Page
    linked: dict[str, Record]  # The records that these name.


class Queue(NamedTuple):
    standings: list[task_list.Standing]
    page: Page
    open: int
    finished: int
    above: str  # The ids of the tasks on either side of this page.
    below: str
    awaited: dict[str, list[Record]]  # What each task waits for, by its id.


def decisions(
    store: Store, query: str = "", *, standing: str = "accepted", path: str = "", page: int = 1, size: int = 20
) -> Decisions:
    """The newest first, or the best matches for `query`. With `path`, only those tied to that file."""
    if standing not in STANDINGS:
        raise BadUsage(f"There is no standing named {standing!r}. The standings are: {', '.join(STANDINGS)}.")
    statuses, file = STANDINGS[standing], store.relative(path) if path else ""
    if file is None:
        raise BadUsage(f"The path {path} is outside {store.place.root}. Give it relative to that folder.")
    # Only a bare name, or a place with a line, is worth a search among all the repository's files.
    if file and ("/" not in file or ":" in file or "#" in file):
        file = why.place_named(store, path)[0]
    ties = build.read(store, lambda index, ties: why.to_path(store, index, ties, file)) if file else []
    tied = {tie.id for tie in ties}

    def listed(index: Index) -> Decisions:
        where = Where(kinds=("decision",), rows=index.rows_of(tied) if file else None)
        each = pages.count_statuses(index, where)
        counts = {name: sum(each.get(status, 0) for status in among or each) for name, among in STANDINGS.items()}
        shown = Page.of(page, size, counts[standing])
        records = pages.stretch(index, where._replace(statuses=statuses), pages.NEWEST, shown.start, shown.end)
        return Decisions(records, counts, shown, pages.linked(index, records))

    if not query.strip():
        return store.read(listed)
    retired = standing not in ("accepted", "proposed")
    hits = find.search(store, query, kind="decision", limit=BEST_MATCHES, all=retired)
    found = [r for r, *_ in hits if (not statuses or r.status in statuses) and (not file or r.id in tied)]
    shown = Page.of(page, size, len(found))
    records = found[shown.start : shown.end]
    return Decisions(records, {}, shown, store.read(lambda index: pages.linked(index, records)))


def queue(store: Store, *, finished: bool = False, page: int = 1, size: int = _TASKS_A_PAGE) -> Queue:
    """The open tasks in their order, or the finished ones with the latest first."""
    unfinished, over = Where(kinds=("task",), live=True), Where(kinds=("task",), statuses=FINISHED)

    def look(index: Index) -> tuple[Queue, list[Record]]:
        each = pages.count_statuses(index, Where(kinds=("task",)))
        done = sum(each.get(status, 0) for status in FINISHED)
        counts = (sum(each.values()) - done, done)
        shown = Page.of(page, size, counts[finished])
        where, order = (over, pages.LAST_SETTLED) if finished else (unfinished, RANKED)
        found = pages.stretch(index, where, order, max(shown.start - 1, 0), shown.end + 1)
        above = found.pop(0).id if shown.start else ""
        below = found.pop().id if len(found) > size else ""
        awaited = {task.id: pages.awaited(index, task) for task in found}
        return Queue([], shown, *counts, above, below, awaited), found

    found, listed = store.read(look)
    if finished:
        return found._replace(standings=[task_list.Standing(task, False) for task in listed])
    return found._replace(standings=task_list.board(store, listed))


def page_of(store: Store, task: Record) -> int:
    """Which page of the open tasks this one is on."""
    above = takewhile(lambda each: each.id != task.id, task_list.ranked(store))
    return len(list(above)) // _TASKS_A_PAGE + 1


def chain(store: Store, record: Record) -> list[list[Record]]:
    """A decision with all that it replaced and all that replaced it, oldest first. Rivals share a step."""

    def look(index: Index) -> list[list[Record]]:
        met = {record.id}

        def follow(step: Callable[[list[Record]], list[Record]]) -> list[list[Record]]:
            steps = [[record]]
            while found := [each for each in step(steps[-1]) if each.id not in met]:
                met.update(each.id for each in found)
                steps.append(found)
            return steps[1:]

        earlier = follow(lambda these: pages.replaced_by(index, [each.id for each in these]))
        later = follow(lambda these: index.with_ids(new for each in these for new in each.superseded_by))
        return [*reversed(earlier), [record], *later]

    return store.read(look)
