"""GitHub Copilot CLI, from its documented formats."""

import os
from collections.abc import Mapping

from teamlore.hosts import command_hooks, payloads, speaker, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.guests import COPILOT_HOOKS
from teamlore.hosts.payloads import Payload, text
from teamlore.hosts.protocol import Companion, Obstacle, Server, Setting

_EVENTS: Mapping[str, Moment] = {
    "sessionStart": "start",
    "subagentStart": "subagent",
    "userPromptSubmitted": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "agentStop": "stop",
    "preCompact": "compact",
    "sessionEnd": "end",
}
_TOOLS: tools.Tools = {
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
# The hook after a tool has no matcher: the first call of any tool is when a prompt's memory can be given.
_MATCHERS = {"preToolUse": tools.matcher(_TOOLS, "edit", "shell", "ask", "send")}
_INSTRUCTIONS = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")

NAME = "copilot"
TITLE = "GitHub Copilot CLI"
AUTHOR = "copilot"
SETTINGS: tuple[Setting, ...] = (
    Server(".github/mcp.json", ("mcpServers", "teamlore"), {"command": "teamlore", "args": ["mcp"], "tools": ["*"]}),
    Companion(COPILOT_HOOKS, ("version",), 1),
    *(command_hooks.bare_hook(COPILOT_HOOKS, NAME, event, _MATCHERS.get(event, ""), "timeoutSec") for event in _EVENTS),
)
PERSONAL: Mapping[str, str] = {}
INSTRUCTION_FILES: tuple[str, ...] = ()
SKILL_FOLDERS: tuple[str, ...] = (".agents/skills",)
TRUST_PROMPTS = (
    "Copilot will ask whether to trust this folder: say yes. Until then `copilot -p` needs "
    "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true and GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=true."
)
INJECTS: frozenset[Moment] = frozenset(("start", "subagent", "after_tool"))
NOTIFIES = False
SILENT_AFTER_COMPACTION = True
HAS_TRANSCRIPT_FILES = True


def read_event(name: str, payload: Payload) -> Event | None:
    moment = _EVENTS[payloads.known_event(name, _EVENTS)]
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
    use = _TOOLS.get(text(payload, "toolName"))
    if use == "edit" and text(payloads.table(payload, "toolArgs"), "command") == "view":
        use = "read"
    result = text(payloads.table(payload, "toolResult"), "textResultForLlm")
    answer = result.removeprefix("User selected: ").removeprefix("User responded: ")
    return tools.with_call(event, use, payload, "toolArgs", answers=[answer])


def write_reply(name: str, reply: Reply) -> str:
    moment = _EVENTS[payloads.known_event(name, _EVENTS)]
    reason = payloads.reason(reply, moment)
    if reason and moment == "stop":
        return payloads.document({"decision": "block", "reason": reason})
    if reason:
        return payloads.document({"permissionDecision": "deny", "permissionDecisionReason": reason})
    return payloads.document({"additionalContext": reply.context if moment in INJECTS else ""})


def loads(file: str, root: str, folder: str) -> bool:
    from teamlore.hosts import instruction_files as found

    scoped = file.startswith(".github/instructions/") and file.endswith(".instructions.md")
    return scoped or found.among(file, root, startup_files(root, folder))


def startup_files(root: str, folder: str) -> list[str]:
    from teamlore.hosts import instruction_files as found

    project = found.existing(found.repository_folders(root, folder), *_INSTRUCTIONS)
    return found.with_imports([*found.existing([_home()], "copilot-instructions.md"), *project])


def reads_agents_md(root: str) -> bool:
    return True


def wanted(root: str) -> bool:
    from teamlore.hosts import config

    names = ("copilot-instructions.md", "copilot", "instructions", "mcp.json")
    return config.any_exists(root, *(f".github/{name}" for name in names), _home())


def has_personal_server(root: str) -> bool:
    from teamlore.hosts import config

    return bool(config.table(config.load(_home(), "mcp-config.json"), "mcpServers", "teamlore"))


def obstacles(root: str) -> list[Obstacle]:
    from teamlore.hosts import config

    files = [COPILOT_HOOKS, ".github/copilot/settings.json", ".github/copilot/settings.local.json"]
    found = [
        f'Hooks are turned off. Remove "disableAllHooks" from {file}.'
        for file in (*files, os.path.join(_home(), "settings.json"))
        if config.load(root, file).get("disableAllHooks") is True
    ]
    if config.is_loose_json(os.path.join(root, COPILOT_HOOKS)):
        found.append(f"Copilot skips {COPILOT_HOOKS}: it is not plain JSON. Remove its comments and trailing commas.")
    return [Obstacle(advice) for advice in found]


def _last_message(transcript: str) -> str:
    from teamlore.hosts.tails import last_lines

    line = next((line for line in last_lines(transcript) if text(line, "type").endswith(".message")), {})
    return text(payloads.table(line, "data"), "content") if line.get("type") == "assistant.message" else ""


def _home() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
