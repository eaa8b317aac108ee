"""What a caller can do: run the loop, or see the prompt that it would send."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.hosts import headless
from teamlore.loop import progress, prompt, protected, recovery, start, state, summary
from teamlore.loop.build import build
from teamlore.loop.checkout import Checkout
from teamlore.loop.guard import Guard
from teamlore.loop.progress import Report
from teamlore.loop.run_context import Event, Run, Stop
from teamlore.memory import inputs
from teamlore.records.actor import Actor
from teamlore.records.record import Record
from teamlore.records.settings import Settings
from teamlore.store import files, modes, private
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.tasks import task_list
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


def run(
    store: Store,
    *,
    agent: str = "",
    agent_command: str = "",
    max_iterations: int | None = None,
    worktree: bool = False,
    unrestricted: bool = False,
    on_event: Callable[[Event], object] = lambda event: None,
) -> Report:
    """Work through the tasks. A refusal to start is raised; any later end, Ctrl-C too, is in the report."""
    if max_iterations is not None and max_iterations < 1:
        raise BadUsage(f"The most iterations is a whole number above 0, not {max_iterations}.")
    if unrestricted:
        inputs.require_person(store, "run", "--unrestricted")
    home, checkout = store, Checkout.around(store.place.root)
    store = start.make_worktree(store) if worktree else store
    private.writable(store.place)
    folder = progress.folder_for(store)
    with ExitStack() as held:
        _lock(held, store, folder)
        # After a kill, the settings on disk may be the agent's, so they are read again once that is undone.
        this = _open(store, folder, on_event)
        this.learn_main_env_values()
        recovery.after_kill(this)
        settings = home.settings
        this.settings = settings._replace(run_max_iterations=max_iterations or settings.run_max_iterations)
        named = agent or ("" if agent_command else settings.run_agent)
        this.agent = headless.choose(named, agent_command, unrestricted=unrestricted)
        this.store = store.for_one_call()._replace(actor=Actor(this.agent.author))
        this.report = this.report._replace(agent=this.agent.name, ended="", why="", finished="")
        held.enter_context(recovery.heartbeat(this))
        start.settle_in(this, follow=checkout.tip() if worktree else "")
        _prune_logs(this)
        return summary.conclude(this, _until_it_stops(this))


def preview(store: Store, *, worktree: bool = False) -> Preview:
    """The next prompt. Nothing is changed."""
    settings = (store := store._replace(effort=store.effort._replace(traceless=True))).settings
    store = (start.worktree_of(store) if worktree else None) or store
    saved = state.load(progress.folder_for(store))
    ready = [each.task for each in task_list.board(store) if each.ready]
    job = next((saved.job for task in ready if saved.job and task.id == saved.job.id), None)
    task = next((task for task in ready if not job or task.id == job.id), None)
    if not task:
        return Preview(None, [], "")
    checks = list(dict.fromkeys((*task.checks, *settings.run_checks)))
    fixed = [*protected.off_limits(store, task, checks, job), *settings.run_protect]
    has_work = bool(job and saved.left) or task.id in saved.paused
    text, _ = prompt.write(store, task, checks, saved.tries.get(task.id, []), has_work=has_work, protected=fixed)
    return Preview(task, checks, text)


def _until_it_stops(this: Run) -> Stop | None:
    try:
        if this.state.left is None:
            build(this)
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
            f"Another run is working in {store.place.root}. Wait for it, or start this one in another worktree."
        ) from None
    files.replace_disposable(os.path.join(folder, progress.RUNNING), b"{}")


def _open(store: Store, folder: str, on_event: Callable[[Event], object]) -> Run:
    """A run that was cut off is carried on, and so is its report."""
    root, saved, report = store.place.root, state.load(folder), progress.report_in(folder)
    if not report or report.ended not in ("", "interrupted"):
        logs = os.path.join(folder, "logs", clock.stamp().replace(":", ""))
        report = Report(branch=git.branch(root), root=root, started=clock.stamp(), logs=logs)
    nobody, checkout = headless.Agent("command", "", "agent", ""), Checkout.around(root)
    guard = Guard(store.place, folder, checkout.look_again)
    settings = Settings() if saved.left is None else store.settings
    store = store._replace(actor=Actor(nobody.author))
    return Run(store, nobody, settings, checkout, folder, saved, guard, report, on_event)


def _prune_logs(this: Run) -> None:
    logs = os.path.dirname(this.report.logs)
    for name in sorted(os.listdir(logs))[:-_KEPT_LOGS] if os.path.isdir(logs) else ():
        shutil.rmtree(os.path.join(logs, name), ignore_errors=True)
