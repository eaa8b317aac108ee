"""Gemini CLI: a header, then messages. A message is written again, with the same id, each time it changes."""

from collections.abc import Iterator

from teamlore.errors import Unreadable
from teamlore.hosts.payloads import Payload, table, tables, text
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, text_of

_ROLES = {"user": "user", "gemini": "assistant"}
_NOTICES = ("info", "warning", "error")
_ATTACHED = "--- Content from referenced files ---"


def recognises(row: Payload) -> bool:
    is_header = "sessionId" in row and ("projectHash" in row or "startTime" in row) and "type" not in row
    return is_header or row.get("type") == "gemini"


def origin(row: Payload) -> tuple[str, str]:
    return text(row, "sessionId"), ""


def read(row: Payload, memory: Row) -> Iterator[Said]:
    if row.get("kind") == "subagent":
        memory["subagent"] = True
    if not memory.get("subagent"):
        # Earlier releases kept the header and all messages in one object. `$set` and `$patch` only reshape.
        for message in tables(row, "messages") or [row]:
            yield from _message(message)


def _message(row: Payload) -> Iterator[Said]:
    kind, key, at = text(row, "type"), text(row, "id"), row.get("timestamp")
    if kind not in _ROLES:
        if "content" in row and kind not in _NOTICES:
            raise Unreadable("a message has a type that this release does not know")
        return
    words = text_of(row["displayContent"]) if row.get("displayContent") else said.words_in(row)
    for turn in said.message(_ROLES[kind], words.partition(_ATTACHED)[0], at, key):
        yield turn._replace(revises=bool(key))
    for number, call in enumerate(tables(row, "toolCalls")):
        if call.get("status") in ("success", "error", "cancelled"):
            answers = (table(table(part, "functionResponse"), "response") for part in tables(call, "result"))
            output = "\n".join(text(each, "output", "error") for each in answers)
            made, when = said.call(text(call, "name"), call.get("args")), call.get("timestamp") or at
            call_key = key and f"{key} {call.get('id') or number}"
            yield from said.result(made, output, when, call_key, failed=call["status"] != "success")
