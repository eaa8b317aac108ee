"""Claude Code: a line for each block of a message, among many lines of bookkeeping."""

import re
from collections.abc import Iterator

from teamlore.errors import Unreadable
from teamlore.hosts.transcripts import said
from teamlore.hosts.transcripts.said import Row, Said, mapping, mappings, string, text_of

_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "hookText")
_FROM_A_PERSON = (None, "human", "user", "sdk", "unknown")  # `claude -p` and the editors' extensions are "sdk".


def recognises(row: Row) -> bool:
    kind = string(row.get("type"))
    if kind in ("user", "assistant"):
        return "message" in row
    return bool(kind) and ("sessionId" in row or "leafUuid" in row or kind == "file-history-snapshot")


def origin(row: Row) -> tuple[str, str]:
    return string(row.get("sessionId")), string(row.get("cwd"))


def read(row: Row, memory: Row) -> Iterator[Said]:
    role, at, message = row.get("type"), row.get("timestamp"), mapping(row.get("message"))
    key = f"{row['uuid']} {at}" if row.get("uuid") else ""
    if any(map(row.get, _NOT_SAID)) or message.get("model") == "<synthetic>":
        return
    attached = mapping(row.get("attachment"))
    if attached.get("type") == "queued_command" and attached.get("commandMode", "prompt") == "prompt":
        # What a person types while the agent is busy.
        yield from said.message("user", text_of(attached.get("prompt")), at, key, by_agent=_is_automatic(attached))
    if role not in ("user", "assistant"):
        if key and "role" in message:
            raise Unreadable("a message has a type that this release does not know")
        return
    content = said.content_of(message)
    text = _typed(text_of(content)) if role == "user" else text_of(content)
    yield from said.message(role, text, at, key, by_agent=_is_automatic(row))
    for number, block in enumerate(mappings(content)):
        if block.get("type") == "tool_use":
            said.remember(memory, block.get("id"), said.call(block.get("name"), block.get("input")))
        elif block.get("type") == "tool_result":
            output, failed = text_of(block.get("content")), bool(block.get("is_error"))
            yield from said.answered(
                memory, block.get("tool_use_id"), output, at, key and f"{key} {number}", failed=failed
            )


def _is_automatic(prompt: Row) -> bool:
    """Whether Claude Code marks a prompt as a schedule's, a task's or another conversation's."""
    if prompt.get("isMeta") or prompt.get("scheduledTaskId") or prompt.get("promptSource") == "system":
        return True
    origins = (prompt.get("turnOrigin"), mapping(prompt.get("origin")).get("kind"))
    return any(origin not in _FROM_A_PERSON for origin in origins)


def _typed(text: str) -> str:
    """A slash command is kept only for the words that the person gave it."""
    if text.startswith("<bash-input>"):
        return "!" + text.removeprefix("<bash-input>").replace("</bash-input>", "")
    if not text.lstrip().startswith(("<command-name>", "<command-message>")):
        return text
    name = re.search(r"<command-name>([^<]*)", text)
    words = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    return f"{name[1]} {words}" if name and words else ""
