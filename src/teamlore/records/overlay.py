"""What teamlore adds to an ADR, a guide or a rule, kept apart so that the file itself never changes."""

from teamlore.hints import Any
from teamlore.records import header
from teamlore.records.file import refuse_conflicts
from teamlore.records.flattened_header import restore
from teamlore.records.settings import is_yes
from teamlore.text.globs import split_list
from teamlore.tuples import NamedTuple


class Overlay(NamedTuple):
    id: str  # The record's id, which is also the overlay's file name.
    cues: tuple[str, ...] = ()
    muted: bool = False
    paths: tuple[str, ...] = ()  # Code that the record is about, which is not its scope.
    summary: str = ""
    written_by: str = ""  # The agent that wrote cues, paths or the summary.


def read(text: str, file: str) -> Overlay:
    refuse_conflicts(text)
    fields = header.read(restore(text)).fields
    return Overlay(
        file.rpartition("/")[2].rpartition(".")[0].lower(),
        _items(fields.get("cues")),
        is_yes(fields.get("muted")),
        _items(fields.get("paths")),
        str(fields.get("summary") or ""),
        str(fields.get("written_by") or ""),
    )


def _items(value: Any) -> tuple[str, ...]:
    return tuple(split_list(value) if isinstance(value, str) else map(str, value or ()))


def change(text: str | None, overlay: Overlay, about: str) -> str:
    """An overlay's new text. `about` names the record for whoever reads the file."""
    changes = overlay._asdict() | {"muted": "yes" if overlay.muted else ""}
    del changes["id"]
    return header.splice(restore(text) if text else header.write({"about": about}), changes)
