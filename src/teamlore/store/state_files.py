"""The small JSON files in which teamlore keeps its own state. One that is missing or damaged reads as nothing."""

import json
import os
from collections.abc import Callable

from teamlore.hints import Any, TypeVar
from teamlore.store import files

T = TypeVar("T")


def load(path: str, build: Callable[[Any], T]) -> T | None:
    """What `build` makes of the file's value. It may take the shape for granted: another shape counts as damage."""
    try:
        return build(json.loads(files.read(path) or b""))
    except (OSError, ValueError, TypeError, LookupError, AttributeError):
        return None


def load_dict(path: str) -> dict[str, Any]:
    return load(path, lambda saved: {**saved}) or {}


def save(path: str, value: object, *, scratch: str = "") -> None:
    """Write state that must survive a crash. Give a `scratch` folder if every file beside this one is read."""
    files.replace(path, json.dumps(value).encode(), expect=files.read(path), scratch=scratch or os.path.dirname(path))


def save_disposable(path: str, value: object) -> None:
    """Write state whose loss is no reason to fail."""
    files.replace_disposable(path, json.dumps(value).encode())
