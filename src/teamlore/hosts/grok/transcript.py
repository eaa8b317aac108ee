"""Grok CLI: the messages that its model sees, with no ids or times. Written from others' descriptions."""

from collections.abc import Iterator

from teamlore.hosts.payloads import Payload, tables, text
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, text_of


def recognises(row: Payload) -> bool:
    return row.get("type") in ("system", "user", "assistant") and "content" in row and "timestamp" not in row


def origin(row: Payload) -> tuple[str, str]:
    return "", ""


def read(row: Payload, memory: Row) -> Iterator[Said]:
    kind = row.get("type")
    if kind == "user" and not row.get("synthetic_reason"):
        yield from said.message("user", said.query_in(said.words_in(row)))
    elif kind == "assistant":
        yield from said.message("assistant", text_of(row.get("content")))
        for call in tables(row, "tool_calls"):
            said.remember(memory, text(call, "id"), said.call(text(call, "name"), call.get("arguments")))
    elif kind == "tool_result":
        yield from said.answered(memory, text(row, "tool_call_id"), text_of(row.get("content")), None, "", failed=False)
