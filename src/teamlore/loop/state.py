"""What a run must know to go on after it is stopped. It is saved after every step."""

import os
from dataclasses import asdict, dataclass, field
from typing import Literal

from teamlore.errors import LoreError
from teamlore.loop import progress
from teamlore.store import state_files

FILE = "state.json"
Stage = Literal["ready", "turn", "check", "commit", "aside"]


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
    base: str  # The commit that the work goes on top of. Empty in a repository with none.
    began: str = ""
    stage: Stage = "ready"  # The step that has begun, or that comes next.
    failures: int = 0
    idle: int = 0  # Turns in a row that changed nothing.
    strides: int = 0  # Turns in which the agent committed real work.
    own_checks: list[str] = field(default_factory=list)  # Files that its checks name, and that it has to write.
    followed: list[str] = field(default_factory=list)  # What checks use through recipes and scripts.
    # As they stood before the turn:
    spec: str = ""
    checks: list[str] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)  # Versions of the user's untracked files.
    plan_files: dict[str, str] = field(default_factory=dict)  # Versions of the files that plans came from.
    branches: dict[str, str] | None = None  # The tip of each.
    # What came of the turn:
    words: str = ""
    outcome: str = ""  # What the agent recorded as the task's outcome.
    trouble: str = ""
    cut_short: bool = False  # The agent failed, or ran out of time.
    notes: list[str] = field(default_factory=list)
    tampered: list[str] = field(default_factory=list)
    doubt: str = ""  # Why a person must review it although its checks pass.
    blocked: str = ""  # Why it must wait for a person.
    remarks: list[str] = field(default_factory=list)  # For the report.
    swapped: dict[str, str] = field(default_factory=dict)  # The agent's versions of tests, while the old ones run.
    kept: str = ""  # The branch that holds its work, once that is set aside.


@dataclass
class State:
    branch: str = ""
    job: Job | None = None
    theirs: list[str] = field(default_factory=list)  # What was untracked or ignored, or a person's in `.lore/`.
    untracked: list[str] = field(default_factory=list)  # Those of them that are neither ignored nor logs.
    left: dict[str, str] | None = field(default_factory=dict)  # The run's uncommitted files. None while it runs.
    tries: dict[str, list[Try]] = field(default_factory=dict)
    paused: dict[str, str] = field(default_factory=dict)  # For a task that only waits: the branch with its work.


def load(folder: str) -> State:
    saved = progress.load(folder, FILE)
    try:
        job = Job(**saved["job"]) if saved.get("job") else None
        tries = {task: [Try(**each) for each in held] for task, held in saved.get("tries", {}).items()}
        return State(**{**saved, "job": job, "tries": tries})
    except (TypeError, AttributeError):
        path = os.path.join(folder, FILE)
        raise LoreError(f"{path} is damaged, or is from a newer teamlore. Delete it to start afresh.") from None


def save(folder: str, state: State) -> None:
    write(folder, FILE, asdict(state))


def write(folder: str, name: str, value: object) -> None:
    state_files.save(os.path.join(folder, name), value)
