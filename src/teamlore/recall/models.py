"""Embedding models on this machine. Only `fetch` uses the network, and no hook calls it."""

import json
import os

from teamlore.errors import LoreError
from teamlore.store import files, private, state_files
from teamlore.store.place import Place
from teamlore.text.ids import derived_id
from teamlore.tuples import NamedTuple

DEFAULT = "Xenova/all-MiniLM-L6-v2"
INSTALL = 'Install the extra, from teamlore\'s folder: pip install ".[semantic]"'
# The 8-bit weights come first: they rank as well, in a quarter of the size.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"


class Model(NamedTuple):
    weights: str
    tokenizer: str
    first_token: bool  # The text's vector is its first token's, and not the mean of all.
    identity: str  # Differs when the weights do, so that old vectors are never mixed with new.


def ready(place: Place, name: str) -> Model | None:
    """The model, if `fetch` has made it ready on this machine and its files are still there."""
    return state_files.load(_card(place, name), lambda card: _on_disk(*card))


def _on_disk(weights: str, tokenizer: str, first_token: bool) -> Model | None:
    status = os.stat(weights)
    identity = f"{os.path.realpath(weights)} {status.st_size} {status.st_mtime_ns} {first_token}"
    return Model(weights, tokenizer, first_token, identity) if os.path.isfile(tokenizer) else None


def fetch(place: Place, name: str) -> Model:
    """Find a model in a folder, or download it from Hugging Face."""
    folder = _folder(place, name)
    if not folder and (os.path.isabs(name) or name.startswith((".", "~")) or name.count("/") > 1):
        raise LoreError(f"There is no folder {name}. Name a folder, or a Hugging Face model such as {DEFAULT}.")

    def get(file: str) -> str | None:
        return (
            _download(name, file)
            if not folder
            else path
            if os.path.isfile(path := os.path.join(folder, file))
            else None
        )

    tokenizer = get(_TOKENIZER)
    weights = tokenizer and next(filter(None, map(get, _WEIGHTS)), None)
    if not weights:
        raise LoreError(
            f"Could not get {_TOKENIZER} and an ONNX model from {name}. "
            + ("The folder must hold both." if folder else "Check the name and the network.")
        )
    pooling = json.loads(files.read(path) or b"{}") if (path := get(_POOLING)) else {}
    state_files.save(_card(place, name), [weights, tokenizer, bool(pooling.get("pooling_mode_cls_token"))])
    if model := ready(place, name):
        return model
    raise LoreError(f"The files of {name} have just been removed. Try again.")


def _download(name: str, file: str) -> str | None:
    try:
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise LoreError(f"Search by meaning is not installed. {INSTALL}") from None
    try:
        return str(hf_hub_download(name, file))
    except Exception:  # The hub's client raises its own errors, its HTTP library's and the system's.
        return None


def _folder(place: Place, name: str) -> str | None:
    path = place.path(os.path.expanduser(name))
    return path if os.path.isdir(path) else None


def _card(place: Place, name: str) -> str:
    return os.path.join(private.home(), "models", f"{derived_id(_folder(place, name) or name)}.json")
