"""What connects Cursor to teamlore, and what can keep the two apart."""

import os

from teamlore.hosts import config, hook_settings, payloads, tools
from teamlore.hosts.cursor import EVENTS, HOST, TOOLS
from teamlore.hosts.settings import Companion, Obstacle, Server, Setting

_HOOKS_FILE = ".cursor/hooks.json"
_MCP_FILE = ".cursor/mcp.json"
# The hook after a tool has no matcher: the first call of any tool is when a prompt's memory can be given.
_MATCHERS = {"preToolUse": tools.matcher(TOOLS, "edit", "shell", "send")}

SETTINGS: tuple[Setting, ...] = (
    Server(_MCP_FILE, ("mcpServers", "teamlore"), {"command": "teamlore", "args": ["mcp"]}),
    Companion(_HOOKS_FILE, ("version",), 1),
    *(hook_settings.bare_hook(_HOOKS_FILE, HOST.NAME, event, _MATCHERS.get(event, ""), "timeout") for event in EVENTS),
)
TRUST_PROMPTS = (
    "Cursor runs the hooks once you trust this workspace, and will ask you to enable the teamlore MCP server. "
    "Headless, give `cursor-agent` --trust and --approve-mcps."
)


def wanted(root: str) -> bool:
    return config.any_exists(root, ".cursor", ".cursorrules", "~/.cursor")


def has_personal_server(root: str) -> bool:
    return bool(config.table(config.load(os.path.expanduser("~"), _MCP_FILE), "mcpServers", "teamlore"))


def obstacles(root: str) -> list[Obstacle]:
    hooks = config.table(config.load(root, _HOOKS_FILE), "hooks")
    ours = (hook for event in hooks for hook in payloads.items(hooks, event) if hook_settings.calls_us(hook, HOST.NAME))
    if any(hook.get("failClosed") is True for hook in ours):
        advice = f'Cursor takes a silent hook for a refusal under "failClosed". Take it off ours in {_HOOKS_FILE}.'
        return [Obstacle(advice)]
    return []
