"""Cursor, from its documented formats."""

import os
from collections.abc import Mapping

from teamlore.hosts import command_hooks, guests, payloads, speaker, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload, text
from teamlore.hosts.protocol import Companion, Obstacle, Server, Setting

_HOOKS_FILE = ".cursor/hooks.json"
_MCP_FILE = ".cursor/mcp.json"
_EVENTS: Mapping[str, Moment] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "stop": "stop",
    "preCompact": "compact",
    "sessionEnd": "end",
}
_TOOLS: tools.Tools = {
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
# The hook after a tool has no matcher: the first call of any tool is when a prompt's memory can be given.
_MATCHERS = {"preToolUse": tools.matcher(_TOOLS, "edit", "shell", "send")}

NAME = "cursor"
TITLE = "Cursor"
AUTHOR = "cursor"
SETTINGS: tuple[Setting, ...] = (
    Server(_MCP_FILE, ("mcpServers", "teamlore"), {"command": "teamlore", "args": ["mcp"]}),
    Companion(_HOOKS_FILE, ("version",), 1),
    *(command_hooks.bare_hook(_HOOKS_FILE, NAME, event, _MATCHERS.get(event, ""), "timeout") for event in _EVENTS),
)
PERSONAL: Mapping[str, str] = {}
INSTRUCTION_FILES: tuple[str, ...] = ()
SKILL_FOLDERS: tuple[str, ...] = (".agents/skills", ".claude/skills")
TRUST_PROMPTS = (
    "Cursor runs the hooks once you trust this workspace, and will ask you to enable the teamlore MCP server. "
    "Headless, give `cursor-agent` --trust and --approve-mcps."
)
INJECTS: frozenset[Moment] = frozenset(("start", "after_tool"))
NOTIFIES = False
SILENT_AFTER_COMPACTION = True
HAS_TRANSCRIPT_FILES = True


def read_event(name: str, payload: Payload) -> Event | None:
    moment = _EVENTS[payloads.known_event(name, _EVENTS)]
    if guests.is_grok(payload):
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
        return event._replace(message=message, continued=not completed or payloads.number(payload, "loop_count") > 0)
    return tools.with_call(event, _TOOLS.get(text(payload, "tool_name")), payload, "tool_input")


def write_reply(name: str, reply: Reply) -> str:
    moment = _EVENTS[payloads.known_event(name, _EVENTS)]
    reason = payloads.reason(reply, moment)
    if moment == "stop":
        return payloads.document({"followup_message": reason})
    if reason:
        return payloads.document({"permission": "deny", "agent_message": reason, "user_message": reply.notice})
    # Never "allow": whether a tool may run stays with the person's own settings.
    return payloads.document({"additional_context": reply.context if moment in INJECTS else ""})


def loads(file: str, root: str, folder: str) -> bool:
    from teamlore.hosts import instruction_files as found

    home, name = found.split(file, root)
    is_rule = name.startswith(".cursor/rules/") and name.endswith(".mdc")
    return (is_rule or name in ("AGENTS.md", ".cursorrules")) and found.in_line(home, folder or root)


def startup_files(root: str, folder: str) -> list[str]:
    from teamlore.hosts import instruction_files as found

    workspace = folder or root
    rules = found.below(os.path.join(workspace, ".cursor", "rules"), ".mdc")
    always = [path for path in rules if found.header(path, "alwaysApply") == "true"]
    return found.once_each([*found.existing([workspace], "AGENTS.md", "CLAUDE.md", ".cursorrules"), *always])


def reads_agents_md(root: str) -> bool:
    return True


def wanted(root: str) -> bool:
    from teamlore.hosts import config

    return config.any_exists(root, ".cursor", ".cursorrules", "~/.cursor")


def has_personal_server(root: str) -> bool:
    from teamlore.hosts import config

    return bool(config.table(config.load(os.path.expanduser("~"), _MCP_FILE), "mcpServers", "teamlore"))


def obstacles(root: str) -> list[Obstacle]:
    from teamlore.hosts import config

    hooks = config.table(config.load(root, _HOOKS_FILE), "hooks")
    ours = (hook for event in hooks for hook in payloads.items(hooks, event) if command_hooks.calls_us(hook, NAME))
    if any(hook.get("failClosed") is True for hook in ours):
        advice = f'Cursor takes a silent hook for a refusal under "failClosed". Take it off ours in {_HOOKS_FILE}.'
        return [Obstacle(advice)]
    return []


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
