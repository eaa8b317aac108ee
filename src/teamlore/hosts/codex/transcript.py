"""Codex: events say what happened. Its `response_item` lines repeat them, mixed with injected text."""

from collections.abc import Iterator
from zlib import crc32

from teamlore.errors import Unreadable
from teamlore.hosts.payloads import Payload, items, table, text
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, text_of

_ROLES = {"UserMessage": "user", "AgentMessage": "assistant", "user_message": "user", "agent_message": "assistant"}
_EDITOR_PREAMBLE = "## My request for Codex:"


def recognises(row: Payload) -> bool:
    return row.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in row


def origin(row: Payload) -> tuple[str, str]:
    meta = table(row, "payload") if row.get("type") == "session_meta" else {}
    return text(meta, "id", "session_id"), text(meta, "cwd")


def read(row: Payload, memory: Row) -> Iterator[Said]:
    payload, at = table(row, "payload"), row.get("timestamp")
    kind, item = text(payload, "type"), table(payload, "item")
    if row.get("type") == "session_meta":
        memory["subagent"] = "subagent" in table(payload, "source")
    elif memory.get("subagent"):
        return
    elif row.get("type") == "response_item":
        yield from _response(payload, memory, at)
    elif row.get("type") == "event_msg" and kind in _ROLES:
        yield from _message(_ROLES[kind], text(payload, "message"), "event", memory, at, "")
    elif row.get("type") == "event_msg" and kind == "item_completed":
        key = f"{item['id']} {at}" if item.get("id") else ""
        if role := _ROLES.get(text(item, "type")):
            yield from _message(role, said.words_in(item), "item", memory, at, key)
        else:
            yield from _tool(item, at, key)


def _message(role: str, words: str, style: str, memory: Row, at: object, key: str) -> Iterator[Said]:
    """Earlier releases wrote a message as an event, later ones as an item, and some as both."""
    mark = crc32(f"{role} {words}".encode("utf-8", "replace"))
    if memory.get("mark") == mark and memory.get("style") != style:
        memory["style"], memory["mark"] = "item", None
        return
    memory["style"], memory["mark"] = style, mark
    if role == "user" and words.startswith("# Context from my IDE"):
        words = words.partition(_EDITOR_PREAMBLE)[2] or words
    yield from said.message(role, words, at, key)


def _tool(item: Payload, at: object, key: str) -> Iterator[Said]:
    kind = item.get("type")
    if kind == "CommandExecution":
        made, output = said.call("shell", {"command": _command(item)}), item.get("aggregated_output")
    elif kind == "FileChange":
        made, output = said.call("apply_patch", None, table(item, "changes")), item.get("stderr")
    elif kind == "McpToolCall":
        made = said.call(f"{item.get('server')}.{item.get('tool')}", item.get("arguments"))
        output = table(item, "result").get("content")
    else:
        return
    yield from said.result(made, text_of(output), at, key, failed=item.get("status") in ("failed", "declined"))


def _response(payload: Payload, memory: Row, at: object) -> Iterator[Said]:
    kind = payload.get("type")
    if kind == "message" and payload.get("role") == "assistant" and "style" not in memory:
        raise Unreadable("its messages are not in events that this release knows")
    # Only a transcript without items keeps its tool calls here alone.
    if memory.get("style") != "event":
        return
    if kind in ("function_call", "custom_tool_call"):
        name = text(payload, "namespace") + text(payload, "name")
        made = said.call(name, payload.get("arguments") or payload.get("input"))
        said.remember(memory, text(payload, "call_id"), made)
    elif kind in ("function_call_output", "custom_tool_call_output"):
        yield from said.answered(memory, text(payload, "call_id"), text_of(payload.get("output")), at, "", failed=False)


def _command(item: Payload) -> str:
    words = list(map(str, items(item, "command"))) or [text(item, "command")]
    return words[-1] if len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command") else " ".join(words)
