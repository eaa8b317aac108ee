"""The last run's work while it waits to land, and what a person has chosen for each task."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.loop import places, progress, state
from teamlore.memory import inputs
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.tasks import task_list
from teamlore.tasks.task_views import TRAILER
from teamlore.text import secrets

_CHOICES = "choices.json"


class Choice(NamedTuple):
    verdict: str = ""  # keep, drop or send-back.
    advice: str = ""


def folder(store: Store) -> str:
    """That of the last run that was started from this checkout."""
    return progress.latest([places.folder(store), places.folder(store, here=True)])


def commits(store: Store) -> dict[str, str]:
    """Those that this checkout lacks, oldest first, each with its task. One that a person added has none."""
    saved, root = state.load(folder(store)), store.place.root
    span = (f"refs/heads/{saved.branch}", "^HEAD", *[f"^refs/heads/{saved.origin}"] * bool(saved.origin))
    shape = f"--format=%H %(trailers:key={TRAILER},valueonly,separator=%x2C)"
    options = ("-z", "--reverse", "--first-parent", "--no-merges", "--ignore-missing")
    listed = (line.split(" ", 1) for line in git.names(root, "log", *options, shape, *span, "--"))
    # What comes before the first task is the person's own history, which they have since rewritten.
    return dict(itertools.dropwhile(lambda pair: not pair[1], listed))


def diff(store: Store, commit: str, *options: str) -> str:
    """The work in a commit, without its records."""
    show = ("-c", "core.quotePath=false", "show", "--format=")
    shown = git.run(store.place.root, *show, *options, commit, "--", ":/", ":(exclude).lore")
    return (shown or b"").decode(errors="replace")


def choices(store: Store) -> dict[str, Choice]:
    """By commit, so that a choice never passes to a later build of its task."""
    return {commit: Choice(*each) for commit, each in progress.load(folder(store), _CHOICES).items()}


def choose(store: Store, commit: str, choice: Choice) -> str:
    """Note it for `land`. Returns the task."""
    inputs.require_person(store, "land", "")
    if choice.verdict not in ("keep", "drop", "send-back"):
        raise BadUsage("Choose Keep, Drop or Send back.")
    if secrets.mask(choice.advice) != choice.advice:
        raise BadUsage("That advice holds a secret, and would become a record. Take it out.")
    if not (task := commits(store).get(commit)):
        raise LoreError("That work no longer waits to land.")
    with store.place.lock():
        state.write(folder(store), _CHOICES, {**choices(store), commit: choice})
    return task


def left_out(store: Store, waiting: dict[str, str], drop: Iterable[str] = ()) -> list[str]:
    """The tasks that a person has dropped, sent back, reopened or dismissed, and all that come after them."""
    chosen, out = choices(store), {task_list.named(store, name).id for name in drop}
    if unknown := out - set(waiting.values()):
        raise LoreError(f"The run has no work for {', '.join(sorted(unknown))}. `teamlore run --report` lists it.")
    out |= {task for commit, task in waiting.items() if chosen.get(commit, Choice()).verdict not in ("", "keep")}
    tasks = store.read(lambda index: index.with_ids(waiting.values()))
    out |= {task.id for task in tasks if task.status == "dismissed" or (task.status == "todo" and task.moved)}
    names = {task.id: {task.id, task.key} for task in tasks}
    while more := {t.id for t in tasks for name in out if names.get(name, {name}) & set(t.after)} - out:
        out |= more
    return [task for task in dict.fromkeys(waiting.values()) if task in out]
