"""Codex CLI."""

from teamlore.hints import Any
from teamlore.hosts import instruction_files as found
from teamlore.hosts.protocol import Host
from teamlore.hosts.tools import Tools

TOOLS: Tools = {"apply_patch": "edit", "Bash": "shell", "request_user_input": "ask"}


class Codex(Host):
    NAME = "codex"
    TITLE = "Codex"
    HOME = ("~/.codex",)
    SERVER_FILES = ("config.toml",)
    TOOLS = TOOLS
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

    def startup_files(self, folder: str) -> list[str]:
        folders = [self.home(), *found.repository_folders(folder)]
        return [path for each in folders for path in found.existing([each], "AGENTS.override.md", "AGENTS.md")[:1]]


HOST = Codex()
