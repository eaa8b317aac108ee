"""Models send loose arguments. The clear cases are coerced, and the rest are refused by name."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from teamlore.errors import BadUsage
from teamlore.records.kinds import BANS
from teamlore.text.globs import split_list

_OTHER_NAMES = {
    "text": ("title", "choice", "content", "note", "summary"),
    "why": ("reason", "rationale"),
    "cues": ("cue", "tags", "keywords"),
    "paths": ("path", "files", "file"),
    "topic": ("query",),
    "question": ("text", "query"),
    "query": ("topic", "q"),
    **{name: (kind.spelling,) for name, kind in BANS.items() if kind.spelling},
}
# In the other lists a comma is part of an item.
_COMMA_SEPARATED = ("cues", "paths", "supersedes")


def coerced(schema: Mapping[str, Any], given: object) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise BadUsage("`arguments` must be an object.")
    fields = schema["properties"]
    names = {other: name for name in fields for other in _OTHER_NAMES.get(name, ())} | {name: name for name in fields}
    values: dict[str, Any] = {}
    for key, value in given.items():
        name = names.get(key.lower().replace("-", "_"))
        if name is None:
            raise BadUsage(f"There is no argument `{key}`. This tool takes: {', '.join(fields)}.")
        if value is not None and (value != "" or name in ("query", *schema.get("required", ()))):
            if name in values:
                raise BadUsage(f"`{name}` is given twice, once as `{key}`. Give it once.")
            values[name] = _value(name, fields[name], value)
    for name in schema.get("required", ()):
        if name not in values:
            raise BadUsage(f"`{name}` is required.")
    return values


def _value(name: str, field: Mapping[str, Any], value: object) -> Any:
    word = str(value).strip().lower()
    if field["type"] == "boolean":
        if word in ("true", "false", "yes", "no", "1", "0"):
            return word in ("true", "yes", "1")
        wanted = "true or false"
    elif field["type"] == "integer":
        least = 0 if name == "offset" else 1
        if (digits := word.removesuffix(".0")).isdecimal() and len(digits) < 18 and int(digits) >= least:
            return int(digits)
        wanted = f"a whole number from {least} up"
    elif field["type"] == "array":
        if (items := _items(name, value)) is not None:
            return items
        wanted = "a list of text"
    elif "enum" in field:
        if word in field["enum"]:
            return word
        wanted = f"one of {', '.join(field['enum'])}"
    else:
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            return str(value)
        wanted = "text"
    raise BadUsage(f"`{name}` must be {wanted}.")


def _items(name: str, value: object) -> list[str] | None:
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, str):
        return split_list(value) if name in _COMMA_SEPARATED else [value]
    items = []
    for item in value if isinstance(value, list) else [value]:
        if name == "ruled_out" and isinstance(item, dict) and "option" in item:
            item = f"{item['option']}: {item.get('why') or item.get('reason') or ''}"
        if isinstance(item, bool) or not isinstance(item, str | int | float):
            return None
        items.append(str(item))
    return items
