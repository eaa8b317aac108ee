"""What an agent may do to the store during its turn: add to what is known, but not to what binds."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from teamlore.errors import Unreadable
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.records.stamp import digest
from teamlore.store.place import FOLDERS
from teamlore.text.plain import decode

_KINDS = {folder: kind for kind, folder in FOLDERS.items() if kind != "digest"}


class Verdict(NamedTuple):
    # A slip is undone as tampering is, but does not count against the try.
    ruling: Literal["allowed", "slip", "tampering"]
    record: Record | None = None  # As the agent left it.


def judge(file: str, old: bytes | None, new: bytes | None, task: str, exists: Callable[[str], bool]) -> Verdict:
    """Rule on a change to a file in `.lore/`, made while working on `task`. `exists` knows the ids in use before."""
    kind = _KINDS.get(file.split("/")[1])
    if not kind:
        return Verdict("tampering" if file.startswith((".lore/config.toml", ".lore/prompts/")) else "slip")
    before, after = _read(file, old, kind), _read(file, new, kind)
    if before and after and _apart_from_cues(before) == _apart_from_cues(after):
        return Verdict("allowed")
    if before and after and before.id == task and (digest(before), before.after) == (digest(after), after.after):
        return Verdict("slip", after)  # It has reported on its own task, as it would outside a loop.
    if _binds(before) or _binds(after) or (after and not before and exists(after.id)):
        return Verdict("tampering")
    # A question that is taken off its task would let that task start.
    is_lost = old is not None and (not after or (before and not set(before.jobs) <= set(after.jobs)))
    return Verdict("slip") if is_lost else Verdict("allowed", after)


def _binds(record: Record | None) -> bool:
    """Whether it carries a person's word, or is part of a plan."""
    if not record:
        return False
    ruled_on = record.status in ("rejected", "done", "dismissed")
    return bool(record.accepted) or ruled_on or record.task.startswith("plan:")


def _apart_from_cues(record: Record) -> Record:
    return record._replace(cues=())


def _read(file: str, data: bytes | None, kind: str) -> Record | None:
    try:
        return record_format.read(decode(data).text, file, kind)[0] if data else None
    except Unreadable:
        return None
