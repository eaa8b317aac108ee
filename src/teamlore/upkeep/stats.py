"""How big the memory is, and what it has done on this machine. Usage counts are read from the private folder."""

import json
import os
from bisect import bisect_left
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, timedelta
from math import ceil
from typing import Any, NamedTuple

from teamlore.memory import said_again
from teamlore.records.record import KINDS, Record
from teamlore.store import private, usage
from teamlore.store.index import Index
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.upkeep import log_times
from teamlore.upkeep.grouping import grouped
from teamlore.upkeep.log import OURS
from teamlore.upkeep.log_times import Bound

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
    events = grouped((each for each in every if low <= each.at < high), lambda each: each.what)
    used, settled = {one for each in every for one in each.ids}, [each.at for each in events["settled"]]

    def look(index: Index) -> Stats:
        sizes, made = _holdings(index)
        live = sorted(at for kind in made if kind != "guide" for at in made[kind][0])
        written = sorted([*live, *(at for _, others in made.values() for at in others)])
        asked = sorted(at for some in made.get("question", ()) for at in some if low <= at < high)
        unused, unused_count = _unused(index, used, limit)
        series, step = _series(start, end, settled, asked, written, live)
        return Stats(
            repeated=sum(low <= each.at < high for each in said_again.every(store.place)),
            size=sorted([*sizes, *_unindexed(store.place)], key=lambda each: KINDS.index(each.kind)),
            sessions=_sessions(events["given"]),
            settled=len(settled),
            asked=len(asked),
            refused=len(events["refused"]),
            unused=unused,
            unused_count=unused_count,
            began=every[0].at if every else "",
            series=series,
            step=step,
        )

    return store.with_archive().read(look)


def _holdings(index: Index) -> tuple[list[Size], dict[str, list[list[str]]]]:
    """Each kind's size, and when its live records and its others were made.

    It is one pass over the records. Sorting them by kind, or fetching a row for each, would cost more than the pass.
    """
    query = f"""SELECT kind, sum(live), sum(NOT live AND NOT archived), sum(archived), sum(size * live),
        group_concat(iif(live, created, NULL), ' '), group_concat(iif(live, NULL, created), ' ')
        FROM records INDEXED BY records_by_kind WHERE kind NOT IN ('session', 'digest') AND {OURS} GROUP BY kind"""
    rows = index.db.execute(query).fetchall()
    return [Size(*row[:5]) for row in rows], {row[0]: list(map(_instants, row[5:])) for row in rows}


def _instants(joined: str | None) -> list[str]:
    # A record with only a date is placed at noon, which is that day nearly everywhere.
    return [] if joined is None else [f"{at}T12:00:00Z" if len(at) == 10 else at for at in joined.split(" ")]


def _unused(index: Index, used: Collection[str], limit: int) -> tuple[list[Record], int]:
    """The oldest rules and notes that agents could be given and that are not in `used`, and how many there are."""
    among = f"""FROM records NOT INDEXED WHERE live AND status IN ('accepted', 'active')
        AND kind IN ('decision', 'note') AND NOT muted AND {OURS}
        AND id NOT IN (SELECT value FROM json_each(:used))"""
    values = {"used": json.dumps(list(used)), "limit": limit or -1}
    rows = [row for (row,) in index.db.execute(f"SELECT row {among} ORDER BY created, id LIMIT :limit", values)]
    records = index.at_rows(rows)
    return [records[row] for row in rows], index.db.execute(f"SELECT count(*) {among}", values).fetchone()[0]


def _sessions(events: Sequence[usage.Event]) -> list[Session]:
    given = grouped(events, lambda each: each.session)
    given.pop("", None)
    return [
        Session(name, own[0].at, sum(each.tokens for each in own), len({one for each in own for one in each.ids}))
        for name, own in reversed(given.items())
    ]


def _series(
    start: Bound | None, end: Bound | None, settled: list[str], asked: list[str], written: list[str], live: list[str]
) -> tuple[list[Point], int]:
    """The points, and how many days each stands for. Each list holds instants in order."""
    earliest = min(filter(None, (*written, *settled)), default="")
    first = start.day if start else log_times.local(earliest)[:10]
    last = min(date.fromisoformat(end.day) - timedelta(1) if end else date.max, log_times.today())
    length = 0
    with suppress(ValueError):
        length = min((last - date.fromisoformat(first)).days + 1, _FURTHEST)
    step = 1 if length <= _MOST_POINTS else 7 * ceil(length / (7 * _MOST_POINTS))
    points = []
    for back in range(ceil(length / step), 0, -1):
        day = last + timedelta(1 - step * back)
        opens, closes = log_times.midnight(day), log_times.midnight(day + timedelta(step))
        within = [bisect_left(times, closes) - bisect_left(times, opens) for times in (settled, asked)]
        so_far = [bisect_left(times, closes) for times in (written, live)]
        points.append(Point(day.isoformat(), *within, *so_far))
    return points, step


def _unindexed(place: Place) -> list[Size]:
    """Conversations and digests are measured as files, which is far quicker than indexing them."""
    own = private.folders(place)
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
