"""Print, install, list and remove the recurring jobs, and say how they have fared."""

import os
import shlex
from typing import Any, NamedTuple

from teamlore.memory import inputs
from teamlore.setup.schedule import jobs, last_runs, systems
from teamlore.setup.schedule.jobs import Entry
from teamlore.setup.schedule.last_runs import Run
from teamlore.store import files
from teamlore.store.store import Store
from teamlore.system import clock

_SILENT_DAYS = 3  # Longer than a laptop's weekend.


class Schedule(NamedTuple):
    scheduler: str
    entries: tuple[Entry, ...]  # What was shown, installed, found or removed.
    text: str = ""  # The crontab line or the property list.
    changed: bool = False
    notices: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        entries = [{key: value or None for key, value in entry._asdict().items()} for entry in self.entries]
        return {**self._asdict(), "entries": entries, "notices": list(self.notices)}


def schedule(
    store: Store,
    *,
    build: str = "",
    follow_up: str = "",
    learn: bool = False,
    install: bool = False,
    scheduler: str = "",
) -> Schedule:
    """The job for this repository. With `install`, it takes the place of the one that is there."""
    system = systems.system(scheduler)
    entry = jobs.entry_for(store.place.root, build, follow_up, learn)
    job, notices = jobs.job_for(store, entry, fit=system.name == "cron")
    changed = False
    if install:
        inputs.require_person(store, "schedule", "install")
        before = last_runs.load(store.place)
        changed = system.put(entry.root, job)
        state = last_runs.following(before, entry)
        last_runs.save(store.place, state.covering(last_runs.wall_clock()) if changed else state)
        for name, time in before.entry.times.items() if before.entry else ():
            if name not in entry.times:
                notices.append(f"The {name} at {time} is gone. To keep it, install again with --{name} {time}.")
        if before.entry and before.entry.learn and not learn:
            notices.append("The daily learn is gone. To keep it, install again with --learn.")
    return Schedule(system.name, (entry,), system.text(entry.root, job), changed, tuple(notices))


def listed(*, scheduler: str = "") -> Schedule:
    """The jobs of all this user's repositories."""
    system = systems.system(scheduler)
    entries = tuple(system.entries())
    gone = (entry.root for entry in entries if not os.path.isdir(os.path.join(entry.root, ".lore")))
    notices = (
        f"{root} has no store now. Remove its job: teamlore -C {shlex.quote(root)} schedule remove" for root in gone
    )
    return Schedule(system.name, entries, notices=tuple(notices))


def remove(store: Store, *, scheduler: str = "") -> Schedule:
    """The store need not exist any more."""
    inputs.require_person(store, "schedule", "remove")
    system, place = systems.system(scheduler), store.place
    entries = tuple(entry for entry in system.entries() if entry.root == place.root)
    changed = system.put(place.root, None)
    if os.path.isdir(place.lore) and (state := last_runs.load(place)).entry:
        last_runs.save(place, state._replace(entry=None))
    return Schedule(system.name, entries, changed=changed)


def health(store: Store) -> tuple[list[str], list[str]]:
    """Lines and warnings for `doctor`. It asks no scheduler: only a tick proves that one works."""
    state = last_runs.load(store.place)
    if not state.entry:
        return ["Nothing is scheduled. `teamlore schedule install` adds a daily tidy."], []
    busy = files.is_held(last_runs.lock(store.place))
    lines = [f"Scheduled: {state.entry}.{'' if state.runs else ' Nothing has run yet.'}"]
    warnings: list[str] = []
    for run in state.runs:
        running = busy and run == state.runs[-1]
        if run.job == "tidy" or f"--{run.job}" in state.entry.flags:
            (warnings if run.failed or not (run.ended or running) else lines).append(_told(run, running))
    if state.seen < clock.stamp(_SILENT_DAYS) and not busy:
        warnings.append(
            f"The scheduler has not started teamlore since {_local(state.seen)}. If this machine has been on, "
            "check that the scheduler is running, and run `teamlore schedule install` again, or `schedule remove`."
        )
    return lines, warnings


def _told(run: Run, running: bool) -> str:
    how = ", failed" if run.failed else "" if run.ended else ", still running" if running else ", cut short"
    # What a tidy found due may have been done since.
    said = run.said if run.failed or run.job != "tidy" else ""
    return f"Last scheduled {run.job}: {_local(run.started)}{how}{f': {said}' if said else '.'}"


def _local(stamp: str) -> str:
    return f"{last_runs.wall_clock(stamp):%Y-%m-%d %H:%M}"
