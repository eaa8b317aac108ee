"""A fresh agent judges work whose checks have passed. It can only take away from what they showed."""

import os
from functools import partial
from typing import Any

from teamlore.errors import LoreError, Unreadable
from teamlore.hosts import headless
from teamlore.loop import limits, protected, steps
from teamlore.loop.run_context import Run, few
from teamlore.loop.state import Try
from teamlore.memory.why import rules_for
from teamlore.records.record import Record
from teamlore.store import prompts
from teamlore.store.index import Where
from teamlore.text.json_output import last_object
from teamlore.text.limits import head
from teamlore.text.plain import one_line

_DIFF_BYTES = 100_000


def judge(run: Run, task: Record) -> Try | None:
    """Returns the reason, the first time that it sends the task back. Any other objection holds it for a person."""
    job, before = run.job, run.versions()
    job.objection, checked = "", run.checkout.snapshot(run.work(), "For review", job.base)
    try:
        answer, run.whole.waits = _answer(run, task, checked), 0
        steps.settle(run)
    finally:
        edits = _undo_edits(run, before, checked)
    words = list(zip(task.done_when, answer["done_when"], strict=False))
    job.covers = {line: _on_line(run, word) for line, word in words}
    unmet = [f"not met: {line} ({_said(run, word)})" for line, word in words if not word["met"]]
    why = "; ".join(filter(None, (_said(run, answer), *unmet))) or "no reason was given"
    if job.tampered:
        return Try("The reviewer changed the work after its checks had run, so it is not accepted as it stands.")
    if answer["verdict"] == "pass" and not unmet:
        # It may have passed the work only as it had mended it.
        job.objection = f"the reviewer changed {few(edits)}, which was undone" if edits else ""
        return None
    if answer["verdict"] != "hold" and not job.was_sent_back:
        job.was_sent_back = True
        job.spared += 1
        return Try("Its checks passed, but a reviewer sent it back.", why)
    job.objection = f"the review held it: {why}"
    return None


def _undo_edits(run: Run, before: dict[str, int], checked: str) -> list[str]:
    """Only a host can be held to reading. What another reviewer writes must not pass for the builder's work."""
    after = run.versions()
    edits = sorted(file for file in {*before, *after} if before.get(file) != after.get(file))
    protected.undo(run, {file: how for file, how in run.work().items() if file in edits})
    run.checkout.on_files([file for file in edits if file in before], "restore", "--source", checked)
    return edits


def _answer(run: Run, task: Record, commit: str) -> dict[str, Any]:
    """A rate limit or a refused login says nothing of the work, so it is asked again, now or in the next run."""
    while True:
        try:
            return _ask(run, task, commit)
        except headless.TurnedAway as error:
            limits.wait_out(run, error.outcome._replace(detail=run.masked(error.outcome.detail)))
        except headless.Refused as error:
            why = f'the reviewer gave no verdict in the form asked for. It said: "{one_line(error.answer, 500)}"'
            return {"verdict": "hold", "why": why, "done_when": []}
        except LoreError as error:
            return {"verdict": "hold", "why": f"no verdict could be had: {error}", "done_when": []}


def _ask(run: Run, task: Record, commit: str) -> dict[str, Any]:
    if min(limits.dollars_left(run), limits.seconds_left(run)) <= 0:
        raise LoreError("the run has reached its limit of cost or time")
    run.show("a reviewer is reading it")
    text, read, costs = _prompt(run, task, commit), partial(_read, len(task.done_when)), list[float]()
    seconds = min(run.settings.run_turn_minutes * 60, limits.seconds_left(run))
    try:
        with run.waiting():
            return headless.ask(run.agent, text, read, cwd=run.root, seconds=seconds, on_cost=costs.append)
    finally:
        for cost in costs:
            run.spend(cost)


def _prompt(run: Run, task: Record, commit: str) -> str:
    checkout, work = run.checkout, run.work()
    patch = checkout.git("diff", "--stat", "--patch", "--submodule=diff", run.job.base, commit)
    diff = os.fsencode(patch).decode(errors="replace")
    if (shown := head(diff, _DIFF_BYTES)) != diff:
        shown += "\n[… cut to fit. Read the rest in the files …]"
    decisions = run.store.read(lambda index: index.select(Where(kinds=("decision",), live=True)))
    rules = [each.record for each in rules_for(run.store, list(map(checkout.from_root, work)))]
    rules += [each for each in decisions if each.is_rule and (each.task == task.id or not (each.task or each.paths))]
    listed = dict.fromkeys(f"- {one_line(f'{rule.title}. {rule.why}', 400)} [{rule.id}]" for rule in rules[:100])
    parts = {
        "done_when": "\n".join(f"{at}. {line}" for at, line in enumerate(task.done_when, 1)) or "It has none.",
        "rules": "\n".join(listed) or "None.",
    }
    text = prompts.render(run.store.place, "review", id=task.id, title=task.title, spec=task.body, diff=shown, **parts)
    return run.without_secrets(text)


def _read(lines: int, said: str) -> dict[str, Any]:
    answer: dict[str, Any] = {"done_when": []} | (last_object(said, lambda value: "verdict" in value) or {})
    if answer.get("verdict") not in ("pass", "send back", "hold"):
        raise Unreadable('it is not a JSON object whose "verdict" is "pass", "send back" or "hold"')
    words = answer["done_when"] if isinstance(answer["done_when"], list) else [None]
    if len(words) != lines or not all(isinstance(each, dict) and isinstance(each.get("met"), bool) for each in words):
        raise Unreadable(f'"done_when" must list {lines} objects, each with "met" as true or false')
    return answer


def _on_line(run: Run, word: dict[str, Any]) -> str:
    return (_said(run, word) or "met") if word["met"] else f"NOT MET. {_said(run, word)}".strip()


def _said(run: Run, part: dict[str, Any]) -> str:
    return one_line(run.masked(str(part.get("why") or "")), 1000)
