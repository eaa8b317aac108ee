"""Codex CLI."""

import os
from typing import Any

from teamlore.hosts import command_hooks, payloads
from teamlore.hosts.events import Event
from teamlore.hosts.payloads import Payload
from teamlore.hosts.protocol import Host
from teamlore.hosts.tools import Tools

TOOLS: Tools = {"apply_patch": "edit", "Bash": "shell", "request_user_input": "ask"}


class Codex(Host):
    NAME = "codex"
    TITLE = "Codex"
    MARKERS = SHELL_MARKERS = ("CODEX_THREAD_ID", "CODEX_CI")
    SESSION_VARIABLE = "CODEX_THREAD_ID"
    HOME_VARIABLES = ("CODEX_HOME",)
    NOTICES = ("<subagent_notification", "<heartbeat>", "# AGENTS.md instructions for ")
    TAGS = (
        "environment_context",
        "user_instructions",
        "INSTRUCTIONS",
        "hook_prompt",
        "subagent_notification",
        "turn_aborted",
    )
    USAGE_MARKS = (b'"token_count"', b'"compacted"')
    INSTRUCTION_BYTES = 32 * 1024
    AGENTS_MD_ONLY = ".codex"
    OVERRIDE_FILE = "AGENTS.override.md"

    def usage(self, row: Any) -> tuple[int, int] | None:
        if row["type"] == "compacted":
            return 0, 0
        info = row["payload"]["info"]
        return int(info["last_token_usage"]["total_tokens"]), int(info.get("model_context_window") or 0)

    def startup_files(self, root: str, folder: str) -> list[str]:
        from teamlore.hosts import instruction_files as found

        folders = [home_folder(), *found.repository_folders(root, folder)]
        return [path for each in folders for path in found.existing([each], "AGENTS.override.md", "AGENTS.md")[:1]]

    def read_event(self, name: str, payload: Payload) -> Event | None:
        moment = command_hooks.EVENTS[payloads.known_event(name, command_hooks.EVENTS)]
        return command_hooks.read_event(moment, payload, TOOLS)


HOST = Codex()


def home_folder() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
