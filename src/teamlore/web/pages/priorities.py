"""Priorities: the ranked tasks, and the loop that works through them."""

from typing import Any

from starlette.responses import Response

from teamlore.inbox import browse
from teamlore.loop import progress
from teamlore.store.store import Store
from teamlore.tasks import task_actions
from teamlore.web.visit import Visit


def page(visit: Visit) -> Response:
    running = progress.current(visit.store)
    loop = {"running": running, "report": None if running else progress.last_report(visit.store)}

    def look(store: Store) -> dict[str, Any]:
        return {**loop, "queue": browse.queue(store, finished=bool(visit.get("finished")), page=visit.number)}

    return visit.page("priorities.html", look)


def move(visit: Visit) -> Response:
    where: dict[str, Any] = {"before": visit.get("before"), "after": visit.get("after"), "top": bool(visit.get("top"))}
    return visit.done("Moved", task_actions.move(visit.store, visit.get("id"), **where))


def add(visit: Visit) -> Response:
    lists: dict[str, Any] = {name: visit.get(name).splitlines() for name in ("done_when", "checks")}
    return visit.done("Added", task_actions.add(visit.store, visit.get("title"), why=visit.get("why"), **lists))
