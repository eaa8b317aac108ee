"""The morning report: done, blocked, needs you, learned, cost."""

from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.inbox import verdicts
from teamlore.loop.progress import Item, Report
from teamlore.loop.run_context import Run, Stop
from teamlore.store.index import Index
from teamlore.system import clock
from teamlore.tasks import task_views
from teamlore.text.plain import count
from teamlore.upkeep.lessons import lessons


def conclude(run: Run, stop: Stop | None) -> Report:
    store = run.store
    learned = {each.id: each for each in (*run.report.learned, *_proposed_rules(run, stop))}
    build = task_views.status(store)
    task_views.write_progress(store, build)
    unread = [each for each in store.read(Index.problems) if each.file.startswith(".lore/tasks/")]
    unfinished = len(build.board) + len({each.file for each in unread})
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
        )
    )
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
