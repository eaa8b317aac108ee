"""Decisions that a team has already made in other words, to offer a person who has just set up."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from teamlore.errors import LoreError, Unreadable
from teamlore.hosts import memory
from teamlore.memory import add, inputs
from teamlore.recall import likeness
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record
from teamlore.store import files, private
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system.home import without_home
from teamlore.text import secrets
from teamlore.text.ids import derived_id
from teamlore.text.plain import decode, one_line
from teamlore.text.statements import statements
from teamlore.transfer.memories import choices, topic
from teamlore.transfer.memories.choices import Choice
from teamlore.upkeep import duplicates

_LIMIT = 10
_SKIPPED = "skipped-candidates"


class Candidate(NamedTuple):
    title: str
    why: str  # Empty when the source gives none.
    ruled_out: tuple[str, ...]
    origin: str
    paths: tuple[str, ...] = ()
    private: bool = False  # Its words are not in the repository yet.


def candidates(store: Store) -> list[Candidate]:
    """The best first, without those that the store holds or that were skipped. Nothing is saved."""
    skipped = set(_skipped(store).decode("ascii", "ignore").split())
    found = sorted((*_in_rules(store), *_in_host_memory(store)), key=lambda each: -each[0])

    def best(index: Index) -> list[Candidate]:
        chosen: list[Candidate] = []
        passed: list[Candidate] = []
        for _, each in found:
            if len(chosen) >= _LIMIT:
                break
            if "[secret]" in secrets.mask(f"{each.title}\n{each.why}"):
                continue
            if _key(each) in skipped or _is_held(index, each):
                passed.append(each)
            elif not any(_same(each, other.title) for other in (*chosen, *passed)):
                chosen.append(each)
        return chosen

    return store.read(best)


def accept(store: Store, candidate: Candidate, why: str = "") -> Record:
    """`why` is needed when the candidate has no reason of its own."""
    inputs.require_person(store, "init", "")
    options = [RuledOut(option) for option in candidate.ruled_out]
    record = add.decide(store, candidate.title, why=why or candidate.why, ruled_out=options, paths=candidate.paths)
    skip(store, candidate)  # The decision may be reworded later, and the line that it came from is still there.
    return record


def skip(store: Store, candidate: Candidate) -> None:
    """Never offer this one again, in any worktree of the clone."""
    with store.place.lock():
        folder = private.writable(store.place)
        before = files.read(path := os.path.join(folder, _SKIPPED))
        files.replace(path, (before or b"") + f"{_key(candidate)}\n".encode(), expect=before, scratch=folder)


def _skipped(store: Store) -> bytes:
    return files.read(os.path.join(private.current(store.place), _SKIPPED)) or b""


def _key(candidate: Candidate) -> str:
    return derived_id(*re.findall(r"\w+", candidate.title.lower()))


def _same(candidate: Candidate, title: str) -> bool:
    """Only the same words count, since others may say the opposite."""
    return duplicates.words(candidate.title.lower()) == duplicates.words(title.lower())


def _is_held(index: Index, candidate: Candidate) -> bool:
    """A decision that was rejected or replaced counts too: a person has already had their say on it."""
    return any(
        _same(candidate, held.title) for _, held in likeness.alike(index, candidate.title, Where(kinds=("decision",)))
    )


def _scored(choice: Choice, origin: str, *, paths: tuple[str, ...] = (), private: bool = True) -> tuple[int, Candidate]:
    title, why, *others = (one_line(without_home(text)) for text in (choice.title, choice.why, *choice.ruled_out))
    # What agents do not yet get from the repository is worth more than what they do.
    return choice.score + private, Candidate(title, why, tuple(others), origin, paths, private)


def _in_rules(store: Store) -> Iterator[tuple[int, Candidate]]:
    guides = store.read(lambda index: index.select(Where(kinds=("guide",), types=("instructions", "rule"))))
    for guide in sorted(guides, key=lambda guide: (guide.file.count("/"), guide.file)):
        with suppress(LoreError, OSError):
            text, personal = decode(store.place.read(guide.file) or b"").text, ".local." in guide.file.lower()
            for line, statement in statements(text):
                if choice := choices.choice(statement):
                    yield _scored(choice, f"{guide.file}:{line}", paths=guide.paths, private=personal)


def _in_host_memory(store: Store) -> Iterator[tuple[int, Candidate]]:
    for path in memory.files(store.place.root):
        with suppress(Unreadable, OSError):
            text = decode(files.read(path) or b"").text
            said = list(statements(text))
            reasons = (re.match(r"(?i)\**why:?\**:? (.+)", statement) for _, statement in said)
            why = next((one_line(each[1], 400) for each in reasons if each), "") if topic.recognises(text) else ""
            for number, (line, statement) in enumerate(said):
                # A topic file opens with its rule, and gives the reason for it further down.
                if choice := choices.choice(statement, "" if number else why):
                    yield _scored(choice, f"{memory.keeper(path)} memory/{os.path.basename(path)}:{line}")
