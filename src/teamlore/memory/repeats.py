"""The further sessions and tasks in which a note was said. A repeat makes no second note, but it is a sighting.

The list is in the private folder: a counter in the note itself would conflict between branches.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.records.record import Record
from teamlore.store import private, state_files
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line

_FOLDER = "repeats"


class Repeat(NamedTuple):
    note: str
    at: str
    session: str
    task: str


def count(store: Store, note: Record) -> Record:
    """Count this call, if the note does not name its session, task and day already. The caller holds the lock."""
    repeat = Repeat(note.id, clock.stamp(), one_line(store.actor.session, 80), note.task or one_line(store.task))
    occasion = _occasion(repeat)
    if note.type != "done" and occasion != _occasion(Repeat(note.id, note.created, note.session, note.task)):
        with suppress(LoreError, OSError):
            folder = private.writable(store.place)
            if not os.path.exists(path := os.path.join(folder, _FOLDER, f"{derived_id(*occasion)}.json")):
                state_files.save(path, repeat._asdict(), scratch=folder)
    return note


def every(place: Place) -> Iterator[Repeat]:
    for base in filter(None, (private.find(place), private.spool(place))):
        folder = os.path.join(base, _FOLDER)
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            stored = state_files.load_dict(os.path.join(folder, name))
            if stored.keys() >= set(Repeat._fields):
                yield Repeat._make(str(stored[key]) for key in Repeat._fields)


def _occasion(repeat: Repeat) -> Repeat:
    return repeat._replace(at="" if repeat.session or repeat.task else repeat.at[:10])
