"""Health and activity. Each part reads the whole repository or its archive, so each is fetched by itself."""

from collections import Counter
from typing import Any

from starlette.responses import Response

from teamlore.checkup import check
from teamlore.inbox.pages import Page
from teamlore.upkeep import log, stats
from teamlore.web import plot
from teamlore.web.visit import Visit

_SEVERITIES = ("error", "warning", "note")
# A month comes first, since one old ADR would squeeze all that agents have done into the last bar.
_PERIODS = {"30d": "30 days", "52w": "A year", "all": "All time"}
_FINDINGS = 8
_ENTRIES = 30


def page(visit: Visit) -> Response:
    name = visit.get("part")
    found = _PARTS[name](visit) if name in _PARTS else {}
    return visit.page("health.html", lambda _: {"part": name, "whats": log.WHATS, **found})


def _findings(visit: Visit) -> dict[str, Any]:
    found = sorted(check.check(visit.store.folder), key=lambda each: _SEVERITIES.index(each.severity))
    shown = Page.of(visit.number(), _FINDINGS, len(found))
    listed = found[shown.start : shown.end]
    records = visit.store.read(lambda index: {each.file: index.in_file(each.file) for each in listed})
    return {"findings": listed, "records": records, "page": shown, "tally": Counter(each.severity for each in found)}


def _activity(visit: Visit) -> dict[str, Any]:
    period = visit.get("period") if visit.get("period") in _PERIODS else next(iter(_PERIODS))
    figures = stats.stats(visit.store, since="" if period == "all" else period, limit=1)
    series = figures.series
    return {
        "stats": figures,
        "periods": _PERIODS,
        "period": period,
        "questions": plot.stacked([each.settled for each in series], [each.asked for each in series]),
        "size": plot.lines([each.live for each in series], [each.written for each in series]),
        "width": plot.WIDTH,
        "height": plot.HEIGHT,
    }


def _log(visit: Visit) -> dict[str, Any]:
    number = visit.number("older")
    skip = (number - 1) * _ENTRIES
    days: dict[str, Any] = {name: visit.get(name) for name in ("since", "until")}
    # One more than is shown tells whether there are older ones.
    entries = log.log(visit.store, what=[visit.get("what")], limit=_ENTRIES + 1, skip=skip, **days)
    return {"entries": entries[:_ENTRIES], "shown": Page(number, _ENTRIES, skip + len(entries))}


_PARTS = {"findings": _findings, "activity": _activity, "log": _log}
