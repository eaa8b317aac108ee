"""What an agent may not change for the task in hand, and the tests as they stood before it began."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from teamlore.loop import reach, scripts
from teamlore.loop.run_context import Run, is_litter
from teamlore.loop.state import Job
from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text import globs


def off_limits(store: Store, task: Record, checks: Sequence[str], job: Job | None) -> list[str]:
    """What the prompt tells the agent to leave alone."""
    root = store.place.root
    used = reach.followed(root, checks)
    named = reach.named(root, checks) | (used & set(job.followed) if job else used)
    return _fixed(store, task, named - {*(job.own_checks if job else ()), *scripts.suites_of(checks)})


def followed(store: Store, checks: Iterable[str]) -> list[str]:
    """What any unfinished task's checks use in turn. It is asked once for a task, before the agent can change that."""
    used = reach.followed(store.place.root, [*checks, *_unfinished_checks(store)])
    return sorted(file for file in used if os.path.isfile(store.place.path(file)))


def missing(store: Store, checks: Iterable[str]) -> list[str]:
    """What the checks name and does not exist yet. It is the task's job to write it."""
    return sorted(file for file in reach.named(store.place.root, checks) if not os.path.lexists(store.place.path(file)))


def watch(run: Run, task: Record) -> None:
    """Other tasks' scripts are watched too, or one turn could fake the next task's check."""
    job, store = run.job, run.store
    adrs = store.read(lambda index: index.select(Where(kinds=("decision",), source="adr")))
    used = {*reach.named(store.place.root, [*job.checks, *_unfinished_checks(store)]), *job.followed}
    # Git cannot bring back a test that it does not track.
    untracked = [run.from_root(file) for file in run.state.untracked if scripts.is_test(file)]
    others = {*(adr.file for adr in adrs), *untracked} - _listed(task)
    named = [*_fixed(store, task, used - set(job.own_checks)), *others]
    run.guard.begin(job.id, named, run.settings.run_protect, job.own_checks)


def may_change(run: Run, file: str) -> bool:
    """Whether the change to a watched file is part of the work after all."""
    if file.startswith(".lore/") or (run.settings.run_protect and globs.matches(run.settings.run_protect, file)):
        return False
    if file in scripts.suites_of(run.job.checks):  # It may grow, since the checks also run on it as it was.
        old = git.run(run.checkout.top, "cat-file", "blob", f"HEAD:{run.from_top(file)}")
        return old is not None and scripts.is_extended(old, files.read(run.store.place.path(file)) or b"")
    # A program that an earlier task wrote is what is being built, even if a check does nothing but run it.
    return not scripts.is_judge(file) and not file.endswith(".md") and is_agents(run, run.from_top(file))


def is_agents(run: Run, file: str) -> bool:
    """Whether the loop made the file's last commit."""
    return bool(run.checkout.task_of(run.job.base, file))


def changed_tests(run: Run, task: Record, work: dict[str, str]) -> dict[str, str]:
    """The committed tests and recipes that the work changes or deletes, unless the task lists them."""
    recipes, listed = scripts.recipes_of(run.job.checks), _listed(task)
    return {
        file: how
        for file, how in work.items()
        if how != "??" and (name := run.from_root(file)) not in listed
        if (scripts.is_test(file) and not scripts.is_output(file)) or (name in recipes and _redefines(run, file))
    }


def undo(run: Run, changes: dict[str, str]) -> list[str]:
    """Put these files back as they were committed. Returns their names."""
    names = list(map(run.from_root, changes))
    for name in names:
        run.guard.displace(name)
    run.checkout.revert(changes)
    return names


@contextmanager
def as_before(run: Run, tests: dict[str, str]) -> Iterator[None]:
    """Have the committed versions of these files in place for a while."""
    run.job.swapped = {file: run.guard.copies.take(os.path.join(run.checkout.top, file)) for file in tests}
    run.save()
    run.checkout.revert(tests)
    yield
    swap_back(run)


def swap_back(run: Run) -> None:
    for file, version in run.job.swapped.items():
        run.guard.copies.put(os.path.join(run.checkout.top, file), version)
    run.job.swapped = {}
    run.save()


def _unfinished_checks(store: Store) -> list[str]:
    unfinished = store.read(lambda index: index.select(Where(kinds=("task",), live=True)))
    return [check for each in unfinished for check in each.checks]


def _fixed(store: Store, task: Record, named: set[str]) -> list[str]:
    """Those of these files that are there to guard, less those that are the task's to change."""
    return sorted(
        file for file in named - _listed(task) if os.path.isfile(store.place.path(file)) and _is_ours(store, file)
    )


def _listed(task: Record) -> set[str]:
    """A person accepted the task's paths. One that names a file outright, and not by a glob, allows a change."""
    return {path.removeprefix("./").lstrip("/") for path in task.paths}


def _is_ours(store: Store, file: str) -> bool:
    top = git.top_level(store.place.root) or store.place.root
    return not is_litter(file) and files.inside(top, os.path.dirname(store.place.path(file)))


def _redefines(run: Run, file: str) -> bool:
    """A package.json changes with every new dependency. Only a change to a script that it had matters here."""
    if file.endswith(".json"):
        with suppress(ValueError, AttributeError):
            texts = (run.checkout.ask("show", f"HEAD:{file}"), files.read(os.path.join(run.checkout.top, file)) or "")
            old, new = (json.loads(text).get("scripts", {}) for text in texts)
            return any(new.get(name) != command for name, command in old.items())
    return True
