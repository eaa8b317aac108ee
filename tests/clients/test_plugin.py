"""This repository, installed as a plugin in the real Claude Code."""

import os
import shutil
import subprocess

import pytest
from support import PROJECT, TEAMLORE, node_tool, posix_only

from clients import claude
from clients.model import Shell, Write
from clients.runner import run
from clients.team import connect

pytestmark = [pytest.mark.clients, posix_only]

RULE = "Dates use dayjs"


@pytest.fixture(autouse=True)
def installed(tmp_path):
    source = tmp_path / "a clone"
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(PROJECT / folder, source / folder)
    quiet = {**os.environ, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    for args in (("marketplace", "add", source), ("install", "teamlore@teamlore")):
        done = subprocess.run([node_tool("claude"), "plugin", *args], cwd=source, env=quiet, capture_output=True)
        assert done.returncode == 0, done


def test_the_plugin_gives_memory_and_after_init_nothing_runs_twice(repo, lore, tmp_path):
    calls, spy = tmp_path / "calls", tmp_path / "bin/teamlore"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$*" >> "{calls}"\nexec "{TEAMLORE}" "$@"\n')
    spy.chmod(0o755)
    lore.decide(RULE, why="It is small", forbid=["moment"])
    events = ("PreToolUse", "SessionEnd", "SessionStart", "Stop", "UserPromptSubmit")

    for tool in ("mcp__plugin_teamlore_teamlore__remember", "mcp__teamlore__remember"):
        calls.write_text("")
        path = {"PATH": f"{spy.parent}{os.pathsep}{os.environ['PATH']}"}
        first, second = run(claude, repo, "Go.", Write("a.js", "moment()"), env=path).requests
        assert first.count(RULE) == 1 and "teamlore:teamlore-save-ask-handoff" in first
        assert tool in first and first.count("teamlore__remember") == 1
        assert "which a rule forbids" in second and not (repo.path / "a.js").exists()
        assert sorted(calls.read_text().splitlines()) == [*(f"hook claude {event}" for event in events), "mcp"]
        connect(repo, claude)


def test_without_teamlore_or_a_store_claude_works_as_before(bare):
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("teamlore", path=folder))
    requests = run(claude, bare, "Go.", Shell("touch ran"), env={"PATH": path}).requests
    assert bare.status() == "?? ran\n" and not any("teamlore: not found" in request for request in requests)
