"""OpenCode. It has no command hooks, so a plugin of ours sends its events in the form that Claude Code uses."""

import os
from collections.abc import Mapping

from teamlore.hosts import command_hooks, payloads
from teamlore.hosts.events import Event, Reply
from teamlore.hosts.protocol import Companion, File, Obstacle, Server, Setting
from teamlore.hosts.tools import Tools

_CONFIG = "opencode.json"
_COMMENTED = "opencode.jsonc"
_TOOLS: Tools = {
    "read": "read",
    "write": "edit",
    "edit": "edit",
    "multiedit": "edit",
    "apply_patch": "edit",
    "patch": "edit",
    "bash": "shell",
    "question": "ask",
}

NAME = "opencode"
TITLE = "OpenCode"
AUTHOR = "opencode"
SETTINGS: tuple[Setting, ...] = (
    # OpenCode rewrites a file that names no schema.
    Companion(_CONFIG, ("$schema",), "https://opencode.ai/config.json", required=False),
    Server(
        _CONFIG,
        ("mcp", "teamlore"),
        {"type": "local", "command": ["teamlore", "mcp"]},
        "opencode mcp add",
        other_name=_COMMENTED,
    ),
    File(".opencode/plugins/teamlore.js", "opencode-plugin.js"),
)
PERSONAL: Mapping[str, str] = {}
INSTRUCTION_FILES: tuple[str, ...] = ()
SKILL_FOLDERS: tuple[str, ...] = (".agents/skills", ".claude/skills")
TRUST_PROMPTS = (
    "OpenCode asks nothing, but with any plugin it first fetches a package from npm. "
    "Offline, that stalls its start: set npm_config_offline=true."
)
INJECTS = command_hooks.INJECTS
NOTIFIES = True
SILENT_AFTER_COMPACTION = False
HAS_TRANSCRIPT_FILES = False


def read_event(name: str, payload: payloads.Payload) -> Event | None:
    moment = command_hooks.EVENTS[payloads.known_event(name, command_hooks.EVENTS)]
    event = command_hooks.read_event(moment, payload, _TOOLS)
    return event._replace(prompt=_unquoted(event.prompt))


def write_reply(name: str, reply: Reply) -> str:
    moment = command_hooks.EVENTS[payloads.known_event(name, command_hooks.EVENTS)]
    refusal = payloads.reason(reply, moment)
    context = reply.context if moment in INJECTS and not refusal else ""
    return payloads.document({"context": context, "notice": reply.notice, "refusal": refusal})


def loads(file: str, root: str, folder: str) -> bool:
    from teamlore.hosts import instruction_files as found

    home, _ = found.split(file, root)
    nested = found.existing([home], "AGENTS.md", "CLAUDE.md")[:1] if found.in_line(home, folder or root) else []
    return found.among(file, root, nested) or found.among(file, root, startup_files(root, folder))


def startup_files(root: str, folder: str) -> list[str]:
    from teamlore.hosts import instruction_files as found

    folders = found.repository_folders(root, folder)
    user = found.existing([_home()], "AGENTS.md") or found.existing([os.path.expanduser("~/.claude")], "CLAUDE.md")
    project = found.existing(folders, "AGENTS.md") or found.existing(folders, "CLAUDE.md")
    listed = [
        path
        for file in found.existing([_home(), *folders], _CONFIG, _COMMENTED)
        for pattern in payloads.items(found.settings(file, "instructions"), "instructions")
        if isinstance(pattern, str)
        for path in found.matching(folders, pattern)
    ]
    return found.once_each([*user, *project, *listed])


def reads_agents_md(root: str) -> bool:
    return True


def wanted(root: str) -> bool:
    from teamlore.hosts import config

    return config.any_exists(root, ".opencode", _CONFIG, _COMMENTED, _home())


def has_personal_server(root: str) -> bool:
    from teamlore.hosts import config

    return any(config.table(config.load(path), "mcp", "teamlore") for path in _configs(_home()))


def obstacles(root: str) -> list[Obstacle]:
    from teamlore.hosts import config

    servers = {path: config.table(config.load(path), "mcp", "teamlore") for path in _configs(root, _home())}
    found = []
    switch = next((path for path, server in servers.items() if "enabled" in server), None)
    if switch and servers[switch]["enabled"] is False:
        found.append(f'The teamlore MCP server is turned off. Remove its "enabled" from {switch}.')
    for variable in ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"):
        if os.environ.get(variable, "").lower() in ("1", "true"):
            found.append(f"{variable} keeps OpenCode from loading the teamlore plugin. Unset it.")
    return [Obstacle(advice) for advice in found]


def _unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around an argument that has a space in it."""
    inner = prompt[1:-1]
    if prompt[:1] == prompt[-1:] == '"' and " " in inner and '"' not in inner.replace('\\"', ""):
        return inner.replace('\\"', '"')
    return prompt


def _configs(*folders: str) -> list[str]:
    return [os.path.join(folder, name) for folder in folders for name in (_COMMENTED, _CONFIG)]


def _home() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "opencode")
