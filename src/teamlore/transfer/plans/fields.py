"""The many names that JSON plans give to one thing."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from teamlore.text.plain import one_line

# Each is in order of preference, in lower case and without `_` or `-`.
STORIES = ("userstories", "stories", "tasks", "features", "items", "workitems", "backlog", "tickets", "requirements")
ID = ("id", "storyid", "taskid", "key", "slug")
TITLE = ("title", "name", "subject", "summary", "task", "feature")
WHY = ("description", "story", "userstory", "why", "goal", "scope")
CRITERIA = ("acceptancecriteria", "acceptance", "criteria", "donewhen", "definitionofdone", "successcriteria", "steps")
CRITERION = ("text", "description", "criterion", "criteria", "title", "name")
AFTER = ("dependson", "dependencies", "blockedby", "deps", "depends", "after")
CHECKS = (
    "checks", "testcommand", "testcommands", "verifycommand", "verifycommands", "verificationcommand",
    "verificationcommands", "validationcommand", "validationcommands", "qualitygates", "qualitychecks",
)  # fmt: skip
PATHS = ("files", "file", "paths", "testfiles", "filestomodify", "filestocreate", "targetfiles", "affectedfiles")
PARENT = ("parent", "parentid")
PASSES = ("passes", "passed", "pass", "done", "completed", "complete")
STATUS = ("status", "state")
ISSUE = ("issue", "issueurl", "githubissue", "externalref", "ticket")
PROJECT = ("project", "projectname", "name", "feature", "featurename", "title")


def plain(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def spelled(row: Mapping[str, Any], names: tuple[str, ...]) -> list[str]:
    """The row's own keys for `names`."""
    keys = {plain(key): key for key in row}
    return [keys[name] for name in names if name in keys]


def first(row: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return next((row[key] for key in spelled(row, names) if row[key] not in (None, "", [], {})), None)


def text_key(row: Mapping[str, Any], names: tuple[str, ...]) -> str:
    return next((key for key in spelled(row, names) if scalar(row[key])), "")


def text(row: Mapping[str, Any], names: tuple[str, ...]) -> str:
    return scalar(row[key]) if (key := text_key(row, names)) else ""


def scalar(value: object) -> str:
    if isinstance(value, float) and value.is_integer():  # JSON has one kind of number.
        return str(int(value))
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def label(key: str) -> str:
    """`targetUsers` as "Target users"."""
    return one_line(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", key)).capitalize()


def prose(value: Any) -> str:
    """Any JSON value as Markdown."""
    return value.strip() if isinstance(value, str) else "\n".join(_bullets(value, ""))


def _bullets(value: Any, indent: str) -> Iterator[str]:
    pairs = value.items() if isinstance(value, dict) else (("", each) for each in items(value))
    for key, each in pairs:
        lead = f"{indent}- {label(key)}:" if key else f"{indent}-"
        if not isinstance(each, dict | list):
            yield from [f"{lead} {one_line(str(each))}"] if each not in (None, "") else []
        elif nested := list(_bullets(each, indent + "  ")):
            yield from [lead, *nested] if key else [f"{lead} {nested[0].lstrip()[2:]}", *nested[1:]]
