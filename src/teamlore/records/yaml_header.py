"""Read a header with the YAML parser. That is slow to load, so it is kept for headers in another form than ours."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import yaml

from teamlore.errors import Unreadable
from teamlore.text.limits import HEADER_DEPTH

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read(source: str, first: int) -> tuple[dict[str, Any], dict[str, tuple[int, int]]]:
    """The fields, and the lines that each takes. The header starts after `first` lines of its file."""
    try:
        return _mapping(source, first)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        line = first + min(mark.line + 1 if mark else 1, source.count("\n"))
        raise Unreadable(f'the header is not valid YAML ({problem}); put the value in "quotes"', line) from None


def _mapping(source: str, first: int) -> tuple[dict[str, Any], dict[str, tuple[int, int]]]:
    events: Iterator[Any] = iter(yaml.parse(source, Loader=_LOADER))
    fields: dict[str, Any] = {}
    spans: dict[str, tuple[int, int]] = {}
    opening = next(e for e in events if not isinstance(e, yaml.StreamStartEvent | yaml.DocumentStartEvent))
    if isinstance(opening, yaml.StreamEndEvent):
        return fields, spans
    if not isinstance(opening, yaml.MappingStartEvent) or opening.flow_style:
        raise Unreadable("the header must be lines of `key: value`", first + 1)
    for event in takewhile(lambda each: not isinstance(each, yaml.MappingEndEvent), events):
        start = first + event.start_mark.line
        key = str(_value(event, events, 1, first)[0]).lower().replace("-", "_")
        if key in fields:
            raise Unreadable(f"`{key}` is given twice; keep one", start + 1)
        opening = next(events)
        value, end = _value(opening, events, 1, first)
        nothing = value in ("~", "null") and not opening.style and key not in ("id", "title")
        fields[key], spans[key] = "" if nothing else value, (start, max(first + end, start + 1))
    for _ in events:  # A fault after the last key is a fault too.
        pass
    return fields, spans


def _value(event: Any, events: Iterator[Any], depth: int, first: int) -> tuple[Any, int]:
    """The value that starts at `event`, and the header line after its last."""
    end = event.end_mark.line + (event.end_mark.column > 0)
    if isinstance(event, yaml.ScalarEvent):
        return event.value, end
    line = first + event.start_mark.line + 1
    if isinstance(event, yaml.AliasEvent):
        raise Unreadable('YAML aliases are not allowed; put a value that starts with * in "quotes"', line)
    if depth >= HEADER_DEPTH:
        raise Unreadable(f"the header nests deeper than {HEADER_DEPTH} levels; flatten it", line)
    items = []
    while not isinstance(child := next(events), yaml.CollectionEndEvent):
        item, end = _value(child, events, depth + 1, first)
        items.append(item)
    if event.flow_style and child.end_mark:
        end = child.end_mark.line + 1
    if isinstance(event, yaml.SequenceStartEvent):
        return items, end
    return dict(zip(map(str, items[::2]), items[1::2], strict=True)), end
