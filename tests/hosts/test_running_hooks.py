"""The real hook command, fired in each host's own format."""

import json

import pytest

from hosts.events import NAMES
from teamlore import hosts

each_host = pytest.mark.parametrize("name", hosts.NAMES)
CACHE = ".lore/local/cache.db"
SHELLS = {"gemini": "run_shell_command", "opencode": "bash", "cursor": "Shell", "grok": "run_terminal_command"}
SHELLS |= {"claude": "Bash", "codex": "Bash", "copilot": "bash"}
FIELDS = {
    "claude": {"hookSpecificOutput", "systemMessage"},
    "codex": {"hookSpecificOutput", "systemMessage"},
    "gemini": {"hookSpecificOutput", "systemMessage"},
    "opencode": {"context", "notice"},
    "cursor": {"additional_context"},
    "grok": {"hookSpecificOutput"},
    "copilot": {"additionalContext"},
}


def payload(repo, name, command="ls"):
    folder, arguments = str(repo.path), {"command": command}
    if name in ("grok", "copilot"):
        call = {"toolName": SHELLS[name], "toolInput": arguments, "toolArgs": arguments}
        own = {"hookEventName": "any", "workspaceRoot": folder} if name == "grok" else {"timestamp": 1}
        return {"sessionId": "s", "cwd": folder, **call, **own}
    call = {"tool_name": SHELLS[name], "tool_input": arguments}
    if name == "cursor":
        return {"conversation_id": "s", "workspace_roots": [folder], **call}
    return {"session_id": "s", "cwd": folder, **call}


def fire(repo, name, moment, fields):
    done = repo.lore("hook", name, NAMES[name][moment], stdin=json.dumps(fields))
    assert done.stderr == ""
    return done.stdout


@each_host
def test_memory_arrives_once_in_one_document_whatever_else_goes_on(repo, name):
    repo.lore("decide", "Deploys wait a day", "--why", "Agreed")
    repo.write(".lore/notes/broken.md", "---\n<<<<<<< HEAD\n")
    fields = {**payload(repo, name), "source": "startup", "prompt": "Fix the Stripe refund webhook that comes twice"}
    said = {}
    for moment in ("start", "prompt", "before_tool", "after_tool", "stop", "compact", "end", "subagent"):
        if moment == "prompt":
            repo.lore("note", "Stripe sends each refund webhook twice")
        if moment in NAMES[name]:
            assert (repo.path / CACHE).exists()
            repo.write(CACHE, "ruined")
            said[moment] = fire(repo, name, moment, fields)
            assert set(json.loads(said[moment] or "{}")) <= FIELDS[name]

    def moments(words):
        return [moment for moment, text in said.items() if words in text and moment != "subagent"]

    assert moments("Deploys wait a day") == [{"gemini": "prompt", "grok": "after_tool"}.get(name, "start")]
    assert moments("webhook twice") == ["after_tool" if name == "grok" else "prompt"]
    # No real OpenCode has made the database that its conversations are read from.
    assert [fault for fault in repo.json("doctor", code=None)["faults"] if "opencode.db" not in fault] == []


@each_host
def test_a_forbidden_command_is_refused(repo, name):
    repo.lore("decide", "Use bun", "--why", "One lock file", "--forbid-command", "npm")
    refusal = fire(repo, name, "before_tool", payload(repo, name, "npm install"))
    assert "One lock file" in refusal and ('"deny"' in refusal or '"refusal"' in refusal)
    assert "One lock file" not in fire(repo, name, "before_tool", payload(repo, name, "bun install"))


def test_a_ban_holds_in_claudes_powershell_tool(repo):
    repo.lore("decide", "Use bun", "--why", "One lock file", "--forbid-command", "npm install")

    def refused(command):
        return "deny" in str(repo.hook("PreToolUse", tool_name="PowerShell", tool_input={"command": command}))

    forbidden = [
        r'& "C:\Program Files\nodejs\npm.cmd" install',
        r"cd C:\shop\; npm install",
        "$log = npm `\n install",
        "try { npm install } catch {}",
    ]
    allowed = ['Write-Host "not `"; npm install { }"', "$text = @'\nIt's\nnpm install\n'@"]
    assert list(filter(refused, forbidden + allowed)) == forbidden


@pytest.mark.parametrize(("owner", "guest"), [("claude", "cursor"), ("claude", "grok"), ("cursor", "grok")])
def test_a_hook_that_another_host_runs_says_and_changes_nothing(repo, owner, guest):
    repo.lore("decide", "Deploys wait a day", "--why", "Agreed")
    assert fire(repo, owner, "start", payload(repo, guest)) == ""
    report = repo.json("doctor")
    assert report["faults"] == [] and not any(host["last_runs"] for host in report["hosts"])
