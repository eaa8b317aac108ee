"""What teamlore adds to an ADR or a guide, kept apart so that the file itself never changes."""

from typing import NamedTuple

from teamlore.records import header
from teamlore.records.file import refuse_conflicts
from teamlore.records.flattened_header import restore
from teamlore.records.settings import is_yes
from teamlore.text.globs import split_list


class Overlay(NamedTuple):
    id: str  # The record's id, which is also the overlay's file name.
    cues: tuple[str, ...] = ()
    muted: bool = False


def read(text: str, file: str) -> Overlay:
    refuse_conflicts(text)
    fields = header.read(restore(text)).fields
    cues = fields.get("cues") or ()
    return Overlay(
        file.rpartition("/")[2].rpartition(".")[0].lower(),
        tuple(split_list(cues) if isinstance(cues, str) else map(str, cues)),
        is_yes(fields.get("muted")),
    )


def change(text: str | None, overlay: Overlay, about: str) -> str:
    """An overlay's new text. `about` names the record for whoever reads the file."""
    changes = {"cues": overlay.cues, "muted": "yes" if overlay.muted else ""}
    return header.splice(restore(text) if text else header.write({"about": about}), changes)
