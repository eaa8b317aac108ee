"""A hook prints nothing, or one document with only the fields that its host takes for that event."""

import json

import pytest

from hosts.events import EVENTS
from teamlore import hosts
from teamlore.hosts.events import Reply

each_event = pytest.mark.parametrize(
    ("name", "event", "moment"), [(name, *pair) for name in EVENTS for pair in EVENTS[name].items()]
)
EVERYWHERE = {"start", "subagent", "prompt", "before_tool", "after_tool"}
INJECTS = {
    **dict.fromkeys(("claude", "codex", "opencode"), EVERYWHERE),
    "gemini": {"prompt", "after_tool"},
    "cursor": {"start", "prompt", "after_tool"},
    "grok": {"after_tool"},
    "copilot": {"start", "subagent", "prompt", "before_tool", "after_tool"},
}
CONTEXT_KEYS = {"opencode": "context", "cursor": "additional_context", "copilot": "additionalContext"}
NOTICE_KEYS = {**dict.fromkeys(("claude", "codex", "gemini"), "systemMessage"), "opencode": "notice"}
DENIAL = {"permissionDecision": "deny", "permissionDecisionReason": "No"}
AGAIN = "[teamlore] No\n[/teamlore]"
REFUSALS = {
    "before_tool": {
        **{name: {"hookSpecificOutput": {"hookEventName": "PreToolUse", **DENIAL}} for name in ("claude", "codex")},
        "gemini": {"decision": "deny", "reason": "No"},
        "opencode": {"refusal": "No"},
        "cursor": {"permission": "deny", "agent_message": "No"},
        "grok": {"decision": "deny", "reason": "No"},
        "copilot": DENIAL,
    },
    "stop": {
        **{name: {"decision": "block", "reason": AGAIN} for name in ("claude", "codex", "grok", "copilot")},
        "gemini": {"decision": "deny", "reason": AGAIN},
        "opencode": {"refusal": AGAIN},
        "cursor": {"followup_message": AGAIN},
    },
}


def answer(name, event, **reply):
    text = hosts.host(name).write_reply(event, Reply(**reply))
    return json.loads(text) if text else None


@each_event
def test_context_is_given_only_where_it_reaches_the_model(name, event, moment):
    assert INJECTS[name] == hosts.host(name).INJECTS
    nested = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": "é"}}
    expected = {CONTEXT_KEYS[name]: "é"} if name in CONTEXT_KEYS else nested
    assert answer(name, event, context="é") == (expected if moment in INJECTS[name] else None)
    assert answer(name, event) is None


@each_event
def test_a_refusal_stops_a_tool_or_a_stop_and_nothing_else(name, event, moment):
    assert answer(name, event, refusal="No") == REFUSALS.get(moment, {}).get(name)
    if moment in REFUSALS:
        assert json.dumps(answer(name, event, refusal="No", context="Rules")).count("No\\n\\nRules") == 1


@each_event
def test_a_notice_is_given_only_where_the_person_sees_it(name, event, moment):
    assert (name in NOTICE_KEYS) == hosts.host(name).NOTIFIES
    shown = name in NOTICE_KEYS and not (moment == "end" and name in ("claude", "codex"))
    assert answer(name, event, notice="Hi") == ({NOTICE_KEYS[name]: "Hi"} if shown else None)


@pytest.mark.parametrize("event", ["SessionStart", "session-start", "session_start", "start"])
def test_a_reply_names_the_event_as_the_host_does(event):
    assert answer("codex", event, context="rules", notice="1 rule") == {
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "rules"},
        "systemMessage": "1 rule",
    }
