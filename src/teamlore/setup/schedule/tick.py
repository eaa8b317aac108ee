"""What the scheduler runs: whatever is due. Mostly that is nothing, so the heavy imports wait until it is not."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from datetime import timedelta

from teamlore.errors import LoreError
from teamlore.setup.schedule import jobs, last_runs
from teamlore.setup.schedule.last_runs import Run
from teamlore.store import files, hook_log, modes
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text.plain import count, one_line


def news(runs: Sequence[Run]) -> list[str]:
    """What a person should hear. A tidy that went well and leaves nothing due says nothing."""
    return [f"The scheduled {run.job}{' failed' * run.failed}: {run.said}" for run in runs if run.said]


def tick(store: Store, *, build: str = "", follow_up: str = "", learn: bool = False) -> list[Run]:
    place = store.place
    entry = jobs.entry_for(place.root, build, follow_up, learn)
    modes.make_folder(os.path.dirname(lock := last_runs.lock(place)))
    with ExitStack() as held:
        try:
            held.enter_context(files.locked(lock, 1))
        except LoreError:
            return []  # An earlier tick is still at work.
        # A line that was pasted in by hand may first tick at its very time.
        grace = timedelta(minutes=jobs.TICK_MINUTES)
        state, now = last_runs.following(last_runs.load(place), entry, grace), last_runs.wall_clock()
        job, runs = last_runs.run_due(state, now), []
        last_runs.save(place, state if job else state.covering(now))
        if learn and last_runs.tidy_is_due(state):
            runs.append(_recorded(store, "learn", _learn))
        if job or last_runs.tidy_is_due(state):
            runs.append(_recorded(store, "tidy", _tidy))
        if job:
            # Marked first: a run that a person has stopped must not start again at the next tick.
            last_runs.save(place, last_runs.load(place).covering(now))
            runs.append(_recorded(store, job, _check_and_run))
    if said := news(runs):
        hook_log.leave_word(place, one_line(" ".join(reversed(said)), 500))
    return runs


def _recorded(store: Store, job: str, work: Callable[[Store], str]) -> Run:
    """The state is read afresh each time, since the job may be changed or removed during a long run."""
    place, begun = store.place, Run(job, clock.stamp())
    last_runs.save(place, last_runs.load(place).with_run(begun))
    try:
        said, failed = work(store), False
    except (LoreError, OSError) as error:
        said, failed = one_line(str(error), 400), True
    except Exception as error:
        # Left unrecorded, a bug would run again at every tick, and nobody would be told.
        said, failed = f"teamlore has a bug ({type(error).__name__}). Run the job by hand for the details.", True
    run = begun._replace(ended=clock.stamp(), failed=failed, said=said)
    last_runs.save(place, last_runs.load(place).with_run(run))
    return run


def _tidy(store: Store) -> str:
    from teamlore.upkeep import tidy

    done = tidy.tidy(store, private=True)
    if done.warnings:
        raise LoreError(f"{done.warnings[0]} The rest was done. {done.due}")
    return done.due


def _learn(store: Store) -> str:
    from teamlore.conversations.learn import learning

    # Overlays are changes to the checkout, which nobody is there to look over.
    learned = learning.learn(store, learning.prepare(store, describe=False))
    if learned.failures:
        raise LoreError(f"{learned.failures[0]} {learned}")
    return str(learned) if learned.proposed else ""


def _check_and_run(store: Store) -> str:
    """What the check finds is reported and stops nothing: one stale line would otherwise cost every night."""
    from teamlore.checkup.check import check
    from teamlore.system import processes

    root, settings = store.place.root, store.settings
    errors = sum(finding.severity == "error" for finding in check(root))
    found = f" Before it, `teamlore check` found {count(errors, 'error')}." if errors else ""
    # The loop keeps its own time. This limit only ends one that hangs.
    minutes = 2 * (settings.run_max_minutes + settings.run_turn_minutes + settings.run_check_minutes)
    ran = processes.run(jobs.teamlore(root, "run", "--worktree", "--json"), cwd=root, seconds=60 * minutes)
    with suppress(ValueError, LookupError, TypeError):
        report = json.loads(ran.output)
        if report["ended"] in ("login", "agent", "checks", "commit", "error"):
            raise LoreError(f"{report['why']}{found}")
        branch = f" on {report['branch']}" if report["done"] else ""
        return one_line(f"{count(len(report['done']), 'task')} done{branch}. {report['why']}{found}", 400)
    last_words = ran.errors.strip().rpartition("\n")[2].removeprefix("Error: ")
    raise LoreError("it hung, and was ended." if ran.timed_out else last_words or f"it ended with code {ran.code}.")
