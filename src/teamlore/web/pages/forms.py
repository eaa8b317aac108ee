"""The form that adds or supersedes a decision, and the same form for editing a record."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from teamlore.bans import preview
from teamlore.errors import LoreError
from teamlore.inbox import edit, items, saving
from teamlore.inbox.consequences import require_as_told
from teamlore.memory import find
from teamlore.memory.unchanged import require_as_shown
from teamlore.records.body import spelled
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.text.plain import visible
from teamlore.web.pages.record import refused
from teamlore.web.visit import Visit

_LISTS = ("ruled_out", "paths", *BANS, "cues", "checks", "after")
_BLANK = Record("", "decision", "", "proposed")


def new(visit: Visit, typed: Mapping[str, str] | None = None, error: str = "", status: int = 200) -> Response:
    def look(store: Store) -> dict[str, Any]:
        replaced = store.read(lambda index: [index.named(name) for name in visit.get("supersedes").split()])
        versions = visit.get("shown").split()
        return {
            "record": None,
            "replaced": replaced,
            "consequences": [],
            "values": {**_inherited(replaced), **(typed or {})},
            "version": " ".join(map(visit.shown.version, replaced)),
            "change": [line for each in zip(versions, replaced, strict=False) for line in visit.shown.change(*each)],
            "error": error,
        }

    return visit.page("form.html", look, status)


def decide(visit: Visit) -> Response:
    typed = {name: visit.get(name) for name in _inherited([])}
    given = _arguments(typed)
    try:
        as_shown = [visit.shown.record(version) for version in visit.get("shown").split()]
        # If the form comes back, the fields that were left alone follow the newer version, which may have a new ban.
        typed = _altered(visit, _inherited(as_shown))
        for each in as_shown:
            require_as_shown(visit.store, each)
        record = saving.decide(
            visit.store, given.pop("title"), supersedes=visit.get("supersedes").split(), **given
        ).record
    except LoreError as error:
        return new(visit, typed, *refused(error))
    visit.notices.extend(preview.lines(visit.store, record))
    return visit._replace(form={"back": f"/record?id={record.id}"}).done("Decided", record, unchanged="Already a rule")


def existing(visit: Visit, typed: Mapping[str, str] | None = None, error: str = "", status: int = 200) -> Response:
    record = find.show(visit.store, visit.get("id"))
    # To save an edited record is to accept it.
    consequences = items.consequences(visit.store, record) if record.edited else []
    context = {
        "record": record,
        "replaced": [],
        "values": {**_fields(record), **(typed or {})},
        "version": visit.shown.version(record, consequences),
        "change": visit.shown.change(visit.get("shown"), record, consequences if record.edited else None),
        "consequences": consequences,
        "error": error,
    }
    return visit.page("form.html", lambda _: context, status)


def save(visit: Visit) -> Response:
    """Only the fields that the person changed are written, so the rest of the file stays as it was typed."""
    typed = dict(visit.form)
    try:
        as_shown, told = visit.shown.seen(visit.get("shown"))
        typed = _altered(visit, _fields(as_shown))
        changes = _arguments(typed)
        if "cues" in changes:
            changes["cues"].insert(0, "")  # The form shows them all, so these take their place.
        require_as_told(visit.store, as_shown, told if as_shown.edited else None)
        record = edit.edit(visit.store, as_shown.id, changes, as_shown=as_shown) if changes else as_shown
    except LoreError as error:
        return existing(visit, typed, *refused(error))
    if preview.depends_on(typed):
        visit.notices.extend(preview.lines(visit.store, record))
    return visit.done("Saved", record)


def _fields(record: Record) -> dict[str, str]:
    """What the form shows for a record, by the names of `edit.Changes`."""
    cues = {"cues": "\n".join(record.cues)}
    if record.is_existing:  # The user's own file is never changed. Its cues are kept beside it.
        return cues
    common = {"title": record.title, "paths": "\n".join(record.paths), **cues}
    if record.kind != "decision":
        lists = ("checks", "after") if record.kind == "task" else ()
        return common | {"text": record.body} | {name: "\n".join(getattr(record, name)) for name in lists}
    return common | {
        "why": record.why,
        "ruled_out": "\n".join(map(spelled, record.ruled_out)),
        "revisit": record.revisit,
        "revisit_on": record.revisit_on,
        **{name: "\n".join(getattr(record, name)) for name in BANS},
    }


def _inherited(replaced: list[Record]) -> dict[str, str]:
    """A successor starts with the scope and the bans of what it replaces, so that none is lifted by oversight."""
    start = _BLANK._replace(paths=_all_of(replaced, "paths") if all(each.paths for each in replaced) else ())
    start = start.with_values(**{name: _all_of(replaced, name) for name in BANS})
    jobs = {each.task for each in replaced}
    return _fields(start) | {"cues": "\n".join(_all_of(replaced, "cues")), "task": jobs.pop() if len(jobs) == 1 else ""}


def _altered(visit: Visit, shown: Mapping[str, str]) -> dict[str, str]:
    sent = {name: visit.get(name) for name in shown if name in visit.form}
    return {name: value for name, value in sent.items() if value != visible(shown[name]).strip()}


def _arguments(values: Mapping[str, str]) -> dict[str, Any]:
    return {name: value.splitlines() if name in _LISTS else value for name, value in values.items()}


def _all_of(records: list[Record], field: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each for record in records for each in getattr(record, field)))
