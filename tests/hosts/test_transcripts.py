import io
import json
from contextlib import suppress

import pytest
from conversations.samples import claude, claude_tool, codex, codex_item, cursor, gemini, gemini_header, spelled
from hypothesis import given
from hypothesis import strategies as st

from teamlore import hosts
from teamlore.conversations import json_lines
from teamlore.errors import Unreadable
from teamlore.hosts import transcripts
from teamlore.hosts.transcripts import lines, said


def copilot(kind, **data):
    return {"id": kind, "type": kind, "data": data}


RAN = {"status": "completed", "input": {"command": "make"}, "output": "ok"}
ANSWER = [{"functionResponse": {"response": {"output": "<untrusted_context>\nok\n</untrusted_context>"}}}]
# In each, a person asks, a command runs and the agent replies, among things that nobody said.
SESSIONS = {
    "claude": [
        claude("user", [{"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}, {"text": "Build it"}]),
        claude("user", "A sub-agent's brief", isSidechain=True),
        *claude_tool("Bash", {"command": "make"}, "ok\n<system-reminder>Be careful</system-reminder>"),
        claude("assistant", [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Built."}]),
    ],
    "codex": [
        codex("session_meta", id="s1"),
        codex("response_item", type="message", role="user", content=[{"text": "Use bun"}]),
        codex("event_msg", type="user_message", message="Build it"),
        codex_item("UserMessage", "Build it"),
        codex_item("CommandExecution", command=["/bin/bash", "-lc", "make"], aggregated_output="ok\n"),
        codex_item("McpToolCall", server="teamlore", tool="search", result={"content": [{"text": "Use bun"}]}),
        codex_item("HookPrompt", fragments=[{"text": "Go on"}]),
        codex_item("AgentMessage", "Built."),
    ],
    "gemini": [
        gemini_header(),
        gemini("a", "user", [{"text": "<session_context>Linux</session_context>"}]),
        gemini("b", "user", [{"text": "Build it"}, {"text": "<hook_context>Use bun</hook_context>"}]),
        gemini(
            "c", "gemini", "", toolCalls=[{"name": "sh", "args": RAN["input"], "status": "success", "result": ANSWER}]
        ),
        gemini("d", "error", "Quota exceeded"),
        gemini("e", "gemini", [{"text": "Hm", "thought": True}, {"text": "Built."}]),
    ],
    "opencode": [
        {
            "info": {"id": "s1"},
            "messages": [
                {"info": {"role": "user", "summary": {}}, "parts": [{"type": "text", "text": '"Build it"'}]},
                {"info": {"role": "assistant"}, "parts": [{"type": "tool", "tool": "bash", "state": RAN}]},
                {"info": {"role": "assistant"}, "parts": [{"type": "reasoning"}, {"type": "text", "text": "Built."}]},
            ],
        }
    ],
    "cursor": [
        cursor("user", "<timestamp>Monday</timestamp>\n<user_query>\nBuild it\n</user_query>"),
        {"role": "assistant", "message": {"content": [{"type": "tool_use", "name": "Shell", "input": RAN["input"]}]}},
        cursor("assistant", "Built.\n\n[REDACTED]"),
        {"type": "turn_ended", "status": "success"},
    ],
    "copilot": [
        copilot("session.start", sessionId="s1"),
        copilot("user.message", content="Build it", transformedContent="Monday. Build it"),
        copilot("user.message", content="A skill's text", source="skill"),
        copilot("tool.execution_start", toolCallId="c", toolName="bash", arguments=RAN["input"]),
        copilot("tool.execution_complete", toolCallId="c", success=True, result={"content": "ok"}),
        copilot("assistant.message", content="Built."),
    ],
    "grok": [
        {"type": "system", "content": "You are an agent"},
        {"type": "user", "content": [{"type": "text", "text": "Use bun"}], "synthetic_reason": "instructions"},
        {"type": "user", "content": [{"type": "text", "text": "<user_query>Build it</user_query>"}]},
        {"type": "assistant", "content": "", "tool_calls": [{"id": "c", "name": "sh", "arguments": '{"cmd": "make"}'}]},
        {"type": "tool_result", "tool_call_id": "c", "content": "ok"},
        {"type": "assistant", "content": "Built."},
    ],
}
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


def spoken(name, rows):
    memory, turns = {}, []
    for row in rows:
        turns += [each.turn for each in transcripts.shape(name).read(row, memory)]
        memory = json.loads(json.dumps(memory))
    return [(turn.role, turn.text) for turn in turns]


def slots(value):
    """Every place in a JSON value, as its container and its key."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("name", hosts.NAMES)
def test_only_what_was_said_is_read(name):
    assert {transcripts.detect(SESSIONS[name][0], likely) for likely in hosts.NAMES} == {transcripts.shape(name)}
    ran = "make" if name == "cursor" else "make\nok"
    assert spoken(name, SESSIONS[name]) == [("user", "Build it"), ("tool", ran), ("assistant", "Built.")]


@pytest.mark.parametrize("name", hosts.NAMES)
@given(data=st.data())
def test_a_value_of_any_type_anywhere_is_read_or_refused(name, data):
    rows = json.loads(json.dumps(SESSIONS[name]))
    places = [slot for row in rows for slot in slots(row)]
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = data.draw(values)
    shape = transcripts.detect(rows[0]) or transcripts.shape(name)
    assert all(isinstance(part, str) for part in shape.origin(rows[0]))
    with suppress(Unreadable):
        assert all(role in ("user", "assistant", "tool") for role, _ in spoken(name, rows))


def test_an_earlier_codex_keeps_its_tool_calls_elsewhere():
    rows = [
        codex("event_msg", type="user_message", message="Build it"),
        codex("response_item", type="function_call", name="shell", arguments='{"command": "make"}', call_id="c"),
        codex("response_item", type="function_call_output", call_id="c", output="ok"),
        codex("event_msg", type="agent_message", message="Built."),
        codex("response_item", type="message", role="assistant", content=[{"text": "Built."}]),
    ]
    assert spoken("codex", rows) == [("user", "Build it"), ("tool", "make\nok"), ("assistant", "Built.")]


def test_claude_keeps_a_commands_words_a_queued_prompt_and_talk_about_a_tag():
    rows = [
        claude("user", "<command-name>/fix</command-name><command-args>the login</command-args>"),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And logout"}},
        claude("user", "What is <system-reminder> for?"),
    ]
    assert [text for _, text in spoken("claude", rows)] == [
        "/fix the login",
        "And logout",
        rows[2]["message"]["content"],
    ]


@given(st.integers(0, 3000), st.integers(0, 3000))
def test_a_secret_is_masked_wherever_the_cut_falls(dropped, kept):
    output = f"<private>{'x' * dropped}</private>{'.' * (kept % 500)} postgres://app:{'Zq7K' * 9}@db {'.' * kept}"
    (turn,) = said.result(said.call("Bash", {}), output)
    assert "Zq" not in turn.turn.text
    assert len(turn.turn.text) <= said.OUTPUT_CHARACTERS + 1


@given(st.lists(st.dictionaries(st.text(max_size=5), values, max_size=3), max_size=4), st.integers(0, 300))
def test_a_transcript_read_in_two_goes_gives_each_line_once(rows, cut):
    data = spelled(rows)
    first, found, offset = io.BytesIO(data[:cut]), [], 0
    for row in lines.rows(first):
        found, offset = [*found, row], first.tell()
    second = io.BytesIO(data)
    second.seek(offset)
    assert [*found, *lines.rows(second)] == rows


@pytest.mark.parametrize("shift", range(8))
def test_a_long_line_is_shortened_wherever_its_escapes_fall(shift):
    long = "x" * shift + 'é\\ "\n' * 200_000
    first, second = lines.rows(io.BytesIO(spelled([{"long": long, "after": '\\"'}, {"next": 1}])))
    assert long.startswith(first["long"].removesuffix("…")) and 10_000 < len(first["long"]) < 200_000
    assert (first["after"], second) == ('\\"', {"next": 1})


@given(st.lists(st.text(), max_size=5), st.booleans())
def test_plain_lines_and_turns_are_as_many(contents, escaped):
    text = "\n".join(json.dumps({"role": "user", "content": each}, ensure_ascii=escaped) for each in contents)
    assert [turn.role for turn in json_lines.read(text)] == ["user"] * len(contents)


@given(st.fixed_dictionaries({"role": values, "content": values}, optional={"name": values, "timestamp": values}))
def test_a_plain_line_is_read_or_refused(row):
    assert json_lines.recognises(json.dumps(row))
    with suppress(Unreadable):
        (turn,) = json_lines.read(json.dumps(row))
        assert all(isinstance(field, str) for field in turn)
