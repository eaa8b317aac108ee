"""How big the memory is, and what it has done on this machine. Usage counts are read from the private folder."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain, islice
from typing import Any, NamedTuple

from teamlore.memory import said_again
from teamlore.records.record import KINDS, Record
from teamlore.store import private, usage
from teamlore.store.index import Index
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.upkeep import history, log_times

_LISTED = 50
_MOST_POINTS = 60
_FURTHEST = 3650  # Days. An ADR can be dated long before the rest.


class Size(NamedTuple):
    kind: str
    live: int
    retired: int  # Superseded, rejected or finished, and not archived.
    archived: int
    bytes: int  # Of the text of the live ones.


class Session(NamedTuple):
    session: str
    began: str
    tokens: int
    records: int


class Point(NamedTuple):
    """A stretch of `Stats.step` days, from `day`."""

    day: str
    settled: int  # Questions that memory settled without a person.
    asked: int  # Questions that were filed for a person.
    written: int  # Records written by its end.
    live: int  # Those of them that are live today.


class Stats(NamedTuple):
    repeated: int  # Times that the person had to say a rule again.
    size: list[Size]
    sessions: list[Session]  # Newest first.
    settled: int
    asked: int
    refused: int
    unused: list[Record]  # The oldest few.
    unused_count: int
    began: str  # When usage was first counted here.
    series: list[Point]
    step: int

    def to_json(self) -> dict[str, Any]:
        return {
            "times_repeated": self.repeated,
            "size": {each.kind: {key: getattr(each, key) for key in Size._fields[1:]} for each in self.size},
            "sessions": [each._asdict() for each in self.sessions],
            "questions_settled": self.settled,
            "questions_asked": self.asked,
            "edits_refused": self.refused,
            "never_used": [record.to_json() for record in self.unused],
            "never_used_count": self.unused_count,
            "counted_since": self.began or None,
            "series": [each._asdict() for each in self.series],
            "series_days": self.step,
        }


def stats(store: Store, *, since: str = "", until: str = "", limit: int = _LISTED) -> Stats:
    """`since` and `until` narrow the usage and the series. `limit` cuts the list of unused records; 0 is none."""
    start, end = log_times.span(since, until)
    low, high = start.instant if start else "", end.instant if end else "~"
    every = sorted(usage.events(store.place), key=lambda each: each.at)
    events, used = [each for each in every if low <= each.at < high], {one for each in every for one in each.ids}
    settled = [each.at for each in events if each.what == "settled"]

    def look(index: Index) -> Stats:
        held, (unused, unused_count) = history.holdings(index), history.unused(index, used, limit)
        live = sorted(chain.from_iterable(each.live_since for each in held if each.kind != "guide"))
        written = sorted(chain(live, *(each.others_since for each in held)))
        questions = (at for each in held if each.kind == "question" for at in each.live_since + each.others_since)
        asked = sorted(at for at in questions if low <= at < high)
        earliest = min((*islice(filter(None, written), 1), *settled[:1]), default="")
        first = start.day if start else log_times.local(earliest)[:10]
        last = date.fromisoformat(end.day) - timedelta(1) if end else log_times.today()
        days, step = _days(first, min(last, log_times.today()))
        edges = [log_times.midnight(day) for day in days]
        series = [
            Point(
                day.isoformat(),
                _between(settled, a, b),
                _between(asked, a, b),
                *(bisect_left(each, b) for each in (written, live)),
            )
            for day, a, b in zip(days, edges, edges[1:], strict=False)
        ]
        sizes = [*(Size(*each[:5]) for each in held), *_unindexed(store.place)]
        return Stats(
            repeated=sum(low <= each.at < high for each in said_again.every(store.place)),
            size=sorted(sizes, key=lambda each: KINDS.index(each.kind)),
            sessions=_sessions(events),
            settled=len(settled),
            asked=len(asked),
            refused=sum(each.what == "refused" for each in events),
            unused=unused,
            unused_count=unused_count,
            began=every[0].at if every else "",
            series=series,
            step=step,
        )

    return store.with_archive().read(look)


def _sessions(events: Sequence[usage.Event]) -> list[Session]:
    given: dict[str, list[usage.Event]] = {}
    for event in events:
        if event.what == "given" and event.session:
            given.setdefault(event.session, []).append(event)
    return [
        Session(name, own[0].at, sum(each.tokens for each in own), len({one for each in own for one in each.ids}))
        for name, own in reversed(given.items())
    ]


def _days(first: str, last: date) -> tuple[list[date], int]:
    """The day that opens each stretch, and then the day after the last. Also returns a stretch's length."""
    length = 0
    with suppress(ValueError):
        length = min((last - date.fromisoformat(first)).days + 1, _FURTHEST)
    step = 1 if length <= _MOST_POINTS else 7 * -(-length // (7 * _MOST_POINTS))
    points = -(-length // step)
    return [last + timedelta(1 - step * back) for back in range(points, -1, -1)], step


def _between(times: Sequence[str], start: str, end: str) -> int:
    return bisect_left(times, end) - bisect_left(times, start)


def _unindexed(place: Place) -> list[Size]:
    """Conversations and digests are measured as files, which is far quicker than indexing them."""
    own = [folder for folder in (private.find(place), private.spool(place)) if folder]
    found = []
    for kind, name, bases in (("session", "sessions", own), ("digest", "digests", [place.lore, *own])):
        live = [size for base in bases for size in _file_sizes(os.path.join(base, name))]
        archived = [size for base in bases for size in _file_sizes(os.path.join(base, "archive", name))]
        found += [Size(kind, len(live), 0, len(archived), sum(live))] if live or archived else []
    return found


def _file_sizes(folder: str) -> list[int]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [each.stat(follow_symlinks=False).st_size for each in entries if each.name.lower().endswith(".md")]
    return []
