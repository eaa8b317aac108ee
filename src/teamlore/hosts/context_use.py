"""How full an agent's context window is. Every prompt and tool hook asks, so this reads only a transcript's tail."""

import json
import os
from typing import Any

_TAILS = (1 << 15, 1 << 20)  # The second is for when a large tool result follows the last count.
_MARKS = {
    "claude": (b'"usage"', b'"compact_boundary"'),
    "codex": (b'"token_count"', b'"compacted"'),
    "gemini": (b'"tokens"',),
}
_CLAUDE_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def context_use(host: str, transcript: str) -> tuple[int, int]:
    """The tokens in use and the window's size. Each is 0 when it is not known."""
    if host not in _MARKS or not os.path.isfile(transcript):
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


def _latest(host: str, tail: bytes) -> tuple[int, int] | None:
    end = len(tail)
    while end > 0:
        start = tail.rfind(b"\n", 0, end) + 1
        line, end = tail[start:end], start - 1
        if any(mark in line for mark in _MARKS[host]):
            try:
                if use := _use(host, json.loads(line)):
                    return use
            except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
                continue  # A line cut by the tail, half-written, or about something else.
    return None


def _use(host: str, row: Any) -> tuple[int, int] | None:
    if row.get("subtype") == "compact_boundary" or row["type"] == "compacted":
        return 0, 0  # Earlier counts are of a window that is gone.
    if host == "codex":
        info = row["payload"]["info"]
        return int(info["last_token_usage"]["total_tokens"]), int(info.get("model_context_window") or 0)
    if host == "gemini":
        used = int(row["tokens"]["total"])
    elif row["type"] == "assistant" and not row.get("isSidechain"):
        used = sum(int(row["message"]["usage"].get(name) or 0) for name in _CLAUDE_COUNTS)
    else:
        return None
    return (used, 0) if used else None  # An error notice counts no tokens.
