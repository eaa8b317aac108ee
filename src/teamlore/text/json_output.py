"""JSON for people and pipes."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from teamlore.text.plain import visible


def dump(value: object, indent: int | None = None) -> str:
    """JSON that is readable in any script, and safe to print."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    plain = text.isascii() or (visible(text) == text and "\u2028" not in text and "\u2029" not in text)
    return text if plain else json.dumps(value, indent=indent)


def last_object(answer: str, fits: Callable[[dict[str, Any]], object]) -> dict[str, Any] | None:
    """The object that a model was asked for. Models wrap JSON in prose and fences, and may quote an example first."""
    found, end, decoder = None, 0, json.JSONDecoder(strict=False)
    for start in (each.start() for each in re.finditer(r'\{\s*"', answer)):
        with suppress(ValueError, RecursionError):
            if start >= end:
                value, end = decoder.raw_decode(answer, start)
                found = value if fits(value) else found
    return found
