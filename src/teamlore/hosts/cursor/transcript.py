"""Cursor: lines of `{role, message}`, with no ids, times or tool results. Written from others' descriptions."""

from collections.abc import Iterator

from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, mappings, text_of


def recognises(row: Row) -> bool:
    return row.get("role") in ("user", "assistant") and isinstance(row.get("message"), dict)


def origin(row: Row) -> tuple[str, str]:
    return "", ""


def read(row: Row, memory: Row) -> Iterator[Said]:
    role = row.get("role")
    if role not in ("user", "assistant"):
        return
    content = said.content_of(row.get("message"))
    text = text_of(content)
    # Cursor leaves a mark where it has taken out the model's reasoning.
    yield from said.message(role, said.query_in(text) if role == "user" else text.rstrip().removesuffix("[REDACTED]"))
    for block in mappings(content):
        if block.get("type") == "tool_use":
            given = said.mapping(block.get("input"))
            name = block.get("name")
            if name == "CallMcpTool":
                name = f"{'teamlore' if 'teamlore' in str(given.get('server')) else 'mcp'}.{given.get('toolName')}"
            yield from said.result(said.call(name, block.get("input")), "")
