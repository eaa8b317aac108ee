"""A topic file of a host's memory: a single memory, under front matter with its name, description and type."""

import re

from teamlore.text.front_matter import inside
from teamlore.transfer.memories.entry import Entry, date_in
from teamlore.transfer.memories.outline import front_matter

_TYPES = {"user": "preference", "feedback": "preference", "project": "fact", "reference": "fact"}


def recognises(text: str) -> bool:
    fields = _fields(front_matter(text))
    return ("name" in fields and "description" in fields) or fields.get("type", "").lower() in _TYPES


def read(text: str) -> list[Entry]:
    head = front_matter(text)
    fields, body = _fields(head), text[len(head) :].strip()
    name, description = fields.get("name", ""), fields.get("description", "")
    if not (description or body):
        return []
    dates = (fields.get(key, "") for key in ("created", "date", "modified", "updated"))
    kind = _TYPES.get(fields.get("type", "").lower(), "fact")
    return [Entry(1, description or name, body, type=kind, date=date_in(*dates), cues=(name,) if name else ())]


def _fields(head: str) -> dict[str, str]:
    """Read by line, nested keys too: a model writes descriptions with colons in them, which YAML refuses."""
    fields: dict[str, str] = {}
    key = ""
    for line in inside(head):
        pair = re.match(r"(\s*)([\w-]+) *:(?:\s+|$)(.*)", line)
        if pair and not (pair[1] and key == "description"):
            key = pair[2].lower()
            fields[key] = pair[3]
        elif key:
            fields[key] += f" {line.strip()}"
    return {key: _unquoted(re.sub(r"^[>|][+-]?(?: |$)", "", value).strip()) for key, value in fields.items()}


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "\"'":
        return value
    return value[1:-1].replace("''", "'") if value[0] == "'" else re.sub(r'\\(["\\])', r"\1", value[1:-1])
