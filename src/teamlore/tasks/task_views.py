"""The state of the build, always made from the records: one task with all its memory, and the whole list."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.tasks import task_list
from teamlore.tasks.task_list import Standing
from teamlore.text.plain import one_line

TRAILER = "Teamlore-Task"
_SHOWN_DONE = 40
_SHOWN_GOTCHAS = 20


class Commit(NamedTuple):
    id: str
    subject: str


class Dossier(NamedTuple):
    task: Record
    plan: Record | None
    records: list[Record]  # Its decisions, questions, notes and handoffs, oldest first.
    commits: list[Commit]

    def to_json(self) -> dict[str, Any]:
        return self.task.to_json(body=True) | {
            "records": [record.to_json() for record in self.records],
            "commits": [commit._asdict() for commit in self.commits],
        }


class Build(NamedTuple):
    counts: dict[str, int]  # Tasks by status.
    board: list[Standing]
    done: list[Record]  # The latest first.
    objective: str
    thread: Record | None  # The open handoff of the current task.
    gotchas: list[Record]  # Those not yet promoted, the latest first.

    @property
    def current(self) -> Record | None:
        """The task that is being worked on, or else the next."""
        doing = (each.task for each in self.board if each.claim and not each.claim.finished)
        return next(doing, None) or next((each.task for each in self.board if each.ready), None)

    def to_json(self) -> dict[str, Any]:
        return {
            "counts": self.counts,
            "objective": self.objective or None,
            "current": self.current.to_json() if self.current else None,
            "tasks": [each.to_json() for each in self.board],
            "done": [each.to_json() for each in self.done],
            "thread": self.thread.to_json() if self.thread else None,
            "gotchas": [each.to_json() for each in self.gotchas],
        }


def dossier(store: Store, name: str) -> Dossier:
    task = task_list.named(store, name)

    def look(index: Index) -> list[Record]:
        asked = [each for each in index.select(Where(kinds=("question",))) if task.id in each.jobs[1:]]
        learned = [each for each in index.notes_with("of", task.id) if each.task != task.id]
        return [
            *asked,
            *learned,
            *index.select(Where(kinds=("decision", "question", "note", "handoff"), tasks=(task.id,))),
        ]

    records = (store if task.is_live else store.with_archive()).read(look)
    found = git.run(store.place.root, "log", "--all", "--format=%h %s", "-F", f"--grep={TRAILER}: {task.id}")
    commits = [Commit(*line.partition(" ")[::2]) for line in os.fsdecode(found or b"").split("\n") if line]
    return Dossier(task, task_list.plan_of(store, task), sorted(records, key=lambda each: each.created), commits)


def status(store: Store) -> Build:
    board = task_list.board(store)

    def look(index: Index) -> Build:
        counts = Counter[str]()
        for kind, _, state, number in index.tally():
            counts[state] += number if kind == "task" else 0
        done = index.latest_settled(Where(kinds=("task",), statuses=("done",)), _SHOWN_DONE)
        gotchas = index.select(Where(kinds=("note",), types=("gotcha",), live=True, source="store"), 4 * _SHOWN_GOTCHAS)
        build = Build(dict(+counts), board, done, "", None, [each for each in gotchas if "promoted" not in each.extra])
        where = Where(kinds=("handoff",), statuses=("open",), tasks=(build.current.id if build.current else "\0",))
        return build._replace(thread=next(iter(index.select(where, 1)), None), gotchas=build.gotchas[:_SHOWN_GOTCHAS])

    build = store.read(look)
    if not board:
        return build
    about = build.current or board[0].task
    plan = task_list.plan_of(store, about)
    return build._replace(objective=_aim(plan) if plan else about.title)


def _aim(plan: Record) -> str:
    """A plan's title is often only a project's name, so its first paragraph of prose goes with it."""
    prose = re.search(r"(?m)^[^\W\d].*(?:\n[^\W\d].*)*", plan.body)
    said = one_line(prose[0], 300) if prose else ""
    return f"{plan.title}. {said}" if said and said != plan.title else plan.title


def write_progress(store: Store, build: Build | None = None) -> str:
    """Write `.lore/local/progress.txt`, and return its text."""
    text = progress_text(build or status(store))
    files.replace_disposable(store.place.local("progress.txt"), text.encode("utf-8", "replace"))
    return text


def progress_text(build: Build) -> str:
    sections = {
        "Current objective": [one_line(build.objective)] if build.objective else [],
        "Completed stories": list(_completed(build)),
        "Current thread": list(_thread(build)),
        "Waiting": [f"{_named(each.task)}, for {each.waits_for}" for each in build.board if each.task.attention],
        "Gotchas not yet promoted": [f"{one_line(each.title, 240)} [{each.id}]" for each in build.gotchas],
    }
    text = "# Progress\n\nMade by teamlore from the tasks and notes. Changes here are lost.\n"
    for name, lines in sections.items():
        text += f"\n## {name}\n" + "".join(f"- {line}\n" for line in lines or ["None"])
    return text


def _completed(build: Build) -> Iterator[str]:
    if (earlier := build.counts.get("done", 0) - len(build.done)) > 0:
        yield f"{earlier} earlier"
    for task in reversed(build.done):
        yield f"{_named(task)}: {one_line(task.outcome, 200)}" if task.outcome else _named(task)


def _thread(build: Build) -> Iterator[str]:
    if build.current:
        yield _named(build.current)
    if build.thread:
        yield f"Last report: {one_line(build.thread.title)}"
        yield from (f"Next: {step}" for step in build.thread.next)


def _named(task: Record) -> str:
    return f"{task.key + ' ' if task.key else ''}{one_line(task.title, 160)} [{task.id}]"
