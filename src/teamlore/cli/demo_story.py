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
_DECISION = {
    "kind": "decision",
    "text": "Times shown to a person use that person's time zone",
    "why": "The person attending is the one who needs it right.",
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

        yield Scene(
            "Monday: Claude Code builds reminders",
            [
                *stage.hook("claude", "SessionStart", source="startup"),
                *stage.prompt("claude", "Send a reminder an hour before each booking."),
                ("Claude", "Whose time zone should a reminder use: the attendee's, or the account owner's?"),
                ("you", "The attendee's. Owners book for people in other countries."),
                ("Claude", "(calls the MCP tool `remember`)"),
                (
                    "agent gets",
                    stage.tool("claude-code", "remember", _DECISION).replace(f"{stage.repo}{os.sep}", ""),
                ),
            ],
        )

        (proposal,) = json.loads(stage.run("teamlore", "inbox", "--json"))
        accepted = stage.run("teamlore", "accept", proposal["id"])
        yield Scene("Monday: you decide", [("you run", f"teamlore accept {proposal['id']}"), ("you see", accepted)])

        stage.environment["TEAMLORE_NOW"] = _FRIDAY
        friday = [
            *stage.hook("codex", "SessionStart", source="startup"),
            *stage.prompt("codex", "Rename the build script."),
            *stage.prompt("codex", "Calendar invites are an hour off for some people. Fix them."),
        ]
        yield Scene("Friday: Codex, which never heard Monday's answer, fixes calendar invites", friday)
        if str(_DECISION["why"]) not in friday[-2][1]:
            raise LoreError("Codex was not given Monday's decision. This is a bug in teamlore; please report it.")
        yield Scene("Codex has the rule, its reason and what was ruled out. Nobody asked twice.", [])


class _Stage:
    """A repository and a home folder of its own, so that nothing of the user's is read or changed."""

    def __init__(self, folder: Path) -> None:
        self.repo = folder.resolve() / "shop"
        self.repo.mkdir()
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
        context = answer.get("hookSpecificOutput", {}).get("additionalContext", "(nothing: no memory bears on this)")
        return [
            ("agent gets", context),
            *([("you see", answer["systemMessage"])] if "systemMessage" in answer else []),
        ]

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
