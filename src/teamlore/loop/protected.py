"""What an agent may not change for the task in hand, and the tests as they stood before it began."""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from teamlore.loop import reach, scripts
from teamlore.loop.guard import Watch
from teamlore.loop.run_context import Run, is_litter
from teamlore.loop.state import Job
from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.index import Where
from teamlore.system import changes, git
from teamlore.tasks import plans
from teamlore.text import globs


def off_limits(root: str, task: Record, checks: Sequence[str], job: Job | None) -> list[str]:
    """What the prompt tells the agent to leave alone."""
    used = reach.followed(root, checks)
    named = reach.named(root, checks) | (used & set(job.followed) if job else used)
    return _fixed(root, task, named - {*(job.own_checks if job else ()), *scripts.suites_of(checks)})


def lend_checks(run: Run, checks: Sequence[str]) -> None:
    """A check that the person has not committed yet must not become the agent's to write."""
    for file in sorted(reach.named(run.root, checks) | reach.followed(run.home.place.root, checks)):
        source, path = run.home.place.path(file), run.guard.place.path(file)
        if os.path.isfile(source) and files.inside(run.checkout.top, path) and _is_untracked(run, file):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            shutil.copy(source, path)
            run.checkout.look_again()


def survey(run: Run, checks: Sequence[str]) -> None:
    """Find what the checks stand on. It is asked once for a task, before the agent can change that."""
    lend_checks(run, checks)
    named = reach.named(run.root, checks)
    run.job.own_checks = sorted(file for file in named if not os.path.lexists(run.guard.place.path(file)))
    used = reach.followed(run.root, [*checks, *_checks_of(run, _unfinished(run))])
    run.job.followed = sorted(file for file in used if os.path.isfile(run.guard.place.path(file)))


def _is_untracked(run: Run, file: str) -> bool:
    persons = run.whole.persons
    is_new = persons.status().changed.get(persons.from_top(file)) in ("??", "A ", "AM") or persons.ignored_among([file])
    return bool(is_new) and not run.whole.options.here and run.checkout.committed(file) is None


def watch(run: Run, task: Record) -> None:
    """Other tasks' scripts are watched too, or one turn could fake the next task's check."""
    job, store, unfinished = run.job, run.store, _unfinished(run)
    adrs = store.read(lambda index: index.select(Where(kinds=("decision",), source="adr")))
    used = {*reach.named(run.root, [*job.checks, *_checks_of(run, unfinished)]), *job.followed}
    named = {*_fixed(run.root, task, used - set(job.own_checks)), *({adr.file for adr in adrs} - _listed(task))}
    ids = {plans.spec_id(each.plan) for each in unfinished if each.plan}
    specs = store.read(lambda index: index.with_ids(ids)) if ids else []
    origins = {str(spec.extra.get("origin", "")) for spec in specs} - {"", *task.paths}
    with changes.harmless():
        run.guard.begin(Watch(job.id, sorted(named), run.settings.run_protect, job.own_checks, sorted(origins)))


def may_change(run: Run, file: str) -> bool:
    """Whether the change to a watched file is part of the work after all."""
    if file.startswith(".lore/") or (run.settings.run_protect and globs.matches(run.settings.run_protect, file)):
        return False
    if run.guard.watch and file not in run.guard.watch.named:
        return False
    if file in scripts.suites_of(run.job.checks):  # It may grow, since the checks also run on it as it was.
        old = run.checkout.committed(file)
        return old is not None and scripts.is_extended(old, files.read(run.guard.place.path(file)) or b"")
    # A program that an earlier task wrote is what is being built, even if a check does nothing but run it.
    return not scripts.is_judge(file) and not file.endswith(".md") and is_agents(run, run.checkout.from_top(file))


def is_agents(run: Run, file: str) -> bool:
    """Whether the loop made the file's last commit."""
    return bool(run.checkout.task_of(run.job.base, file))


def changed_tests(run: Run, task: Record, work: dict[str, str]) -> dict[str, str]:
    """The committed tests and recipes that the work changes or deletes, unless the task lists them."""
    recipes, listed = scripts.recipes_of(run.job.checks), _listed(task)
    return {
        file: how
        for file, how in work.items()
        if how != "??" and (name := run.checkout.from_root(file)) not in listed
        if (scripts.is_test(file) and not scripts.is_output(file)) or (name in recipes and _redefines(run, file))
    }


def undo(run: Run, changed: dict[str, str]) -> list[str]:
    """Put these files back as they were committed. Returns their names."""
    names = list(map(run.checkout.from_root, changed))
    for name in names:
        run.guard.displace(name)
    run.checkout.revert(changed)
    return names


def swap_in(run: Run, tests: dict[str, str]) -> None:
    """Have the committed versions of these files in place, until `swap_back`."""
    job = run.job
    job.old_tests, job.carried = list(tests), run.checkout.snapshot(tests, "The agent's tests", job.base)
    run.save()
    run.checkout.revert(tests)


def swap_back(run: Run) -> None:
    job = run.job
    if job.old_tests:
        run.checkout.on_files(job.old_tests, "restore", "--source", job.carried)
        job.old_tests, job.carried = [], ""
        run.save()


def _unfinished(run: Run) -> list[Record]:
    return run.store.read(lambda index: index.select(Where(kinds=("task",), live=True)))


def _checks_of(run: Run, tasks: list[Record]) -> list[str]:
    return run.localised(check for task in tasks for check in task.checks)


def _fixed(root: str, task: Record, named: set[str]) -> list[str]:
    """Those of these files that are there to guard, less those that are the task's to change."""
    top, paths = git.top_level(root) or root, {file: os.path.join(root, file) for file in named - _listed(task)}
    present = (
        file for file, path in paths.items() if os.path.isfile(path) and files.inside(top, os.path.dirname(path))
    )
    return sorted(file for file in present if not is_litter(file))


def _listed(task: Record) -> set[str]:
    """A person accepted the task's paths. One that names a file outright, and not by a glob, allows a change."""
    return {path.removeprefix("./").lstrip("/") for path in task.paths}


def _redefines(run: Run, file: str) -> bool:
    """A package.json changes with every new dependency. Only a change to a script that it had matters here."""
    if file.endswith(".json"):
        with suppress(ValueError, AttributeError):
            texts = (run.checkout.ask("show", f"HEAD:{file}"), files.read(os.path.join(run.checkout.top, file)) or "")
            old, new = (json.loads(text).get("scripts", {}) for text in texts)
            return any(new.get(name) != command for name, command in old.items())
    return True
