"""xAI's Grok CLI, from its documented formats."""

import os
from collections.abc import Mapping

from teamlore.hints import Any
from teamlore.hosts import instruction_files as found
from teamlore.hosts import speaker, tools
from teamlore.hosts.command_hooks import nested
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, text
from teamlore.hosts.protocol import Host

EVENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "PreCompact": "compact",
    "PostCompact": "start",
    "SessionEnd": "end",
}
TOOLS: tools.Tools = {
    "read_file": "read",
    "search_replace": "edit",
    "write": "edit",
    "write_file": "edit",
    "run_terminal_command": "shell",
    "ask_user_question": "ask",
}
# How the id of a prompt starts when Grok has sent it by itself.
_WAKE_UPS = (
    "scheduler-fired-",
    "task-completed-",
    "subagent-completed-",
    "workflow-completed-",
    "notifications-",
    "parent-",
    "goal-",
    "plan-resume-",
)
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md")


class Grok(Host):
    NAME = "grok"
    TITLE = "Grok CLI"
    HOME = ("~/.grok",)
    SERVER_FILES = ("config.toml",)
    HOME_VARIABLES = ("GROK_HOME",)
    SIGNS = (".grok", "~/")
    EVENTS, TOOLS = EVENTS, TOOLS
    SKILL_FOLDERS = (".claude/skills",)
    INJECTS = frozenset(("after_tool",))
    NOTIFIES = False
    RULES_FOLDER = ".grok"
    TRANSCRIPT_NAME = "chat_history"
    MARKERS = ("GROK_SESSION_ID",)
    SESSION_VARIABLE = "GROK_SESSION_ID"
    RUNS_HOOKS_OF = ("claude", "cursor")

    def sent(self, payload: Payload) -> bool:
        return "hookEventName" in payload and "workspaceRoot" in payload

    def amend(self, event: Event, name: str, payload: Payload) -> Event | None:
        if name == "Stop" and text(payload, "reason") not in ("", "end_turn"):
            return None  # Grok stops once more as it shuts down, with no turn left to continue.
        if event.moment in ("stop", "compact", "end"):
            return event._replace(transcript=_transcript(event))
        event = event._replace(transcript="")
        if event.moment == "start":
            return event._replace(source="compact" if name == "PostCompact" else event.source or "startup")
        if event.moment == "prompt":
            prompt = speaker.words(event.prompt.removeprefix("<user_query>").removesuffix("</user_query>"))
            return event._replace(prompt=prompt, automatic=text(payload, "promptId").startswith(_WAKE_UPS))
        return event

    def answer(self, event: str, reply: Reply) -> dict[str, Any]:
        if reply.refusal:
            return {"decision": "block" if event == "Stop" else "deny", "reason": reply.refusal}
        return nested(event, additionalContext=reply.context)

    def startup_files(self, folder: str) -> list[str]:
        folders = found.repository_folders(folder)
        homes = [self.home(), *(os.path.join(each, ".grok") for each in folders)]
        rules = [path for home in homes for path in found.below(os.path.join(home, "rules"), ".md")]
        return found.once_each([*found.existing([self.home(), *folders], *_INSTRUCTIONS), *rules])


HOST = Grok()


def _transcript(event: Event) -> str:
    """Grok names the log of what it has displayed, if anything. The conversation is in a file beside that."""
    from urllib.parse import quote

    usual = HOST.home("sessions", quote(event.folder, safe="", errors="replace"), event.session)
    path = os.path.join(os.path.dirname(event.transcript) or usual, "chat_history.jsonl")
    return path if os.path.isfile(path) else ""
