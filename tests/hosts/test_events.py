"""What each host's payloads mean."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, needs_shared

from hosts.events import EVENTS, NAMES
from teamlore import hosts
from teamlore.errors import BadUsage
from teamlore.hosts.environment import markers
from teamlore.hosts.events import Event, Reply
from teamlore.hosts.settings import Hook

CURSOR = {"conversation_id": "s", "cursor_version": "3.1", "workspace_roots": ["/shop"]}
GROK = {"hookEventName": "any", "sessionId": "s", "cwd": "/shop", "workspaceRoot": "/shop"}
COPILOT = {"sessionId": "s", "timestamp": 7, "cwd": "/shop"}
COMMON = {"cursor": CURSOR, "grok": GROK, "copilot": COPILOT}


@pytest.fixture(params=hosts.NAMES)
def host(request):
    return hosts.host(request.param)


def read(name, moment, **fields):
    payload = {**COMMON.get(name, {"session_id": "s", "cwd": "/shop"}), **fields}
    return hosts.host(name).read_event(NAMES[name][moment], payload)


@needs_shared
@pytest.mark.parametrize(("name", "folder"), [("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini-cli")])
def test_captured_payloads_are_understood(name, folder):
    events = {}
    for sample in (SHARED / "host-samples" / folder).glob("hook-*.json"):
        payload = json.loads(sample.read_text())
        if payload["hook_event_name"] in EVENTS[name]:
            event = hosts.host(name).read_event(payload["hook_event_name"], payload)
            assert event.moment == EVENTS[name][payload["hook_event_name"]]
            assert (event.session, event.folder) == (payload["session_id"], payload["cwd"])
            assert event.transcript == payload["transcript_path"]
            events[event.source or event.moment] = event
    assert {"startup", "resume", "end"} <= set(events)
    assert events["prompt"].prompt == "Add a price note"
    assert (events["stop"].message, events["stop"].continued) == ("I added a.txt; prices stay in cents.", False)
    assert events["stop"].capacity == (1_000_000 if name == "claude" else 0)
    for moment in ("before_tool", "after_tool"):
        ((path, new, old, *_),) = events[moment].edits
        assert (path.removeprefix("/home/dev/shop/"), new, old) == ("a.txt", "hi\n", None)


@pytest.mark.parametrize(("name", "moment"), [(name, moment) for name in NAMES for moment in NAMES[name]])
def test_every_event_names_its_session_and_folder(name, moment):
    assert read(name, moment)[:3] == (moment, "s", "/shop")


def test_every_event_that_is_understood_is_wired(host):
    wired = {setting.at[-1] for setting in host.wiring.SETTINGS if isinstance(setting, Hook)}
    assert wired == (set() if host.NAME == "opencode" else set(EVENTS[host.NAME]))


@pytest.mark.parametrize(
    ("name", "sent", "typed"),
    [
        ("claude", "<ide_opened_file>a.py</ide_opened_file>\naccept", "accept"),
        ("claude", "<task-notification>Done</task-notification>", ""),
        ("claude", "Why is <system-reminder> here?", "Why is <system-reminder> here?"),
        ("gemini", "<hook_context>a</hook_context>\n\naccept<hook_context>b</hook_context>", "accept"),
        ("opencode", '"Say \\"hi\\" twice"', 'Say "hi" twice'),
        ("opencode", '"a" or "b"', '"a" or "b"'),
        ("grok", "<user_query>\naccept\n</user_query>", "accept"),
        *((name, "accept", "accept") for name in hosts.NAMES),
    ],
)
def test_a_prompt_is_what_the_person_typed(name, sent, typed):
    assert read(name, "prompt", prompt=sent).prompt == typed


def test_our_own_refusal_sent_back_as_a_prompt_is_not_the_persons(host):
    answer = json.loads(host.write_reply(NAMES[host.NAME]["stop"], Reply(refusal="accept")))
    (sent,) = (value for value in answer.values() if "accept" in value)
    assert read(host.NAME, "prompt", prompt=sent).prompt == ""


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("claude", {"last_assistant_message": "Which?", "stop_hook_active": True}),
        ("codex", {"last_assistant_message": "Which?", "stop_hook_active": True}),
        ("opencode", {"last_assistant_message": "Which?", "stop_hook_active": True}),
        ("gemini", {"prompt_response": "Which?", "stop_hook_active": True}),
        ("grok", {"lastAssistantMessage": "Which?", "stopHookActive": True, "reason": "end_turn"}),
    ],
)
def test_a_stop_has_the_last_message_and_knows_a_second_stop(name, fields):
    assert read(name, "stop", **fields) == Event("stop", "s", "/shop", message="Which?", continued=True)


def test_cursor_and_copilot_leave_the_last_message_in_the_transcript(tmp_path):
    file = tmp_path / "transcript.jsonl"

    def stop(name, *lines, **fields):
        file.write_text("x" * 300_000 + "\n" + "".join(json.dumps(line) + "\n" for line in lines) + '{"torn')
        event = read(name, "stop", transcript_path=str(file), transcriptPath=str(file), **fields)
        return event.message, event.continued

    said = {"role": "assistant", "message": {"content": [{"type": "text", "text": "Which?"}]}}
    assert stop("cursor", said, {"type": "turn_ended"}, status="completed", loop_count=0) == ("Which?", False)
    assert stop("cursor", said, status="completed", loop_count=1) == ("Which?", True)
    assert stop("cursor", said, status="aborted") == ("", True)
    assert stop("cursor", said, {**said, "role": "user"}) == ("", False)
    said = {"type": "assistant.message", "data": {"content": "Which?"}}
    assert stop("copilot", said, {"type": "assistant.turn_end"}, stop_hook_active=True) == ("Which?", True)
    assert stop("copilot", said, {**said, "type": "user.message"}) == ("", False)


def test_groks_conversation_is_found_whether_or_not_it_names_a_file(home):
    file = home / ".grok/sessions/%2Fshop/s/chat_history.jsonl"
    file.parent.mkdir(parents=True)
    file.touch()
    for fields in ({}, {"transcriptPath": str(file.with_name("updates.jsonl"))}):
        assert file.samefile(read("grok", "stop", **fields).transcript)


def test_a_start_says_why_in_the_same_words_for_every_host():
    assert [read("grok", "start", source=source).source for source in ("new", "load")] == ["startup", "resume"]
    assert [read("copilot", "start", source=source).source for source in ("new", "resume")] == ["startup", "resume"]
    assert read("cursor", "start").source == "startup"
    assert hosts.host("grok").read_event("PostCompact", GROK) == Event("start", "s", "/shop", "compact")


def test_a_sub_agent_is_told_from_its_parent_and_its_siblings():
    assert read("claude", "before_tool", agent_id="a1").subagent == "a1"
    first, second = (read("copilot", "subagent", agentName="explore", timestamp=at).subagent for at in (1, 2))
    assert first != second


def test_cursor_works_in_the_root_that_has_a_store(repo, tmp_path):
    assert read("cursor", "start", workspace_roots=[str(tmp_path), str(repo.path)]).folder == str(repo.path)
    assert read("cursor", "start", workspace_roots=["/c:/shop"]).folder == "c:/shop"


def test_a_hook_that_another_host_runs_stays_out_of_it(bare):
    claude, cursor = hosts.host("claude"), hosts.host("cursor")
    assert [claude.read_event("Stop", CURSOR), claude.read_event("Stop", GROK)] == [None, None]
    assert cursor.read_event("stop", GROK) is None
    assert read("grok", "stop", reason="shutdown") is None

    copilot = {"session_id": "s", "timestamp": "2026-03-02T09:14:00Z", "cwd": str(bare.path)}
    assert claude.read_event("Stop", copilot).session == "s"
    bare.lore("init", "--agents", "claude,copilot")
    assert claude.read_event("Stop", copilot) is None


FIELDS = """session_id sessionId conversation_id cwd workspace_roots source prompt agent_id context_window tool_input
toolInput toolArgs tool_response toolResult llmContent answers questions question id edits file_path path include
command content new_string old_string loop_count status timestamp"""
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=6),
    max_leaves=12,
)


@given(st.dictionaries(st.sampled_from(FIELDS.split()), ANY_JSON), ANY_JSON)
def test_missing_and_mistyped_fields_are_tolerated(fields, arguments):
    call = dict.fromkeys(("tool_input", "toolInput", "toolArgs"), arguments)
    for tool in ("Read", "Edit", "Bash", "AskUserQuestion", "apply_patch", "ask_user", "Shell", "write"):
        for name, events in EVENTS.items():
            for event_name in events:
                payload = {**fields, **call, "tool_name": tool, "toolName": tool}
                event = hosts.host(name).read_event(event_name, payload)
                assert event is None or list(map(type, event)) == list(map(type, Event("end")))


def test_an_unknown_event_is_refused_with_the_known_ones(host):
    with pytest.raises(BadUsage, match=NAMES[host.NAME]["prompt"]):
        host.read_event("Nonsense", {})


def test_a_host_signs_as_its_shell_commands_do(host):
    assert host.AUTHOR in markers().values()


def test_an_unknown_host_is_refused_with_the_known_ones():
    with pytest.raises(BadUsage, match="claude, codex"):
        hosts.host("protocol")


def test_a_host_imports_nothing_slow(host):
    script = (
        "import sys; old = set(sys.modules); from teamlore import hosts;"
        f"hosts.host({host.NAME!r}).loads('src/AGENTS.md', '.', '.'); print(*set(sys.modules) - old)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    others = {f"teamlore.hosts.{name}" for name in hosts.NAMES if name != host.NAME}
    assert not loaded & {"dataclasses", "pathlib", "tomllib", "subprocess", "hashlib", *others}
