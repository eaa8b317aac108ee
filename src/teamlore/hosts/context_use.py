"""How full an agent's context window is. Every prompt and tool hook asks, so this reads only a transcript's tail."""

import json
import os

from teamlore import hosts
from teamlore.hosts.protocol import Host

_TAILS = (1 << 15, 1 << 20)  # The second is for when a large tool result follows the last count.


def context_use(name: str, transcript: str) -> tuple[int, int]:
    """The tokens in use and the window's size. Each is 0 when it is not known."""
    host = hosts.host(name)
    if not host.USAGE_MARKS or not os.path.isfile(transcript):
        return 0, 0
    try:
        with open(transcript, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            for length in _TAILS:
                file.seek(max(size - length, 0))
                if use := _latest(host, file.read(length)):
                    return use
                if length >= size:
                    break
    except OSError:
        pass
    return 0, 0


def _latest(host: Host, tail: bytes) -> tuple[int, int] | None:
    end = len(tail)
    while end > 0:
        start = tail.rfind(b"\n", 0, end) + 1
        line, end = tail[start:end], start - 1
        if any(mark in line for mark in host.USAGE_MARKS):
            try:
                if use := host.usage(json.loads(line)):
                    return use
            except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
                continue  # A line cut by the tail, half-written, or about something else.
    return None
