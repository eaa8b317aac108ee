"""How often the person has had to say each rule again, why an accepted one is not holding, and what would cure it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from teamlore.memory import repeats
from teamlore.memory.repeats import Repeat
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.store.place import Place
from teamlore.system import clock
from teamlore.text.ids import derived_id
from teamlore.text.plain import count

FIGURE = "Times you had to repeat yourself"

# What had become of a rule when it was heard.
FIRST = "first"  # Nothing yet: this prompt made it, and is no repeat.
KNOWN = "known"  # It was not accepted yet, or nothing tells what that conversation was given.
NOT_GIVEN = "not given"
IGNORED = "ignored"

_REASONS = {NOT_GIVEN: "it was not given to that conversation", IGNORED: "it was given and ignored"}
_PARTS = {"cues": "cues", "paths": "paths", **{name: f"bans on {kind.noun}" for name, kind in BANS.items()}}


class SaidAgain(NamedTuple):
    record: Record
    times: int
    last: Repeat

    @property
    def is_not_holding(self) -> bool:
        """It was a rule when it was last said, and nobody has seen to it since."""
        missed = self.record.is_rule and self.record.is_live and self.last.fate in _REASONS
        return missed and self.last.reach == reach(self.record)

    @property
    def additions(self) -> Mapping[str, list[str]]:
        """What the last wording had and the rule lacks. An ADR takes only cues, and a linked rule nothing."""
        takes = _PARTS if self.record.is_ours else ("cues",) if self.record.is_existing else ()
        return {part: values for part, values in self.last.additions.items() if part in takes}

    @property
    def verdict(self) -> str:
        return f"is not holding: {_REASONS[self.last.fate]}"

    @property
    def offer(self) -> str:
        return " and ".join(f"{_PARTS[part]} `{'`, `'.join(values)}`" for part, values in self.additions.items())

    @property
    def cure(self) -> str:
        name = self.record.id
        if self.last.fate == NOT_GIVEN:
            scope = ", or a wider scope with --path" if self.record.paths and self.record.is_ours else ""
            how = f"edit {name}" if self.record.is_ours or self.record.is_existing else f"decide … --supersedes {name}"
            return f"Give it cues with `teamlore {how} --cue WORD`{scope}."
        how = f"edit {name}" if self.record.is_ours else f"decide … --supersedes {name}"
        first, *others = (kind.flag for kind in BANS.values())
        return f"Make it a ban with `teamlore {how} {first} TEXT`, or {', '.join(others)}."

    def remarks(self) -> list[str]:
        lines = [f"You have had to repeat this {count(self.times, 'time')}."]
        if self.is_not_holding:
            lines += [f"The rule {self.verdict}.", self.cure]
            lines += [f"Your agent suggests adding {self.offer}."] if self.additions else []
        return lines

    def to_json(self) -> dict[str, Any]:
        return {"times": self.times, "not_holding": self.last.fate if self.is_not_holding else None}


def every(place: Place) -> list[Repeat]:
    """Each time that the person repeated a rule, oldest first."""
    heard = (each for each in repeats.every(place) if each.fate not in ("", FIRST))
    return sorted(heard, key=lambda each: (each.at, each.number))


def lead(place: Place) -> str:
    """The figure that shows whether the memory is doing its job."""
    times = [each.at for each in every(place)]
    week = sum(at >= clock.stamp(days_ago=7) for at in times)
    return f"{FIGURE}: {len(times):,}" + (f" ({week:,} in the last 7 days)" if times else "")


def by_record(place: Place, index: Index) -> dict[str, SaidAgain]:
    heard: dict[str, list[Repeat]] = {}
    for each in every(place):
        heard.setdefault(each.note, []).append(each)
    records = index.with_ids(heard) if heard else []
    return {record.id: SaidAgain(record, len(heard[record.id]), heard[record.id][-1]) for record in records}


def reach(rule: Record) -> str:
    """Changes with anything that could make a rule hold better."""
    parts = (rule.cues, *(getattr(rule, name) for name in BANS), rule.is_muted, rule.is_pinned)
    return derived_id(rule.version, repr(parts))
