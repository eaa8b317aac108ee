"""What a run must know to go on after it is stopped. It is saved after every step."""

import os
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from teamlore.errors import LoreError
from teamlore.loop import progress
from teamlore.store import state_files

FILE = "state.json"
Stage = Literal["ready", "turn", "check", "commit", "close", "aside"]


@dataclass
class Try:
    """A turn that did not finish its task."""

    why: str
    output: str = ""
    words: str = ""  # The agent's last message.
    notes: list[str] = field(default_factory=list)
    refused_commit: bool = False


@dataclass
class Job:
    """The task in hand. Its unfinished work is in the work tree."""

    id: str
    title: str
    base: str  # The commit that the work goes on top of.
    began: str = ""
    stage: Stage = "ready"  # The step that has begun, or that comes next.
    failures: int = 0
    idle: int = 0  # Turns in a row that changed nothing.
    strides: int = 0  # Turns in which the agent committed real work.
    spared: int = 0  # Tries that passed their checks, and failed only in review or on top of other jobs' work.
    was_sent_back: bool = False  # By the reviewer.
    beside: list[str] = field(default_factory=list)  # The tasks that were done meanwhile, whose checks must hold too.
    foreign: list[str] = field(default_factory=list)  # What was untracked or ignored before it began.
    own_checks: list[str] = field(default_factory=list)  # Files that its checks name, and that it has to write.
    followed: list[str] = field(default_factory=list)  # What checks use through recipes and scripts.
    # As they stood before the turn:
    spec: str = ""
    checks: list[str] = field(default_factory=list)
    branches: dict[str, str] | None = None  # The tip of each.
    # What came of the turn:
    words: str = ""
    outcome: str = ""  # What the agent recorded as the task's outcome.
    trouble: str = ""
    cut_short: bool = False  # The agent failed, or ran out of time.
    notes: list[str] = field(default_factory=list)
    tampered: list[str] = field(default_factory=list)
    doubt: str = ""  # Why a person must review it although its checks pass.
    objection: str = ""  # The reviewer's reason for that.
    in_submodules: list[str] = field(default_factory=list)  # Those where it left work uncommitted.
    blocked: str = ""  # Why it must wait for a person.
    given: list[str] = field(default_factory=list)  # The records in its last prompt.
    cost: float | None = None
    covers: dict[str, str] = field(default_factory=dict)  # The reviewer's word for each Done When line that is met.
    remarks: list[str] = field(default_factory=list)  # For the report.
    old_tests: list[str] = field(default_factory=list)  # Those that are in place as they were committed, for a while.
    carried: str = ""  # A commit that holds its work, while that is not all on disk.
    message: str = ""  # For its commit.
    kept: str = ""  # The branch that holds its work, once that is set aside.


@dataclass
class State:
    branch: str = ""
    tip: str = ""  # Where the loop last put the branch.
    origin: str = ""  # The person's branch that it started from.
    unshared: str = ""  # The task whose commit may not have reached the remote.
    is_live: bool = False  # It has begun, and not stopped tidily.
    is_inherited: bool = False  # The first release left it, and it has not been carried on yet.
    jobs: dict[int, Job] = field(default_factory=dict)  # By worktree. That of a single job is the run's own, 0.
    records: dict[str, list[str]] = field(default_factory=dict)  # The files that each task's turns wrote in the store.
    tries: dict[str, list[Try]] = field(default_factory=dict)
    paused: dict[str, str] = field(default_factory=dict)  # For a task that only waits: the branch with its work.


def load(folder: str) -> State:
    saved = _upgraded(progress.load(folder, FILE))
    try:
        jobs = {int(slot): Job(**job) for slot, job in saved.get("jobs", {}).items()}
        tries = {task: [Try(**each) for each in held] for task, held in saved.get("tries", {}).items()}
        return State(**{**saved, "jobs": jobs, "tries": tries})
    except (TypeError, ValueError, AttributeError):
        path = os.path.join(folder, FILE)
        raise LoreError(f"{path} is damaged, or is from a newer teamlore. Delete it to start afresh.") from None


def _upgraded(saved: dict[str, Any]) -> dict[str, Any]:
    """The first release had one job."""
    if "left" not in saved:
        return saved
    job = {key: value for key, value in (saved.get("job") or {}).items() if key in Job.__annotations__}
    now = {"is_live": bool(job) and saved["left"] is None, "tip": job.get("base", ""), "is_inherited": True}
    now["jobs"] = {0: job | {"foreign": saved.get("theirs", [])}} if job.get("base") else {}
    return now | {key: value for key, value in saved.items() if key in State.__annotations__}


def save(folder: str, state: State) -> None:
    write(folder, FILE, asdict(state))


def write(folder: str, name: str, value: object) -> None:
    state_files.save(os.path.join(folder, name), value)
