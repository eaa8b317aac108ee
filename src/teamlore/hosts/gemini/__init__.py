"""Gemini CLI."""

import os
from collections.abc import Mapping

from teamlore.hints import Any
from teamlore.hosts import instruction_files as found
from teamlore.hosts import payloads, tools
from teamlore.hosts.command_hooks import nested
from teamlore.hosts.events import Moment, Reply
from teamlore.hosts.protocol import Host

SETTINGS_FILE = ".gemini/settings.json"
# Not PreCompress: it fires before every request, and nothing tells that a compression really happened.
EVENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}
TOOLS: tools.Tools = {
    "read_file": "read",
    "read_many_files": "read",
    "write_file": "edit",
    "replace": "edit",
    "run_shell_command": "shell",
    "ask_user": "ask",
}


class Gemini(Host):
    NAME = "gemini"
    TITLE = "Gemini CLI"
    HOME = ("~", ".gemini")
    SERVER_FILES = ("settings.json",)
    SIGNS = (".gemini", "GEMINI.md", "~/settings.json")
    EVENTS, TOOLS = EVENTS, TOOLS
    HOOK_SHELL = "bash"
    INSTRUCTION_FILES = ("GEMINI.md",)
    INSTRUCTION_SETTINGS = SETTINGS_FILE
    # Not at the start: Gemini joins that text to the first prompt, and drops both when the session is resumed.
    INJECTS = frozenset(("prompt", "after_tool"))
    MARKERS = SHELL_MARKERS = ("GEMINI_CLI",)
    SESSION_VARIABLE = "GEMINI_SESSION_ID"
    HOME_VARIABLES = ("GEMINI_CLI_HOME",)
    NOTICES = ("System: Please continue.",)
    TAGS = ("session_context", "hook_context", "state_snapshot")
    USAGE_MARKS = (b'"tokens"',)

    def usage(self, row: Any) -> tuple[int, int] | None:
        used = int(row["tokens"]["total"]) if "type" in row else 0
        return (used, 0) if used else None

    def answer(self, event: str, reply: Reply) -> dict[str, Any]:
        refusal = {"decision": "deny", "reason": reply.refusal} if reply.refusal else {}
        return {**refusal, **nested(event, additionalContext=reply.context), "systemMessage": reply.notice}

    def loads(self, file: str, root: str, folder: str) -> bool:
        home, _ = found.split(file, root)
        own = found.existing([home], *_context_names(folder))
        return found.in_line(home, folder) and found.among(file, root, found.with_imports(own, self))

    def startup_files(self, folder: str) -> list[str]:
        folders = [self.home(), *found.repository_folders(folder)]
        return found.with_imports(found.existing(folders, *_context_names(folder)), self)

    def reads_agents_md(self, root: str) -> bool:
        return "AGENTS.md" in _context_names(root, shared=True)


HOST = Gemini()


def _context_names(folder: str, *, shared: bool = False) -> list[str]:
    """The names that Gemini reads instructions from. With `shared`, only those that hold for every teammate."""
    files = [os.path.join(folder, SETTINGS_FILE), *([] if shared else [HOST.home("settings.json")])]
    values = (payloads.table(found.settings(file, "fileName"), "context").get("fileName") for file in files)
    named: Any = next(filter(None, values), [])
    return [*(name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str)), "GEMINI.md"]
