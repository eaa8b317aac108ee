"""The form that adds or supersedes a decision, and the same form for editing a record."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from teamlore.formats.body import with_parts
from teamlore.formats.text import visible
from teamlore.model.errors import LoreError
from teamlore.model.record import Record
from teamlore.ops import add, edit, find
from teamlore.store.store import Store
from teamlore.web.pages.record import refused
from teamlore.web.visit import Visit

_LISTS = ("ruled_out", "paths", "forbid", "forbid_commands", "cues", "checks")
_BLANK = Record("", "decision", "", "proposed")


def new(visit: Visit, error: str = "", status: int = 200) -> Response:
    def look(store: Store) -> dict[str, Any]:
        replaced = store.read(lambda index: [index.named(name) for name in visit.get("supersedes").split()])
        # A successor starts with the scope and the bans of what it replaces, so that none is lifted by oversight.
        inherited = _BLANK._replace(
            paths=_all_of(replaced, "paths") if all(each.paths for each in replaced) else (),
            forbid=_all_of(replaced, "forbid"),
            forbid_commands=_all_of(replaced, "forbid_commands"),
            cues=_all_of(replaced, "cues"),
        )
        jobs = {each.task for each in replaced}
        values = _fields(inherited) | {"cues": "\n".join(inherited.cues), "task": jobs.pop() if len(jobs) == 1 else ""}
        return {"record": None, "replaced": replaced, "values": values | _sent(visit, values), "error": error}

    return visit.page("form.html", look, status)


def decide(visit: Visit) -> Response:
    given = _arguments({name: visit.get(name) for name in (*_fields(_BLANK), "task")})
    try:
        record = add.decide(visit.store, given.pop("title"), supersedes=visit.get("supersedes").split(), **given)
    except LoreError as error:
        return new(visit, *refused(error))
    return visit._replace(form={"back": f"/record?id={record.id}"}).done("Decided", record)


def existing(visit: Visit, typed: Mapping[str, str] | None = None, error: str = "", status: int = 200) -> Response:
    record = find.show(visit.store, visit.get("id"))
    context = {
        "record": record,
        "replaced": [],
        "values": {**_fields(record), **(typed or {})},
        "version": visit.shown.version(record),
        "change": visit.shown.change(visit.get("seen"), record),
        "error": error,
    }
    return visit.page("form.html", lambda _: context, status)


def save(visit: Visit) -> Response:
    """Only the fields that the person changed are written, so the rest of the file stays as it was typed."""
    typed = dict(visit.form)
    try:
        seen = visit.shown.seen(visit.get("seen"))
        before = _fields(seen)
        typed = {name: value for name, value in _sent(visit, before).items() if value != visible(before[name]).strip()}
        record = edit.edit(visit.store, seen.id, edit.Changes(**_arguments(typed)), seen=seen) if typed else seen
    except LoreError as error:
        return existing(visit, typed, *refused(error))
    return visit.done("Saved", record)


def _fields(record: Record) -> dict[str, str]:
    """What the form shows for a record, by the names of `edit.Changes`."""
    common = {"title": record.title, "paths": "\n".join(record.paths), "cues": ""}
    if record.kind != "decision":
        checks = {"checks": "\n".join(record.checks)} if record.kind == "task" else {}
        return common | {"text": record.body} | checks
    return common | {
        "why": record.why,
        "ruled_out": "\n".join(with_parts("", ruled_out=record.ruled_out).split("\n- ")[1:]),
        "revisit": record.revisit,
        "revisit_on": record.revisit_on,
        "forbid": "\n".join(record.forbid),
        "forbid_commands": "\n".join(record.forbid_commands),
    }


def _sent(visit: Visit, fields: Mapping[str, str]) -> dict[str, str]:
    return {name: visit.get(name) for name in fields if name in visit.form}


def _arguments(values: Mapping[str, str]) -> dict[str, Any]:
    return {name: value.splitlines() if name in _LISTS else value for name, value in values.items()}


def _all_of(records: list[Record], field: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each for record in records for each in getattr(record, field)))
