"""What Task Master's `next` makes of one tag of a tasks.json, beyond what any prd.json says."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from teamlore.records.record import FINISHED
from teamlore.tasks.story import Story, state_of
from teamlore.transfer.plans import fields

_MEDIUM = 2
_PER_DEPENDENCY = 0.001  # Of two tasks with one priority, that with fewer dependencies goes first.


def recognises(rows: Sequence[Mapping[str, Any]]) -> bool:
    is_numbered = all(_number(fields.scalar(row.get("id"))).isdigit() and "passes" not in row for row in rows)
    return is_numbered and any({"status", "dependencies"} <= row.keys() for row in rows)


def amended(stories: Sequence[Story], rows: Sequence[Mapping[str, Any]]) -> Iterator[Story]:
    """A subtask stays within its task, so to wait for an open one is to wait for that task."""
    parts = {story.key: _subtasks(story.key, row) for story, row in zip(stories, rows, strict=True)}
    states = {key: state for own in parts.values() for key, state in own.items()}
    owners = {part: key for key, own in parts.items() for part in own}
    unsure = {each.key: left for each in stories if each.state == "done" and (left := _open(parts[each.key]))}
    for story in stories:
        missing = [name for name in story.after if name not in parts and name not in states]
        unmet = [name for name in story.after if name not in (*missing, *unsure) and states.get(name) != "done"]
        amended = story._replace(
            after=tuple(owners.get(name, name) for name in unmet),
            priority=(_MEDIUM if story.priority is None else story.priority) + len(story.after) * _PER_DEPENDENCY,
        )
        if story.key in unsure:
            yield amended._replace(state="review", reason=f"it is marked done, but {unsure[story.key]} is not")
        elif missing and story.state == "todo":
            reason = f"it depends on {', '.join(missing)}, which the plan does not have"
            yield amended._replace(state="blocked", reason=reason)
        else:
            yield amended


def _subtasks(key: str, row: Mapping[str, Any]) -> dict[str, str]:
    """Each one's state, by its dotted id."""
    held = (each for each in fields.items(row.get("subtasks")) if isinstance(each, dict))
    ids = ((_number(fields.text(each, fields.ID)).rpartition(".")[2], each) for each in held)
    return {f"{_number(key)}.{number}": state_of(fields.text(each, fields.STATUS)) for number, each in ids}


def _number(key: str) -> str:
    return key.removesuffix(".0")


def _open(states: Mapping[str, str]) -> str:
    return ", ".join(key for key, state in states.items() if state not in FINISHED)
