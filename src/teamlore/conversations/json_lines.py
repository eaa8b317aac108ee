"""A conversation as JSON Lines of `{"role", "content", "name"?, "timestamp"?}`. Each line is one turn."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from unicodedata import normalize

from teamlore.errors import Unreadable
from teamlore.hosts.transcripts.said import Row, Said, text_of
from teamlore.hosts.transcripts.secret_answers import veiled
from teamlore.records.conversation import Turn
from teamlore.text.dates import parse_date
from teamlore.text.limits import IMPORT_LINE_BYTES, size
from teamlore.text.plain import one_line
from teamlore.text.scrub import scrub

AUTHOR = "import"

_WANTED = 'each line must be one JSON object, like {"role": "user", "content": "…"}'
_TIME_KEYS = ("timestamp", "time", "date", "created", "created_at")


def recognises(start: str) -> bool:
    """Whether a file that starts so is meant as a conversation. It may still have a bad line."""
    with suppress(Unreadable):
        for _, row in _rows(start):
            if "kind" in row and "title" in row:
                return False
            break
    return re.search(r'(?i)[{,]\s*" ?role ?"\s*:', start) is not None


def read(text: str) -> list[Turn]:
    rows = list(_rows(text))
    times = [next((row[key] for key in _TIME_KEYS if row.get(key)), "") for _, row in rows]
    day_first = _day_first(times)
    turns, memory = [], Row()
    for (number, row), time in zip(rows, times, strict=True):
        try:
            turns.append(veiled(Said(_turn(row, time, day_first)), memory).turn)
        except Unreadable as error:
            raise Unreadable(scrub(error.reason), number) from None
    return turns


def _turn(row: Row, time: object, day_first: bool | None) -> Turn:
    role, name, content = row.get("role"), row.get("name") or "", row.get("content")
    if not isinstance(role, str) or not role.strip():
        raise Unreadable(f"the line has no `role`; {_WANTED}")
    if "content" not in row and "tool_calls" not in row:
        raise Unreadable(f"the line has no `content`; {_WANTED}")
    if isinstance(content, bool) or (isinstance(content, dict) and "text" not in content):
        raise Unreadable('`content` must be text, or a list of blocks like {"type": "text", "text": "…"}')
    if not isinstance(name, str) or not isinstance(time, str):
        raise Unreadable(f"`{'timestamp' if isinstance(name, str) else 'name'}` must be text")
    at = parse_date(time, day_first) if time.strip() else ""
    role = normalize("NFKC", one_line(scrub(role), 80)).lower().rstrip(".:") or "unknown"
    return Turn(role, scrub(text_of(content)).strip(), one_line(scrub(name), 200), at)


def _rows(text: str) -> Iterator[tuple[int, Row]]:
    whole = text.lstrip().startswith("[")  # One JSON array of the same objects.
    for number, line in enumerate([text] if whole else text.split("\n"), 1):
        if not whole and len(line) > IMPORT_LINE_BYTES // 4 and size(line) > IMPORT_LINE_BYTES:
            raise Unreadable(f"the line is over the limit of {IMPORT_LINE_BYTES >> 20} MiB", number)
        if not line.strip():
            continue
        try:
            value = json.loads(line, parse_float=str, parse_int=str, object_pairs_hook=_lowered, strict=False)
        except (json.JSONDecodeError, RecursionError) as error:
            reason = getattr(error, "msg", "it nests too deeply")
            raise Unreadable(
                f"this is not JSON ({reason}); {_WANTED}", number + getattr(error, "lineno", 1) - 1
            ) from None
        for row in value if whole and isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                raise Unreadable(_WANTED, number)
            yield number, row


def _lowered(pairs: list[tuple[str, Any]]) -> Row:
    return {key.strip().lower(): value for key, value in pairs}


def _day_first(times: list[Any]) -> bool | None:
    """One date such as 25/03/2026 shows how to read the file's others."""
    dates = (re.search(r"\b(\d\d?)[./-](\d\d?)[./-]\d{4}\b", time) for time in times if isinstance(time, str))
    readings = {int(date[1]) > 12 for date in dates if date and max(int(date[1]), int(date[2])) > 12}
    return readings.pop() if len(readings) == 1 else None
