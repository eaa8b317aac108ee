"""xAI's Grok CLI, from its documented formats."""

import os
from collections.abc import Mapping

from teamlore.hosts import payloads, speaker, tools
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

    def read_event(self, name: str, payload: Payload) -> Event | None:
        known = payloads.known_event(name, EVENTS)
        event = Event(
            EVENTS[known],
            session=text(payload, "sessionId", "session_id"),
            folder=text(payload, "cwd", "workspaceRoot"),
            subagent=text(payload, "subagentType"),
        )
        if event.moment in ("stop", "compact", "end"):
            event = event._replace(transcript=_transcript(event, text(payload, "transcriptPath")))
        if event.moment == "start":
            source = "resume" if text(payload, "source") in ("load", "resume") else "startup"
            return event._replace(source="compact" if known == "PostCompact" else source)
        if event.moment == "prompt":
            prompt = text(payload, "prompt").strip().removeprefix("<user_query>").removesuffix("</user_query>")
            return event._replace(
                prompt=speaker.words(prompt), automatic=text(payload, "promptId").startswith(_WAKE_UPS)
            )
        if event.moment == "stop":
            # Grok stops once more as it shuts down, with no turn left to continue.
            if text(payload, "reason") not in ("", "end_turn"):
                return None
            message = text(payload, "lastAssistantMessage")
            return event._replace(message=message, continued=payload.get("stopHookActive") is True)
        answers = payloads.table(payload, "toolResult").get("answers")
        return tools.with_call(event, TOOLS.get(text(payload, "toolName")), payload, "toolInput", answers=answers)

    def write_reply(self, name: str, reply: Reply) -> str:
        event = payloads.known_event(name, EVENTS)
        moment = EVENTS[event]
        if reason := payloads.reason(reply, moment):
            return payloads.document({"decision": "block" if moment == "stop" else "deny", "reason": reason})
        if reply.context and moment in self.INJECTS:
            return payloads.document(
                {"hookSpecificOutput": {"hookEventName": event, "additionalContext": reply.context}}
            )
        return ""

    def startup_files(self, root: str, folder: str) -> list[str]:
        from teamlore.hosts import instruction_files as found

        folders = found.repository_folders(root, folder)
        homes = [home_folder(), *(os.path.join(each, ".grok") for each in folders)]
        rules = [path for home in homes for path in found.below(os.path.join(home, "rules"), ".md")]
        return found.once_each([*found.existing([home_folder(), *folders], *_INSTRUCTIONS), *rules])


HOST = Grok()


def _transcript(event: Event, named: str) -> str:
    """Grok names the log of what it has displayed, if anything. The conversation is in a file beside that."""
    from urllib.parse import quote

    usual = os.path.join(home_folder(), "sessions", quote(event.folder, safe="", errors="replace"), event.session)
    path = os.path.join(os.path.dirname(named) or usual, "chat_history.jsonl")
    return path if os.path.isfile(path) else ""


def home_folder() -> str:
    return os.environ.get("GROK_HOME") or os.path.expanduser("~/.grok")
