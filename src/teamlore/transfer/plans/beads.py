"""Read a list of beads issues, as in `.beads/issues.jsonl`, so that what is ready is what `bd ready` lists."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from teamlore.errors import Unreadable
from teamlore.system import clock
from teamlore.tasks.story import Plan, Remark, Story, keyed
from teamlore.text.dates import parse_date
from teamlore.transfer.plans import fields, prd
from teamlore.transfer.plans.prd import Row

_SAID = ("id", "title", "description", "design", "acceptance_criteria", "notes", "status", "priority", "external_ref")
_NOT_WORK = ("gate", "merge-request", "message", "agent", "role", "rig")
_BLOCKING = ("blocks", "conditional-blocks", "")


def recognises(row: Mapping[str, Any]) -> bool:
    keys = {fields.plain(key) for key in row}
    return not keys & {"kind", "passes"} and ("issuetype" in keys or {"id", "status", "priority", "createdat"} <= keys)


def read(lines: Iterable[tuple[int, Row]]) -> Plan:
    # A later line for an issue replaces an earlier one, as after a merge.
    issues, remarks = dict[str, Row](), list[Remark]()
    for line, row in lines:
        key = fields.text(row, ("id",))
        if row.get("_type", "issue") != "issue":
            remarks.append(Remark(f"line {line}", f"line {line} is no issue, and is left out"))
        elif key and (fields.text(row, ("title",)) or row.get("status") == "tombstone"):
            issues[key] = issues.get(key, {}) | row if row.get("status") == "tombstone" else row
        elif row.get("status") != "tombstone":
            raise Unreadable("a beads issue needs an `id` and a `title`", line)
    children: dict[str, list[str]] = {}
    for key, row in issues.items():
        for kind, other, _ in _links(row):
            children.setdefault(other, []).extend([key] * (kind == "parent-child"))
    stories = [_with_links(_story(row), issues, children, remarks) for row in issues.values()]
    return Plan("beads", "Beads issues", "", keyed(stories), remarks=remarks)


def _story(row: Row) -> Story:
    story = prd.story({name: row[name] for name in (*_SAID, "close_reason") if name in row})
    story, until = story._replace(created=_date(row, "createdat")), _date(row, "deferuntil")
    if story.state == "todo" and (kind := _not_work(row)):
        return story._replace(state="blocked", reason=f"beads does not offer it as work ({kind})")
    if story.state == "todo" and until > clock.stamp():
        return story._replace(state="blocked", reason=f"it is deferred until {until[:10]}")
    return story


def _with_links(
    story: Story, issues: Mapping[str, Row], children: Mapping[str, list[str]], said: list[Remark]
) -> Story:
    after, parents, loose = [], [], []
    for kind, other, link in _links(issues[story.key]):
        if kind in _BLOCKING:
            after.append(other)
        if kind == "conditional-blocks":
            loose.append(f"is meant to run only if {other} fails, and here it just waits for that")
        elif kind == "waits-for":
            is_any, parts = "any-children" in str(link.get("metadata")), children[other]
            if not (is_any and any(issues[part].get("status") == "closed" for part in parts)):
                after += parts
                loose += [f"waits for any one child of {other}, and here for all of them"] * (is_any and len(parts) > 1)
        elif kind == "parent-child" and other in issues:
            parents += [] if _not_work(issues[other]) else [other]
        elif kind not in _BLOCKING:
            loose.append(f"has a {kind} link to {other}, which holds nothing up and is left out")
    if story.state not in ("done", "dismissed"):
        said += [Remark(story.key, f"{story.key} {each}") for each in loose]
    after = [key for key in after if issues.get(key, {}).get("status") not in ("tombstone", "pinned")]
    return story._replace(after=tuple(after), parents=tuple(parents))


def _links(row: Row) -> Iterator[tuple[str, str, Row]]:
    for link in fields.items(row.get("dependencies")):
        if isinstance(link, dict) and (other := fields.text(link, ("dependsonid", "id"))):
            yield fields.text(link, ("type", "dependencytype")), other, link


def _not_work(row: Row) -> str:
    flags = (name for name in ("pinned", "ephemeral") if row.get(name) is True or row.get("status") == name)
    return next(flags, row["issue_type"] if row.get("issue_type") in _NOT_WORK else "")


def _date(row: Row, name: str) -> str:
    with suppress(Unreadable):
        return parse_date(when) if (when := fields.text(row, (name,))) else ""
    return ""
