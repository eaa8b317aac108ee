"""GitHub Copilot CLI, from its documented formats."""

import os
from collections.abc import Mapping

from teamlore.hosts import payloads, speaker, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, text
from teamlore.hosts.protocol import Host

HOOKS_FILE = ".github/hooks/teamlore.json"
EVENTS: Mapping[str, Moment] = {
    "sessionStart": "start",
    "subagentStart": "subagent",
    "userPromptSubmitted": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "agentStop": "stop",
    "preCompact": "compact",
    "sessionEnd": "end",
}
TOOLS: tools.Tools = {
    "view": "read",
    "create": "edit",
    "edit": "edit",
    "str_replace_editor": "edit",
    "apply_patch": "edit",
    "bash": "shell",
    "powershell": "shell",
    "ask_user": "ask",
    "task": "send",
    "manage_schedule": "send",
}
_INSTRUCTIONS = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")


class Copilot(Host):
    NAME = "copilot"
    TITLE = "GitHub Copilot CLI"
    INJECTS = frozenset(("start", "subagent", "after_tool"))
    NOTIFIES = False
    SILENT_AFTER_COMPACTION = True
    RULES_FOLDER = ".github"
    TRANSCRIPT_NAME = "events"
    MARKERS = ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID")
    SESSION_VARIABLE = "COPILOT_AGENT_SESSION_ID"
    NOTICES = ("[Scheduled prompt", "<system_notification")
    TAGS = ("system_notification",)
    RUNS_HOOKS_OF = ("claude",)

    def sent(self, payload: Payload) -> bool:
        """It imitates Claude Code but for a time stamp. That is too little to go by unless it has hooks of its own."""
        if "timestamp" not in payload:
            return False
        from teamlore.hosts import instruction_files as found

        return bool(found.existing(found.folders_down_to(text(payload, "cwd") or "."), HOOKS_FILE))

    def read_event(self, name: str, payload: Payload) -> Event | None:
        moment = EVENTS[payloads.known_event(name, EVENTS)]
        event = Event(
            moment,
            session=text(payload, "sessionId", "session_id"),
            folder=text(payload, "cwd"),
            transcript=text(payload, "transcriptPath"),
        )
        if moment == "start":
            return event._replace(source="resume" if text(payload, "source") == "resume" else "startup")
        if moment == "subagent":
            # A sub-agent has no id yet, and two may share a name.
            return event._replace(subagent=f"{text(payload, 'agentName')}-{payloads.number(payload, 'timestamp')}")
        if moment == "prompt":
            return event._replace(prompt=speaker.words(text(payload, "prompt")))
        if moment == "stop":
            message = _last_message(event.transcript)
            return event._replace(message=message, continued=payload.get("stop_hook_active") is True)
        use = TOOLS.get(text(payload, "toolName"))
        if use == "edit" and text(payloads.table(payload, "toolArgs"), "command") == "view":
            use = "read"
        result = text(payloads.table(payload, "toolResult"), "textResultForLlm")
        answer = result.removeprefix("User selected: ").removeprefix("User responded: ")
        return tools.with_call(event, use, payload, "toolArgs", answers=[answer])

    def write_reply(self, name: str, reply: Reply) -> str:
        moment = EVENTS[payloads.known_event(name, EVENTS)]
        reason = payloads.reason(reply, moment)
        if reason and moment == "stop":
            return payloads.document({"decision": "block", "reason": reason})
        if reason:
            return payloads.document({"permissionDecision": "deny", "permissionDecisionReason": reason})
        return payloads.document({"additionalContext": reply.context if moment in self.INJECTS else ""})

    def loads(self, file: str, root: str, folder: str) -> bool:
        from teamlore.hosts import instruction_files as found

        scoped = file.startswith(".github/instructions/") and file.endswith(".instructions.md")
        return scoped or found.among(file, root, self.startup_files(root, folder))

    def startup_files(self, root: str, folder: str) -> list[str]:
        from teamlore.hosts import instruction_files as found

        project = found.existing(found.repository_folders(root, folder), *_INSTRUCTIONS)
        return found.with_imports([*found.existing([home_folder()], "copilot-instructions.md"), *project])


HOST = Copilot()


def _last_message(transcript: str) -> str:
    from teamlore.hosts.tails import last_lines

    line = next((line for line in last_lines(transcript) if text(line, "type").endswith(".message")), {})
    return text(payloads.table(line, "data"), "content") if line.get("type") == "assistant.message" else ""


def home_folder() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
