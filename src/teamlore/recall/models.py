"""Embedding models on this machine. Only `fetch` uses the network, and no hook calls it."""

import json
import os
from functools import partial

from teamlore.errors import LoreError
from teamlore.store import files, private, state_files
from teamlore.store.place import Place
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line
from teamlore.tuples import NamedTuple

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_REVISIONS = {DEFAULT: "751bff37182d3f1213fa05d7196b954e230abad9"}  # So that every teammate gets the same weights.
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
    """Find a model in a folder, or download it from Hugging Face as NAME or NAME@REVISION."""
    folder = _folder(place, name)
    if not folder and (os.path.isabs(name) or name.startswith((".", "~")) or name.count("/") > 1):
        raise LoreError(f"There is no folder {name}. Name a folder, or a Hugging Face model such as {DEFAULT}.")
    get = partial(_in_folder, folder) if folder else partial(_download, name)
    tokenizer = get(_TOKENIZER)
    weights = tokenizer and next(filter(None, map(get, _WEIGHTS)), None)
    if not weights:
        lacking = f"ONNX model ({', '.join(_WEIGHTS)})" if tokenizer else _TOKENIZER
        raise LoreError(f"{name} has no {lacking}. Check the name, or choose a model such as {DEFAULT}.")
    # The default has no such file, and asking for it would need the network when all else is in the cache.
    path = None if name == DEFAULT and not folder else get(_POOLING)
    pooling = json.loads(files.read(path) or b"{}") if path else {}
    state_files.save(_card(place, name), [weights, tokenizer, bool(pooling.get("pooling_mode_cls_token"))])
    if model := ready(place, name):
        return model
    raise LoreError(f"The files of {name} have just been removed. Try again.")


def _in_folder(folder: str, file: str) -> str | None:
    path = os.path.join(folder, file)
    return path if os.path.isfile(path) else None


def _download(name: str, file: str) -> str | None:
    """None only when the model has no such file."""
    try:
        from huggingface_hub import constants, errors, hf_hub_download, try_to_load_from_cache
    except ImportError:
        raise LoreError(f"Search by meaning is not installed. {INSTALL}") from None
    model, _, chosen = name.partition("@")
    revision = chosen or _REVISIONS.get(model)
    try:
        return str(hf_hub_download(model, file, revision=revision))
    except errors.GatedRepoError:
        cause = "it is gated. Accept its terms on Hugging Face, and set HF_TOKEN."
    except errors.RepositoryNotFoundError:
        cause = "Hugging Face has no such model, or it is private. Check the name, or set HF_TOKEN."
    except errors.RevisionNotFoundError:
        cause = f"it has no revision {revision}."
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        # It wraps whatever kept it from the hub in one error, which blames the connection.
        root = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__ else error
        if constants.HF_HUB_OFFLINE:
            if file != _TOKENIZER and try_to_load_from_cache(model, _TOKENIZER, revision=revision):
                return None
            cause = "HF_HUB_OFFLINE is set, and it is not in the cache. Unset that."
        elif (status := getattr(getattr(root, "response", None), "status_code", None)) == 404:
            return None
        else:
            cause = _cause(root, status, constants.ENDPOINT)
    raise LoreError(f"Could not download {name}: {cause}")


def _cause(error: BaseException, status: int | None, hub: str) -> str:
    if status:
        advice = "Check HF_TOKEN and any proxy." if status in (401, 403, 407) else "Try again later."
        return f"{hub} answered with status {status}. {advice}"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"{error.filename or 'its cache'} cannot be written ({error.strerror}). Mend that, or set HF_HOME."
    said = one_line(str(error), 200)
    return said if isinstance(error, ValueError) else f"no answer from {hub} ({type(error).__name__}: {said})."


def _folder(place: Place, name: str) -> str | None:
    path = place.path(os.path.expanduser(name))
    return path if os.path.isdir(path) else None


def _card(place: Place, name: str) -> str:
    return os.path.join(private.home(), "models", f"{derived_id(_folder(place, name) or name)}.json")
