"""Claude Code."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from teamlore.hosts import command_hooks, guests, payloads
from teamlore.hosts.events import Event
from teamlore.hosts.protocol import Item, Obstacle, Server, Setting
from teamlore.hosts.tools import Tools
from teamlore.records.actor import AGENT_SHELL

_SHARED = ".claude/settings.json"
_LOCAL = ".claude/settings.local.json"
_SCHEDULES = ".claude/scheduled_tasks.json"
_TOOLS: Tools = {
    "Read": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "NotebookEdit": "edit",
    "Bash": "shell",
    "PowerShell": "shell",
    "AskUserQuestion": "ask",
    "CronCreate": "send",
    "ScheduleWakeup": "send",
}

NAME = "claude"
TITLE = "Claude Code"
AUTHOR = "claude-code"
SETTINGS: tuple[Setting, ...] = (
    Server(
        ".mcp.json",
        ("mcpServers", "teamlore"),
        # Without alwaysLoad the model has to search for the tools before it can call one.
        {"command": "teamlore", "args": ["mcp"], "alwaysLoad": True},
        "claude mcp add --scope local teamlore -- teamlore mcp",
    ),
    *command_hooks.hooks(_SHARED, NAME, _TOOLS),
    Item(_SHARED, ("permissions", "allow"), "mcp__teamlore"),
)
PERSONAL: Mapping[str, str] = {_SHARED: _LOCAL, "CLAUDE.md": "CLAUDE.local.md"}
INSTRUCTION_FILES: tuple[str, ...] = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
SKILL_FOLDERS: tuple[str, ...] = (".claude/skills",)
TRUST_PROMPTS = (
    "Claude Code will ask whether to trust this folder, then whether to use the teamlore MCP server. "
    "Both default to no: say yes. Start it in this folder, since it skips the hooks in a subfolder."
)
INJECTS = command_hooks.INJECTS
NOTIFIES = True
SILENT_AFTER_COMPACTION = False
HAS_TRANSCRIPT_FILES = True

write_reply = command_hooks.write_reply


def read_event(name: str, payload: payloads.Payload) -> Event | None:
    moment = command_hooks.EVENTS[payloads.known_event(name, command_hooks.EVENTS)]
    if guests.is_cursor(payload) or guests.is_grok(payload) or guests.is_wired_copilot(payload):
        return None
    event = command_hooks.read_event(moment, payload, _TOOLS)
    if moment == "start":
        _mark_shell()
    if moment in ("start", "prompt", "stop"):
        return event._replace(scheduled=_scheduled(payload))
    return event


def loads(file: str, root: str, folder: str) -> bool:
    from teamlore.hosts import instruction_files as found

    home, name = found.split(file, root)
    if not found.in_line(home, folder or root):
        return False
    if name.startswith(".claude/rules/"):
        return True
    own = found.existing([home], *INSTRUCTION_FILES)
    if not own and not _own_files(folder or root):
        own = found.existing([home], "AGENTS.md")
    return found.among(file, root, found.with_imports(own))


def startup_files(root: str, folder: str) -> list[str]:
    from teamlore.hosts import instruction_files as found

    folders = found.folders_down_to(folder or root)
    homes = [_home(), *(os.path.join(each, ".claude") for each in folders)]
    rules = [path for home in homes for path in found.below(os.path.join(home, "rules"), ".md")]
    return found.with_imports(
        [
            *found.existing([_home()], "CLAUDE.md"),
            *(_own_files(folder or root) or found.existing(folders, "AGENTS.md")),
            *(path for path in rules if found.header(path, "paths") is None),
        ]
    )


def reads_agents_md(root: str) -> bool:
    return not _own_files(root)


def wanted(root: str) -> bool:
    return True


def has_personal_server(root: str) -> bool:
    from teamlore.hosts import config

    state = _state()
    projects = config.entries_for(config.table(state, "projects"), config.project_folders(root))
    return any(config.table(scope, "mcpServers", "teamlore") for scope in (state, *projects))


def has_plugin(root: str) -> bool:
    """Whether the plugin in this project's `plugin/` folder is turned on for `root`."""
    from teamlore.hosts import config

    layers = (config.load(_home(), "settings.json"), config.load(root, _SHARED), config.load(root, _LOCAL))
    plugins = {name: on for layer in layers for name, on in config.table(layer, "enabledPlugins").items()}
    return any(on is True for name, on in plugins.items() if name.startswith("teamlore@"))


def obstacles(root: str) -> list[Obstacle]:
    from teamlore.hosts import config

    paths = [os.path.join(root, _LOCAL), os.path.join(root, _SHARED), os.path.join(_home(), "settings.json")]
    layers = {os.path.normpath(path): config.load(path) for path in paths}
    state, folders = _state(), config.project_folders(root)
    known = config.table(state, "projects")
    scopes = [*layers.values(), *config.entries_for(known, folders)]
    found = [
        Obstacle(f"Claude Code skips {file}: it is not plain JSON. Remove its comments and trailing commas.")
        for file in (_SHARED, _LOCAL)
        if config.is_loose_json(os.path.join(root, file))
    ]

    switch = next((path for path, layer in layers.items() if "disableAllHooks" in layer), None)
    if switch and layers[switch]["disableAllHooks"] is True:
        found.append(Obstacle(f'Hooks are turned off. Remove "disableAllHooks" from {switch}.'))

    refusals = ("disabledMcpjsonServers", "disabledMcpServers")
    if any(config.lists(scope, key, "teamlore") for scope in scopes for key in refusals):
        advice = (
            "The teamlore MCP server was declined or turned off. Enable it with /mcp, or take it out of "
            f'"disabledMcpjsonServers" in {_LOCAL} and approve it at the next start.'
        )
        found.append(Obstacle(advice))
    elif state and not has_personal_server(root) and not any(map(_approves_server, scopes)):
        advice = "The teamlore MCP server is not approved yet. Start `claude` here and approve it."
        found.append(Obstacle(advice, asks=True))

    if state and not any(p.get("hasTrustDialogAccepted") for p in config.entries_for(known, folders)):
        advice = "This folder is not trusted yet. Start `claude` here and say yes."
        found.insert(0, Obstacle(advice, asks=True))
    return found


def _scheduled(payload: payloads.Payload) -> tuple[str, ...]:
    """A stop lists the schedules that end with the conversation. Those that outlast it are only in a file."""
    jobs = payloads.items(payload, "session_crons")
    project = os.environ.get("CLAUDE_PROJECT_DIR") or payloads.text(payload, "cwd")
    with suppress(OSError, ValueError), open(os.path.join(project, _SCHEDULES), encoding="utf-8-sig") as file:
        jobs = [*jobs, *payloads.items(payloads.table({"saved": file.read()}, "saved"), "tasks")]
    return tuple(payloads.text(job, "prompt") for job in jobs if isinstance(job, dict))


def _mark_shell() -> None:
    """Claude Code overwrites its variables for a hook, so only one of ours shows that an agent started it."""
    if path := os.environ.get("CLAUDE_ENV_FILE"):
        with suppress(OSError), open(path, "a", encoding="utf-8", newline="\n") as file:
            file.write(f"export {AGENT_SHELL}=1\n")


def _approves_server(scope: dict[str, Any]) -> bool:
    from teamlore.hosts import config

    everything = scope.get("enableAllProjectMcpServers") is True
    return everything or config.lists(scope, "enabledMcpjsonServers", "teamlore")


def _state() -> dict[str, Any]:
    from teamlore.hosts import config

    return config.load(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")


def _own_files(folder: str) -> list[str]:
    """The files, from the top down, that Claude reads in place of AGENTS.md. The user-level one is not among them."""
    from teamlore.hosts import instruction_files as found

    user = os.path.realpath(os.path.expanduser("~/.claude/CLAUDE.md"))
    paths = found.existing(found.folders_down_to(folder), *INSTRUCTION_FILES)
    return [path for path in paths if os.path.realpath(path) != user]


def _home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
