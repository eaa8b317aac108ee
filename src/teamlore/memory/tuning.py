"""Help a record to be found, or keep it quiet. Neither touches what it says, its acceptance, or an ADR."""

from collections.abc import Callable, Sequence
from typing import Any

from teamlore.errors import LoreError, Unreadable
from teamlore.memory import find, inputs
from teamlore.records import file as record_format
from teamlore.records import overlay
from teamlore.records.record import Record
from teamlore.store import writes
from teamlore.store.store import Store
from teamlore.text import secrets
from teamlore.text.plain import decode

_Change = Callable[[overlay.Overlay], overlay.Overlay]


@inputs.public
def add_cues(store: Store, name: str, cues: Sequence[str]) -> Record:
    """An empty cue first drops those that the record has."""
    if secret := next(secrets.find("\n".join(cues)), None):
        raise LoreError(f"A cue looks like {secret.what}, so nothing was saved.")

    def joined(held: tuple[str, ...]) -> tuple[str, ...]:
        return inputs.lines(cues if "" in cues else (*held, *cues))

    return _tune(
        store, name, lambda now: {"cues": joined(now.cues)}, lambda held: held._replace(cues=joined(held.cues))
    )


def mute(store: Store, name: str, *, off: bool = False) -> Record:
    """A muted record is in no brief. It is still found by search and `ask`, and its bans still hold."""
    inputs.require_person(store, "mute", name)
    return _tune(store, name, lambda _: {"muted": "" if off else "yes"}, lambda held: held._replace(muted=not off))


def describe(store: Store, record: Record, by: str, cues: Sequence[str], paths: Sequence[str], summary: str) -> None:
    """Keep what a model says of a record apart from it. Whatever the overlay already holds stays."""

    def filled(held: overlay.Overlay) -> overlay.Overlay:
        return held._replace(
            cues=held.cues or tuple(cues),
            paths=held.paths or tuple(paths),
            summary=held.summary or summary,
            written_by=by,
        )

    with store.place.lock():
        _overlay(store, record, filled)


def file_of(record: Record) -> str:
    """The file that holds a record's cues and muting."""
    return _overlay_file(record) if record.is_existing else record.file


def _tune(store: Store, name: str, in_header: Callable[[Record], dict[str, Any]], in_overlay: _Change) -> Record:
    with store.place.lock():
        record = find.show(store, name)
        if record.kind == "session":
            raise LoreError(f"{record.id} is a conversation, which is only ever found by search.")
        if not record.is_existing:
            return writes.update(store, record, lambda text, current: record_format.change(text, in_header(current)))
        _overlay(store, record, in_overlay)
    return find.show(store, record.id)


def _overlay_file(record: Record) -> str:
    return str(record.extra.get("overlay", "") if record.is_existing else "") or f".lore/overlays/{record.id}.md"


def _overlay(store: Store, record: Record, change: _Change) -> None:
    file = _overlay_file(record)
    before = store.place.read(file)
    try:
        saved = decode(before or b"")
        held = overlay.read(saved.text, file)
    except Unreadable as error:
        raise error.at(file) from None
    text = overlay.change(saved.text or None, change(held), record.file)
    store.place.write(file, saved.encode(text.replace("\n", saved.newline)), expect=before)
