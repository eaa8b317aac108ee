"""An agent's ticks in the file that a plan came from. The next import would believe them."""

from collections.abc import Callable
from contextlib import suppress

from teamlore.errors import LoreError, Unreadable
from teamlore.loop.run_context import Run
from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.index import Where
from teamlore.tasks import plans
from teamlore.text.plain import decode
from teamlore.transfer.plans import detect


def hold(run: Run, task: Record) -> None:
    """Copy the file of each plan that has unfinished tasks, unless the task lists it."""
    unfinished = run.store.read(lambda index: index.select(Where(kinds=("task",), live=True)))
    ids = {plans.spec_id(each.plan) for each in unfinished if each.plan}
    specs = run.store.read(lambda index: index.with_ids(ids)) if ids else []
    origins = {str(spec.extra.get("origin", "")) for spec in specs} - {"", *task.paths}
    place = run.store.place
    versions = {
        file: run.guard.copies.take(place.path(file)) for file in origins if files.inside(place.root, place.path(file))
    }
    run.job.plan_files = {file: version for file, version in versions.items() if version}


def undo(run: Run, is_persons: Callable[[str], bool]) -> None:
    """Put back each one in which a story has become finished. Many agents are told to do that, so it is no offence."""
    for file, version in run.job.plan_files.items():
        path = run.store.place.path(file)
        if run.guard.copies.take(path) == version or is_persons(path):
            continue
        if _finished(file, files.read(path) or b"") - _finished(file, run.guard.copies.data(version)):
            run.guard.put_back(file, version)
            run.notice(f"The agent's ticks in {file} were undone, since only checks finish a task.")


def _finished(file: str, data: bytes) -> set[str]:
    with suppress(Unreadable, LoreError):
        if plan := detect.read(file, decode(data).text, sure=True):
            return {story.key or story.title for story in plan.stories if story.state in ("done", "dismissed")}
    return set()
