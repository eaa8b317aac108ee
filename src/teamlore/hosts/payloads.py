"""Taking values from what a host writes, in which any field may be absent or of another type."""

import json
from collections.abc import Mapping

from teamlore.hints import Any

Payload = Mapping[str, Any]


def text(payload: Payload, *keys: str) -> str:
    """The first of `keys` that holds text."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def number(payload: Payload, key: str) -> int:
    value = payload.get(key)
    return value if type(value) is int and value > 0 else 0


def amount(payload: Payload, key: str) -> float | None:
    value = payload.get(key, "")
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and 0 <= value < 1e15 else None


def table(payload: Payload, *keys: str) -> Payload:
    """The first of `keys` that holds an object, as such or as JSON text."""
    for value in map(payload.get, keys):
        if isinstance(value, str) and value.lstrip().startswith("{"):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                continue
        if isinstance(value, dict):
            return value
    return {}


def items(payload: Payload, key: str) -> list[Any]:
    value = payload.get(key)
    return value if isinstance(value, list) else []


def tables(payload: Payload, key: str) -> list[Payload]:
    return [item for item in items(payload, key) if isinstance(item, dict)]


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
