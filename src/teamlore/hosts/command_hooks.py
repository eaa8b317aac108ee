"""The hook format that most hosts share."""

from collections.abc import Mapping
from typing import Any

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


def read_event(moment: Moment, payload: Payload, known: tools.Tools) -> Event:
    event = Event(
        moment,
        session=text(payload, "session_id"),
        folder=text(payload, "cwd"),
        source=text(payload, "source") if moment == "start" else "",
        prompt=speaker.words(text(payload, "prompt")) if moment == "prompt" else "",
        subagent=text(payload, "agent_id"),
        transcript=text(payload, "transcript_path"),
        message=text(payload, "last_assistant_message", "prompt_response") if moment == "stop" else "",
        continued=moment == "stop" and payload.get("stop_hook_active") is True,
        capacity=payloads.number(table(payload, "context_window"), "context_window_size"),
    )
    if moment not in ("before_tool", "after_tool"):
        return event
    result = table(payload, "tool_response")
    answers = (table(result, "llmContent") or result).get("answers")
    return tools.with_call(event, known.get(text(payload, "tool_name")), payload, "tool_input", answers=answers)


def write_reply(name: str, reply: Reply) -> str:
    # A host may drop the whole answer if it holds a key that it does not know.
    event = payloads.known_event(name, EVENTS)
    moment = EVENTS[event]
    reason = payloads.reason(reply, moment)
    answer: dict[str, Any] = {}
    if reason and moment == "stop":
        answer = {"decision": "block", "reason": reason}
    elif reason:
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        answer = {"hookSpecificOutput": {"hookEventName": event, **refusal}}
    elif reply.context and moment in INJECTS:
        answer = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": reply.context}}
    return payloads.document({**answer, "systemMessage": "" if moment == "end" else reply.notice})
