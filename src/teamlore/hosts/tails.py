"""The end of a transcript. Every prompt and tool hook may ask, so no more of it is read."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from teamlore import hosts
from teamlore.hosts.payloads import Payload

_TAILS = (1 << 15, 1 << 20)  # The second is for when a large tool result follows what is sought.


def context_use(name: str, transcript: str) -> tuple[int, int]:
    """The tokens in use and the window's size. Each is 0 when it is not known."""
    host = hosts.host(name)
    for row in last_lines(transcript, *host.USAGE_MARKS) if host.USAGE_MARKS else ():
        with suppress(ValueError, LookupError, TypeError, AttributeError, ArithmeticError):  # It is about other things.
            if use := host.usage(row):
                return use
    return 0, 0


def last_lines(path: str, *marks: bytes) -> Iterator[Payload]:
    """The objects at the end of a JSON Lines file that hold one of `marks`, latest first. Some may come twice."""
    for line in _lines(path):
        if any(mark in line for mark in marks):
            with suppress(ValueError, RecursionError):  # A line that the tail cuts, or a half-written one.
                if isinstance(value := json.loads(line), dict):
                    yield value


def _lines(path: str) -> Iterator[bytes]:
    if not os.path.isfile(path):
        return
    with suppress(OSError), open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        for length in _TAILS:
            file.seek(max(size - length, 0))
            yield from reversed(file.read(length).splitlines())
            if length >= size:
                return
