"""Prompts that no person typed, though nothing in them shows it. Only their fingerprints are kept."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from zlib import adler32, crc32

from teamlore.hints import Any
from teamlore.hosts import speaker
from teamlore.store import files, private, state_files
from teamlore.store.place import Place
from teamlore.tuples import NamedTuple

_COMPARED_CHARACTERS = 200  # A host may list only the start of a long prompt.
_KEPT_SECONDS = 31 * 24 * 3600  # A host ends a schedule after 30 days.


class _Expected(NamedTuple):
    times: int  # How many schedules hold these words.
    arrived: int  # How many of them have fired since a turn last ended.
    seen: float
    session: str  # Only this conversation can tell that the schedule is over.


_NOTHING = _Expected(0, 0, 0.0, "")


def expect(place: Place, session: str, prompt: str) -> None:
    """An agent has arranged for `prompt` to arrive, in this conversation or another."""
    with _expected(place) as expected:
        key = _fingerprint(prompt)
        before = expected.get(key, _NOTHING)
        expected[key] = before._replace(times=before.times + 1, seen=time.time(), session=session)


def note_schedules(place: Place, session: str, prompts: Sequence[str], *, turn_ended: bool) -> None:
    """The host lists `prompts` as scheduled.

    One that is no longer listed may be queued already, so it is expected until it has arrived and its turn has ended.
    """
    if not prompts and not (turn_ended and _read(place)):
        return
    listed = Counter(map(_fingerprint, prompts))
    with _expected(place) as expected:
        for key, each in expected.items():
            if turn_ended and each.session == session:
                expected[key] = each._replace(times=each.times - each.arrived, arrived=0)
        for key, times in listed.items():
            before = expected.get(key, _NOTHING)
            expected[key] = before._replace(times=max(before.times, times), seen=time.time(), session=session)


def arrives(place: Place, prompt: str) -> bool:
    """Whether `prompt` was expected. If so, its arrival is counted."""
    waiting = _read(place)
    if not waiting or (key := _fingerprint(prompt)) not in waiting:
        return False
    with _expected(place) as expected:
        before = expected.get(key, _NOTHING)
        expected[key] = before._replace(arrived=before.arrived + 1)
    return True


def mark(place: Place, session: str, prompt: str) -> None:
    """Keep a hook's verdict for whoever reads the host's transcript, which may not show it."""
    files.replace_disposable(_mark_path(private.writable(place), session, prompt), b"")


def is_marked(place: Place, session: str, prompt: str) -> bool:
    folders = private.folders(place)
    return any(os.path.exists(_mark_path(folder, session, prompt)) for folder in folders)


def _mark_path(folder: str, session: str, prompt: str) -> str:
    return os.path.join(folder, "relayed", _hash(session) + _fingerprint(prompt))


@contextmanager
def _expected(place: Place) -> Iterator[dict[str, _Expected]]:
    path = place.local("scheduled")
    with files.locked(f"{path}.lock", seconds=6):
        expected = _read(place)
        yield expected
        waiting = {key: each for key, each in expected.items() if each.times > 0}
        state_files.save_disposable(path, waiting)


def _read(place: Place) -> dict[str, _Expected]:
    def recent(saved: dict[str, Any]) -> dict[str, _Expected]:
        expected = {key: _Expected(*each) for key, each in saved.items()}
        return {key: each for key, each in expected.items() if each.seen > time.time() - _KEPT_SECONDS}

    return state_files.load(os.path.join(place.lore, "local", "scheduled"), recent) or {}


def _fingerprint(prompt: str) -> str:
    """The same for a prompt as it was scheduled, as it arrives, and as it is captured with its secrets masked."""
    from teamlore.text.scrub import scrub

    opening = scrub(speaker.words(prompt)[: _COMPARED_CHARACTERS * 10])
    return _hash(" ".join(opening.split())[:_COMPARED_CHARACTERS])


def _hash(text: str) -> str:
    data = text.encode("utf-8", "replace")
    return f"{crc32(data):08x}{adler32(data):08x}"
