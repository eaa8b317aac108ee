"""One record, and what a person can do with it in one step."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from starlette.responses import Response

from teamlore.errors import BadUsage, LoreError
from teamlore.inbox import browse, drift, items, undo, verdicts
from teamlore.inbox.consequences import is_stranded
from teamlore.memory import questions, tuning, why
from teamlore.memory.similar import Similar, similar
from teamlore.memory.unchanged import Changed
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.store.store import Store
from teamlore.tasks import task_views
from teamlore.ties import build
from teamlore.web.shown import Line, Seen
from teamlore.web.visit import Visit


class Card(NamedTuple):
    item: items.Item
    version: str
    similar: Sequence[Similar] | None  # None until it has been looked for, which is slow in a large store.
    change: Sequence[Line]
    typed: Mapping[str, str]
    error: str = ""

    @property
    def accepting(self) -> str:
        """What its button for accepting says."""
        record = self.item.record
        if is_stranded(record):
            return "Go on without it"
        return (
            "Accept"
            if record.edited
            else {"review": "Accept as done", "blocked": "Unblock"}.get(record.status, "Accept")
        )

    @property
    def rejecting(self) -> str:
        return _rejecting(self.item.record)[0]

    @property
    def can_reopen(self) -> bool:
        record = self.item.record
        return undo.can_reopen(record) or (record.kind == "task" and record.status in ("done", "dismissed"))


def card(visit: Visit, store: Store, item: items.Item) -> Card:
    record = item.record
    compared = record.kind == "decision" and record.is_live and (not record.is_rule or visit.path == "/record")
    alike = [] if not compared else similar(store, record) if visit.get("part") == "similar" else None
    typed = {"text": "", "rule": "", "why": "", "advice": "", "revisit_on": items.next_look(), **visit.form}
    change = visit.shown.change(visit.get("shown"), record, item.consequences)
    return Card(item, visit.shown.version(record, item.consequences), alike, change, typed)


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
    try:
        # The log leads to archived records too. The archive is read only for them.
        return visit.with_archive().page("record.html", look, status)
    except LoreError as missing:
        return visit.refusal(_fate(visit) or str(missing), 400, of_record=True)


def _fate(visit: Visit) -> str:
    """What has become of a record that was on show, and is no longer found."""
    if not (file := visit.shown.file_of(visit.get("shown"))):
        return ""
    if problem := next((each for each in visit.store.read(Index.problems) if each.file == file), None):
        return f"Its file cannot be read: {problem}."
    return "" if os.path.exists(visit.store.place.path(file)) else "This has been deleted."


def settle(visit: Visit) -> Response:
    try:
        return visit.done(*_carry_out(visit, visit.shown.seen(visit.get("shown"))))
    except LoreError as error:
        again = visit._replace(path="/record", query={"id": visit.get("id")})
        return page(again, *refused(error))


def take_back(visit: Visit) -> Response:
    if not (deed := visit.shown.deed(visit.get("deed"))):
        raise LoreError("That was too long ago to be undone.")
    undo.undo(visit.store, deed.journal, deed.records)
    first = deed.records[0]
    if visit.back.startswith(f"/record?id={first.id}") and not visit.store.read(
        lambda index: index.rows_of([first.id])
    ):
        visit = visit._replace(form={"back": "/decisions"})
    return visit._replace(journal={}).done("", *deed.records, unchanged="Undone")


def refused(error: LoreError) -> tuple[str, int]:
    """What to tell the person, and the HTTP status."""
    return ("Nothing was done, because this has changed.", 409) if isinstance(error, Changed) else (str(error), 400)


def _rejecting(record: Record) -> tuple[str, str]:
    """The word on the button, and the word afterwards."""
    if record.is_rule:
        return "Withdraw", "Withdrawn"
    return ("Dismiss", "Dismissed") if record.kind in ("question", "task") else ("Reject", "Rejected")


def _carry_out(visit: Visit, seen: Seen) -> tuple[str, *tuple[Record, ...]]:
    store, as_shown = visit.store, seen.record
    match visit.get("do"):
        case "accept" if as_shown.status == "blocked" and visit.get("advice"):
            return "Unblocked", items.send_back(store, as_shown, visit.get("advice"))
        case "accept":
            accepted = verdicts.accept(store, as_shown.id, as_shown=as_shown, told=seen.consequences)
            return "Unblocked" if as_shown.status == "blocked" and not as_shown.edited else "Accepted", accepted
        case "reject":
            return _rejecting(as_shown)[1], verdicts.reject(store, as_shown.id, as_shown=as_shown)
        case "answer":
            rule = bool(visit.get("rule"))
            made = questions.answer(
                store, as_shown.id, visit.get("text"), rule=rule, why=visit.get("why"), as_shown=as_shown
            )
            return ("Decided", made, as_shown) if rule else ("Answered", made)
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
        case "unmute":
            return "Unmuted", tuning.mute(store, as_shown.id, off=True)
        case "reopen" if as_shown.kind == "task":
            verb = "Sent back" if as_shown.status == "review" else "Reopened"
            return verb, items.send_back(store, as_shown, visit.get("advice"))
        case "reopen":
            return "Reopened", undo.reopen(store, as_shown)
    raise BadUsage("The form did not say what to do. Press one of its buttons.")
