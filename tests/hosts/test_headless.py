"""Choosing an agent, starting it, and telling how it ended. The real hosts are in `clients/test_headless.py`."""

import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import posix_only

from teamlore.errors import BadUsage, LoreError
from teamlore.hosts.driver import Heard, Request, plain_commands
from teamlore.hosts.headless import NAMES, Agent, CannotStart, choose, consult, turn

LIFTS = ("danger", "bypass", "yolo", "--force", "--auto", "trust", "--approve")


@pytest.fixture
def play(tmp_path):
    def play(code, prompt="Build it", act=turn, **options):
        (tmp_path / "agent.py").write_text(f"import json, os, sys\n{code}", "utf-8")
        agent = choose(command=f'"{sys.executable}" agent.py')
        return act(agent, prompt, cwd=str(tmp_path), **{"seconds": 60, **options})

    return play


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(program, *events, then=""):
        lines = "".join(f"print({json.dumps(event)!r})\n" for event in events)
        (tmp_path / program).write_text(f"#!{sys.executable}\nimport sys\n{lines}{then}")
        (tmp_path / program).chmod(0o755)

    return install


@posix_only
def test_an_agent_is_chosen_by_name_or_by_what_is_installed(install):
    with pytest.raises(LoreError, match=r"No agent is on the PATH.*--agent-command"):
        choose()
    install("gemini")
    install("cursor-agent")
    assert [choose().name, choose("Cursor").name, choose("cursor-agent").name] == ["gemini", "cursor", "cursor"]
    with pytest.raises(LoreError, match=r"Claude Code is not installed.*npm install"):
        choose("claude-code")
    for wrong in (("clod", ""), ("gemini", "cat"), ("", " ")):
        with pytest.raises(BadUsage):
            choose(*wrong)


@pytest.mark.parametrize("name", NAMES)
def test_only_an_unrestricted_session_lifts_a_hosts_checks(name):
    def lifts(access):
        arguments, env = Agent(name, "", "", "").driver.launch(Request(access, {}, ["make test"]))
        words = [word.lower() for word in (*arguments, *env) if sys.executable not in word]
        return any(lift in word for word in words for lift in LIFTS)

    assert [lifts("read"), lifts("edit"), lifts("unrestricted")] == [False, False, True]


def test_claude_may_run_a_check_in_either_of_its_shells():
    arguments, _ = Agent("claude", "", "", "").driver.launch(Request("edit", {}, ["make test"]))
    assert {"Bash(make test)", "PowerShell(make test)"} <= set(arguments)


def test_a_check_cannot_widen_a_permission_rule():
    wide = ["a) Bash(b", "pytest *", "a,Bash", "a; b", "a\nb", "echo 'a && rm b && c'", "a | b", "$CHECK"]
    assert plain_commands(wide) == []
    assert plain_commands(["cd web && npm test", "pytest -k 'a or b'"]) == ["cd web", "npm test", "pytest -k 'a or b'"]


def test_the_prompt_arrives_byte_for_byte(play, tmp_path):
    prompt = "\"double\" 'single' `date` $HOME %PATH% \\ é\r\n" * 8000
    flood = "sys.stderr.write('noise\\n' * 100_000); open('got', 'wb').write(sys.stdin.buffer.read()); print('Done')"
    assert play(flood, prompt)[:2] == ("ok", "Done")
    assert (tmp_path / "got").read_bytes() == prompt.encode()


def test_the_session_is_an_agents_and_not_that_of_the_agent_around_us(play, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("CODEX_THREAD_ID", "outer")
    seen = json.loads(play("print(json.dumps(dict(os.environ)))", env={"TEAMLORE_TASK": "k3f9"}).text)
    assert (seen["TEAMLORE_AGENT"], seen["TEAMLORE_TASK"], seen["HOME"]) == ("agent", "k3f9", os.environ["HOME"])
    assert not {"CLAUDECODE", "CODEX_THREAD_ID"} & set(seen)


@pytest.mark.parametrize("command", ["no-such-agent --print", f'"{sys.executable}" no-such-agent.py'])
def test_a_missing_agent_is_no_ordinary_failure(tmp_path, command):
    with pytest.raises(CannotStart, match="no-such-agent"):
        turn(choose(command=command), "Build it", cwd=str(tmp_path), seconds=60)


def test_how_a_command_ends(play):
    limited = play("sys.exit('Error: rate limit exceeded.\\nTry again in 2 minutes.')")
    assert (limited.ended, limited.retry_after) == ("rate-limit", 120)
    limited = play("print('Usage limit reached'); sys.exit(1)")
    assert (limited.ended, limited.retry_after) == ("rate-limit", None)
    assert play("sys.exit('Invalid API key')").ended == "login"
    assert play("print('Error: rate limit exceeded'); print('401 Unauthorized', file=sys.stderr)").ended == "ok"
    assert play("sys.exit('No space left')").detail == "The agent command failed with exit code 1: No space left."
    assert play("print('Rate limit exceeded', flush=True)\nwhile True: pass", seconds=0.3).ended == "timeout"


def test_a_host_behind_a_command_still_reports_its_cost_and_its_limit(play, monkeypatch):
    def printing(*events):
        return play("".join(f"print({json.dumps(event)!r})\n" for event in events))

    result = {"type": "result", "session_id": "s1", "result": "Built", "total_cost_usd": 0.25}
    assert printing(result)[:3] == ("ok", "Built", 0.25)
    assert printing({"total_cost_usd": 2}).cost == 2
    assert printing({"total_cost_usd": float("nan")}).cost is None

    monkeypatch.setenv("TEAMLORE_NOW", "2026-03-02T12:00:00Z")
    limit = {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 1772456400}}
    refused = {**result, "is_error": True, "result": "You've hit your limit"}
    outcome = printing(limit, refused)
    assert (outcome.ended, outcome.retry_after) == ("rate-limit", 3600)
    assert printing(refused, "That was the sample file.").ended == "ok"


def test_progress_is_short_and_safe_to_show(play):
    lines, key = [], "ghp_" + "a1B2c3D4e5F6" * 3
    play(f"print('\\x1b[31mred\\x1b[0m\\x07 {key}'); print(); print('long ' * 999)", on_line=lines.append)
    assert [lines[0][:4], len(lines)] == ["red ", 2]
    assert key not in lines[0]
    assert all(line.isprintable() and len(line) <= 200 for line in lines)


def test_a_consultation_is_not_remembered_and_must_give_an_answer(play):
    assert play("print(os.environ['TEAMLORE_HOOKS'], os.environ['TEAMLORE_CAPTURE'])", act=consult) == "off off"
    for code, cause in (("", "no answer"), ("sys.exit('Not logged in')", "Log in"), ("sys.exit(4)", "exit code 4")):
        with pytest.raises(LoreError, match=cause):
            play(code, act=consult)


@posix_only
def test_cursor_as_its_documentation_describes_it(install, tmp_path):
    def run():
        return turn(choose("cursor"), "Build it", cwd=str(tmp_path), seconds=60, on_line=lines.append)

    lines, call = [], {"writeToolCall": {"args": {"path": "a.txt"}}}
    install(
        "cursor-agent",
        {"type": "system", "subtype": "init", "session_id": "c1"},
        {"type": "tool_call", "subtype": "started", "tool_call": call},
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Built"}]}},
        {"type": "result", "subtype": "success", "is_error": False, "result": "Built"},
    )
    assert run()[:5] == ("ok", "Built", None, None, "c1")
    assert lines == ["write a.txt", "Built"]
    install("cursor-agent", then="sys.exit('Error: Authentication required.')")
    assert "cursor-agent login" in run().detail
    install("cursor-agent", then="sys.exit('error: unknown option')")
    with pytest.raises(CannotStart, match="unknown option"):
        run()


@posix_only
def test_opencode_adds_up_its_cost_and_tells_of_a_limit_only_in_its_log(install, tmp_path):
    def run(**options):
        return turn(choose("opencode"), "Build it", cwd=str(tmp_path), **{"seconds": 60, **options})

    step = {"type": "step_finish", "sessionID": "o1", "part": {"cost": 0.25}}
    error = {"name": "APIError", "data": {"message": "No", "statusCode": 401}}
    install("opencode", step, step, {"type": "error", "error": error}, then="sys.exit(1)")
    assert run()[:3] == ("login", "", 0.5)

    os.mkfifo(logged := tmp_path / "logged")
    line = 'message="stream error" modelID=m small=false mode=primary error.error="Rate limit reached. Retry in 30m."'
    install("opencode", then=f"print({line!r}, file=sys.stderr)\nopen('logged', 'w').close()\nwhile True: pass")
    outcome = run(seconds=0, on_start=lambda _: logged.read_text())
    assert (outcome.ended, outcome.retry_after) == ("rate-limit", 1800)


KINDS = ["assistant", "result", "error", "message", "tool_use", "tool_call", "item.completed", "step_finish", "started"]
KEYS = ["type", "subtype", "message", "content", "error", "item", "part", "cost", "tool_call", "errors", "sessionID"]
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(KINDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=5,
)


@given(st.sampled_from(KINDS), st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=4))
def test_an_event_of_any_shape_is_no_fault(kind, event):
    for name in (*NAMES, "command"):
        lines = Agent(name, "", "", "").driver.hear({"type": kind, **event}, Heard())
        assert all(isinstance(line, str) for line in lines)
