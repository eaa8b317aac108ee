"""The commands that `init` writes, launched as each host launches them, in each shell of this system."""

import json
import os
import re
import shutil
import subprocess

import pytest
from support import IN_CI, PROJECT

from hosts.events import NAMES
from hosts.test_running_hooks import payload
from teamlore import hosts
from teamlore.hosts.settings import Hook

POSIX, POWERSHELL = ["-c"], ["-NoProfile", "-NonInteractive", "-Command"]
FLAGS = {"sh": POSIX, "bash": POSIX, "pwsh": POWERSHELL, "powershell": POWERSHELL, "cmd": ["/d", "/c"]}
# TEAMLORE_TEST_SHELLS narrows or widens them, as in "cmd,pwsh".
USUAL = "cmd,powershell,pwsh" if os.name == "nt" else "sh,bash,pwsh"
SHELLS = os.environ.get("TEAMLORE_TEST_SHELLS", USUAL).split(",")
SEARCHED = os.pathsep.join([os.environ["PATH"], str(PROJECT / ".clients" / "powershell" / "bin")])
HOOKED = [name for name in hosts.NAMES if name != "opencode"]  # Its plugin starts teamlore with no shell.


@pytest.fixture(params=SHELLS)
def shell(request):
    if not (found := shutil.which(request.param, path=SEARCHED)):
        (pytest.fail if IN_CI else pytest.skip)(f"{request.param} is not installed; .ci/run installs PowerShell")
    return request.param, found


def commands(name):
    return {each.at[-1]: each.command for each in hosts.host(name).wiring.SETTINGS if isinstance(each, Hook)}


def launch(repo, shell, host, command, fields, **env):
    (kind, program), given = shell, json.dumps(fields)
    if host == "cursor":
        env |= {"CURSOR_VERSION": "2026.11.22", "CURSOR_PROJECT_DIR": str(repo.path)}
        if FLAGS[kind] is POSIX:
            command, given = f"{command} <<'CURSOR_HOOK_EOF'\n{given}\nCURSOR_HOOK_EOF", ""
        elif FLAGS[kind] is POWERSHELL:
            command, given = f"@'\n{given}\n'@ | & {command}", ""
    line = [program, *FLAGS[kind], command]
    if kind == "cmd":
        line = f'"{program}" /d /c {command}'  # It parses its own command line.
    env = {**os.environ, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", **env}
    return subprocess.run(line, cwd=repo.path, env=env, input=given.encode(), capture_output=True, timeout=60)


def test_a_ban_holds_in_each_host(repo, shell):
    repo.lore("decide", "Use bun", "--why", "One lock file", "--forbid-command", "npm")
    for name in HOOKED:
        command = commands(name)[NAMES[name]["before_tool"]]
        done = launch(repo, shell, name, command, payload(repo, name, "npm install é"))
        assert (done.returncode, done.stderr) == (0, b""), name
        assert "One lock file" in str(json.loads(done.stdout)), name


def test_without_teamlore_no_host_is_stopped(repo, shell):
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("teamlore", path=folder))
    for name in ("claude", "cursor"):  # One for each form of the command.
        done = launch(repo, shell, name, commands(name)[NAMES[name]["before_tool"]], payload(repo, name), PATH=path)
        # Cursor goes on after any code but 2. So do Codex and Grok, the only hosts that may use cmd.
        lenient = name == "cursor" or shell[0] == "cmd"
        assert done.returncode != 2 if lenient else done.returncode == 0, name
        assert done.stdout == b"", name


def test_claudes_hook_is_silent_when_cursor_runs_it(repo, lore, shell):
    lore.decide("Deploys wait a day", why="Agreed")
    done = launch(repo, shell, "cursor", commands("claude")["SessionStart"], payload(repo, "cursor"))
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert lore.doctor()["faults"] == []


@pytest.mark.parametrize("name", HOOKED)
def test_every_command_has_the_form_that_was_launched_and_that_powershell_5_parses(name):
    ending = "" if name == "cursor" else "; exit 0"
    for event, command in commands(name).items():
        assert re.fullmatch(r"\w+", event) and command == f"teamlore hook {name} {event}{ending}"
