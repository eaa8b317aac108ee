"""What a caller can do: run the loop, or see the prompt that it would send."""

import glob
import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.hosts import headless
from teamlore.loop import (
    built,
    endings,
    lending,
    places,
    prepare,
    progress,
    prompt,
    protected,
    recovery,
    share,
    state,
    summary,
)
from teamlore.loop.build import build
from teamlore.loop.checkout import Checkout
from teamlore.loop.guard import Guard, Watch
from teamlore.loop.progress import Report
from teamlore.loop.run_context import Event, Options, Run, Stop, Whole, few
from teamlore.loop.state import State
from teamlore.memory import inputs
from teamlore.records.actor import Actor
from teamlore.records.record import Record
from teamlore.records.settings import Settings
from teamlore.store import config, files, modes, private
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.tasks import plans, task_list, task_views
from teamlore.text.limits import tokens

_LOCK_SECONDS = 0.5  # Whoever looks to see if a run is alive holds its lock for a moment.
_KEPT_LOGS = 10


class Preview(NamedTuple):
    task: Record | None
    checks: list[str]
    prompt: str

    def to_json(self) -> dict[str, Any]:
        task = self.task.to_json() if self.task else None
        return {"task": task, "checks": self.checks, "prompt": self.prompt, "tokens": tokens(self.prompt)}


def run(store: Store, *, on_event: Callable[[Event], object] = lambda event: None, **choices: Any) -> Report:
    """Work through the tasks. A refusal to start is raised; any later end, Ctrl-C too, is in the report."""
    persons, options = Checkout.around(store.place.root), Options(**choices)
    for name, number in (("The most iterations", options.max_iterations), ("The number of jobs", options.jobs)):
        if number is not None and number < 1:
            raise BadUsage(f"{name} is a whole number above 0, not {number}.")
    if options.unrestricted:
        inputs.require_person(store, "run", "--unrestricted")
    private.writable(store.place)
    folder = places.folder(store, here=options.here)
    with ExitStack() as held:
        _lock(held, store, folder)
        this = _open(store, folder, options, persons, on_event)
        recovery.after_kill(this)
        if not options.here:
            _inherit(this)
        # After a kill, the settings on disk may have been the agent's until now.
        settings = store.settings
        config.refuse_unknown_keys(settings, "The run did not start")
        this.whole.options = _resolved(store, options)
        this.settings = settings._replace(run_max_iterations=options.max_iterations or settings.run_max_iterations)
        named = options.agent or ("" if options.agent_command else settings.run_agent)
        agent = headless.choose(named, options.agent_command, unrestricted=options.unrestricted)
        this.agent = agent._replace(checkout=store.place.root)
        this.store = this.store.for_one_call()._replace(actor=Actor(this.agent.author))
        this.whole.report = this.report._replace(agent=this.agent.name, ended="", why="", finished="")
        if options.share:
            this.whole.leases = held.enter_context(share.join(this, options.share).renewed())
        elif not this.state.jobs and not _ready(store, this.whole.options, this.state):
            this.store = store
            return summary.conclude(this, None)
        held.callback(_leave, this)
        _settle_in(this)
        stop = _until_it_stops(this)
        lending.tell_of_strangers(this)
        return summary.conclude(this, stop)


def recover(store: Store, folder: str, *, put_aside: bool = False) -> None:
    """For `land`, which holds the lock: tidy up after a kill. Unfinished work can be put aside for the next run."""
    saved = state.load(folder)
    if saved.is_live or (put_aside and saved.jobs):
        options = Options(here=folder != places.folder(store))
        this = _open(store, folder, options, Checkout.around(store.place.root), lambda event: None)
        recovery.after_kill(this)
        for slot in list(this.state.jobs):
            if put_aside and (slot or not options.here):
                endings.put_aside(places.job_in(this, slot))


def preview(store: Store, **choices: Any) -> Preview:
    """The next prompt. Nothing is changed."""
    settings = (store := store._replace(effort=store.effort._replace(traceless=True))).settings
    options = _resolved(store, Options(**choices))
    saved = state.load(places.folder(store, here=options.here))
    jobs = {job.id: job for job in saved.jobs.values()}
    task = min(_ready(store, options, saved), key=lambda task: task.id not in jobs, default=None)
    if not task:
        return Preview(None, [], "")
    checks = list(dict.fromkeys((*task.checks, *settings.run_checks)))
    fixed = [*protected.off_limits(store.place.root, task, checks, jobs.get(task.id)), *settings.run_protect]
    has_work = task.id in jobs or task.id in saved.paused
    text, _ = prompt.write(store, task, checks, saved.tries.get(task.id, []), has_work=has_work, protected=fixed)
    return Preview(task, checks, text)


def _inherit(this: Run) -> None:
    """The first release worked in the person's checkout. What it left unfinished there moves to this run."""
    folder = places.folder(this.home, here=True)
    if not state.load(folder).is_inherited:
        return
    with ExitStack() as held:
        _lock(held, this.home, folder)
        old = _open(this.home, folder, Options(here=True), this.whole.persons, this.whole.on_event)
        recovery.after_kill(old)
        if old.state.jobs:
            endings.put_aside(old, "The last release left a task half done in your checkout. This run takes it over")
        this.state.tries |= old.state.tries
        this.state.paused |= old.state.paused
        this.save()
        state.save(folder, State(old.state.branch))


def _resolved(store: Store, options: Options) -> Options:
    plan = options.plan and plans.named(plans.held(store), options.plan).name
    return options._replace(tasks=[task_list.named(store, name).id for name in options.tasks], plan=plan)


def _ready(store: Store, options: Options, saved: State) -> list[Record]:
    return [each.task for each in task_list.board(store, on=saved.branch) if each.ready and options.wants(each.task)]


def _settle_in(this: Run) -> None:
    """Get onto the run's branch, with the person's store as it stands."""
    whole, main = this.whole, this.whole.main
    places.make(this.home, main.checkout.top)
    # The run's uncommitted records would be in the way of the person's commits.
    main.begin(Watch())
    if not whole.options.here:
        main.checkout.revert_records()
    try:
        places.take_branch(this, follow=not this.report.iterations)
    finally:
        modes.make_folder(main.place.lore)
        main.put_back()
        main.end()
    lending.borrow(this)
    main.begin(Watch())
    this.state.is_live, this.state.is_inherited = True, False
    this.save()
    this.save_report(this.report._replace(branch=this.state.branch))
    this.learn_env_values(whole.persons)
    this.say("notice", f"Working on the branch {this.state.branch} in {main.checkout.top}. Agent: {this.agent.name}.")
    persons = whole.persons
    copied = set(filter(prepare.is_env, persons.status().untracked))
    left = [file for file in persons.status().changed if not persons.is_record(file) and file not in copied]
    if left and not whole.options.here:
        this.say("notice", f"The run does not see what you have not committed: {few(left)}.")
    for old in sorted(glob.glob(os.path.join(glob.escape(this.folder), "logs", "*")))[:-_KEPT_LOGS]:
        shutil.rmtree(old, ignore_errors=True)


def _jobs(this: Run) -> list[Run]:
    """Work that the last run left where no job will be, or that is not wanted now, is kept for later."""
    options = this.whole.options
    slots = range(1, options.jobs + 1) if options.jobs > 1 or options.share else [0]
    wanted = {task.id for task in task_list.ranked(this.store) if options.wants(task)}
    for slot, job in list(this.state.jobs.items()):
        places.make(this.home, places.job_in(this, slot).checkout.top, job.base)
        if slot not in slots or job.id not in wanted:
            endings.put_aside(places.job_in(this, slot))
    return [places.job_in(this, slot) for slot in slots]


def _leave(this: Run) -> None:
    """Let go of the branch, so that the person can check it out or delete it."""
    with suppress(LoreError):
        task_views.write_progress(this.home, task_views.status(this.store))
        lending.give_back(this)
        if not this.whole.options.here and not this.state.is_live:
            this.checkout.git("update-ref", "--no-deref", "HEAD", "HEAD")
        elif not this.state.is_live and not this.state.jobs:
            for top in places.worktrees(this.home, here=True):
                this.checkout.ask("worktree", "remove", "-ff", top)


def _until_it_stops(this: Run) -> Stop | None:
    try:
        build(_jobs(this))
        return None
    except Stop as stop:
        return stop
    except KeyboardInterrupt:
        return Stop("interrupted", "It was interrupted.")
    except LoreError as error:
        return Stop("agent" if isinstance(error, headless.CannotStart) else "error", str(error))
    finally:
        recovery.pause(this)


def _lock(held: ExitStack, store: Store, folder: str) -> None:
    modes.make_folder(folder)
    lock = os.path.join(folder, progress.LOCK)
    try:
        held.enter_context(files.locked(lock, _LOCK_SECONDS))
    except LoreError:
        if not files.is_held(lock):
            raise
        raise LoreError(
            f"Another run is working for {store.place.root}. Wait for it, or start this one in another worktree."
        ) from None
    files.replace_disposable(os.path.join(folder, progress.RUNNING), b"{}")


def _open(home: Store, folder: str, options: Options, persons: Checkout, on_event: Callable[[Event], object]) -> Run:
    """A run that was cut off is carried on, and so is its report."""
    top = persons.top if options.here else places.top_of(home)
    nobody, saved, report = headless.Agent("command", "", "agent", ""), state.load(folder), progress.report_in(folder)
    effort = home.effort._replace(apart_from=f"{places.top_of(home, here=options.here)}-")
    store = places.store_in(home, top)._replace(actor=Actor(nobody.author), effort=effort)
    if not report or report.landed or report.ended not in ("", "interrupted"):
        waiting = built.commits(home) if report and report.built else {}
        earlier = tuple(each for each in report.built if each.commit in waiting) if report else ()
        logs = os.path.join(folder, "logs", clock.stamp().replace(":", ""))
        report = Report(branch=saved.branch, root=store.place.root, started=clock.stamp(), logs=logs, built=earlier)
    if saved.is_live or saved.jobs or os.path.isdir(top):
        places.make(home, top, saved.tip)
    main = Guard(Checkout(top, store.place.root, persons.identity), folder, 0)
    if not options.here and not saved.is_live and saved.branch and not persons.tip(saved.branch) and os.path.isdir(top):
        # The person has deleted the branch, so its tasks must no longer count as done.
        main.checkout.ask("reset", "-q", "--keep", persons.start())
        saved.branch, saved.jobs = "", {slot: job for slot, job in saved.jobs.items() if not slot}
    return Run(home, store, nobody, Settings(), folder, Whole(options, persons, main, saved, report, on_event))
