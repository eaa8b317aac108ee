"""Needs you: questions, tasks, forks, proposals and due revisits."""

from typing import Any

from starlette.responses import Response

from teamlore.errors import BadUsage, LoreError
from teamlore.inbox import items, verdicts
from teamlore.loop import progress
from teamlore.memory import said_again
from teamlore.memory.unchanged import Changed
from teamlore.store.store import Store
from teamlore.ties import build
from teamlore.web.pages.record import card
from teamlore.web.visit import Visit


def page(visit: Visit) -> Response:
    def look(store: Store) -> dict[str, Any]:
        build.current(store)
        needs = items.needs(store, visit.get("need"), page=visit.number())
        cards = [card(visit, store, item) for item in needs.items]
        report = progress.last_report(store)
        return {"needs": needs, "cards": cards, "repeated": said_again.lead(store.place), "report": report}

    return visit.page("needs.html", look)


def accept_ticked(visit: Visit) -> Response:
    """Each box is named for the version of its record that was on show."""
    ticked = [visit.shown.seen(name.removeprefix("tick-")) for name in visit.form if name.startswith("tick-")]
    if not ticked:
        raise BadUsage("Tick the proposals to accept first.")
    told = {each.record.id: each.consequences for each in ticked}
    try:
        accepted = verdicts.accept_several(
            visit.store, list(told), as_shown=[each.record for each in ticked], told=told
        )
    except Changed:
        raise LoreError("Nothing was done, because one of these has changed since you saw it. It is marked.") from None
    if accepted[1:]:
        visit.notices.insert(0, f"And {len(accepted) - 1} more.")
    return visit.done("Accepted", *accepted)


def count(visit: Visit) -> Response:
    """The frame alone, for pages that keep only the number of waiting items up to date."""
    return visit.page("frame.html", lambda _: {})
