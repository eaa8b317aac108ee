"""Read a list of beads issues, as in `.beads/issues.jsonl`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from teamlore.errors import Unreadable
from teamlore.tasks.story import Plan, keyed
from teamlore.text.dates import parse_date
from teamlore.transfer.plans import fields, prd

_SAID = ("id", "title", "description", "design", "acceptance_criteria", "notes", "status", "priority", "external_ref")


def recognises(row: Mapping[str, Any]) -> bool:
    keys = {fields.plain(key) for key in row}
    return not keys & {"kind", "passes"} and ("issuetype" in keys or {"id", "status", "priority", "createdat"} <= keys)


def read(lines: Iterable[tuple[int, dict[str, Any]]]) -> Plan:
    # A later line for an issue replaces an earlier one, as after a merge.
    issues = {}
    for line, row in lines:
        if not (fields.text(row, ("id",)) and fields.text(row, ("title",))):
            if row.get("status") == "tombstone" or row.get("_type", "issue") != "issue":
                continue
            raise Unreadable("a beads issue needs an `id` and a `title`", line)
        issues[fields.text(row, ("id",))] = row
    after: dict[str, list[str]] = {key: [] for key in issues}
    for key, row in issues.items():
        for link in (each for each in fields.items(row.get("dependencies")) if isinstance(each, dict)):
            other, kind = fields.text(link, ("dependsonid", "id")), fields.text(link, ("type", "dependencytype"))
            if kind in ("blocks", ""):
                after[key].append(other)
            elif kind == "parent-child" and other in after:
                # A child is not held up by its epic. The epic is finished after its children.
                after[other].append(key)
    stories = [
        prd.story({name: row[name] for name in (*_SAID, "close_reason") if name in row})._replace(
            after=tuple(filter(None, after[key])), created=_created(row)
        )
        for key, row in issues.items()
    ]
    return Plan("beads", "Beads issues", "", keyed(stories))


def _created(row: Mapping[str, Any]) -> str:
    with suppress(Unreadable):
        return parse_date(when) if (when := fields.text(row, ("createdat",))) else ""
    return ""
