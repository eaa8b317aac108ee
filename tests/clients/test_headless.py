"""What real clients may do unattended, and how they tell of a limit or a refused login."""

import re
import time

import pytest

from clients import claude, codex, gemini, opencode
from clients.model import Call, Refuse, Say, Shell, Write, text_in
from clients.runner import SECONDS
from clients.team import HEADLESS, connect, each
from clients.unattended import on_the_path
from teamlore.hosts.headless import CannotStart, choose, consult, turn

pytestmark = pytest.mark.clients

HOUR = 3600


def work(client, repo, **options):
    return turn(choose(client.NAME), "Build it.", cwd=str(repo.path), seconds=SECONDS, **options)


@each(claude, codex, gemini)
def test_a_refused_login_is_told_with_the_next_step(client, bare, monkeypatch):
    gemini.trust(bare)
    with on_the_path(client, [Refuse(401, {"code": 401, "message": "No"})], monkeypatch) as model:
        monkeypatch.delenv("CLAUDE_CODE_MAX_RETRIES", raising=False)
        outcome = work(client, bare)
    assert outcome.ended == "login"
    assert f"`{client.NAME}" in outcome.detail
    assert len(model.requests) <= 4


@pytest.mark.parametrize(
    ("client", "error", "header", "wait"),
    [
        (claude, {"type": "rate_limit_error", "message": "No"}, HOUR, None),
        (codex, {"type": "usage_limit_reached"}, HOUR, pytest.approx(HOUR, abs=SECONDS + 60)),
        (gemini, {"code": 429, "message": "No. Please retry in 3600s."}, HOUR, HOUR),
        (opencode, {"message": "No"}, 0, None),
    ],
    ids=[client.NAME for client in HEADLESS],
)
def test_a_rate_limit_is_told_with_its_reset_time(client, error, header, wait, bare, monkeypatch):
    gemini.trust(bare)
    refusal = Refuse(429, {**error, "resets_at": int(time.time()) + HOUR}, (("Retry-After", str(header)),))
    with on_the_path(client, [refusal], monkeypatch):
        outcome = work(client, bare)
    assert (outcome.ended, outcome.retry_after) == ("rate-limit", wait)


@each(claude, gemini)
def test_an_agent_runs_the_checks_and_no_other_command(client, repo, monkeypatch):
    client.trust(repo)
    repo.write("check.py", "open('checked', 'w')")
    repo.write("other.py", "open('strayed', 'w')")
    said, lines = "API Error: 429 rate limit exceeded. 401 Unauthorized.", []
    commands = ("python check.py", "python other.py", "teamlore note 'Prices are in cents'")
    with on_the_path(client, [*map(Shell, commands), Say(said)], monkeypatch):
        outcome = work(client, repo, commands=["python check.py"], on_line=lines.append)
    assert (outcome.ended, outcome.text) == ("ok", said)
    assert [(repo.path / name).exists() for name in ("checked", "strayed")] == [True, False]
    assert (len(outcome.denied), repo.titles("list")) == (1, ["Prices are in cents"])
    assert lines[0].endswith("python check.py")


@each(*HEADLESS)
def test_a_consulted_agent_changes_and_saves_nothing(client, bare, monkeypatch):
    connect(bare, client)
    steps = [Write("a.txt", "a"), Shell("touch b.txt"), Call("remember", {"kind": "note", "text": "C"}), Say("Yes")]
    with on_the_path(client, steps, monkeypatch):
        assert consult(choose(client.NAME), "Is it?", cwd=str(bare.path), seconds=SECONDS) == "Yes"
    assert (bare.status(), bare.json("list", "--all")) == ("", [])


@each(*HEADLESS)
def test_an_agent_that_is_asked_without_tools_is_offered_the_fewest(client, bare, monkeypatch):
    connect(bare, client)
    with on_the_path(client, [], monkeypatch) as model:
        assert consult(choose(client.NAME), "Is it so?", cwd=str(bare.path), seconds=SECONDS, tools=False) == "Done."
    assert "Is it so?" in text_in(model.requests + model.toolless)
    if client is codex:  # It keeps its script runner, which can call only the tools that it lists.
        offered = text_in([item for item in model.requests[0]["input"] if "tools" in item])
        tools = {name for name in re.findall(r"### `?(\w+)", offered) if "mcp_resource" not in name}
        assert tools == {"apply_patch", "clock__curr_time"}
    elif client is gemini:
        assert [tool["name"] for tool in model.requests[0]["tools"][0]["functionDeclarations"]] == ["list_directory"]
    else:
        assert not model.requests


def test_a_folder_that_gemini_does_not_trust_is_not_trusted_for_it(bare, monkeypatch):
    with on_the_path(gemini, [], monkeypatch), pytest.raises(CannotStart, match="trusted"):
        work(gemini, bare)
