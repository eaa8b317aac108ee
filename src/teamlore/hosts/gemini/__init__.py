"""Gemini CLI."""

import os
from collections.abc import Mapping
from typing import Any

from teamlore.hosts import command_hooks, payloads, tools
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.protocol import Obstacle, Server, Setting

_SETTINGS = ".gemini/settings.json"
# Not PreCompress: it fires before every request, and nothing tells that a compression really happened.
_EVENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}
_TOOLS: tools.Tools = {
    "read_file": "read",
    "read_many_files": "read",
    "write_file": "edit",
    "replace": "edit",
    "run_shell_command": "shell",
    "ask_user": "ask",
}
_MATCHERS = {
    "BeforeTool": f"^({tools.matcher(_TOOLS, 'edit', 'shell', 'ask')})$",
    "AfterTool": f"^({tools.matcher(_TOOLS)})$",
}

NAME = "gemini"
TITLE = "Gemini CLI"
AUTHOR = "gemini"
SETTINGS: tuple[Setting, ...] = (
    Server(
        _SETTINGS,
        ("mcpServers", "teamlore"),
        # Without `trust`, a headless run hides the tools.
        {"command": "teamlore", "args": ["mcp"], "trust": True},
        "gemini mcp add --scope user --trust teamlore teamlore mcp",
    ),
    *(
        command_hooks.hook(
            _SETTINGS,
            NAME,
            event,
            _MATCHERS.get(event, ""),
            command_hooks.TIMEOUT_SECONDS * 1000,
            command_hooks.POWERSHELL_SAFE,
        )
        for event in _EVENTS
    ),
)
PERSONAL: Mapping[str, str] = {}
INSTRUCTION_FILES: tuple[str, ...] = ("GEMINI.md",)
SKILL_FOLDERS: tuple[str, ...] = (".agents/skills",)
TRUST_PROMPTS = (
    "Gemini CLI will ask whether to trust this folder: say yes. Start it in this folder, and without "
    "--skip-trust, or it skips the hooks and the teamlore server."
)
# Not at the start: Gemini joins that text to the first prompt, and drops both when the session is resumed.
INJECTS: frozenset[Moment] = frozenset(("prompt", "after_tool"))
NOTIFIES = True
SILENT_AFTER_COMPACTION = False
HAS_TRANSCRIPT_FILES = True


def read_event(name: str, payload: payloads.Payload) -> Event | None:
    return command_hooks.read_event(_EVENTS[payloads.known_event(name, _EVENTS)], payload, _TOOLS)


def write_reply(name: str, reply: Reply) -> str:
    event = payloads.known_event(name, _EVENTS)
    moment = _EVENTS[event]
    answer: dict[str, Any] = {}
    if reason := payloads.reason(reply, moment):
        answer = {"decision": "deny", "reason": reason}
    elif reply.context and moment in INJECTS:
        answer = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": reply.context}}
    return payloads.document({**answer, "systemMessage": reply.notice})


def loads(file: str, root: str, folder: str) -> bool:
    from teamlore.hosts import instruction_files as found

    home, _ = found.split(file, root)
    own = found.existing([home], *_context_names(folder or root))
    return found.in_line(home, folder or root) and found.among(file, root, found.with_imports(own))


def startup_files(root: str, folder: str) -> list[str]:
    from teamlore.hosts import instruction_files as found

    folders = [_home(), *found.repository_folders(root, folder)]
    return found.with_imports(found.existing(folders, *_context_names(folder or root)))


def reads_agents_md(root: str) -> bool:
    return "AGENTS.md" in _context_names(root, shared=True)


def wanted(root: str) -> bool:
    from teamlore.hosts import config

    return config.any_exists(root, ".gemini", "GEMINI.md", os.path.join(_home(), "settings.json"))


def has_personal_server(root: str) -> bool:
    from teamlore.hosts import config

    return bool(config.table(config.load(_home(), "settings.json"), "mcpServers", "teamlore"))


def obstacles(root: str) -> list[Obstacle]:
    from teamlore.hosts import config

    user = os.path.join(_home(), "settings.json")
    layers = {_SETTINGS: config.load(root, _SETTINGS), user: config.load(user)}
    found = []
    gated = config.table(layers[user], "security", "folderTrust").get("enabled") is not False
    if os.path.isdir(_home()) and gated and not _is_trusted(root):
        found.append(Obstacle("This folder is not trusted yet. Start `gemini` here and trust it.", asks=True))
    switch = next((file for file, layer in layers.items() if "enabled" in config.table(layer, "hooksConfig")), None)
    if switch and layers[switch]["hooksConfig"]["enabled"] is False:
        found.append(Obstacle(f'Hooks are turned off. Remove "enabled" from "hooksConfig" in {switch}.'))
    for file, layer in layers.items():
        disabled = payloads.items(config.table(layer, "hooksConfig"), "disabled")
        if any(command_hooks.calls_us({"command": command}, NAME) for command in disabled):
            found.append(Obstacle(f"A teamlore hook is disabled in {file}. Enable it with /hooks."))
        servers = config.table(layer, "mcp")
        unlisted = bool(servers.get("allowed")) and not config.lists(servers, "allowed", "teamlore")
        if unlisted or config.lists(servers, "excluded", "teamlore"):
            found.append(Obstacle(f'The teamlore MCP server is kept out by "mcp" in {file}. Allow it there.'))
    return found


def _is_trusted(root: str) -> bool:
    """The rule for the nearest folder decides."""
    from teamlore.hosts import config, instruction_files

    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    rules = config.load(_home(), "trustedFolders.json")
    for folder in reversed(instruction_files.folders_down_to(root)):
        for path, level in rules.items():
            if config.same_path(os.path.dirname(path) if level == "TRUST_PARENT" else path, folder):
                return bool(level != "DO_NOT_TRUST")
    return False


def _context_names(folder: str, *, shared: bool = False) -> list[str]:
    """The names that Gemini reads instructions from. With `shared`, only those that hold for every teammate."""
    from teamlore.hosts.instruction_files import settings

    files = [os.path.join(folder, _SETTINGS), *([] if shared else [os.path.join(_home(), "settings.json")])]
    values = (payloads.table(settings(file, "fileName"), "context").get("fileName") for file in files)
    named: Any = next(filter(None, values), [])
    return [*(name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str)), "GEMINI.md"]


def _home() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
