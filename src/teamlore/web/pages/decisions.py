"""Decisions: search and filter."""

from typing import Any

from starlette.responses import Response

from teamlore.inbox import browse
from teamlore.store.store import Store
from teamlore.web.visit import Visit


def page(visit: Visit) -> Response:
    standing = visit.get("standing") or "accepted"

    def look(store: Store) -> dict[str, Any]:
        found = browse.decisions(store, visit.get("q"), standing=standing, path=visit.get("path"), page=visit.number())
        return {"found": found, "standing": standing, "best": browse.BEST_MATCHES}

    return visit.page("decisions.html", look)
