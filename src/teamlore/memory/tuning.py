"""Help a record to be found, or keep it quiet. Neither touches what it says, its acceptance, or an ADR."""

from collections.abc import Callable, Sequence

from teamlore.errors import LoreError, Unreadable
from teamlore.memory import find, inputs
from teamlore.records import file as record_format
from teamlore.records import overlay
from teamlore.records.record import Record
from teamlore.store import writes
from teamlore.store.store import Store
from teamlore.text import secrets
from teamlore.text.plain import decode

_Cues = Callable[[tuple[str, ...]], tuple[str, ...]]  # The cues that a record has in, its new ones out.


@inputs.public
def add_cues(store: Store, name: str, cues: Sequence[str]) -> Record:
    """An empty cue first drops those that the record has."""
    return _tune(store, name, lambda held: inputs.lines((*(() if "" in cues else held), *cues)), None)


def mute(store: Store, name: str, *, off: bool = False) -> Record:
    """A muted record is in no brief. It is still found by search and `ask`, and its bans still hold."""
    inputs.require_person(store, "mute", name)
    return _tune(store, name, lambda held: held, not off)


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


def _tune(store: Store, name: str, cues: _Cues, muted: bool | None) -> Record:
    def change(text: str, current: Record) -> str:
        if muted is None:
            return record_format.change(text, {"cues": cues(current.cues)})
        return record_format.change(text, {"muted": "yes" if muted else ""})

    with store.place.lock():
        record = find.show(store, name)
        if record.kind == "session":
            raise LoreError(f"{record.id} is a conversation, which is only ever found by search.")
        if not record.is_existing:
            return writes.update(store, record, change)
        if secret := next(secrets.find("\n".join(cues(()))), None):
            raise LoreError(f"A cue looks like {secret.what}, so nothing was saved.")
        _overlay(
            store,
            record,
            lambda held: held._replace(cues=cues(held.cues), muted=held.muted if muted is None else muted),
        )
    return find.show(store, record.id)


def _overlay_file(record: Record) -> str:
    return str(record.extra.get("overlay", "") if record.is_existing else "") or f".lore/overlays/{record.id}.md"


def _overlay(store: Store, record: Record, change: Callable[[overlay.Overlay], overlay.Overlay]) -> None:
    file = _overlay_file(record)
    before = store.place.read(file)
    try:
        saved = decode(before or b"")
        held = overlay.read(saved.text, file)
    except Unreadable as error:
        raise error.at(file) from None
    text = overlay.change(saved.text or None, change(held), record.file)
    store.place.write(file, saved.encode(text.replace("\n", saved.newline)), expect=before)
