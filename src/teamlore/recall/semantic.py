"""Search by meaning: set it up, and use it where it is ready."""

from teamlore.errors import LoreError
from teamlore.hints import TYPE_CHECKING, Any
from teamlore.recall import models, vectors
from teamlore.store import config
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.tuples import NamedTuple

if TYPE_CHECKING:
    from teamlore.recall.meaning import Meaning

_RUNTIME = ("numpy", "onnxruntime", "tokenizers")


class State(NamedTuple):
    model: str  # Empty when it is off.
    ready: bool
    advice: str = ""
    vectors: int = 0
    embedded: int = 0

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def meaning_for(store: Store) -> "Meaning | None":
    """None, and so keywords alone, whenever the model is not there or will not load. `doctor` says why."""
    model = models.ready(store.place, name) if (name := store.settings.recall_model) else None
    try:
        return _open(store, model) if model else None
    except LoreError:
        return None


def state(store: Store) -> State:
    name = store.settings.recall_model
    if not name:
        return State("", False, "Recall is by keywords. `teamlore semantic` adds search by meaning.")
    try:
        _require_runtime()
        if not (model := models.ready(store.place, name)):
            raise LoreError("The model is not on this machine. Run `teamlore semantic`.")
        _open(store, model)
    except LoreError as error:
        return State(name, False, f"Recall is by keywords alone. {error}")
    return State(name, True)


def set_up(store: Store, name: str = "") -> State:
    """Get a model, embed what the store holds, and name the model in the settings."""
    name = name or store.settings.recall_model or models.DEFAULT
    _require_runtime()
    meaning = _open(store, models.fetch(store.place, name))

    def embed(index: Index) -> int:
        meaning.of_records(index, name, Where())
        meaning.of_turns(index, name)
        return meaning.keep_only(index)

    held = store.with_conversations().read(embed)
    config.change(store.place, "recall", "model", name)
    return State(name, True, "", held, meaning.embedded)


def turn_off(store: Store) -> State:
    config.change(store.place, "recall", "model", "")
    return state(store)


def _require_runtime() -> None:
    from importlib.util import find_spec

    if not all(map(find_spec, _RUNTIME)):
        raise LoreError(f"Search by meaning is not installed. {models.INSTALL}")


def _open(store: Store, model: models.Model) -> "Meaning":
    try:
        from teamlore.recall.meaning import Meaning

        return Meaning(model, vectors.path_for(store.place, model.identity), store.effort)
    except Exception as error:  # The runtime raises bare exceptions for a file that it cannot use.
        raise LoreError(f"The model in {model.weights} cannot be loaded: {str(error)[:200]}") from None
