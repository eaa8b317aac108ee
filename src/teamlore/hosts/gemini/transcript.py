"""Gemini CLI: a header, then messages. A message is written again, with the same id, each time it changes."""

from collections.abc import Iterator

from teamlore.errors import Unreadable
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, mapping, mappings, string, text_of

_ROLES = {"user": "user", "gemini": "assistant"}
_NOTICES = ("info", "warning", "error")
_ATTACHED = "--- Content from referenced files ---"


def recognises(row: Row) -> bool:
    return ("sessionId" in row and ("projectHash" in row or "startTime" in row) and "type" not in row) or (
        row.get("type") == "gemini"
    )


def origin(row: Row) -> tuple[str, str]:
    return string(row.get("sessionId")), ""


def read(row: Row, memory: Row) -> Iterator[Said]:
    if row.get("kind") == "subagent":
        memory["subagent"] = True
    if not memory.get("subagent"):
        # Earlier releases kept the header and all messages in one object. `$set` and `$patch` only reshape.
        for message in mappings(row.get("messages")) or [row]:
            yield from _message(message)


def _message(row: Row) -> Iterator[Said]:
    kind, key, at = string(row.get("type")), string(row.get("id")), row.get("timestamp")
    if kind not in _ROLES:
        if "content" in row and kind not in _NOTICES:
            raise Unreadable("a message has a type that this release does not know")
        return
    text = text_of(row.get("displayContent") or said.content_of(row))
    for turn in said.message(_ROLES[kind], text.partition(_ATTACHED)[0], at, key):
        yield turn._replace(revises=bool(key))
    for number, call in enumerate(mappings(row.get("toolCalls"))):
        if call.get("status") in ("success", "error", "cancelled"):
            answers = (mapping(part.get("functionResponse")).get("response") for part in mappings(call.get("result")))
            output = "\n".join(string(each.get("output") or each.get("error")) for each in map(mapping, answers))
            yield from said.result(
                said.call(call.get("name"), call.get("args")),
                output,
                call.get("timestamp") or at,
                key and f"{key} {call.get('id') or number}",
                failed=call["status"] != "success",
            )
