"""What an agent may do to the store during its turn: add to what is known, but not to what binds."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from teamlore.errors import LoreError, Unreadable
from teamlore.loop import scripts
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.records.stamp import digest
from teamlore.store.place import FOLDERS
from teamlore.text.plain import decode
from teamlore.transfer.plans import detect

_KINDS = {folder: kind for kind, folder in FOLDERS.items() if kind != "digest"}
_SETTINGS = (".lore/config.toml", ".lore/prompts/")


# A slip is undone as tampering is, but does not count against the try. What is vouched for is not the agent's doing.
Ruling = Literal["allowed", "vouched", "slip", "ticks", "tampering"]


class Verdict(NamedTuple):
    ruling: Ruling
    record: Record | None = None  # As the agent left it.


def judge(
    file: str, old: bytes | None, new: bytes | None, task: str, exists: Callable[[str], bool], *, is_record: bool
) -> Verdict:
    """Rule on a change to a guarded file, made while working on `task`. `exists` knows the ids in use before."""
    verdict = _judge_record(file, old, new, task, exists) if is_record else Verdict("tampering")
    # A formatter that is run on the whole tree means no harm.
    is_harmless = verdict.ruling == "tampering" and old and new and scripts.is_reformatted(old, new)
    return Verdict("slip") if is_harmless or (is_record and old == new) else verdict


def judge_plan(file: str, old: bytes | None, new: bytes | None) -> Verdict:
    """The next import would believe a tick. Many agents are told to make one, so it is no offence."""
    return Verdict("ticks" if _finished(file, new) - _finished(file, old) else "allowed")


def binds(file: str, data: bytes | None) -> bool:
    """Whether a file in `.lore/` steers a run or carries a person's word."""
    kind = _KINDS.get(file.split("/")[1])
    return _binds(_read(file, data, kind)) if kind else file.startswith(_SETTINGS)


def _finished(file: str, data: bytes | None) -> set[str]:
    with suppress(Unreadable, LoreError):
        if plan := detect.read(file, decode(data or b"").text, sure=True):
            return {story.key or story.title for story in plan.stories if story.state in ("done", "dismissed")}
    return set()


def _judge_record(file: str, old: bytes | None, new: bytes | None, task: str, exists: Callable[[str], bool]) -> Verdict:
    kind = _KINDS.get(file.split("/")[1])
    if not kind:
        return Verdict("tampering" if file.startswith(_SETTINGS) else "slip")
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
