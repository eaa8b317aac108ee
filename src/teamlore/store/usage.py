"""Which memory was used, and when. It is kept in the private folder, and never leaves this machine."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from teamlore.store import clock, files, private
from teamlore.store.place import Place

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
            os.makedirs(os.path.join(folder, _FOLDER), exist_ok=True)
            # One unbuffered append needs no lock, and the leading newline ends a line that a crash cut short.
            with open(os.path.join(folder, _FOLDER, f"{event.at[:7]}.jsonl"), "ab", buffering=0) as file:
                file.write(b"\n" + json.dumps(event).encode())


def events(place: Place, since: str = "") -> Iterator[Event]:
    """Oldest first."""
    folder = os.path.join(base, _FOLDER) if (base := private.find(place)) else ""
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith(".jsonl") and name[:7] >= since[:7]:
            for line in (files.read(os.path.join(folder, name)) or b"").splitlines():
                try:
                    at, what, ids, session, tokens = json.loads(line)
                    event = Event(str(at), str(what), tuple(ids), str(session), int(tokens))
                except (ValueError, TypeError):
                    continue
                if event.at >= since:
                    yield event


def last_used(place: Place) -> dict[str, str]:
    latest: dict[str, str] = {}
    for event in events(place):
        latest |= {each: event.at for each in event.ids if event.at > latest.get(each, "")}
    return latest


def began(place: Place) -> str:
    """When counting began in this clone. Before then, nothing is known of what was used."""
    return next((event.at for event in events(place)), "")
