"""GitHub Copilot CLI: events of `{id, timestamp, type, data}`."""

from collections.abc import Iterator

from teamlore.hosts.payloads import Payload, table, text
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, text_of


def recognises(row: Payload) -> bool:
    return row.get("type") in ("session.start", "user.message", "assistant.message") and "data" in row


def origin(row: Payload) -> tuple[str, str]:
    data = table(row, "data") if row.get("type") == "session.start" else {}
    return text(data, "sessionId"), text(table(data, "context"), "cwd")


def read(row: Payload, memory: Row) -> Iterator[Said]:
    kind, data, at, key = row.get("type"), table(row, "data"), row.get("timestamp"), text(row, "id")
    if row.get("agentId") or data.get("parentToolCallId"):  # A sub-agent's.
        return
    if kind == "assistant.message" or (kind == "user.message" and data.get("source") in (None, "", "user")):
        yield from said.message(kind.partition(".")[0], said.words_in(data), at, key)
    elif kind == "tool.execution_start":
        said.remember(memory, text(data, "toolCallId"), said.call(text(data, "toolName"), data.get("arguments")))
    elif kind == "tool.execution_complete":
        output = text_of(table(data, "result").get("content") or table(data, "error").get("message"))
        yield from said.answered(memory, text(data, "toolCallId"), output, at, key, failed=data.get("success") is False)
