"""Priorities: the ranked tasks, and the loop that works through them."""

from collections.abc import Sequence
from typing import Any

from starlette.responses import Response

from teamlore.inbox import browse
from teamlore.loop import progress
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.tasks import task_actions
from teamlore.web.visit import Visit


def page(visit: Visit) -> Response:
    running, finished = progress.current(visit.store), bool(visit.get("finished"))
    report = None if running else progress.last_report(visit.store)
    whole = visit.with_archive()

    def look(store: Store) -> dict[str, Any]:
        return {
            "running": running,
            "report": report,
            "outcomes": _outcomes(store, report) if report else {},
            "queue": browse.queue(store, finished=finished, page=visit.number()),
            # Only the finished list pays for reading the archive.
            "uncounted": whole.store.effort.archive and not finished,
        }

    return (whole if finished else visit).page("priorities.html", look)


def _outcomes(store: Store, report: progress.Report) -> dict[str, Sequence[progress.Item | Record]]:
    """The run's tasks by where they stand now, since a person may have settled some."""
    named = {each.id for each in (*report.done, *report.blocked)} | {each.id for each in report.built}
    tasks = store.read(lambda index: index.with_ids(named))
    is_done = {each.id: each.status == "done" for each in tasks}
    done = {each.id: each for each in report.done if is_done.get(each.id, True)}
    return {
        "Done": [*done.values(), *(each for each in tasks if is_done[each.id] and each.id not in done)],
        "To review": [each for each in tasks if each.status == "review"],
        "Blocked": [each for each in tasks if each.status == "blocked"],
        "Learned": report.learned,
    }


def move(visit: Visit) -> Response:
    where: dict[str, Any] = {"before": visit.get("before"), "after": visit.get("after"), "top": bool(visit.get("top"))}
    task = task_actions.move(visit.store, visit.get("id"), **where)
    # The list follows the task, so that the next key moves the same one.
    return visit._replace(form={"back": f"/priorities?page={browse.page_of(visit.store, task)}"}).done("Moved", task)


def add(visit: Visit) -> Response:
    lists: dict[str, Any] = {name: visit.get(name).splitlines() for name in ("done_when", "checks")}
    task = task_actions.add(visit.store, visit.get("title"), why=visit.get("why"), **lists)
    return visit.done("Added", task, unchanged="Already on the list")
