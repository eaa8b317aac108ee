"""The MCP reference server's memory.jsonl: a line for each entity and for each relation."""

from collections.abc import Mapping
from typing import Any

from teamlore.errors import Unreadable
from teamlore.transfer import json_lines
from teamlore.transfer.memories.entry import Entry


def recognises(row: Mapping[str, Any]) -> bool:
    """`row` has its keys in lower case."""
    whole = isinstance(row.get("entities"), list)  # As the server's `read_graph` answers.
    return "kind" not in row and (whole or _text(row.get("type")).lower() in ("entity", "relation"))


def read(text: str) -> list[Entry]:
    entries = []
    for line, row in json_lines.objects(text):
        if isinstance(row.get("entities"), list):
            relations = row["relations"] if isinstance(row.get("relations"), list) else []
            entries += [_entity(line, _lowered(each)) for each in row["entities"]]
            entries += [_relation(line, _lowered(each)) for each in relations]
        elif (kind := _text(row.get("type")).lower()) in ("entity", "relation"):
            entries.append((_entity if kind == "entity" else _relation)(line, _lowered(row)))
        else:
            raise Unreadable('the line is neither `"type": "entity"` nor `"type": "relation"`', line)
    return entries


def _entity(line: int, row: Mapping[str, Any]) -> Entry:
    name, kind, given = _text(row.get("name")), _text(row.get("entitytype")), row.get("observations") or []
    said = given if isinstance(given, list) else [given]
    if not name or not all(isinstance(each, str) for each in said):
        raise Unreadable("an entity needs a `name`, and `observations` that are text", line)
    body = "\n".join("- " + each.strip().replace("\n", "\n  ") for each in said if each.strip())
    return Entry(line, f"{name} ({kind})" if kind else name, body)


def _relation(line: int, row: Mapping[str, Any]) -> Entry:
    parts = [_text(row.get(key)) for key in ("from", "relationtype", "to")]
    if not all(parts):
        raise Unreadable("a relation needs `from`, `to` and `relationType`", line)
    return Entry(line, " ".join(parts))


def _lowered(row: object) -> dict[str, Any]:
    return {key.lower().replace("_", ""): value for key, value in row.items()} if isinstance(row, dict) else {}


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""
