"""The morning report: done, blocked, needs you, learned, cost."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.inbox import verdicts
from teamlore.loop import built
from teamlore.loop.checkout import Size
from teamlore.loop.progress import Built, Item, Report
from teamlore.loop.run_context import Run, Stop
from teamlore.loop.state import Job
from teamlore.records.record import Record
from teamlore.store.index import Index, Where
from teamlore.system import clock, processes
from teamlore.tasks import task_views
from teamlore.text.plain import count, one_line
from teamlore.upkeep.lessons import lessons

_NOTIFY_SECONDS = 60


def add_built(run: Run, task: Record, item: Item, sizes: list[Size], doubt: str) -> None:
    facts = _facts(run, run.job, task, item.commit, sizes)._replace(doubt=doubt)
    waiting = (*(each for each in run.report.built if each.id != task.id), facts)
    done = (*(each for each in run.report.done if each.id != task.id), item)
    run.save_report(run.report._replace(built=waiting, done=run.report.done if doubt else done))
    if doubt:
        notify(run, "needs-you", f"{task.title} ({task.id}) waits for your review: {doubt}")


def _shared_work(run: Run) -> Iterator[Built]:
    """Of another machine's task, only what its commit shows is known."""
    ours, waiting = {each.commit: each for each in run.report.built}, built.commits(run.home)
    tasks = {each.id: each for each in run.store.read(lambda index: index.with_ids(waiting.values()))}
    for commit, task in ((commit, tasks[name]) for commit, name in waiting.items() if name in tasks):
        job = Job(task.id, task.title, base="", checks=list(task.checks))
        yield ours.get(commit) or _facts(run, job, task, commit, run.checkout.sizes(commit))


def _facts(run: Run, job: Job, task: Record, commit: str, sizes: list[Size]) -> Built:
    """The rules that applied are those that the agent was given, and those on the files that it changed."""
    sizes = [each for each in sizes if not run.checkout.is_record(each.file)]
    paths = {run.checkout.from_root(name) for each in sizes for name in (each.file, each.earlier)}
    added, removed = sum(each.added for each in sizes), sum(each.removed for each in sizes)

    def applied(index: Index) -> list[Record]:
        scoped = index.select(Where(kinds=("decision",), tasks=("", task.id), rows=index.scoped_to(paths)))
        return [*scoped, *index.with_ids(job.given)]

    def cover(line: str) -> dict[str, str]:
        # That the checks pass says nothing about a line, unless the line itself names one.
        check = next((each for each in job.checks if f"`{each}`" in line or line.rstrip(".") == f"{each} passes"), "")
        return {"line": line, "check": run.masked(check), "reviewer": job.covers.get(line, "")}

    rules = {each.id: {"id": each.id, "title": each.title} for each in run.store.read(applied) if each.is_rule}
    proof = (list(map(run.masked, job.checks)), list(map(cover, task.done_when)), list(rules.values()))
    return Built(task.id, task.title, commit, len(sizes), added, removed, *proof, job.cost, "")


def notify(run: Run, event: str, message: str) -> None:
    """The facts go beside the command and never into it, since an agent wrote some of them."""
    if not (command := run.settings.run_notify):
        return
    env = os.environ | {"TEAMLORE_EVENT": event, "TEAMLORE_MESSAGE": one_line(message, 1000)}
    report = json.dumps(run.report.to_json()).encode()
    ran = processes.run(command, cwd=run.home.place.root, env=env, stdin=report, seconds=_NOTIFY_SECONDS, merge=True)
    if ran.code:
        run.notice(f"[run] notify exited with {ran.code}. {one_line(run.without_secrets(ran.output), 200)}".strip())


def conclude(run: Run, stop: Stop | None) -> Report:
    store, options = run.store, run.whole.options
    learned = {each.id: each for each in (*run.report.learned, *_proposed_rules(run, stop))}
    build = task_views.status(store)
    task_views.write_progress(store, build)
    unread = [each for each in store.read(Index.problems) if each.file.startswith(".lore/tasks/")]
    unfinished = len(build.board) + len({each.file for each in unread})
    if not stop and (options.tasks or options.plan) and not any(options.wants(each.task) for each in build.board):
        stop = Stop("done", "Every task that you chose is done.")
    stop = _ending(stop, unfinished, has_tasks=bool(build.counts))

    blocked, left = [], []
    for each in build.board:
        item = Item(each.task.id, each.task.title, "ready" if each.ready else f"waits for {each.waits_for}")
        if each.task.status == "blocked":
            blocked.append(item)
        elif each.task.status in ("todo", "doing") and not each.task.edited:
            left.append(item)
    waiting = [each for each in verdicts.inbox(store) if each.status != "blocked"]
    needs_you = [Item(each.id, each.title, f"{each.kind}: {each.attention}") for each in waiting]
    needs_you += [Item("", each.file, f"line {each.line}: {each.message}") for each in unread]
    run.save_report(
        run.report._replace(
            ended=stop.ended,
            why=stop.why,
            finished=clock.stamp(),
            blocked=tuple(blocked),
            needs_you=tuple(needs_you),
            learned=tuple(learned.values()),
            left=tuple(left),
            built=tuple(_shared_work(run)) if options.share else run.report.built,
        )
    )
    counts = f"{len(run.report.done)} done, {len(blocked)} blocked, {len(needs_you)} for you"
    notify(run, "ended", f"{stop.why} ({counts})")
    return run.report


def _proposed_rules(run: Run, stop: Stop | None) -> list[Item]:
    if run.report.iterations and not (stop and stop.ended == "interrupted"):
        with suppress(LoreError):
            return [Item(each.id, each.title, "proposed as a rule") for each in lessons.propose(run.store)]
    return []


def _ending(stop: Stop | None, unfinished: int, *, has_tasks: bool) -> Stop:
    # After an error, what the tasks' files say may be the agent's word.
    if stop and (unfinished or stop.ended == "error"):
        return stop
    if unfinished:
        verb = "remains" if unfinished == 1 else "remain"
        return Stop("waiting", f"No task is ready, and {count(unfinished, 'task')} {verb}.")
    return Stop("done", "Every task is done." if has_tasks else "There are no tasks. Add one: teamlore task add")
