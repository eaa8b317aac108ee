"""The hook format that Claude Code began and other hosts took up."""

from collections.abc import Mapping
from typing import Any

from teamlore.hosts import payloads, speaker, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, table, text
from teamlore.hosts.protocol import Hook

# Codex skips a hook whose definition has changed until the person reviews it again,
# so the command, the matcher and the time-out must stay the same from release to release.
_COMMAND = "teamlore hook {host} {event} || exit 0"
# For hosts that use PowerShell on Windows: the version that Windows ships has no `||`.
POWERSHELL_SAFE = "teamlore hook {host} {event}; exit 0"
TIMEOUT_SECONDS = 15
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


def hook(
    file: str, host: str, event: str, matcher: str = "", timeout: int = TIMEOUT_SECONDS, command: str = _COMMAND
) -> Hook:
    call = {"type": "command", "command": command.format(host=host, event=event), "timeout": timeout}
    return Hook(file, ("hooks", event), {**({"matcher": matcher} if matcher else {}), "hooks": [call]}, host)


def bare_hook(file: str, host: str, event: str, matcher: str, timeout_key: str) -> Hook:
    """For a host that lists an event's hooks without groups."""
    call = {"type": "command", "command": POWERSHELL_SAFE.format(host=host, event=event), timeout_key: TIMEOUT_SECONDS}
    return Hook(file, ("hooks", event), {**call, **({"matcher": matcher} if matcher else {})}, host)


def hooks(file: str, host: str, known: tools.Tools, end_seconds: int = TIMEOUT_SECONDS) -> tuple[Hook, ...]:
    """Every event. Before a tool we can both refuse and speak, so after one we only want a person's answers."""
    matchers = {"PreToolUse": tools.matcher(known), "PostToolUse": tools.matcher(known, "ask")}
    return tuple(
        hook(file, host, event, matchers.get(event, ""), end_seconds if moment == "end" else TIMEOUT_SECONDS)
        for event, moment in EVENTS.items()
    )


def ours(elements: Any, host: str) -> list[tuple[int, int]]:
    """The group and position of each hook in an event's list that calls us."""
    return [
        (group, position)
        for group, element in enumerate(elements if isinstance(elements, list) else ())
        if isinstance(element, dict)
        for position, each in enumerate(payloads.items(element, "hooks"))
        if calls_us(each, host)
    ]


def calls_us(element: Any, host: str) -> bool:
    import re

    command = text(element, "command", "bash", "powershell") if isinstance(element, dict) else ""
    return bool(re.search(rf"(?<![\w-])(team)?lore(\.exe)?\b[^|&;]*\shook\s+[\"']?{host}\b", command))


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
    # Codex drops the whole answer if it holds a key that it does not know.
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
