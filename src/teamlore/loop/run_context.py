"""One run, and each job's view of it: where it works, with which agent, and how far it has got."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from teamlore.hosts.headless import Agent
from teamlore.loop import progress, state
from teamlore.loop.checkout import Checkout
from teamlore.loop.guard import Guard, content
from teamlore.loop.leases import Leases
from teamlore.loop.progress import Report, Running
from teamlore.loop.state import Job, Stage, State
from teamlore.records.record import Record
from teamlore.records.settings import Settings
from teamlore.store import known_secrets, state_files
from teamlore.store.store import Store
from teamlore.system import changes, clock
from teamlore.text import env_files, private_words, secret_answers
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
    job: int = 0  # From 1, when there are several.


class Options(NamedTuple):
    agent: str = ""
    agent_command: str = ""
    max_iterations: int | None = None
    unrestricted: bool = False
    tasks: Sequence[str] = ()
    plan: str = ""
    jobs: int = 1
    here: bool = False
    share: str = ""  # A remote.
    review: bool = False

    def wants(self, task: Record) -> bool:
        return task.id in self.tasks or task.plan == self.plan != "" or not (self.tasks or self.plan)


class Stop(Exception):
    """The run ends here, with its state saved."""

    def __init__(self, ended: str, why: str) -> None:
        super().__init__(why)
        self.ended, self.why = ended, why


@dataclass
class Whole:
    """What all jobs share. Only the job that holds `turn` runs our code, so nothing else needs a lock."""

    options: Options
    persons: Checkout
    main: Guard  # Of the worktree that has the run's branch and its store.
    state: State
    report: Report
    on_event: Callable[[Event], object]
    turn: threading.Condition = field(default_factory=threading.Condition)
    aborted: threading.Event = field(default_factory=threading.Event)
    leases: Leases | None = None
    end: BaseException | None = None
    busy: set[int] = field(default_factory=set)
    has_baseline: bool = False  # The shared checks have passed before any work.
    is_landing: bool = False
    is_limited: bool = False  # A job is waiting out a rate limit.
    began: float = field(default_factory=time.monotonic)
    turns: int = 0
    idle: int = 0  # Turns in a row that changed nothing, whatever their tasks.
    waits: int = 0  # Turns in a row that met a rate limit.
    env_values: frozenset[Value] = frozenset()  # All that were ever seen, since an agent can change the files.


@dataclass
class Run:
    home: Store  # The person's.
    store: Store  # The run's.
    agent: Agent
    settings: Settings
    folder: str
    whole: Whole
    slot: int = 0
    side: Guard | None = None  # Of the job's worktree, when there are several.
    equipped_for: list[int] | None = None  # The lock files as they were when its worktree was made ready.
    env: dict[str, str] = field(default_factory=dict)  # Added for what runs in the job's worktree.
    close_cache: Callable[[], None] = lambda: None

    @property
    def guard(self) -> Guard:
        return self.side or self.whole.main

    @property
    def checkout(self) -> Checkout:
        return self.guard.checkout

    @property
    def root(self) -> str:
        return self.checkout.root

    @property
    def glance(self) -> Store:
        """The store from a turn's end to its commit. New ADRs wait for the next task, and what we write is masked."""
        return self.store._replace(effort=self.store.effort._replace(discover=False, masked=True))

    @property
    def site(self) -> Store:
        """The store in the job's worktree, for what runs or reads files there."""
        return self.glance._replace(place=self.guard.place, folder=self.root)

    @property
    def branch(self) -> str:
        """That of the job's worktree."""
        return "" if self.side else self.state.branch

    @property
    def state(self) -> State:
        return self.whole.state

    @property
    def report(self) -> Report:
        return self.whole.report

    @property
    def job(self) -> Job:
        return self.state.jobs[self.slot]

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Let the other jobs go on, while this one waits for a program."""
        self.close_cache()  # On Windows, the program could not remove an open file.
        self.whole.turn.release()
        try:
            yield
        finally:
            self.whole.turn.acquire()
            self._wake()

    def wait_until(self, condition: Callable[[], bool]) -> None:
        self.whole.turn.notify_all()
        while not condition():
            self.whole.turn.wait(0.25)
            self._wake()

    @contextmanager
    def landing(self) -> Iterator[None]:
        """One job at a time moves the branch."""
        self.wait_until(lambda: not self.whole.is_landing)
        self.whole.is_landing = True
        try:
            yield
        finally:
            self.whole.is_landing = False
            self.whole.turn.notify_all()

    def _wake(self) -> None:
        self.checkout.look_again()
        self.whole.main.checkout.look_again()
        if self.whole.aborted.is_set():
            raise KeyboardInterrupt

    @property
    def lock(self) -> str:
        return os.path.join(self.folder, progress.LOCK)

    @property
    def has_lost_folder(self) -> bool:
        return not os.path.exists(self.lock)

    def save(self, stage: Stage | None = None) -> None:
        if stage:
            self.job.stage = stage
        with changes.harmless():
            state.save(self.folder, self.state)

    def save_report(self, report: Report) -> None:
        self.whole.report = report
        with changes.harmless():
            state.write(self.folder, progress.REPORT, report.to_json())

    def spend(self, dollars: float | None) -> None:
        if dollars is not None:
            self.job.cost = round((self.job.cost or 0) + dollars, 6)
            self.save_report(self.report._replace(cost=round((self.report.cost or 0) + dollars, 6)))

    def say(self, tone: Tone, text: str) -> None:
        self.whole.on_event(Event(tone, text, self.slot))

    def notice(self, text: str) -> None:
        text = self.masked(text)
        if text not in self.report.notices:
            self.save_report(self.report._replace(notices=(*self.report.notices, text)))
            self.say("notice", text)

    def learn_env_values(self, checkout: Checkout | None = None) -> None:
        checkout = checkout or self.checkout
        status = checkout.status()
        self.whole.env_values |= known_secrets.env_values_in(checkout.top, [*status.untracked, *status.ignored])

    def localised(self, checks: Iterable[str]) -> list[str]:
        return [localised(check, self.whole.persons.top, self.checkout.top) for check in dict.fromkeys(checks)]

    def without_secrets(self, text: str) -> str:
        return env_files.mask(text, (each for each in self.whole.env_values if each.is_secret))

    def masked(self, text: str) -> str:
        text, _ = private_words.split(text)
        text = secret_answers.without_marked(text, known_secrets.told(self.store.place))
        job = self.state.jobs.get(self.slot)
        return known_secrets.mask(self.checkout.top, text, self.whole.env_values, job.base if job else self.state.tip)

    def show(self, doing: str) -> None:
        """Tell the terminal and the web page which step has begun."""
        job, report = self.job, self.report
        running = Running(
            task=job.id,
            title=job.title,
            doing=doing,
            since=clock.stamp(),
            iteration=self.whole.turns,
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

    def work(self) -> dict[str, str]:
        """What the task has changed outside the store, as `Checkout.status` gives it."""
        changed = self.checkout.status().changed.items()
        # A name that ends in a slash is another repository.
        files = {file: how for file, how in changed if not file.endswith("/") and not self.checkout.is_record(file)}
        return {file: how for file, how in files.items() if how != "??" or not self.is_foreign(file)}

    def is_foreign(self, file: str) -> bool:
        foreign = self.job.foreign
        return file in foreign or is_litter(file) or any(each[-1] == "/" and file.startswith(each) for each in foreign)

    def inner_repositories(self) -> list[str]:
        """New folders that have a `.git` of their own. Git would commit none of their files."""
        return [file for file in self.checkout.status().untracked if file.endswith("/") and not self.is_foreign(file)]

    def versions(self) -> dict[str, int]:
        return {file: hash(content(os.path.join(self.checkout.top, file))) for file in self.work()}


def localised(check: str, home: str, top: str) -> str:
    """A check that names the person's checkout by its full path must judge the worktree all the same."""
    return re.sub(rf"(?<![\w./-]){re.escape(home)}(?![\w.-])", lambda _: top, check)


def is_litter(file: str) -> bool:
    return not _LITTER.isdisjoint(file.split("/"))


def few(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _NAMED_FILES
    return one_line(", ".join(distinct[:_NAMED_FILES])) + (f" and {more} more" if more > 0 else "")
