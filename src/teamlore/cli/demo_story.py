"""Monday to Friday, played in a scratch repository. The agents are scripted; all that they receive is real."""

import json
import os
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from teamlore import hosts
from teamlore.errors import LoreError
from teamlore.hosts.settings import Hook
from teamlore.system import git, processes
from teamlore.text.plain import decode

_MONDAY, _FRIDAY = "2026-03-02T09:14:00Z", "2026-03-06T14:30:00Z"
_INHERITED = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "LANG")
_SAID = "no, always the attendee's zone, owners book for people in other countries"
_DECISION = {
    "kind": "decision",
    "text": "Times shown to a person use that person's time zone",
    "said": _SAID,
    "ruled_out": ["The account owner's time zone: owners book for people in other countries."],
    "paths": ["src/reminders/**", "src/invites/**"],
    "cues": ["UTC", "daylight saving", "an hour off", "calendar invite", "local time", "reminder", "ics"],
}


class Scene(NamedTuple):
    heading: str
    lines: list[tuple[str, str]]  # Who speaks or receives, and the text.


def play() -> Iterator[Scene]:
    with tempfile.TemporaryDirectory(prefix="teamlore-demo-", ignore_cleanup_errors=True) as folder:
        stage = _Stage(Path(folder))
        started = git.call(str(stage.repo), "init", "-q", env=stage.environment)
        if started.code:
            raise LoreError(f"The demo needs `git` on PATH: {started.errors.strip()}")
        wired = json.loads(stage.run("teamlore", "init", "--agents", "claude,codex", "--json"))["changes"]
        made = sorted({change["file"].partition("/")[0] for change in wired})
        yield Scene("Set up, in a scratch repository", [("you run", "teamlore init"), ("it writes", ", ".join(made))])

        yield Scene("Monday: you correct Claude Code, in your own words", _monday(stage))
        stage.environment["TEAMLORE_NOW"] = _FRIDAY
        yield Scene("Friday: Codex, which was not there, fixes calendar invites", _friday(stage))

        (heard,) = json.loads(stage.run("teamlore", "inbox", "--json"))
        accepted = stage.run("teamlore", "accept", heard["id"])
        yield Scene(
            "You make it the team's rule", [("you run", f"teamlore accept {heard['id']}"), ("you see", accepted)]
        )
        yield Scene("You said it once. Your own agents had it at once, and your team's have it when you commit.", [])


def _monday(stage: "_Stage") -> list[tuple[str, str]]:
    return [
        *stage.hook("claude", "SessionStart", source="startup"),
        ("Claude", "Reminders now show the time in the account owner's zone."),
        *stage.prompt("claude", _SAID),
        ("Claude", "(words the rule, and calls `remember` with your words as `said`)"),
        ("agent gets", stage.tool("claude-code", "remember", _DECISION)),
        *stage.hook("claude", "Stop", last_assistant_message="Reminders now use the attendee's zone."),
    ]


def _friday(stage: "_Stage") -> list[tuple[str, str]]:
    lines = stage.prompt("codex", "Calendar invites are an hour off for some people. Fix them.")
    if not any(_SAID in text for _, text in lines):
        raise LoreError("Codex was not given Monday's rule. This is a bug in teamlore; please report it.")
    return lines


class _Stage:
    """A repository and a home folder of its own, so that nothing of the user's is read or changed."""

    def __init__(self, folder: Path) -> None:
        self.repo = folder.resolve() / "shop"
        self.repo.mkdir()
        for name in ("reminders", "invites"):
            (self.repo / "src" / name).mkdir(parents=True)
            (self.repo / "src" / name / "send.py").touch()
        (folder / ".gitconfig").write_text("[user]\nemail = you@example.com\n")
        programs = (
            os.path.dirname(os.path.abspath(sys.argv[0])),
            sysconfig.get_path("scripts"),
            os.environ.get("PATH", ""),
        )
        self.environment = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(folder)),
            "PATH": os.pathsep.join(programs),
            "PYTHONUSERBASE": sysconfig.get_config_var("userbase") or "",
            "TEAMLORE_HOME": str(folder / "private"),
            "TEAMLORE_NOW": _MONDAY,
        }

    def run(self, program: str, *args: str, stdin: str = "") -> str:
        found = shutil.which(program, path=self.environment["PATH"])
        if not found:
            raise LoreError(f"The demo needs `{program}` on PATH.")
        return self._run([found, *args], stdin)

    def hook(self, host: str, event: str, **payload: str) -> list[tuple[str, str]]:
        """Run the very command that `init` wrote into the host's settings."""
        wired = next(
            each for each in hosts.host(host).wiring.SETTINGS if isinstance(each, Hook) and each.at[-1] == event
        )
        command = json.loads((self.repo / wired.file).read_text("utf-8"))["hooks"][event][0]["hooks"][0]["command"]
        sent = {"session_id": f"{host}-demo", "cwd": str(self.repo), "hook_event_name": event, **payload}
        answer = json.loads(self._run(command, json.dumps(sent)) or "{}")
        context = answer.get("hookSpecificOutput", {}).get("additionalContext")
        lines = (("agent gets", context), ("you see", answer.get("systemMessage")))
        return [(who, text) for who, text in lines if text]

    def prompt(self, host: str, text: str) -> list[tuple[str, str]]:
        return [("you", text), *self.hook(host, "UserPromptSubmit", prompt=text)]

    def tool(self, client: str, name: str, arguments: dict[str, Any]) -> str:
        requests = (
            {
                "id": 1,
                "method": "initialize",
                "params": {"protocolVersion": "2025-11-25", "clientInfo": {"name": client}},
            },
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}},
        )
        replies = self.run(
            "teamlore",
            "mcp",
            stdin="".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in requests),
        )
        return str(json.loads(replies.splitlines()[-1])["result"]["content"][0]["text"])

    def _run(self, command: str | list[str], stdin: str) -> str:
        done = processes.capture(command, cwd=self.repo, env=self.environment, stdin=stdin.encode())
        if done.returncode:
            raise LoreError(f"The demo stopped at {command}: {decode(done.stderr, 'replace').text.strip()}")
        return decode(done.stdout).text.strip()
