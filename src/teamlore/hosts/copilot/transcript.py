"""GitHub Copilot CLI: events of `{id, timestamp, type, data}`."""

from collections.abc import Iterator

from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, mapping, string, text_of


def recognises(row: Row) -> bool:
    return row.get("type") in ("session.start", "user.message", "assistant.message") and "data" in row


def origin(row: Row) -> tuple[str, str]:
    data = mapping(row.get("data")) if row.get("type") == "session.start" else {}
    return string(data.get("sessionId")), string(mapping(data.get("context")).get("cwd"))


def read(row: Row, memory: Row) -> Iterator[Said]:
    kind, data, at, key = row.get("type"), mapping(row.get("data")), row.get("timestamp"), string(row.get("id"))
    if row.get("agentId") or data.get("parentToolCallId"):  # A sub-agent's.
        return
    if kind == "assistant.message" or (kind == "user.message" and data.get("source") in (None, "", "user")):
        yield from said.message(kind.partition(".")[0], text_of(said.content_of(data)), at, key)
    elif kind == "tool.execution_start":
        said.remember(memory, data.get("toolCallId"), said.call(data.get("toolName"), data.get("arguments")))
    elif kind == "tool.execution_complete":
        output = text_of(mapping(data.get("result")).get("content") or mapping(data.get("error")).get("message"))
        yield from said.answered(memory, data.get("toolCallId"), output, at, key, failed=data.get("success") is False)
