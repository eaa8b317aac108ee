"""What a run is doing, and what the last one did. Reading this starts nothing and changes nothing."""

import glob
import os
from typing import Any, NamedTuple
from zlib import crc32

from teamlore.store import files, private, state_files
from teamlore.store.store import Store

LOCK, RUNNING, REPORT = "run.lock", "running.json", "report.json"


class Running(NamedTuple):
    task: str  # Its id.
    title: str
    doing: str  # Such as "running the checks".
    since: str
    iteration: int
    max_iterations: int
    attempt: int
    agent: str
    branch: str
    root: str
    started: str
    cost: float | None  # In dollars. None while the agent has reported none.

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class Item(NamedTuple):
    """A task or another record, as a report lists it."""

    id: str
    title: str
    detail: str = ""
    commit: str = ""


class Built(NamedTuple):
    """What a person needs to judge one task's commit."""

    id: str
    title: str
    commit: str
    files: int
    added: int
    removed: int
    checks: list[str]
    done_when: list[dict[str, str]]  # Each `line`, with the `check` or the `reviewer`'s word that covers it, if any.
    rules: list[dict[str, str]]  # The `id` and `title` of each.
    cost: float | None
    doubt: str  # Why it waits for a person.


class Report(NamedTuple):
    # done, waiting, iterations, time, cost, stalled, rate-limit, login, agent, checks, commit, interrupted or error.
    ended: str = ""  # Empty while the run goes on, and after it was killed.
    why: str = ""
    agent: str = ""
    branch: str = ""
    root: str = ""
    started: str = ""
    finished: str = ""
    iterations: int = 0
    cost: float | None = None
    done: tuple[Item, ...] = ()
    blocked: tuple[Item, ...] = ()
    needs_you: tuple[Item, ...] = ()
    learned: tuple[Item, ...] = ()
    left: tuple[Item, ...] = ()
    notices: tuple[str, ...] = ()
    logs: str = ""
    built: tuple[Built, ...] = ()  # All that is on the branch, from earlier runs too.
    landed: str = ""  # The branch that `land` brought it into.

    @property
    def all_done(self) -> bool:
        return self.ended == "done"

    def to_json(self) -> dict[str, Any]:
        lists = {name: [item._asdict() for item in getattr(self, name)] for name in _LISTS}
        return {**self._asdict(), **lists, "notices": list(self.notices), "all_done": self.all_done}


_LISTS: dict[str, Any] = {"built": Built} | dict.fromkeys(("done", "blocked", "needs_you", "learned", "left"), Item)


def current(store: Store) -> Running | None:
    """The run that is alive in this worktree or, failing that, in another worktree of the clone."""
    for folder in _folders(store):
        if files.is_held(os.path.join(folder, LOCK)) and (saved := load(folder, RUNNING)):
            return Running(**saved) if set(saved) == set(Running._fields) else None
    return None


def last_report(store: Store) -> Report | None:
    """The report of the latest run in any worktree of the clone. That of a run which goes on has no `ended`."""
    return report_in(latest([folder_for(store), *_folders(store)]))


def latest(folders: list[str]) -> str:
    """A report's own times are only to the second."""
    times = {
        folder: (each.finished or each.started, os.path.getmtime(os.path.join(folder, REPORT)))
        for folder in folders
        if (each := report_in(folder))
    }
    return max(times, key=times.__getitem__, default=folders[0])


def report_in(folder: str) -> Report | None:
    saved = {key: value for key, value in load(folder, REPORT).items() if key in Report._fields}
    try:
        lists = {name: tuple(kind(**item) for item in saved.get(name, ())) for name, kind in _LISTS.items()}
        return Report(**{**saved, **lists, "notices": tuple(saved.get("notices", ()))}) if saved else None
    except TypeError:
        return None


def folder_for(store: Store) -> str:
    """Where this worktree's run keeps its state: outside the work tree, which the agent may wreck."""
    name = f"{os.path.basename(store.place.root)[:40]}-{crc32(os.fsencode(store.place.root)):08x}"
    return os.path.join(private.current(store.place), "runs", name)


def load(folder: str, name: str) -> dict[str, Any]:
    return state_files.load_dict(os.path.join(folder, name))


def _folders(store: Store) -> list[str]:
    own = folder_for(store)
    return sorted(glob.glob(os.path.join(glob.escape(os.path.dirname(own)), "*")), key=lambda folder: folder != own)
