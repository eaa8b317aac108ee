"""The files that the last release's `init` wrote for all seven hosts. The fixture is never written again."""

import json
import re
import subprocess

import pytest
from hosts.events import NAMES
from hosts.test_running_hooks import payload
from setup.trees import snapshot
from support import PROJECT, Repo, posix_only

from teamlore import Lore, hosts

WRITTEN = json.loads((PROJECT / "tests/fixtures/first-wiring.json").read_text("utf-8"))


@pytest.fixture
def upgraded(bare):
    for name, text in WRITTEN.items():
        bare.write(name, text)
    bare.commit()
    return bare


@posix_only
def test_its_hooks_still_hold_a_ban_in_each_host(upgraded):
    Lore.open(upgraded.path).decide("Use bun", "One lock file", forbid_commands=["npm"])
    wired = re.findall(r'"(teamlore hook (\w+) (\w+)[^"]*)"', "".join(WRITTEN.values()))
    assert all(event in hosts.host(name).EVENTS for _, name, event in wired)
    commands = {name: command for command, name, event in wired if event == NAMES[name]["before_tool"]}
    commands["opencode"] = "teamlore hook opencode PreToolUse"  # Its plugin puts this together.
    for name in hosts.NAMES:
        given = json.dumps(payload(upgraded, name, "npm install"))
        answer = subprocess.check_output(commands[name], shell=True, cwd=upgraded.path, input=given, text=True)
        assert "One lock file" in answer, name


def test_doctor_names_each_host_and_init_makes_the_wiring_that_a_new_project_gets(upgraded, tmp_path):
    for host in upgraded.json("doctor", code=1)["hosts"]:
        assert f"Run `teamlore init --agents {host['name']}`" in " ".join(host["advice"])
        assert host["state"] == ("waiting" if host["name"] in ("gemini", "opencode") else "blocked")

    upgraded.lore("init")
    fresh = Repo.create(tmp_path / "fresh")
    Lore.init(fresh.path, agents=hosts.NAMES)
    assert snapshot(upgraded) == snapshot(fresh)


def test_uninstall_leaves_nothing_of_it(upgraded):
    upgraded.lore("uninstall")
    assert snapshot(upgraded) == {}
