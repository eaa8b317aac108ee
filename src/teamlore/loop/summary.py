"""The morning report: done, blocked, needs you, learned, cost."""

from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.loop.progress import Item, Report
from teamlore.loop.run_context import Run, Stop
from teamlore.memory import verdicts
from teamlore.store.index import Index
from teamlore.system import clock
from teamlore.tasks import task_views
from teamlore.text.plain import count
from teamlore.upkeep.lessons import lessons


def conclude(run: Run, stop: Stop | None) -> Report:
    store, report = run.store, run.report
    proposed = []
    if report.iterations and not (stop and stop.ended == "interrupted"):
        with suppress(LoreError):
            proposed = [Item(each.id, each.title, "proposed as a rule") for each in lessons.propose(store)]
    build = task_views.status(store)
    task_views.write_progress(store, build)
    blocked = [each for each in build.board if each.task.status == "blocked"]
    waiting = [each for each in verdicts.inbox(store) if each.status != "blocked"]
    unread = [each for each in store.read(Index.problems) if each.file.startswith(".lore/tasks/")]
    left = [each for each in build.board if each.task.status in ("todo", "doing") and not each.task.edited]
    if unfinished := len(build.board) + len({each.file for each in unread}):
        stop = stop or Stop(
            "waiting", f"No task is ready, and {count(unfinished, 'task')} remain{'s' * (unfinished == 1)}."
        )
    elif not stop or stop.ended != "error":  # After an error, what the tasks' files say may be the agent's word.
        stop = Stop("done", "Every task is done." if build.counts else "There are no tasks. Add one: teamlore task add")
    run.save_report(
        report._replace(
            ended=stop.ended,
            why=stop.why,
            finished=clock.stamp(),
            blocked=tuple(Item(each.task.id, each.task.title, f"waits for {each.waits_for}") for each in blocked),
            needs_you=(
                *(Item(each.id, each.title, f"{each.kind}: {each.attention}") for each in waiting),
                *(Item("", each.file, f"line {each.line}: {each.message}") for each in unread),
            ),
            learned=tuple({each.id: each for each in (*report.learned, *proposed)}.values()),
            left=tuple(
                Item(each.task.id, each.task.title, "ready" if each.ready else f"waits for {each.waits_for}")
                for each in left
            ),
        )
    )
    return run.report
