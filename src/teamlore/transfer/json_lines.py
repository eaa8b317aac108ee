"""Records as JSON Lines, for export and import."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from teamlore.errors import Unreadable
from teamlore.records import body as markdown
from teamlore.records import kinds
from teamlore.records.fields import Day, DerivedIds, Field, Ids, Items, Options, RuledOut, Texts
from teamlore.records.record import Record, Stamp
from teamlore.text.dates import parse_date
from teamlore.text.globs import split_list
from teamlore.text.ids import is_id
from teamlore.text.limits import IMPORT_LINE_BYTES, size
from teamlore.text.plain import one_line, unix_lines, visible

_STATUSES = {
    "decision": ("proposed", "accepted", "rejected", "superseded", "deprecated"),
    "note": ("active", "accepted", "rejected"),
    "question": ("open", "answered", "rejected"),
    "handoff": ("open", "closed", "rejected"),
    "task": ("proposed", "todo", "doing", "blocked", "review", "done", "dismissed"),
    "digest": ("active", "accepted", "rejected"),
}
_SPELLINGS = {
    "path": "paths",
    "date": "created",
    "reason": "why",
    **{field.spelling: name for name, field in kinds.FIELDS.items() if field.spelling},
}
_DERIVED = (
    "file", "edited", "attention", "ready", "waits_for", "claim",
    *(name for name, field in kinds.FIELDS.items() if isinstance(field, DerivedIds)),
)  # fmt: skip


def to_row(record: Record) -> dict[str, Any]:
    return {**record.to_json(body=True), "session": record.session, "extra": dict(record.extra)}


def objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and its object, with keys in lower case. One JSON array of objects is read too."""
    whole = text.lstrip().startswith("[")
    for number, line in enumerate([text] if whole else text.split("\n"), 1):
        if not whole and len(line) > IMPORT_LINE_BYTES // 4 and size(line) > IMPORT_LINE_BYTES:
            raise Unreadable(f"the line is over the limit of {IMPORT_LINE_BYTES >> 20} MiB", number)
        if not line.strip():
            continue
        try:
            value = json.loads(line, parse_float=str, parse_int=str)
        except (json.JSONDecodeError, RecursionError) as error:
            reason = getattr(error, "msg", "it nests too deeply")
            raise Unreadable(
                f"this is not JSON Lines ({reason}); each line must be one JSON object, as `teamlore export` writes",
                number + getattr(error, "lineno", 1) - 1,
            ) from None
        for item in value if whole else [value]:
            if not isinstance(item, dict):
                raise Unreadable("each line must be a JSON object with `kind` and `title`", number)
            yield number, {key.strip().lower().replace("-", "_"): each for key, each in item.items()}


def from_row(row: Mapping[str, Any]) -> Record:
    """The record that a row describes. Its id, status and date are empty where the row gives none."""
    values = {_SPELLINGS.get(key, key): value for key, value in row.items() if value is not None}
    kind, title = _line(values, "kind").lower(), _text(values, "title")
    if not kind or not title:
        raise Unreadable(f"the line has no `{'title' if kind else 'kind'}`; it needs `kind` and `title`")
    if kind not in _STATUSES:
        raise Unreadable(f"the kind {kind!r} cannot be imported; the kinds that can are {', '.join(_STATUSES)}")
    status, record_id = _line(values, "status").lower(), _line(values, "id")
    if status not in ("", "proposed", *_STATUSES[kind]):
        raise Unreadable(f"a {kind} cannot have the status {status!r}; use one of {', '.join(_STATUSES[kind])}")
    title, _, more = title.partition("\n")
    body = "\n\n".join(
        filter(None, (more.strip(), _text(values, "body"), _text(values, "text"), _text(values, "content")))
    )
    record = Record(
        id=record_id if is_id(record_id) else "",
        kind=kind,
        title=title.strip(),
        status=status,
        created=_date(values, "created"),
        author=_line(values, "author"),
        owner=_line(values, "owner"),
        session=_line(values, "session"),
        body=body or title.strip() if kind == "note" else _with_parts(title.strip(), body, values),
        type=_line(values, "type").lower() or ("fact" if kind == "note" else ""),
        paths=_items(values, "paths"),
        task=_line(values, "task"),
        cues=_items(values, "cues"),
        accepted=_stamp(values.pop("accepted", None)),
        source="private" if _line(values, "source") == "private" or values.pop("private", 0) is True else "store",
        archived=values.pop("archived", 0) is True,
    )
    record = record.with_values(**{field.name: _value(values, field) for field in kinds.ANY_KIND})
    for name, field in kinds.fields_of(kind).items():
        if field.in_extra and isinstance(field, Items | Day):
            values[name] = field.to_json(_value(values, field)) or ""
    return record._replace(extra=_extra(values, key=record_id if record_id != record.id else ""))


def _extra(values: dict[str, Any], key: str) -> dict[str, Any]:
    """The header's other keys. `key` is the row's id, where that cannot be the record's."""
    values = {name: value for name, value in values.items() if value not in ("", False, []) and name not in _DERIVED}
    nested = values.pop("extra") if isinstance(values.get("extra"), dict) else {}
    # The header's own order is kept, so that a round trip gives the same bytes.
    others = {name: value for name, value in values.items() if name not in nested}
    named = {"key": key} if key else {}
    return {**named, **others, **nested}


def _with_parts(title: str, body: str, values: dict[str, Any]) -> str:
    """The body, with the parts that the row gives as keys and the body lacks."""
    why, held = _text(values, "why"), markdown.parts(body)
    if any(paragraph.strip() not in body + held.why for paragraph in why.split("\n\n")):
        body = f"{markdown.with_parts('', title=title, why=why)}\n\n{body}".strip()
    lacking: dict[str, Any] = {}
    for name, field in kinds.SECTIONS.items():
        given, present = _value(values, field), getattr(held, name)
        if isinstance(field, Options):
            if missing := [option for option in given if option not in present]:
                lacking[name] = [*present, *missing]
        elif given and not present:
            lacking[name] = given
    return markdown.with_parts(body, **lacking)


def _value(values: dict[str, Any], field: Field[Any]) -> Any:
    match field:
        case Options():
            given = values.pop(field.name, [])
            return [_option(each) for each in (given if isinstance(given, list) else [given]) if each]
        case Texts():
            return _items(values, field.name, commas=isinstance(field, Ids))
        case Day():
            return _date(values, field.name)[:10]
    return _text(values, field.name)


def _option(value: object) -> RuledOut:
    if isinstance(value, str):
        return markdown.option(visible(value))
    fields = {key.lower(): each for key, each in value.items() if each} if isinstance(value, dict) else {}
    if not (name := _line(fields, "option")):
        raise Unreadable('each of `ruled_out` must be {"option": …, "why": …} or "OPTION: WHY"')
    return RuledOut(name, _line(fields, "why") or _line(fields, "reason"))


def _stamp(value: object) -> Stamp | None:
    if not isinstance(value, dict) or not value.get("digest"):
        return None
    return Stamp(*(str(value.get(key) or "") for key in Stamp._fields))


def _text(values: dict[str, Any], key: str) -> str:
    value = values.pop(key, "")
    if not isinstance(value, str):
        raise Unreadable(f"`{key}` must be text")
    return unix_lines(value).encode("utf-8", "replace").decode().replace("\0", "").strip("\n").rstrip()


def _line(values: dict[str, Any], key: str) -> str:
    return one_line(_text(values, key))


def _date(values: dict[str, Any], key: str) -> str:
    return parse_date(text) if (text := _line(values, key)) else ""


def _items(values: dict[str, Any], key: str, *, commas: bool = True) -> tuple[str, ...]:
    value = values.pop(key, [])
    if isinstance(value, str):
        value = split_list(value) if commas else [value]
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise Unreadable(f"`{key}` must be a list of text")
    return tuple(filter(None, (visible(item).strip() for item in value)))
