"""What the person has said in past conversations that `learn` has not read. No conversation is copied or kept.

Only a hash of each turn that was read is remembered, so a conversation may grow, move or be forked.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from glob import escape, glob
from typing import NamedTuple

from teamlore.conversations import past, storage, typed
from teamlore.conversations.capture import follow
from teamlore.conversations.chat import closing_questions
from teamlore.errors import LoreError
from teamlore.hosts import history, speaker
from teamlore.records.conversation import AUTOMATIC, Turn
from teamlore.records.record import Problem, Record
from teamlore.store import files, known_secrets, private, state_files
from teamlore.store.place import ARCHIVE, PRIVATE_FOLDERS, Place
from teamlore.store.store import Store
from teamlore.text import env_files
from teamlore.text.limits import ends, size
from teamlore.text.plain import one_line
from teamlore.text.scrub import scrub

_GAP = "\n[…]\n"  # Stands for the middle of a long paste.
_END_CHARACTERS = 3000
_LEAD_CHARACTERS = 400
_LABEL_BYTES = 20
_PERSON = ("user", "human", "person")  # An imported conversation names its roles as it likes.
_NOT_AGENT = (*_PERSON, AUTOMATIC, "tool", "function", "system")
TURNS, DECISIONS = "learned.json", "described.json"

Reader = Callable[[], tuple[Record, list[Turn]] | None]


class Exchange(NamedTuple):
    """One thing that the person typed."""

    key: str
    text: str
    lead: str  # The end of what the agent had just said.
    at: str
    conversation: Record

    @property
    def question(self) -> str:
        """What it answered, if anything."""
        return one_line(" ".join(map(str, closing_questions(self.lead))))

    @property
    def size(self) -> int:
        return size(self.text) + size(self.lead) + _LABEL_BYTES

    def holds(self, quote: str, alone: bool) -> bool:
        return any(typed.occurs(quote, part, self.question, alone) for part in self.text.split(_GAP))


def find(store: Store, most_bytes: int, problems: list[Problem], *, again: bool = False) -> tuple[list[Exchange], int]:
    """The turns that fit, and how many do not. The newest conversations get the room. One is held at a time."""
    seen = set[str]() if again else done(store.place, TURNS)
    taken, left = list[Exchange](), 0
    for record, turns in _conversations(store, problems):
        for exchange in _exchanges(store, record, turns, seen):
            seen.add(exchange.key)
            most_bytes -= exchange.size
            if most_bytes >= 0 or not taken:
                taken.append(exchange)
            else:
                left += 1
    # Oldest conversation first, so that a change of mind follows what it changes.
    return sorted(taken, key=lambda each: (each.conversation.created, each.conversation.id)), left


def done(place: Place, name: str) -> set[str]:
    """The keys that earlier runs have put on one of the two lists."""
    saved = (state_files.load(os.path.join(base, name), set[str]) for base in private.folders(place))
    return set[str]().union(*filter(None, saved))


def mark_done(place: Place, name: str, keys: Iterable[str]) -> None:
    state_files.save(os.path.join(private.writable(place), name), sorted(done(place, name).union(keys)))


def mark_all_unread(place: Place) -> None:
    for base in private.folders(place):
        files.discard(os.path.join(base, TURNS))


def lock(place: Place) -> str:
    return os.path.join(private.writable(place), "learned.lock")


def is_waiting(store: Store) -> bool:
    """Whether there are past conversations, and `learn` has never been run on them. None is read to tell."""
    return not done(store.place, TURNS) and any(_sources(store, []))


def _conversations(store: Store, problems: list[Problem]) -> Iterator[tuple[Record, list[Turn]]]:
    progress = store.effort.progress or (lambda items, _: items)
    newest_first = sorted(_sources(store, problems), key=lambda each: -_changed(each[0]))
    for path, read in progress(newest_first, "Looking through conversations"):
        try:
            if (found := read()) and not typed.is_doubted(store.place, found[0].id):
                yield found
        except (LoreError, OSError) as error:
            problems.append(Problem(path, 1, str(error)))


def _changed(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def _sources(store: Store, problems: list[Problem]) -> Iterator[tuple[str, Reader]]:
    """Our own copies outlast the hosts', and include what was imported."""
    for base in private.folders(store.place):
        for shelf in ("", ARCHIVE):
            for path in glob(os.path.join(escape(base), shelf, PRIVATE_FOLDERS["session"], "*.md")):
                yield path, partial(storage.read, path)
    for host, session in past.sessions(store, problems):
        yield history.source(host, session.transcript), partial(_in_host, store, host, session)


def _in_host(store: Store, host: str, session: history.Past) -> tuple[Record, list[Turn]] | None:
    """The conversation as capture would leave it: with secrets masked, and nothing of one that was forgotten."""
    followed = follow(store, host, session.session, session.transcript, dry_run=True)
    if not followed or not followed.unsaved:
        return None
    record, turns = storage.read(followed.file) if os.path.exists(followed.file) else (followed.record, [])
    return record, turns + followed.unsaved


def _exchanges(store: Store, record: Record, turns: list[Turn], seen: set[str]) -> Iterator[Exchange]:
    secrets = [each for each in known_secrets.env_values_beside(store.place.root) if each.is_secret]
    lead, repeats = "", Counter[str]()
    for turn in turns:
        if turn.role not in _NOT_AGENT:
            lead = turn.text
        if turn.role not in _PERSON or speaker.sender(turn.text) != speaker.PERSON:
            continue
        repeats[turn.text] += 1
        # A fork repeats its parent's turns, with their times. An imported file may give only the day.
        where = turn.at if record.session and turn.at else (record.id, repeats[turn.text])
        if (key := storage.key_for(where, turn.text).hex()) not in seen:
            text, asked = (env_files.mask(scrub(each), secrets) for each in (speaker.words(turn.text), lead))
            asked = asked if len(asked) <= _LEAD_CHARACTERS else f"…{asked[-_LEAD_CHARACTERS:]}"
            yield Exchange(key, ends(text, _END_CHARACTERS, _GAP), asked, turn.at or record.created, record)
        lead = ""
