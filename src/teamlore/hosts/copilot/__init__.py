"""GitHub Copilot CLI."""

import os
import time
from collections.abc import Mapping

from teamlore.hints import Any
from teamlore.hosts import instruction_files as found
from teamlore.hosts import payloads, speaker, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, table, text
from teamlore.hosts.protocol import Host
from teamlore.hosts.tails import last_lines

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
    "powershell": "powershell",
    "ask_user": "ask",
    "task": "send",
    "manage_schedule": "send",
}
# What it calls them when it runs Claude Code's hooks.
_AS_CLAUDES: tools.Tools = {"Read": "read", "Write": "edit", "Edit": "edit", "Bash": "shell", "AskUserQuestion": "ask"}
_FLUSH_SECONDS = 1.5
_INSTRUCTIONS = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")


class Copilot(Host):
    NAME = "copilot"
    TITLE = "GitHub Copilot CLI"
    HOME = ("~/.copilot",)
    SERVER_FILES = ("mcp-config.json",)
    HOME_VARIABLES = ("COPILOT_HOME",)
    SIGNS = (".github/copilot-instructions.md", ".github/copilot", ".github/instructions", ".github/mcp.json", "~/")
    EVENTS, TOOLS = EVENTS, {**TOOLS, **_AS_CLAUDES}
    HOOK_SHELL = "bash"
    DROPS_SERVER_INSTRUCTIONS = True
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
        return bool(found.existing(found.folders_down_to(text(payload, "cwd") or "."), HOOKS_FILE))

    def borrows(self, payload: Payload) -> bool:
        return "timestamp" in payload and "COPILOT_CLI" in os.environ and not self.sent(payload)

    def amend(self, event: Event, name: str, payload: Payload) -> Event:
        event = event._replace(session=text(payload, "parentAgentId", "parent_agent_id") or event.session)
        if event.moment == "subagent" and not event.subagent:
            # Before it gave a sub-agent an id, two could share a name.
            return event._replace(subagent=f"{text(payload, 'agentName')}-{payloads.number(payload, 'timestamp')}")
        if event.moment == "prompt" and event.subagent:
            # What we gave the sub-agent at its start comes before its prompt.
            return event._replace(prompt=speaker.words(text(payload, "prompt").rpartition(speaker.REFUSAL_CLOSING)[2]))
        if event.moment == "prompt":
            return event._replace(automatic=_was_sent_back(event))
        if event.moment == "stop":
            if not event.subagent and text(payload, "stopReason", "stop_reason"):
                _wait_for(event.transcript, name)
            return event._replace(message=_last_message(event.transcript))
        use = self.TOOLS.get(text(payload, "toolName", "tool_name"))
        arguments = table(payload, "toolArgs", "tool_input")
        if use == "edit" and text(arguments, "command") == "view":
            return tools.with_call(event._replace(edits=()), "read", payload, "toolArgs", "tool_input")
        if use == "ask":
            from teamlore.hosts.copilot import forms

            result = text(table(payload, "toolResult", "tool_result"), "textResultForLlm", "text_result_for_llm")
            return event._replace(questions=forms.questions(arguments, result))
        return event

    def answer(self, event: str, reply: Reply) -> dict[str, Any]:
        if not reply.refusal:
            return {"additionalContext": reply.context}
        if event == "agentStop":
            return {"decision": "block", "reason": reply.refusal}
        return {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}

    def loads(self, file: str, root: str, folder: str) -> bool:
        scoped = file.startswith(".github/instructions/") and file.endswith(".instructions.md")
        home, name = found.split(file, root)
        nested = name == "AGENTS.md" and found.in_line(home, folder)
        return scoped or nested or super().loads(file, root, folder)

    def startup_files(self, folder: str) -> list[str]:
        project = found.existing(found.repository_folders(folder), *_INSTRUCTIONS)
        return found.with_imports([*found.existing([self.home()], "copilot-instructions.md"), *project])


HOST = Copilot()


def _wait_for(transcript: str, event: str) -> None:
    """Copilot writes its transcript a moment late. That is up to date once it tells of the hook that is running."""
    deadline = time.monotonic() + _FLUSH_SECONDS
    while time.monotonic() < deadline:
        if text(table(next(last_lines(transcript, b'"hook.start"'), {}), "data"), "hookType") == event:
            return
        time.sleep(0.01)


def _last_message(transcript: str) -> str:
    line = next((each for each in last_lines(transcript, b'.message"') if text(each, "type").endswith(".message")), {})
    return text(table(line, "data"), "content") if line.get("type") == "assistant.message" else ""


def _was_sent_back(event: Event) -> bool:
    """Whether the prompt is the reason for which a hook, whoever's it is, has just kept the agent from stopping."""
    transcript = HOST.home("session-state", event.session, "events.jsonl")
    if any(last_lines(transcript, b'"agentStop"')):
        _wait_for(transcript, "userPromptSubmitted")
    for line in last_lines(transcript, b'"agentStop"', b'"user.message"'):
        if line.get("type") == "user.message":
            return False
        reason = text(table(table(line, "data"), "output"), "reason").strip()
        if reason and reason in event.prompt:
            return True
    return False
