"""Cursor: lines of `{role, message}`, with no ids, times or tool results. Written from others' descriptions."""

from collections.abc import Iterator

from teamlore.hosts.payloads import Payload, table, tables, text
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said


def recognises(row: Payload) -> bool:
    return row.get("role") in ("user", "assistant") and isinstance(row.get("message"), dict)


def origin(row: Payload) -> tuple[str, str]:
    return "", ""


def read(row: Payload, memory: Row) -> Iterator[Said]:
    role = row.get("role")
    if role not in ("user", "assistant"):
        return
    words = said.words_in(message := table(row, "message"))
    # Cursor leaves a mark where it has taken out the model's reasoning.
    yield from said.message(role, said.query_in(words) if role == "user" else words.rstrip().removesuffix("[REDACTED]"))
    for block in tables(message, "content"):
        if block.get("type") == "tool_use":
            name, given = text(block, "name"), table(block, "input")
            if name == "CallMcpTool":
                name = f"{'teamlore' if 'teamlore' in text(given, 'server') else 'mcp'}.{given.get('toolName')}"
            yield from said.result(said.call(name, block.get("input")), "")
