"""When this clone was last tidied. It is only ever shown: what is due follows from the files."""

import os

from teamlore.store import clock, files, private
from teamlore.store.place import Place

_FILE = "tidied"


def note(place: Place) -> None:
    files.replace_disposable(os.path.join(private.writable(place), _FILE), clock.stamp().encode())


def last(place: Place) -> str:
    folder = private.find(place)
    return (files.read(os.path.join(folder, _FILE), 20) or b"").decode("ascii", "replace") if folder else ""
