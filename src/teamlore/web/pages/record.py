"""One record, and what a person can do with it in one step."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from starlette.responses import Response

from teamlore.errors import BadUsage, LoreError
from teamlore.inbox import browse, drift, items, verdicts
from teamlore.memory import questions, why
from teamlore.memory.similar import Similar, similar
from teamlore.memory.unchanged import Changed
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.tasks import task_views
from teamlore.ties import build
from teamlore.web.shown import Line
from teamlore.web.visit import Visit


class Card(NamedTuple):
    item: items.Item
    version: str
    similar: Sequence[Similar] | None  # None until it has been looked for, which is slow in a large store.
    change: Sequence[Line]
    typed: Mapping[str, str]
    error: str = ""


def card(visit: Visit, store: Store, item: items.Item) -> Card:
    record = item.record
    compared = record.kind == "decision" and record.is_live and (not record.is_rule or visit.path == "/record")
    alike = [] if not compared else similar(store, record) if visit.get("part") == "similar" else None
    typed = {"text": "", "rule": "", "why": "", "advice": "", "revisit_on": items.next_look(), **visit.form}
    change = visit.shown.change(visit.get("shown"), record) if visit.get("shown") else []
    return Card(item, visit.shown.version(record), alike, change, typed)


def page(visit: Visit, error: str = "", status: int = 200) -> Response:
    name = visit.get("id")
    # A task's commits come from git, which is slow.
    dossier = task_views.dossier(visit.store, name) if visit.get("part") == "dossier" else None

    def look(store: Store) -> dict[str, Any]:
        item = items.item(store, name)
        return {
            "card": card(visit, store, item)._replace(error=error),
            "chain": browse.chain(store, item.record) if item.record.kind == "decision" else [],
            "dossier": dossier,
            "code": why.code_of(store, item.record) if item.record.kind in build.KINDS else [],
        }

    with suppress(LoreError):
        return visit.page("record.html", look, status)
    # The log leads to archived records too. The archive is read only for them.
    return visit._replace(store=visit.store.with_archive()).page("record.html", look, status)


def settle(visit: Visit) -> Response:
    try:
        return visit.done(*_carry_out(visit, visit.shown.record(visit.get("shown"))))
    except LoreError as error:
        again = visit._replace(path="/record", query={"id": visit.get("id")})
        return page(again, *refused(error))


def refused(error: LoreError) -> tuple[str, int]:
    """What to tell the person, and the HTTP status."""
    return ("Nothing was done, because this has changed.", 409) if isinstance(error, Changed) else (str(error), 400)


def _carry_out(visit: Visit, as_shown: Record) -> tuple[str, Record]:
    store = visit.store
    match visit.get("do"):
        case "accept":
            return "Accepted", verdicts.accept(store, as_shown.id, as_shown=as_shown)
        case "reject":
            return "Rejected", verdicts.reject(store, as_shown.id, as_shown=as_shown)
        case "answer":
            rule = bool(visit.get("rule"))
            made = questions.answer(
                store, as_shown.id, visit.get("text"), rule=rule, why=visit.get("why"), as_shown=as_shown
            )
            return "Decided" if rule else "Answered", made
        case "keep":
            return "Kept", items.keep(store, as_shown, visit.get("revisit_on"))
        case "cure":
            return "Saved", items.cure(store, as_shown, visit.get("offer"))
        case "leave":
            return "Kept", items.leave(store, as_shown)
        case "retire":
            return "Retired", drift.retire(store, as_shown)
        case "stay":
            return "Kept", drift.keep(store, as_shown)
        case "reopen":
            return "Reopened", items.send_back(store, as_shown, visit.get("advice"))
    raise BadUsage("The form did not say what to do. Press one of its buttons.")
