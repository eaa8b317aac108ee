"""Save a decision or a note, with all that follows from it. Every way in calls these."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from teamlore.bans import preview
from teamlore.conversations import heard
from teamlore.inbox import verdicts
from teamlore.memory import add, questions, said_again
from teamlore.memory.said_again import SaidAgain
from teamlore.memory.similar import Similar, similar
from teamlore.records.record import Record
from teamlore.store.store import Store


class Saved:
    def __init__(self, store: Store, record: Record, proposed: Sequence[Record] = ()) -> None:
        self._store = store
        self.record = record
        self.proposed = proposed  # Rules that now wait for a person, because a note keeps coming up.

    @cached_property
    def similar(self) -> list[Similar]:
        """Looked for only on demand, since that is slow in a large store."""
        return similar(self._store, self.record)

    @cached_property
    def said_again(self) -> SaidAgain | None:
        return self._store.read(lambda index: said_again.by_record(self._store.place, index)).get(self.record.id)

    def to_json(self) -> dict[str, Any]:
        others = [other.to_json() for other in self.similar]
        return preview.with_matches(self._store, self.record) | {"similar": others}


def decide(store: Store, choice: str, *, said: str = "", repeats: str = "", **parts: Any) -> Saved:
    if said.strip() or repeats:
        return Saved(store, heard.save(store, choice, said=said, repeats=repeats, **parts))
    record = add.decide(store, choice, **parts)
    # A person who says what a lesson proposes has accepted it.
    verdicts.mute_lesson_notes(store, record)
    return Saved(store, record)


def note(store: Store, text: str, **parts: Any) -> Saved:
    from teamlore.upkeep.lessons import lessons  # Hooks load this module, and save no notes.

    record = add.note(store, text, **parts)
    return Saved(store, record, lessons.notice(store, record))


def answer(store: Store, name: str, text: str, **parts: Any) -> Saved:
    return Saved(store, questions.answer(store, name, text, **parts))
