"""What is spent and goes to the archive, and what is in the archive but must not be."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from teamlore.conversations import storage
from teamlore.records.record import KINDS, RETIRED, Record
from teamlore.store import branch_life, files, private, worktrees
from teamlore.store.archive_names import archived_name
from teamlore.system import git
from teamlore.upkeep import duplicates, fading
from teamlore.upkeep.inventory import Inventory, Move, finished_at, read_record, turns_of

SPENT_DAYS = 30
LINGER_DAYS = 90  # For what someone may yet come back to.


def spent(inventory: Inventory, sources: Sequence[str]) -> list[Move]:
    """Each record to archive, and why."""
    needed = _needed(inventory)
    ours = [record for record in inventory.records if record.source in sources]
    free = [each for each in ours if not each.archived and each.id not in needed and may_move(inventory, each)]
    judge = _Judge(inventory)
    reasons = {record.id: reason for record in free if (reason := judge.reason(record))}

    twins = duplicates.groups(record for record in ours if record.kind == "note")
    facts = [r for r in free if r.kind == "note" and r.type in ("fact", "gotcha") and r.id not in reasons]
    reasons |= {note.id: f"not used for {fading.UNUSED_DAYS} days" for note in fading.unused(inventory, facts, twins)}
    reasons |= {note.id: "its code has gone" for note in fading.code_gone(inventory, facts)}
    for group in twins:
        kept, *others = [note for note in group if not note.archived and note.id not in reasons] or group[:1]
        reasons |= {note.id: f"a duplicate of {kept.id}" for note in others if not duplicates.adds_to(kept, note)}
    leaving = (record for record in free if record.id in reasons)
    return [Move(record, reasons[record.id]) for record in leaving if not _is_awaited(inventory, record)]


def may_move(inventory: Inventory, record: Record) -> bool:
    restored = inventory.restored.get(record.id)
    if record.is_pinned or (restored and not inventory.calendar.is_older(SPENT_DAYS, restored)):
        return False
    if record.kind == "session":
        return storage.is_movable(record)
    # What a sandbox spooled is about to be moved to the private folder.
    spooled = record.source == "private" and record.file.startswith(private.spool(inventory.store.place))
    # A link to an archived decision is checked by its file's name.
    return not spooled and (record.kind != "decision" or _is_named_by_id(record))


def crowded(inventory: Inventory) -> Iterator[Move]:
    """The archived files that are hidden by a new one, written by hand under the same name."""
    for record in inventory.of("note", "question", "task", "handoff"):
        file = "" if _is_named_by_id(record) else archived_name(record)
        data = files.read(inventory.store.place.path(file)) if file else None
        if data and data != files.read(inventory.store.place.path(record.file)):
            earlier = read_record(data, file, record.kind)
            # With one id in both headers, they are two versions of one record.
            if earlier and earlier.id != record.id:
                yield Move(earlier._replace(source=record.source, archived=True), "its name is in use again")


def _is_named_by_id(record: Record) -> bool:
    return record.file.endswith(f"-{record.id}.md")


def misplaced(inventory: Inventory) -> Iterator[Move]:
    """Git carries one branch's edit into the file that another branch archived, so this can follow a clean merge."""
    for record in inventory.of(*KINDS, archived=True):
        if record.is_pinned:
            yield Move(record, "it is pinned")
        elif record.status not in RETIRED and record.kind in ("task", "question"):
            yield Move(record, "it is open")
        elif record.is_rule:
            yield Move(record, "it is in force")


def _is_awaited(inventory: Inventory, record: Record) -> bool:
    """Another worktree has it as it was before it was settled, and learns how it ended from our live file."""
    if record.source != "store" or record.kind not in worktrees.SHARED_KINDS:
        return False
    copies = (files.read(os.path.join(root, record.file)) for root in inventory.worktrees)
    theirs = (read_record(data, record.file, record.kind) for data in copies if data)
    return any(each and each.status != record.status for each in theirs)


def _needed(inventory: Inventory) -> set[str]:
    """The ids of what an open task still draws on, and of the decisions that another one replaces."""
    tasks = [task for task in inventory.of("task", archived=None) if task.status not in RETIRED]
    plans = {task.plan for task in tasks} - {""}
    jobs = {name for task in tasks for name in (task.id, task.key) if name} | {f"plan:{plan}" for plan in plans}
    needed = {name for task in tasks for name in task.after}
    for record in inventory.records:
        serves = record.type != "done" and record.status != "rejected" and not jobs.isdisjoint(record.jobs)
        if serves or (record.kind == "task" and record.plan in plans):
            needed.add(record.id)
        if record.kind == "decision" and not record.archived:
            needed.update(record.supersedes)
    return needed


class _Judge:
    """The rules that go by a record's state and age."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory, self._is_older = inventory, inventory.calendar.is_older
        self._tasks = {task.id: task for task in inventory.of("task", archived=None)}
        self._branches = cache(self._list_branches)

    def reason(self, record: Record) -> str:
        if record.kind == "session":
            return self._of_conversation(record)
        if record.kind == "decision":
            return self._of_decision(record)
        if record.status == "rejected":
            return self._after(SPENT_DAYS, record.settled or record.created, "rejected")
        if ended := finished_at(record):
            # An answer settles its job's questions, and only a task's record can say that the job is over.
            unknown = record.kind == "question" and any(job and job not in self._tasks for job in record.jobs)
            return self._after(LINGER_DAYS if unknown else SPENT_DAYS, ended, record.type or record.status)
        task = self._tasks.get(record.task)
        leftover = record.kind == "handoff" or record.type in ("pending", "preference")
        if task and leftover and self._is_older(SPENT_DAYS, record.created):
            return self._after(SPENT_DAYS, finished_at(task), "its task ended")
        return self._of_open_handoff(record) if record.kind == "handoff" else ""

    def _of_conversation(self, talk: Record) -> str:
        """It may have been resumed months after it began. One that cannot be parsed has no turns, and stays."""
        signs = [talk.created, self._inventory.used.get(talk.id, "")]
        turns = turns_of(talk) if self._is_older(LINGER_DAYS, *signs) else []
        idle = turns and self._is_older(LINGER_DAYS, *signs, *(turn.at for turn in turns))
        return f"idle for {LINGER_DAYS} days" if idle else ""

    def _of_decision(self, decision: Record) -> str:
        """A superseded decision stays: its words lead to its successor, and rejecting that one brings it back."""
        if decision.status == "rejected":
            return self._after(LINGER_DAYS, decision.settled or decision.created, "rejected")
        if decision.is_heard:
            last_use = max(decision.created, self._inventory.used.get(decision.id, ""))
            return self._after(LINGER_DAYS, last_use, "last used")
        is_draft = decision.source == "private" and decision.status == "proposed"
        return self._after(SPENT_DAYS, decision.created, "drafted") if is_draft else ""

    def _of_open_handoff(self, handoff: Record) -> str:
        if handoff.source == "private":
            return self._after(SPENT_DAYS, handoff.created, "drafted")
        if handoff.task or not handoff.branch or not self._is_older(LINGER_DAYS, handoff.created):
            return ""
        known = self._branches()
        gone = known and not any(name.endswith(f"/{handoff.branch}") for name in known)
        return "its branch is gone" if gone else ""

    def _after(self, days: int, stamp: str, what: str) -> str:
        return f"{what} over {days} days ago" if self._is_older(days, stamp) else ""

    def _list_branches(self) -> list[str]:
        """Every branch, and each local one under its former names too."""
        root = self._inventory.store.place.root
        listed = git.run(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
        refs, common = (listed or b"").decode("utf-8", "replace").split(), branch_life.checked_out(root).common
        local = (branch_life.named(common, ref.removeprefix("refs/heads/")) for ref in refs)
        return refs + [f"refs/heads/{name}" for branch in local for name in branch.names]
