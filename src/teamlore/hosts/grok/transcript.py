"""Grok CLI: the messages that its model sees, with no ids or times. Written from others' descriptions."""

from collections.abc import Iterator

from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, mappings, text_of


def recognises(row: Row) -> bool:
    return row.get("type") in ("system", "user", "assistant") and "content" in row and "timestamp" not in row


def origin(row: Row) -> tuple[str, str]:
    return "", ""


def read(row: Row, memory: Row) -> Iterator[Said]:
    kind = row.get("type")
    if kind == "user" and not row.get("synthetic_reason"):
        yield from said.message("user", said.query_in(text_of(said.content_of(row))))
    elif kind == "assistant":
        yield from said.message("assistant", text_of(row.get("content")))
        for call in mappings(row.get("tool_calls")):
            said.remember(memory, call.get("id"), said.call(call.get("name"), call.get("arguments")))
    elif kind == "tool_result":
        yield from said.answered(memory, row.get("tool_call_id"), text_of(row.get("content")), None, "", failed=False)
