"""Claude Code: a line for each block of a message, among many lines of bookkeeping."""

import re
from collections.abc import Iterator

from teamlore.errors import Unreadable
from teamlore.hosts.payloads import Payload, table, tables, text
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, text_of

_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "hookText")
_FROM_A_PERSON = (None, "human", "user", "sdk", "unknown")  # `claude -p` and the editors' extensions are "sdk".


def recognises(row: Payload) -> bool:
    kind = text(row, "type")
    if kind in ("user", "assistant"):
        return "message" in row
    return bool(kind) and ("sessionId" in row or "leafUuid" in row or kind == "file-history-snapshot")


def origin(row: Payload) -> tuple[str, str]:
    return text(row, "sessionId"), text(row, "cwd")


def read(row: Payload, memory: Row) -> Iterator[Said]:
    role, at, message = row.get("type"), row.get("timestamp"), table(row, "message")
    key = f"{row['uuid']} {at}" if row.get("uuid") else ""
    if any(map(row.get, _NOT_SAID)) or message.get("model") == "<synthetic>":
        return
    attached = table(row, "attachment")
    if attached.get("type") == "queued_command" and attached.get("commandMode", "prompt") == "prompt":
        # What a person types while the agent is busy.
        yield from said.message("user", text_of(attached.get("prompt")), at, key, by_agent=_is_automatic(attached))
    if role not in ("user", "assistant"):
        if key and "role" in message:
            raise Unreadable("a message has a type that this release does not know")
        return
    words = said.words_in(message)
    yield from said.message(role, _typed(words) if role == "user" else words, at, key, by_agent=_is_automatic(row))
    for number, block in enumerate(tables(message, "content")):
        if block.get("type") == "tool_use":
            said.remember(memory, text(block, "id"), said.call(text(block, "name"), block.get("input")))
        elif block.get("type") == "tool_result":
            call, output = text(block, "tool_use_id"), text_of(block.get("content"))
            failed = bool(block.get("is_error"))
            yield from said.answered(memory, call, output, at, key and f"{key} {number}", failed=failed)


def _is_automatic(prompt: Payload) -> bool:
    """Whether Claude Code marks a prompt as a schedule's, a task's or another conversation's."""
    if prompt.get("isMeta") or prompt.get("scheduledTaskId") or prompt.get("promptSource") == "system":
        return True
    origins = (prompt.get("turnOrigin"), table(prompt, "origin").get("kind"))
    return any(origin not in _FROM_A_PERSON for origin in origins)


def _typed(words: str) -> str:
    """A slash command is kept only for the words that the person gave it."""
    if words.startswith("<bash-input>"):
        return "!" + words.removeprefix("<bash-input>").replace("</bash-input>", "")
    if not words.lstrip().startswith(("<command-name>", "<command-message>")):
        return words
    name = re.search(r"<command-name>([^<]*)", words)
    given = words.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    return f"{name[1]} {given}" if name and given else ""
