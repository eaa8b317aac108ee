"""Tasks, plans and the loop."""

import os
from typing import Any

from teamlore.api.values import Path, Result, Results, Texts, one_record, parts, result
from teamlore.loop import landing, progress, runs
from teamlore.store.store import Store
from teamlore.tasks import task_actions
from teamlore.transfer.plans import plan_draft


class Building:
    _store: Store

    def task_add(
        self,
        title: str,
        *,
        why: str = "",
        evidence: str = "",
        paths: Texts = (),
        done_when: Texts = (),
        checks: Texts = (),
        after: Texts = (),
        issue: str = "",
        cues: Texts = (),
        top: bool = False,
    ) -> Result:
        lists = parts({"paths": paths, "done_when": done_when, "checks": checks, "after": after, "cues": cues})
        return one_record(
            task_actions.add(self._store, title, why=why, evidence=evidence, issue=issue, top=top, **lists)
        )

    def tasks(self) -> Results:
        """The unfinished tasks, the top one first, each with whether it is ready."""
        return [result(each.to_json()) for each in task_actions.board(self._store)]

    def task_status(self) -> Result:
        return result(task_actions.status(self._store).to_json())

    def task_next(self) -> Result | None:
        return one_record(task) if (task := task_actions.next_task(self._store)) else None

    def task_show(self, id: str) -> Result:
        return result(task_actions.dossier(self._store, id).to_json())

    def task_rank(
        self, id: str, *, top: bool = False, bottom: bool = False, before: str = "", after: str = ""
    ) -> Result:
        return one_record(task_actions.move(self._store, id, top=top, bottom=bottom, before=before, after=after))

    def task_claim(self, id: str = "") -> Result:
        return one_record(task_actions.claim(self._store, id))

    def task_release(self, id: str) -> Result:
        return one_record(task_actions.release(self._store, id))

    def task_done(self, id: str, *, outcome: str = "") -> Result:
        """Run the checks. If one fails, the status stays as it was, and `checked` has its output."""
        return result(task_actions.done(self._store, id, outcome).to_json())

    def task_block(self, id: str, why: str) -> Result:
        return one_record(task_actions.block(self._store, id, why))

    def task_dismiss(self, id: str, why: str = "") -> Result:
        return one_record(task_actions.dismiss(self._store, id, why))

    def task_reopen(self, id: str) -> Result:
        return one_record(task_actions.reopen(self._store, id))

    def task_outcome(self, id: str, text: str) -> Result:
        return one_record(task_actions.record_outcome(self._store, id, text))

    def plan(self, prd: Path, *, name: str = "", agent: str = "", agent_command: str = "") -> Result:
        """Have an agent draft a plan from a PRD. Its tasks are proposals."""
        made = plan_draft.draft(self._store, os.path.abspath(prd), name=name, agent=agent, agent_command=agent_command)
        return result(made.to_json())

    def plans(self) -> Results:
        return [result(each.to_json()) for each in plan_draft.outlines(self._store)]

    def plan_approve(self, name: str) -> Result:
        return result(plan_draft.approve(self._store, name).to_json())

    def run(
        self,
        *,
        agent: str = "",
        agent_command: str = "",
        max_iterations: int | None = None,
        tasks: Texts = (),
        plan: str = "",
        jobs: int = 1,
        share: str = "",
        review: bool = False,
        worktree: bool = False,
        here: bool = False,
        unrestricted: bool = False,
    ) -> Result:
        """Work through the tasks, as `teamlore run` does, and return its summary."""
        choices: dict[str, Any] = {"max_iterations": max_iterations, "jobs": jobs, "unrestricted": unrestricted}
        choices |= {"plan": plan, "share": share, "review": review}
        choices |= {"here": here and not worktree, **parts({"tasks": tasks})}
        return result(runs.run(self._store, agent=agent, agent_command=agent_command, **choices).to_json())

    def land(self, *, drop: Texts = ()) -> Result:
        """Bring the last run's work into the current branch, less the dropped tasks and what depends on them."""
        return result(landing.land(self._store, **parts({"drop": drop})).to_json())

    def run_report(self) -> Result | None:
        return result(report.to_json()) if (report := progress.last_report(self._store)) else None
