"""OpenCode: messages of `{info, parts}`, from its database or from `opencode export`."""

from collections.abc import Iterator

from teamlore.errors import Unreadable
from teamlore.hosts.opencode import unquoted
from teamlore.hosts.payloads import Payload, table, tables, text
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said


def recognises(row: Payload) -> bool:
    return isinstance(row.get("info"), dict) and isinstance(row.get("messages"), list)


def origin(row: Payload) -> tuple[str, str]:
    info = table(row, "info")
    return text(info, "id"), text(info, "directory")


def read(row: Payload, memory: Row) -> Iterator[Said]:
    for message in tables(row, "messages") if "messages" in row else [row]:
        info = table(message, "info")
        if info.get("role") not in ("user", "assistant") or not isinstance(message.get("parts"), list):
            raise Unreadable("a message has a shape that this release does not know")
        if info.get("summary") is not True:  # A compaction's summary. A prompt's `summary` is an object.
            for part in tables(message, "parts"):
                yield from _part(part, info)


def _part(part: Payload, info: Payload) -> Iterator[Said]:
    key, times, state = text(part, "id"), table(info, "time"), table(part, "state")
    created = times.get("created")
    if part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored"):
        words = text(part, "text")
        if info["role"] == "user":
            yield from said.message("user", unquoted(words), created, key)
        elif times.get("completed") or table(part, "time").keys() != {"start"}:  # Else it still streams.
            yield from said.message("assistant", words, created, key)
    elif part.get("type") == "tool" and state.get("status") in ("completed", "error"):
        made, at = said.call(text(part, "tool"), state.get("input")), table(state, "time").get("end") or created
        yield from said.result(made, text(state, "output", "error"), at, key, failed=state["status"] == "error")
