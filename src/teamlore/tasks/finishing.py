"""Finish a task by running its checks. Nobody's word stands in for them."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from teamlore.errors import LoreError, Unreadable
from teamlore.records import settings_file as config_format
from teamlore.records.record import Record
from teamlore.store import claims, config, known_secrets
from teamlore.store.store import Store
from teamlore.system import git, processes
from teamlore.tasks import task_list, task_states
from teamlore.text.failures import failing_part
from teamlore.text.plain import one_line

_READ_CHARACTERS, _KEPT_CHARACTERS = 400_000, 20_000


class Checked(NamedTuple):
    command: str
    code: int
    output: str  # Its failures and its end, with secrets masked.
    seconds: float = 0
    timed_out: bool = False

    @property
    def passed(self) -> bool:
        return self.code == 0 and not self.timed_out

    @property
    def how(self) -> str:
        return "ran out of time" if self.timed_out else f"exited with {self.code}"

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "seconds": round(self.seconds, 2), "passed": self.passed}


class Done(NamedTuple):
    task: Record
    checked: list[Checked]

    @property
    def failed(self) -> Checked | None:
        return next((each for each in self.checked if not each.passed), None)

    @property
    def verdict(self) -> str:
        named = f"{self.task.id} ({one_line(self.task.title, 80)})"
        if failed := self.failed:
            return f"{named} is not done: `{one_line(failed.command, 200)}` {failed.how}."
        if self.task.status == "review":
            return f"{named} has no check to prove it, so it waits for a person: teamlore accept {self.task.id}"
        if not self.task.is_live:
            return f"{named} is done."
        if self.checked:
            return f"The checks of {named} pass. The loop finishes it."
        return f"When you stop, the loop runs the checks of {named}, and finishes it if they pass."

    def to_json(self) -> dict[str, Any]:
        return self.task.to_json(body=True) | {"checked": [each.to_json() for each in self.checked]}


def run_checks(
    store: Store,
    commands: Sequence[str],
    *,
    task: str = "",
    seconds: float | None = None,
    env: Mapping[str, str] | None = None,
) -> list[Checked]:
    """Run each through the shell at the store's root, up to the first that fails. `env` is added to ours."""
    limit, checked = seconds or store.settings.run_check_minutes * 60, []
    environment = {**os.environ, **(env or {}), "TEAMLORE_TASK": task}
    root = store.place.root
    for command in dict.fromkeys(commands):
        ran = processes.run(command, cwd=root, env=environment, seconds=limit, merge=True)
        end = ran.output.rstrip()[-_READ_CHARACTERS:]  # It is masked before the cut, which could halve a secret.
        said = end and failing_part(known_secrets.mask(root, end, known_secrets.env_values(root)), _KEPT_CHARACTERS)
        checked.append(Checked(command, ran.code, said, ran.seconds, ran.timed_out))
        if not checked[-1].passed:
            break
    return checked


def done(store: Store, name: str, outcome: str = "", *, may_run: bool = True) -> Done:
    """If a check fails, nothing changes. With no check, a person's word finishes a task and an agent's does not."""
    task = task_list.named(store, name)
    if not task.is_live:
        return Done(task_states.finish(store, task.id, outcome), [])
    config.refuse_unknown_keys(store.settings, f"{task.id} is not done, and no check was run")
    commands = (*task.checks, *store.settings.run_checks)
    _require_approved(store, task)
    task_states.require_unclaimed(store, task)
    checked = run_checks(store, commands, task=task.id) if may_run else []
    if not all(each.passed for each in checked):
        return Done(task, checked)
    held = claims.of(store.place, [task.id]).get(task.id)
    if held and held.run and held.stands:
        if not store.actor.agent:
            raise LoreError(
                f"A loop is working on {task.id}, and finishes it when its checks pass. Stop the loop first."
            )
        return Done(task_states.record_outcome(store, task.id, outcome) if outcome.strip() else task, checked)
    if commands and not may_run:
        raise LoreError(
            f"{task.id} is not done: it has checks, and this tool runs no commands. In your shell, run: "
            f'teamlore task done {task.id} --outcome "WHAT CAME OF IT"'
        )
    if store.actor.agent and not commands:
        return Done(task_states.to_review(store, task.id, "it has no check to prove it", outcome), checked)
    return Done(task_states.finish(store, task.id, outcome), checked)


def _require_approved(store: Store, task: Record) -> None:
    """Only commands that a person has seen are run, and only they can finish a task for an agent."""
    if (task.status == "proposed" or task.edited) and (task.checks or store.actor.agent):
        state = "has changed since it was accepted" if task.edited else "is only proposed"
        raise LoreError(
            f"{task.id} {state}, so its checks were not run. A person accepts it: teamlore accept {task.id}"
        )
    if store.actor.agent and (committed := git.run(store.place.root, "show", f"HEAD:./{config.FILE}")):
        with suppress(Unreadable):
            if set(config_format.read(committed).run_checks) - set(store.settings.run_checks):
                raise LoreError(
                    f"A check has been taken out of {config.FILE}. Put it back, or ask a person to commit that."
                )
