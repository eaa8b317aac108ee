"""The files that a person names: reading them, and what their records call them."""

import os
import sys
from collections.abc import Callable

from teamlore.errors import LoreError
from teamlore.store.store import Store
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask

Warn = Callable[[str], None]


def read(path: str, name: str, limit: int = -1) -> bytes:
    """`name` is as the person gave it, and `-` is stdin."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(limit)
        with open(path, "rb") as file:
            return file.read(limit)
    except OSError as error:
        raise LoreError(f"Could not read {name}: {error.strerror}.") from None


def origin(store: Store, path: str, host: str = "") -> str:
    """A file outside the repository goes by its name alone, since its path would be committed."""
    name = os.path.basename(path)
    return one_line(mask(store.relative(path) or (f"{host} memory/{name}" if host else name)))
