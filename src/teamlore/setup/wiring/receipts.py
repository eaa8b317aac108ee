"""What `uninstall` cannot infer from a wired file, such as that it was `{}` or zero bytes before."""

import hashlib
import os
from typing import NamedTuple

from teamlore.store import files, private, state_files
from teamlore.store.place import Place


class Receipt(NamedTuple):
    original: str  # The text before we touched it.
    bare: str | None  # What taking our entries out gives instead. None is no file at all.


def read(place: Place, file: str) -> Receipt | None:
    for path in _paths(place, file):
        receipt = state_files.load(path, Receipt._make)
        if receipt and isinstance(receipt.original, str) and isinstance(receipt.bare, str | None):
            return receipt
    return None


def keep(place: Place, file: str, receipt: Receipt) -> None:
    folder = private.writable(place)
    state_files.save(os.path.join(folder, _name(file)), receipt, scratch=folder)


def discard(place: Place, file: str) -> None:
    for path in _paths(place, file):
        if (data := files.read(path)) is not None:
            files.replace(path, None, expect=data, scratch=os.path.dirname(path))


def _paths(place: Place, file: str) -> list[str]:
    if not os.path.isdir(place.lore):
        # Finding the private folder leaves a pointer in the store, which a dry run must not create.
        return []
    folders = (private.spool(place), private.find(place))
    return [os.path.join(folder, _name(file)) for folder in folders if folder]


def _name(file: str) -> str:
    return os.path.join("receipts", hashlib.sha256(os.fsencode(file)).hexdigest()[:16] + ".json")
