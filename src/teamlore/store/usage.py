"""Which memory was used, and when. It is kept in the private folder, and never leaves this machine."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from teamlore.store import files, modes, private
from teamlore.store.place import Place
from teamlore.system import clock
from teamlore.tuples import NamedTuple

USES = ("given", "found", "read")
_FOLDER = "usage"


class Event(NamedTuple):
    at: str
    what: str  # given, found, read, refused, settled or restored
    ids: tuple[str, ...] = ()
    session: str = ""
    tokens: int = 0


def note(place: Place, what: str, ids: Iterable[str] = (), *, session: str = "", tokens: int = 0) -> None:
    """Add one line to this month's file. A count that cannot be kept is never a reason to fail."""
    event = Event(clock.stamp(), what, tuple(ids), session, tokens)
    with suppress(OSError):
        if (folder := private.writable(place)) != private.spool(place):
            modes.make_folder(os.path.join(folder, _FOLDER))
            # One unbuffered append needs no lock.
            path = os.path.join(folder, _FOLDER, f"{event.at[:7]}.jsonl")
            with open(path, "ab", buffering=0, opener=modes.opener) as file:
                file.write(_line(event))


def events(place: Place, since: str = "") -> Iterator[Event]:
    """Month by month, in the order in which they were noted."""
    for month, path in _months(place):
        if month >= since[:7]:
            yield from (event for event in _parsed(files.read(path) or b"") if event.at >= since)


def condense(place: Place) -> None:
    """In the months that are over, join each session's uses within an hour, so that the log stays quick to read."""
    for month, path in _months(place):
        if month < clock.stamp()[:7]:
            joined: dict[object, Event] = {}
            for number, event in enumerate(_parsed(data := files.read(path) or b"")):
                # The other events are counted, so each one stays.
                key = (event.what, event.session, event.at[:13]) if event.what in USES else number
                first = joined.get(key, event._replace(tokens=0))
                ids = tuple(dict.fromkeys(first.ids + event.ids))
                joined[key] = first._replace(ids=ids, tokens=first.tokens + event.tokens)
            if (condensed := b"".join(map(_line, joined.values()))) != data:
                files.replace(path, condensed, expect=data, scratch=os.path.dirname(path))


def _months(place: Place) -> list[tuple[str, str]]:
    folder = os.path.join(base, _FOLDER) if (base := private.find(place)) else ""
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [(name[:7], os.path.join(folder, name)) for name in names if name.endswith(".jsonl")]


def _line(event: Event) -> bytes:
    """The leading newline ends a line that a crash cut short."""
    return b"\n" + json.dumps(event).encode()


def _parsed(data: bytes) -> Iterator[Event]:
    for line in data.splitlines():
        try:
            at, what, ids, session, tokens = json.loads(line)
            yield Event(str(at), str(what), tuple(map(str, ids)), str(session), int(tokens))
        except (ValueError, TypeError, OverflowError):
            continue
