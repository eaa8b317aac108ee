"""The sorts of field that a kind of record can declare. A field's sort says how it is read, written and shown."""

from collections.abc import Mapping

from teamlore.hints import Any, Generic, TypeVar
from teamlore.tuples import NamedTuple

T = TypeVar("T")


class RuledOut(NamedTuple):
    option: str
    why: str = ""


class Move(NamedTuple):
    """The last change of a task's state."""

    by: str
    at: str
    branch: str = ""
    why: str = ""


class Field(Generic[T]):
    """One value of a record. The attribute's name is also its key in the header, in JSON and in `edit`."""

    empty: T
    in_header = False
    in_body = False

    def __init__(
        self, *, editable: bool = False, nullable: bool = True, spelling: str = "", any_kind: bool = False
    ) -> None:
        self.editable = editable
        self.nullable = nullable  # Whether JSON has null for empty text.
        self.spelling = spelling  # Another key that people type for it.
        # Format 1 reads a few header keys on a record of any kind, and never exports them under `extra`.
        self.any_kind = any_kind
        self.in_extra = self.in_header and not any_kind

    def __set_name__(self, _: type, name: str) -> None:
        self.name = name

    def __get__(self, record: Any, _: type | None = None) -> T:
        if self.in_extra:
            return self.from_header(record.extra.get(self.name))
        value: T = record.own.get(self.name, self.empty)
        return value

    def from_header(self, value: Any) -> T:
        """A header holds whatever a person typed."""
        raise NotImplementedError

    def from_json(self, value: Any) -> Any:
        return value

    def to_json(self, value: T) -> Any:
        return value


class Text(Field[str]):
    empty = ""

    def from_header(self, value: Any) -> str:
        return "" if value is None else str(value)

    def to_json(self, value: str) -> str | None:
        return None if self.nullable and not value else value


class Texts(Field[tuple[str, ...]]):
    empty = ()

    def from_header(self, value: Any) -> tuple[str, ...]:
        if not value:
            return ()
        return (value,) if isinstance(value, str) else tuple(map(str, value))

    def from_json(self, value: Any) -> tuple[str, ...]:
        return tuple(value)

    def to_json(self, value: tuple[str, ...]) -> list[str]:
        return list(value)


class Line(Text):
    in_header = True


class Day(Line):
    """A date with no time."""


class Items(Texts):
    """A list in the header. Text that is typed in its place is one item."""

    in_header = True


class Ids(Items):
    """Other records of the same kind. Typed as text, they are split at commas."""


class Commands(Items):
    """Shell commands."""


class Bans(Items):
    """Typed as text, they are split at commas, unless the text is in quotes."""

    def __init__(self, noun: str, hint: str, *, spelling: str = "", lead: str = "") -> None:
        super().__init__(editable=True, any_kind=True, spelling=spelling)
        self.noun, self.hint = noun, hint
        self.lead = lead  # What a list of mixed bans puts before one of these.

    @property
    def flag(self) -> str:
        return "--" + (self.spelling or self.name).replace("_", "-")


class BannedFiles(Bans):
    """Globs, relative to the store's root."""


class LastMove(Field[Move | None]):
    in_header = True

    def from_header(self, value: Any) -> Move | None:
        if not isinstance(value, Mapping):
            return None
        return Move._make(str(value.get(key, "")) for key in Move._fields)

    def to_json(self, value: Move | None) -> dict[str, str] | None:
        return value._asdict() if value else None


class Prose(Text):
    """A section of the body, under the field's name as a heading."""

    in_body = True


class Bullets(Texts):
    """A section that is a list."""

    in_body = True


class Checklist(Bullets):
    """Its items read the same with or without a box to tick."""


class Options(Field[tuple[RuledOut, ...]]):
    """A section that lists `OPTION: WHY`."""

    empty = ()
    in_body = True

    def from_json(self, value: Any) -> tuple[RuledOut, ...]:
        return tuple(map(RuledOut._make, value))

    def to_json(self, value: tuple[RuledOut, ...]) -> list[dict[str, str]]:
        return [option._asdict() for option in value]


class DerivedIds(Texts):
    """Worked out from other records, and never written or imported."""


class Position(Field[int]):
    """Counted from 1, and never written."""

    empty = 0
