"""Records whose code has mostly gone. A person retires each, or keeps it."""

from teamlore.inbox import verdicts
from teamlore.memory import inputs, tuning
from teamlore.memory.unchanged import require_as_shown
from teamlore.records.record import Record
from teamlore.store import state_files
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.ties.saved import Ties

_KEPT = ".lore/local/drift-kept.json"


def waiting(place: Place) -> dict[str, list[str]]:
    """What is gone, by id. One that was kept comes back only when more of its code goes."""
    kept = state_files.load_dict(place.path(_KEPT))
    return {name: gone for name, gone in Ties.saved(place).drifted().items() if kept.get(name) != gone}


def retire(store: Store, as_shown: Record) -> Record:
    """An ADR is never changed, so it is muted instead."""
    if as_shown.source != "adr":
        return verdicts.reject(store, as_shown.id, as_shown=as_shown)
    require_as_shown(store, as_shown)
    return tuning.mute(store, as_shown.id)


def keep(store: Store, as_shown: Record) -> Record:
    inputs.require_person(store, "inbox", "")
    with store.place.lock():
        kept = state_files.load_dict(store.place.path(_KEPT))
        state_files.save(store.place.path(_KEPT), kept | {as_shown.id: waiting(store.place).get(as_shown.id)})
    return as_shown
