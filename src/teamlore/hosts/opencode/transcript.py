"""OpenCode: messages of `{info, parts}`, from its database or from `opencode export`."""

import re
from collections.abc import Iterator

from teamlore.errors import Unreadable
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, mapping, mappings, string


def recognises(row: Row) -> bool:
    return isinstance(row.get("info"), dict) and isinstance(row.get("messages"), list)


def origin(row: Row) -> tuple[str, str]:
    info = mapping(row.get("info"))
    return string(info.get("id")), string(info.get("directory"))


def read(row: Row, memory: Row) -> Iterator[Said]:
    for message in mappings(row["messages"]) if "messages" in row else [row]:
        info = mapping(message.get("info"))
        if info.get("role") not in ("user", "assistant") or not isinstance(message.get("parts"), list):
            raise Unreadable("a message has a shape that this release does not know")
        if info.get("summary") is not True:  # A compaction's summary. A prompt's `summary` is an object.
            for part in mappings(message["parts"]):
                yield from _part(part, info)


def _part(part: Row, info: Row) -> Iterator[Said]:
    key, times, state = string(part.get("id")), mapping(info.get("time")), mapping(part.get("state"))
    if part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored"):
        text = string(part.get("text"))
        if info["role"] == "user":
            yield from said.message("user", _unquoted(text), times.get("created"), key)
        elif times.get("completed") or mapping(part.get("time")).keys() != {"start"}:  # Else it still streams.
            yield from said.message("assistant", text, times.get("created"), key)
    elif part.get("type") == "tool" and state.get("status") in ("completed", "error"):
        yield from said.result(
            said.call(part.get("tool"), state.get("input")),
            string(state.get("output") or state.get("error")),
            mapping(state.get("time")).get("end") or times.get("created"),
            key,
            failed=state["status"] == "error",
        )


def _unquoted(text: str) -> str:
    """`opencode run` puts quotes round an argument that has a space."""
    quoted = " " in text and re.fullmatch(r'"(?:\\"(?!\Z)|[^"])*+"', text)
    return text[1:-1].replace('\\"', '"') if quoted else text
