"""OpenCode. It has no command hooks, so a plugin of ours sends its events in the form that Claude Code uses."""

import os

from teamlore.hints import Any
from teamlore.hosts import instruction_files as found
from teamlore.hosts import payloads
from teamlore.hosts.events import Event, Reply
from teamlore.hosts.payloads import Payload
from teamlore.hosts.protocol import Host
from teamlore.hosts.tools import Tools

CONFIG = "opencode.json"
COMMENTED = "opencode.jsonc"
_TOOLS: Tools = {
    "read": "read",
    "write": "edit",
    "edit": "edit",
    "multiedit": "edit",
    "apply_patch": "edit",
    "patch": "edit",
    "bash": "shell",
    "question": "ask",
}


class OpenCode(Host):
    NAME = "opencode"
    TITLE = "OpenCode"
    HOME = ("~/.config", "opencode")
    SERVER_FILES = (COMMENTED, CONFIG)
    SIGNS = (".opencode", CONFIG, COMMENTED, "~/")
    TOOLS = _TOOLS
    SKILL_FOLDERS = (".agents/skills", ".claude/skills")
    HAS_TRANSCRIPT_FILES = False
    MARKERS = ("OPENCODE",)
    HOME_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")

    def amend(self, event: Event, name: str, payload: Payload) -> Event:
        return event._replace(prompt=unquoted(event.prompt))

    def answer(self, event: str, reply: Reply) -> dict[str, Any]:
        return reply._asdict()

    def loads(self, file: str, root: str, folder: str) -> bool:
        home, _ = found.split(file, root)
        nested = found.existing([home], "AGENTS.md", "CLAUDE.md")[:1] if found.in_line(home, folder) else []
        return found.among(file, root, nested) or super().loads(file, root, folder)

    def startup_files(self, folder: str) -> list[str]:
        folders = found.repository_folders(folder)
        claudes = os.path.expanduser("~/.claude")
        user = found.existing([self.home()], "AGENTS.md") or found.existing([claudes], "CLAUDE.md")
        project = found.existing(folders, "AGENTS.md") or found.existing(folders, "CLAUDE.md")
        listed = [
            path
            for file in found.existing([self.home(), *folders], CONFIG, COMMENTED)
            for pattern in payloads.items(found.settings(file, "instructions"), "instructions")
            if isinstance(pattern, str)
            for path in found.matching(folders, pattern)
        ]
        return found.once_each([*user, *project, *listed])


HOST = OpenCode()


def unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around an argument that has a space in it."""
    inner = prompt[1:-1]
    if prompt[:1] == prompt[-1:] == '"' and " " in inner and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return prompt
