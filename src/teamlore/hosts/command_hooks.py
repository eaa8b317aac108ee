"""The hook format that the hosts share, though each spells some of its keys in its own way."""

from collections.abc import Mapping

from teamlore.errors import BadUsage
from teamlore.hints import Any
from teamlore.hosts import payloads, speaker, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, table, text

EVENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "SubagentStart": "subagent",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "PreCompact": "compact",
    "SessionEnd": "end",
}
INJECTS: frozenset[Moment] = frozenset(("start", "subagent", "prompt", "before_tool", "after_tool"))
_SOURCES = {"new": "startup", "load": "resume"}


def known_event(name: str, events: Mapping[str, Moment]) -> str:
    """The host's own spelling of an event, which may be named in any case, or by its moment."""
    plain = name.replace("-", "").replace("_", "").lower()
    for event, moment in events.items():
        if plain in (event.lower(), moment.replace("_", "")):
            return event
    raise BadUsage(f"This release handles no event {name!r} of that host. Its events are: {', '.join(events)}.")


def read_event(moment: Moment, payload: Payload, known: tools.Tools) -> Event:
    event = Event(
        moment,
        session=text(payload, "conversation_id", "sessionId", "session_id"),
        folder=text(payload, "cwd", "workspaceRoot"),
        subagent=text(payload, "agent_id", "agentId", "subagentType"),
        transcript=text(payload, "transcript_path", "transcriptPath"),
        capacity=payloads.number(table(payload, "context_window") or payload, "context_window_size"),
    )
    if moment == "start":
        source = text(payload, "source")
        return event._replace(source=_SOURCES.get(source, source))
    if moment == "prompt":
        return event._replace(prompt=speaker.words(text(payload, "prompt")))
    if moment == "stop":
        message = text(payload, "last_assistant_message", "lastAssistantMessage", "prompt_response")
        continued = any(payload.get(key) is True for key in ("stop_hook_active", "stopHookActive"))
        return event._replace(message=message, continued=continued)
    if moment not in ("before_tool", "after_tool"):
        return event
    result = table(payload, "tool_response", "toolResult")
    answers = (table(result, "llmContent") or result).get("answers")
    use = known.get(text(payload, "tool_name", "toolName"))
    return tools.with_call(event, use, payload, "tool_input", "toolInput", "toolArgs", answers=answers)


def reason(reply: Reply, moment: Moment) -> str:
    """What the agent reads with a refusal, at the two moments that can have one. No other text gets through then."""
    if not reply.refusal or moment not in ("before_tool", "stop"):
        return ""
    said = payloads.paragraphs(reply.refusal, reply.context)
    if moment == "stop" and not said.startswith(speaker.REFUSAL_OPENING):
        return f"{speaker.REFUSAL_OPENING} {said}\n{speaker.REFUSAL_CLOSING}"
    return said


def nested(event: str, **fields: str) -> dict[str, Any]:
    """The part of an answer that is particular to `event`. Nothing, if a field is empty."""
    return {"hookSpecificOutput": {"hookEventName": event, **fields}} if all(fields.values()) else {}
