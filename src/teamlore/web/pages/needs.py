"""Needs you: questions, tasks, forks, proposals and due revisits."""

from typing import Any

from starlette.responses import Response

from teamlore.inbox import items
from teamlore.store.store import Store
from teamlore.web.pages.record import card
from teamlore.web.visit import Visit


def page(visit: Visit) -> Response:
    def look(store: Store) -> dict[str, Any]:
        needs = items.needs(store, visit.get("need"), page=visit.number)
        return {"needs": needs, "cards": [card(visit, store, item) for item in needs.items]}

    return visit.page("needs.html", look)


def count(visit: Visit) -> Response:
    """The frame alone, for pages that keep only the number of waiting items up to date."""
    return visit.page("frame.html", lambda _: {})
