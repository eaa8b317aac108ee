"""Cursor, from its documented formats."""

import os
from collections.abc import Mapping

from teamlore import hosts
from teamlore.hosts import payloads, speaker, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, text
from teamlore.hosts.protocol import Host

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
    SKILL_FOLDERS = (".agents/skills", ".claude/skills")
    INJECTS = frozenset(("start", "after_tool"))
    NOTIFIES = False
    SILENT_AFTER_COMPACTION = True
    RULES_FOLDER = ".cursor"
    MARKERS = ("CURSOR_AGENT", "CURSOR_CONVERSATION_ID")
    SESSION_VARIABLE = "CURSOR_CONVERSATION_ID"
    TAGS = ("system_reminder", "user_info")
    RUNS_HOOKS_OF = ("claude",)

    def sent(self, payload: Payload) -> bool:
        return "cursor_version" in payload or "workspace_roots" in payload

    def read_event(self, name: str, payload: Payload) -> Event | None:
        moment = EVENTS[payloads.known_event(name, EVENTS)]
        if hosts.run_by_another(self.NAME, payload):
            return None
        event = Event(
            moment,
            session=text(payload, "conversation_id", "session_id"),
            folder=_folder(payload),
            transcript=text(payload, "transcript_path"),
            capacity=payloads.number(payload, "context_window_size"),
        )
        if moment == "start":
            return event._replace(source="startup")
        if moment == "prompt":
            return event._replace(prompt=speaker.words(text(payload, "prompt")))
        if moment == "stop":
            # A turn that the person cut short must not be started again.
            completed = text(payload, "status") in ("", "completed")
            message = _last_message(event.transcript) if completed else ""
            return event._replace(
                message=message, continued=not completed or payloads.number(payload, "loop_count") > 0
            )
        return tools.with_call(event, TOOLS.get(text(payload, "tool_name")), payload, "tool_input")

    def write_reply(self, name: str, reply: Reply) -> str:
        moment = EVENTS[payloads.known_event(name, EVENTS)]
        reason = payloads.reason(reply, moment)
        if moment == "stop":
            return payloads.document({"followup_message": reason})
        if reason:
            return payloads.document({"permission": "deny", "agent_message": reason, "user_message": reply.notice})
        # Never "allow": whether a tool may run stays with the person's own settings.
        return payloads.document({"additional_context": reply.context if moment in self.INJECTS else ""})

    def loads(self, file: str, root: str, folder: str) -> bool:
        from teamlore.hosts import instruction_files as found

        home, name = found.split(file, root)
        is_rule = name.startswith(".cursor/rules/") and name.endswith(".mdc")
        return (is_rule or name in ("AGENTS.md", ".cursorrules")) and found.in_line(home, folder or root)

    def startup_files(self, root: str, folder: str) -> list[str]:
        from teamlore.hosts import instruction_files as found

        workspace = folder or root
        rules = found.below(os.path.join(workspace, ".cursor", "rules"), ".mdc")
        always = [path for path in rules if found.header(path, "alwaysApply") == "true"]
        return found.once_each([*found.existing([workspace], "AGENTS.md", "CLAUDE.md", ".cursorrules"), *always])


HOST = Cursor()


def _folder(payload: Payload) -> str:
    roots = (root for root in payloads.items(payload, "workspace_roots") if isinstance(root, str))
    # On Windows a root is given as in a URL: /c:/shop.
    folders = [root[1:] if root[2:3] == ":" else root for root in roots]
    stores = (folder for folder in folders if os.path.isdir(os.path.join(folder, ".lore")))
    return text(payload, "cwd") or next(stores, folders[0] if folders else "")


def _last_message(transcript: str) -> str:
    from teamlore.hosts.tails import last_lines

    line = next((line for line in last_lines(transcript) if "role" in line), {})
    blocks = payloads.items(payloads.table(line, "message"), "content") if line.get("role") == "assistant" else []
    return payloads.paragraphs(*(text(block, "text") for block in blocks if isinstance(block, dict)))
