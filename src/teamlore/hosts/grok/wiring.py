"""What connects Grok CLI to teamlore, and what can keep the two apart."""

import os

from teamlore.hosts import config, hook_settings, tools
from teamlore.hosts.grok import EVENTS, HOST, TOOLS
from teamlore.hosts.settings import Obstacle, Server, Setting

_CONFIG = ".grok/config.toml"
_HOOKS_FILE = ".grok/hooks/teamlore.json"
# The hook after a tool has no matcher: the first call of any tool is when memory can be given.
_MATCHERS = {"PreToolUse": tools.matcher(TOOLS, "edit", "shell", "ask")}

SETTINGS: tuple[Setting, ...] = (
    Server(_CONFIG, ("mcp_servers", "teamlore"), {"command": "teamlore", "args": ["mcp"]}),
    *(hook_settings.hook(_HOOKS_FILE, HOST.NAME, event, _MATCHERS.get(event, "")) for event in EVENTS),
)
TRUST_PROMPTS = (
    "Grok skips the hooks and the teamlore server until you run /hooks-trust here, or start it with --trust."
)


def obstacles(root: str) -> list[Obstacle]:
    found = config.loose_json(HOST.TITLE, root, _HOOKS_FILE, utf8_only=True)
    gate = config.table(config.load(HOST.home(), "config.toml"), "folder_trust")
    gated = gate.get("enabled") is not False and os.environ.get("GROK_FOLDER_TRUST") != "0"
    # The layout of this file is not documented, so only its absence tells us anything.
    if gated and os.path.isdir(HOST.home()) and not os.path.exists(HOST.home("trusted_folders.toml")):
        found.append(Obstacle("This folder is not trusted yet. Start `grok` here and run /hooks-trust.", asks=True))
    return found
