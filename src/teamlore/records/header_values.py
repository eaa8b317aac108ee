"""What the keys in a record's header mean, however a person typed them."""

from teamlore.errors import Unreadable
from teamlore.hints import Any
from teamlore.records import header, kinds
from teamlore.records.fields import Bans, Day, Field, Ids, Items
from teamlore.records.record import NOTE_TYPES, Problem, Stamp
from teamlore.text import globs
from teamlore.text.dates import parse_date

SPELLINGS = {
    "path": "paths",
    "cue": "cues",
    "date": "created",
    **{field.spelling: field.name for field in kinds.ANY_KIND if field.spelling},
}


class HeaderValues:
    """A header's values by the type that each should have."""

    def __init__(self, head: header.Header, file: str, text: str) -> None:
        self.values = dict(head.fields)
        for spelling, key in SPELLINGS.items():
            if spelling in self.values and key not in self.values:
                self.values[key] = self.values.pop(spelling)
        self.head, self.file, self.source = head, file, text
        self.problems: list[Problem] = []

    def value(self, field: Field[Any]) -> Any:
        """A declared field's value. None for one that needs no reading, and stays in `extra` as it is."""
        is_respelled = field.spelling and not field.any_kind and not self.items(field.name)
        key = field.spelling if is_respelled else field.name
        if key not in self.values:
            return None
        match field:
            case Day():
                return self.date(key)[:10]
            case Bans():
                return self.bans(key)
            case Items():
                return self.items(key, commas=isinstance(field, Ids))
        return None

    def text(self, key: str) -> str:
        value = self.values.get(key, "")
        if not isinstance(value, str):
            raise Unreadable(f'`{key}` must be one value; put it in "quotes"', self.head.line(key))
        return " ".join(value.split())

    def items(self, key: str, *, commas: bool = False) -> tuple[str, ...]:
        value = self.values.get(key) or []
        if isinstance(value, str):
            value = globs.split_list(value) if commas else [value]
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise Unreadable(f'`{key}` must be a list of text; put each item in "quotes"', self.head.line(key))
        return tuple(item.strip() for item in value if item.strip())

    def bans(self, key: str) -> tuple[str, ...]:
        """A phrase in quotes or in a list is one ban, commas and all."""
        items = self.items(key)
        if not items or not isinstance(self.values[key], str):
            return items
        spelling = key if key in self.head.spans else kinds.BANS[key].spelling
        typed = self.source.split("\n")[self.head.line(spelling) - 1].partition(":")[2].strip()
        return items if typed.startswith(("'", '"')) else tuple(globs.split_typed(items[0]))

    def date(self, key: str) -> str:
        try:
            return parse_date(text) if (text := self.text(key)) else ""
        except Unreadable as error:
            self._doubt(key, f"`{key}` is ignored: {error.reason}")
            return ""

    def note_type(self) -> str:
        name = self.text("type").lower() or "fact"
        if name not in NOTE_TYPES:
            self._doubt("type", f"the type {name!r} is not one of {', '.join(NOTE_TYPES)}")
        return name

    def stamp(self) -> Stamp | None:
        value = self.values.get("accepted")
        parts = {key.lower(): str(part) for key, part in value.items()} if isinstance(value, dict) else {}
        if not parts.get("digest"):
            return None
        try:
            at = parse_date(parts.get("at", ""))
        except Unreadable:
            at = parts.get("at", "")
        return Stamp(parts.get("by", ""), at, parts["digest"].lower())

    def _doubt(self, key: str, message: str) -> None:
        self.problems.append(Problem(self.file, self.head.line(key), message))
