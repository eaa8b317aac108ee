"""xAI's Grok CLI, from its documented formats."""

import os
from collections.abc import Mapping

from teamlore.hosts import command_hooks, payloads, speaker, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, text
from teamlore.hosts.protocol import Obstacle, Server, Setting

_CONFIG = ".grok/config.toml"
_HOOKS_FILE = ".grok/hooks/teamlore.json"
_EVENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "PreCompact": "compact",
    "PostCompact": "start",
    "SessionEnd": "end",
}
_TOOLS: tools.Tools = {
    "read_file": "read",
    "search_replace": "edit",
    "write": "edit",
    "write_file": "edit",
    "run_terminal_command": "shell",
    "ask_user_question": "ask",
}
# The hook after a tool has no matcher: the first call of any tool is when memory can be given.
_MATCHERS = {"PreToolUse": tools.matcher(_TOOLS, "edit", "shell", "ask")}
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

NAME = "grok"
TITLE = "Grok CLI"
AUTHOR = "grok"
SETTINGS: tuple[Setting, ...] = (
    Server(_CONFIG, ("mcp_servers", "teamlore"), {"command": "teamlore", "args": ["mcp"]}),
    *(command_hooks.hook(_HOOKS_FILE, NAME, event, _MATCHERS.get(event, "")) for event in _EVENTS),
)
PERSONAL: Mapping[str, str] = {}
INSTRUCTION_FILES: tuple[str, ...] = ()
SKILL_FOLDERS: tuple[str, ...] = (".claude/skills",)
TRUST_PROMPTS = (
    "Grok skips the hooks and the teamlore server until you run /hooks-trust here, or start it with --trust."
)
INJECTS: frozenset[Moment] = frozenset(("after_tool",))
NOTIFIES = False
SILENT_AFTER_COMPACTION = False
HAS_TRANSCRIPT_FILES = True


def read_event(name: str, payload: Payload) -> Event | None:
    known = payloads.known_event(name, _EVENTS)
    event = Event(
        _EVENTS[known],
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
        return event._replace(prompt=speaker.words(prompt), automatic=text(payload, "promptId").startswith(_WAKE_UPS))
    if event.moment == "stop":
        # Grok stops once more as it shuts down, with no turn left to continue.
        if text(payload, "reason") not in ("", "end_turn"):
            return None
        message = text(payload, "lastAssistantMessage")
        return event._replace(message=message, continued=payload.get("stopHookActive") is True)
    answers = payloads.table(payload, "toolResult").get("answers")
    return tools.with_call(event, _TOOLS.get(text(payload, "toolName")), payload, "toolInput", answers=answers)


def write_reply(name: str, reply: Reply) -> str:
    event = payloads.known_event(name, _EVENTS)
    moment = _EVENTS[event]
    if reason := payloads.reason(reply, moment):
        return payloads.document({"decision": "block" if moment == "stop" else "deny", "reason": reason})
    if reply.context and moment in INJECTS:
        return payloads.document({"hookSpecificOutput": {"hookEventName": event, "additionalContext": reply.context}})
    return ""


def loads(file: str, root: str, folder: str) -> bool:
    from teamlore.hosts import instruction_files as found

    return found.among(file, root, startup_files(root, folder))


def startup_files(root: str, folder: str) -> list[str]:
    from teamlore.hosts import instruction_files as found

    folders = found.repository_folders(root, folder)
    homes = [_home(), *(os.path.join(each, ".grok") for each in folders)]
    rules = [path for home in homes for path in found.below(os.path.join(home, "rules"), ".md")]
    return found.once_each([*found.existing([_home(), *folders], *_INSTRUCTIONS), *rules])


def reads_agents_md(root: str) -> bool:
    return True


def wanted(root: str) -> bool:
    from teamlore.hosts import config

    return config.any_exists(root, ".grok", _home())


def has_personal_server(root: str) -> bool:
    from teamlore.hosts import config

    return bool(config.table(config.load(_home(), "config.toml"), "mcp_servers", "teamlore"))


def obstacles(root: str) -> list[Obstacle]:
    from teamlore.hosts import config

    found = []
    if config.is_loose_json(os.path.join(root, _HOOKS_FILE), utf8_only=True):
        advice = f"Grok skips {_HOOKS_FILE}: it is not plain JSON. Remove any byte-order mark or comments."
        found.append(Obstacle(advice))
    gate = config.table(config.load(_home(), "config.toml"), "folder_trust")
    gated = gate.get("enabled") is not False and os.environ.get("GROK_FOLDER_TRUST") != "0"
    # The layout of this file is not documented, so only its absence tells us anything.
    if gated and os.path.isdir(_home()) and not os.path.exists(os.path.join(_home(), "trusted_folders.toml")):
        found.append(Obstacle("This folder is not trusted yet. Start `grok` here and run /hooks-trust.", asks=True))
    return found


def _transcript(event: Event, named: str) -> str:
    """Grok names the log of what it has displayed, if anything. The conversation is in a file beside that."""
    from urllib.parse import quote

    usual = os.path.join(_home(), "sessions", quote(event.folder, safe="", errors="replace"), event.session)
    path = os.path.join(os.path.dirname(named) or usual, "chat_history.jsonl")
    return path if os.path.isfile(path) else ""


def _home() -> str:
    return os.environ.get("GROK_HOME") or os.path.expanduser("~/.grok")
