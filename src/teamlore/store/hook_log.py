"""When each host's hooks last ran, and what went wrong: the evidence that `doctor` shows."""

import os
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.store import files
from teamlore.store.place import Place
from teamlore.system import clock

_KEPT_FAULTS = 20


def note_run(place: Place, host: str, event: str) -> None:
    files.replace_disposable(place.local("ran", f"{host}.{event}"), clock.stamp().encode())


def last_runs(place: Place, host: str) -> dict[str, str]:
    """For each event that `host` has fired in this checkout, when it last did. The server's event is `mcp`."""
    runs = {}
    with suppress(OSError):
        for name in sorted(os.listdir(place.local("ran"))):
            if name.startswith(f"{host}."):
                runs[name.partition(".")[2]] = (files.read(place.local("ran", name)) or b"").decode()
    return runs


def leave_word(place: Place, message: str) -> None:
    """Keep a line for the person, from work that ran while they were away. An empty one withdraws it."""
    files.replace_disposable(place.local("word"), message.encode("utf-8", "replace"))


def take_word(place: Place) -> str:
    """The line that was left, once."""
    if message := (files.read(place.local("word"), 600) or b"").decode("utf-8", "replace"):
        leave_word(place, "")
    return message


def note_fault(place: Place, message: str) -> None:
    lines = [*faults(place), f"{clock.stamp()} {' '.join(message.split())[:600]}"][-_KEPT_FAULTS:]
    files.replace_disposable(place.local("faults.log"), "\n".join([*lines, ""]).encode("utf-8", "replace"))


def note_error(place: Place, doing: str, error: BaseException) -> None:
    import traceback

    from teamlore.text.secrets import mask

    cause = str(error)
    if type(error) is not ValueError and not isinstance(error, LoreError):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error} ({os.path.basename(frame.filename)}:{frame.lineno})"
    note_fault(place, mask(f"{doing}: {cause}"))


def faults(place: Place) -> list[str]:
    """The latest faults, oldest first. Each starts with its time."""
    return (files.read(place.local("faults.log")) or b"").decode("utf-8", "replace").splitlines()
