"""Cursor, from its documented formats."""

import os
from collections.abc import Mapping

from teamlore.hints import Any
from teamlore.hosts import instruction_files as found
from teamlore.hosts import payloads, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, text
from teamlore.hosts.protocol import Host
from teamlore.hosts.tails import last_lines

EVENTS: Mapping[str, Moment] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "stop": "stop",
    "preCompact": "compact",
    "sessionEnd": "end",
}
TOOLS: tools.Tools = {
    "Read": "read",
    "ReadFile": "read",
    "Write": "edit",
    "StrReplace": "edit",
    "ApplyPatch": "edit",
    "EditNotebook": "edit",
    "Delete": "edit",
    "Shell": "shell",
    "Task": "send",
}


class Cursor(Host):
    NAME = "cursor"
    TITLE = "Cursor"
    HOME = ("~/.cursor",)
    SERVER_FILES = ("mcp.json",)
    SIGNS = (".cursor", ".cursorrules", "~/")
    EVENTS, TOOLS = EVENTS, TOOLS
    HOOK_SHELL = "bash"
    HERE_DOCUMENT_MARKERS = ("CURSOR_PROJECT_DIR", "CURSOR_VERSION")
    HAS_GUESTS = True
    SKILL_FOLDERS = (".agents/skills", ".claude/skills")
    INJECTS = frozenset(("start", "prompt", "after_tool"))
    NOTIFIES = False
    SILENT_AFTER_COMPACTION = True
    RULES_FOLDER = ".cursor"
    MARKERS = ("CURSOR_AGENT", "CURSOR_CONVERSATION_ID")
    SESSION_VARIABLE = "CURSOR_CONVERSATION_ID"
    TAGS = ("system_reminder", "user_info")
    RUNS_HOOKS_OF = ("claude",)

    def sent(self, payload: Payload) -> bool:
        return "cursor_version" in payload or "workspace_roots" in payload

    def amend(self, event: Event, name: str, payload: Payload) -> Event:
        event = event._replace(folder=event.folder or _folder(payload))
        if event.moment == "start":
            return event._replace(source="startup")
        if event.moment != "stop":
            return event
        if text(payload, "status") not in ("", "completed"):
            return event._replace(continued=True)  # A turn that the person cut short must not be started again.
        followed_up = payloads.number(payload, "loop_count") > 0
        return event._replace(message=_last_message(event.transcript), continued=followed_up)

    def answer(self, event: str, reply: Reply) -> dict[str, Any]:
        if event == "stop":
            return {"followup_message": reply.refusal}
        if reply.refusal:
            return {"permission": "deny", "agent_message": reply.refusal, "user_message": reply.notice}
        # Never "allow": whether a tool may run stays with the person's own settings.
        return {"additional_context": reply.context}

    def loads(self, file: str, root: str, folder: str) -> bool:
        home, name = found.split(file, root)
        is_rule = name.startswith(".cursor/rules/") and name.endswith(".mdc")
        return (is_rule or name in ("AGENTS.md", ".cursorrules")) and found.in_line(home, folder)

    def startup_files(self, folder: str) -> list[str]:
        rules = found.below(os.path.join(folder, ".cursor", "rules"), ".mdc")
        always = [path for path in rules if found.header(path, "alwaysApply") == "true"]
        return found.once_each([*found.existing([folder], "AGENTS.md", "CLAUDE.md", ".cursorrules"), *always])


HOST = Cursor()


def _folder(payload: Payload) -> str:
    roots = (root for root in payloads.items(payload, "workspace_roots") if isinstance(root, str))
    # On Windows a root is given as in a URL: /c:/shop.
    folders = [root[1:] if root[2:3] == ":" else root for root in roots]
    stores = (folder for folder in folders if os.path.isdir(os.path.join(folder, ".lore")))
    return next(stores, folders[0] if folders else "")


def _last_message(transcript: str) -> str:
    line = next((line for line in last_lines(transcript, b'"role"') if "role" in line), {})
    blocks = payloads.tables(payloads.table(line, "message"), "content") if line.get("role") == "assistant" else []
    return payloads.paragraphs(*(text(block, "text") for block in blocks))
