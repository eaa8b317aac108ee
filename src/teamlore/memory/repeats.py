"""Each further time that a note or a rule was said. A repeat makes no second record, but it is counted.

The list is in the private folder: a counter in the record itself would conflict between branches.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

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
    note: str  # The id of the note or the rule.
    at: str
    session: str
    task: str
    # The rest is for a rule that was heard. `said_again` gives it meaning.
    prompt: str = ""
    number: int = 0  # How often it had been heard before.
    fate: str = ""
    reach: str = ""
    additions: Mapping[str, list[str]] = {}


def count(store: Store, note: Record) -> Record:
    """Count this call, if the note does not name its session, task and day already. The caller holds the lock."""
    repeat = Repeat(note.id, clock.stamp(), one_line(store.actor.session, 80), note.task or one_line(store.task))
    occasion = _occasion(repeat)
    if note.type != "done" and occasion != _occasion(Repeat(note.id, note.created, note.session, note.task)):
        with suppress(LoreError, OSError):
            if not os.path.exists(_path(store.place, repeat)):
                save(store.place, repeat)
    return note


def save(place: Place, repeat: Repeat) -> None:
    """One occasion has one file, so saving it again replaces it."""
    state_files.save(_path(place, repeat), repeat._asdict(), scratch=private.writable(place))


def every(place: Place, rule: str = "") -> Iterator[Repeat]:
    """Those of one `rule`, or else all."""
    start = f"{rule}." if rule else ""
    for base in private.folders(place):
        folder = os.path.join(base, _FOLDER)
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if name.startswith(start) and (repeat := state_files.load(os.path.join(folder, name), _from_json)):
                yield repeat


def _from_json(stored: dict[str, object]) -> Repeat:
    blank = Repeat("", "", "", "")
    kept: dict[str, Any] = {key: stored[key] for key in stored if type(stored[key]) is type(getattr(blank, key, None))}
    return Repeat(**kept)


def _path(place: Place, repeat: Repeat) -> str:
    # A rule's repeats hold words, so they are named for it, and erasing it finds them.
    name = f"{repeat.note}." * bool(repeat.prompt) + derived_id(*_occasion(repeat))
    return os.path.join(private.writable(place), _FOLDER, f"{name}.json")


def _occasion(repeat: Repeat) -> tuple[str, ...]:
    if repeat.prompt:
        return repeat.note, repeat.prompt
    return repeat.note, "" if repeat.session or repeat.task else repeat.at[:10], repeat.session, repeat.task
