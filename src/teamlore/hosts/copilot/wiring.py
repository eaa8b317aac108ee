"""What connects GitHub Copilot CLI to teamlore, and what can keep the two apart."""

import os

from teamlore.hosts import config, hook_settings, tools
from teamlore.hosts.copilot import EVENTS, HOOKS_FILE, HOST, TOOLS, home_folder
from teamlore.hosts.settings import Companion, Obstacle, Server, Setting

# The hook after a tool has no matcher: the first call of any tool is when a prompt's memory can be given.
_MATCHERS = {"preToolUse": tools.matcher(TOOLS, "edit", "shell", "ask", "send")}

SETTINGS: tuple[Setting, ...] = (
    Server(".github/mcp.json", ("mcpServers", "teamlore"), {"command": "teamlore", "args": ["mcp"], "tools": ["*"]}),
    Companion(HOOKS_FILE, ("version",), 1),
    *(
        hook_settings.bare_hook(HOOKS_FILE, HOST.NAME, event, _MATCHERS.get(event, ""), "timeoutSec")
        for event in EVENTS
    ),
)
TRUST_PROMPTS = (
    "Copilot will ask whether to trust this folder: say yes. Until then `copilot -p` needs "
    "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true and GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=true."
)


def wanted(root: str) -> bool:
    names = ("copilot-instructions.md", "copilot", "instructions", "mcp.json")
    return config.any_exists(root, *(f".github/{name}" for name in names), home_folder())


def has_personal_server(root: str) -> bool:
    return bool(config.table(config.load(home_folder(), "mcp-config.json"), "mcpServers", "teamlore"))


def obstacles(root: str) -> list[Obstacle]:
    files = [HOOKS_FILE, ".github/copilot/settings.json", ".github/copilot/settings.local.json"]
    found = [
        f'Hooks are turned off. Remove "disableAllHooks" from {file}.'
        for file in (*files, os.path.join(home_folder(), "settings.json"))
        if config.load(root, file).get("disableAllHooks") is True
    ]
    if config.is_loose_json(os.path.join(root, HOOKS_FILE)):
        found.append(f"Copilot skips {HOOKS_FILE}: it is not plain JSON. Remove its comments and trailing commas.")
    return [Obstacle(advice) for advice in found]
