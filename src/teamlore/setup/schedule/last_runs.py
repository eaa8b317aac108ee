"""What the schedule has run, kept in the private folder, and what is due by it."""

import os
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from teamlore.setup.schedule.jobs import Entry
from teamlore.store import private, state_files
from teamlore.store.place import Place
from teamlore.system import clock
from teamlore.text.ids import derived_id

_RETRY = timedelta(hours=4)
_DAY = timedelta(days=1)


class Run(NamedTuple):
    job: str  # tidy, build or follow-up
    started: str
    ended: str = ""  # Empty while it runs, and after it was killed.
    failed: bool = False
    said: str = ""


class State(NamedTuple):
    entry: Entry | None = None  # None once the job is removed.
    seen: str = ""  # When the job last ticked, or was installed.
    covered: str = ""  # The wall-clock time, without a zone, up to which no set time still wants a run.
    runs: tuple[Run, ...] = ()  # The latest of each job.

    def covering(self, moment: datetime) -> "State":
        return self._replace(covered=max(self.covered, moment.isoformat()))

    def with_run(self, run: Run) -> "State":
        return self._replace(runs=(*(each for each in self.runs if each.job != run.job), run))


def lock(place: Place) -> str:
    """The file that a tick holds while it works."""
    return _path(private.writable(place), place, "lock")


def load(place: Place) -> State:
    """A file that is lost or damaged costs one extra tidy."""
    base = private.current(place)
    return state_files.load(_path(base, place, "json"), _state) or State()


def _state(saved: list[Any]) -> State:
    entry, seen, covered, runs = saved
    state = State(Entry(*entry) if entry else None, seen, covered, tuple(Run(*run) for run in runs))
    for stamp in (seen, covered, *(run.started for run in state.runs)):
        datetime.fromisoformat(stamp)
    return state


def save(place: Place, state: State) -> None:
    base = private.writable(place)
    state_files.save(_path(base, place, "json"), state, scratch=base)


def _path(base: str, place: Place, ending: str) -> str:
    """Worktrees share the private folder, and each may have a job of its own."""
    return os.path.join(base, "schedule", f"{derived_id(place.root)}.{ending}")


def wall_clock(stamp: str = "") -> datetime:
    """What a clock on the wall shows at `stamp`, or now."""
    return (datetime.fromisoformat(stamp) if stamp else clock.now()).astimezone().replace(tzinfo=None)


def following(state: State, entry: Entry, grace: timedelta = timedelta()) -> State:
    """The state for `entry`. A time that had passed before anything was scheduled is not a missed run."""
    now = wall_clock()
    # Flying west puts the clock back by less than a day. More than that was a wrong clock.
    known = state.entry and datetime.fromisoformat(state.covered) < now + _DAY
    covered = state.covered if known else (now - grace).isoformat()
    return state._replace(entry=entry, seen=clock.stamp(), covered=covered)


def tidy_is_due(state: State) -> bool:
    last = next((run for run in state.runs if run.job == "tidy"), None)
    if not last or not last.ended or wall_clock(last.started).date() != wall_clock().date():
        return True
    return last.failed and clock.now() - datetime.fromisoformat(last.started) >= _RETRY


def run_due(state: State, now: datetime) -> str:
    """The job whose time has passed most lately, if it has not been served. One run makes up for all that were missed.

    Wall-clock times are compared, so one that daylight saving skips is still passed, and one that it repeats runs once.
    """
    passed = []
    for job, time in state.entry.times.items() if state.entry else ():
        today = datetime.fromisoformat(f"{now.date()}T{time}")
        passed.append((today if today <= now else today - _DAY, job))
    return max(passed)[1] if passed and max(passed)[0] > datetime.fromisoformat(state.covered) else ""
