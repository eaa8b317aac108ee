"""One run: where it works, with which agent, and how far it has got."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from teamlore.hosts.headless import Agent
from teamlore.loop import progress, state
from teamlore.loop.checkout import Checkout
from teamlore.loop.copies import version_of
from teamlore.loop.guard import Guard
from teamlore.loop.progress import Report, Running
from teamlore.loop.state import Job, Stage, State
from teamlore.records.settings import Settings
from teamlore.store import known_secrets, state_files
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.text import secret_answers
from teamlore.text.env_files import Value
from teamlore.text.plain import one_line

# Left by tools, and never worth a commit, even where nobody has told git to ignore it.
_LITTER = frozenset(("__pycache__", "node_modules", ".venv", ".DS_Store"))
_NAMED_FILES = 8
Tone = Literal["task", "step", "agent", "good", "bad", "notice"]


class Event(NamedTuple):
    """One line of live progress."""

    tone: Tone
    text: str


class Stop(Exception):
    """The run ends here, with its state saved."""

    def __init__(self, ended: str, why: str) -> None:
        super().__init__(why)
        self.ended, self.why = ended, why


@dataclass
class Run:
    store: Store
    agent: Agent
    settings: Settings
    checkout: Checkout
    folder: str
    state: State
    guard: Guard
    report: Report
    on_event: Callable[[Event], object]
    began: float = field(default_factory=time.monotonic)
    turns: int = 0
    idle: int = 0  # Turns in a row that changed nothing, whatever their tasks.
    waits: int = 0  # Turns in a row that met a rate limit.
    env_values: set[Value] = field(default_factory=set)  # All that were ever seen, since an agent can change the files.

    @property
    def job(self) -> Job:
        assert self.state.job
        return self.state.job

    @property
    def lock(self) -> str:
        return os.path.join(self.folder, progress.LOCK)

    @property
    def has_lost_folder(self) -> bool:
        return not os.path.exists(self.lock)

    def save(self, stage: Stage | None = None) -> None:
        if stage:
            self.job.stage = stage
        state.save(self.folder, self.state)

    def save_report(self, report: Report) -> None:
        self.report = report
        state.write(self.folder, progress.REPORT, report.to_json())

    def say(self, tone: Tone, text: str) -> None:
        self.on_event(Event(tone, text))

    def notice(self, text: str) -> None:
        if text not in self.report.notices:
            self.save_report(self.report._replace(notices=(*self.report.notices, text)))
            self.say("notice", text)

    def learn_env_values(self) -> None:
        status = self.checkout.status()
        self.env_values |= known_secrets.env_values_in(self.checkout.top, [*status.untracked, *status.ignored])

    def learn_main_env_values(self) -> None:
        """A worktree's agent can read the main checkout's env files too."""
        main = next(iter(git.checkouts(self.checkout.top).values()), self.checkout.top)
        if main != self.checkout.top:
            self.env_values |= known_secrets.env_values(main)

    def masked(self, text: str) -> str:
        text = secret_answers.without_marked(text, known_secrets.told(self.store.place))
        return known_secrets.mask(self.checkout.top, text, self.env_values, self.job.base)

    def show(self, doing: str) -> None:
        """Tell the terminal and the web page which step has begun."""
        job, report = self.job, self.report
        running = Running(
            task=job.id,
            title=job.title,
            doing=doing,
            since=clock.stamp(),
            iteration=self.turns,
            max_iterations=self.settings.run_max_iterations,
            attempt=job.failures + 1,
            agent=report.agent,
            branch=report.branch,
            root=report.root,
            started=report.started,
            cost=report.cost,
        )
        state_files.save_disposable(os.path.join(self.folder, progress.RUNNING), running.to_json())
        self.say("step", doing)

    def changes(self) -> dict[str, str]:
        """What differs from HEAD, as `Checkout.status` gives it, less all that was the user's before the run."""
        theirs = set(self.state.theirs)
        folders = tuple(each for each in theirs if each.endswith("/"))

        def is_foreign(file: str) -> bool:
            # A name that ends in a slash is another repository.
            return file in theirs or file.startswith(folders) or file.endswith("/") or is_litter(file)

        changed = self.checkout.status().changed.items()
        return {file: how for file, how in changed if not (is_foreign(file) and (how == "??" or self.is_record(file)))}

    def work(self) -> dict[str, str]:
        """The changes, less those to records."""
        return {file: how for file, how in self.changes().items() if not self.is_record(file)}

    def inner_repositories(self) -> list[str]:
        """New folders that have a `.git` of their own. Git would commit none of their files."""
        found = (file for file in self.checkout.status().untracked if file.endswith("/"))
        return [file for file in found if file not in self.state.theirs and not is_litter(file)]

    def versions(self, work: dict[str, str]) -> dict[str, str]:
        return {file: version_of(os.path.join(self.checkout.top, file)) for file in work}

    def is_record(self, file: str) -> bool:
        return self.from_root(file).startswith(".lore/")

    def from_root(self, file: str) -> str:
        """Git's name for a file, as the store spells it. They differ when the store is in a subfolder."""
        return _relative(file, self.checkout.top, self.store.place.root)

    def from_top(self, file: str) -> str:
        return _relative(file, self.store.place.root, self.checkout.top)


def is_litter(file: str) -> bool:
    return not _LITTER.isdisjoint(file.split("/"))


def _relative(file: str, start: str, other: str) -> str:
    return file if start == other else os.path.relpath(os.path.join(start, file), other).replace(os.sep, "/")


def few(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _NAMED_FILES
    return one_line(", ".join(distinct[:_NAMED_FILES])) + (f" and {more} more" if more > 0 else "")
