"""What connects OpenCode to teamlore, and what can keep the two apart."""

import os

from teamlore.hosts import config
from teamlore.hosts.opencode import COMMENTED, CONFIG, home_folder
from teamlore.hosts.settings import Companion, File, Obstacle, Server, Setting

SETTINGS: tuple[Setting, ...] = (
    # OpenCode rewrites a file that names no schema.
    Companion(CONFIG, ("$schema",), "https://opencode.ai/config.json", required=False),
    Server(
        CONFIG,
        ("mcp", "teamlore"),
        {"type": "local", "command": ["teamlore", "mcp"]},
        "opencode mcp add",
        other_name=COMMENTED,
    ),
    File(".opencode/plugins/teamlore.js", "hosts/opencode/plugin.js"),
)
TRUST_PROMPTS = (
    "OpenCode asks nothing, but with any plugin it first fetches a package from npm. "
    "Offline, that stalls its start: set npm_config_offline=true."
)


def wanted(root: str) -> bool:
    return config.any_exists(root, ".opencode", CONFIG, COMMENTED, home_folder())


def has_personal_server(root: str) -> bool:
    return any(config.table(config.load(path), "mcp", "teamlore") for path in _configs(home_folder()))


def obstacles(root: str) -> list[Obstacle]:
    servers = {path: config.table(config.load(path), "mcp", "teamlore") for path in _configs(root, home_folder())}
    found = []
    switch = next((path for path, server in servers.items() if "enabled" in server), None)
    if switch and servers[switch]["enabled"] is False:
        found.append(f'The teamlore MCP server is turned off. Remove its "enabled" from {switch}.')
    for variable in ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"):
        if os.environ.get(variable, "").lower() in ("1", "true"):
            found.append(f"{variable} keeps OpenCode from loading the teamlore plugin. Unset it.")
    return [Obstacle(advice) for advice in found]


def _configs(*folders: str) -> list[str]:
    return [os.path.join(folder, name) for folder in folders for name in (COMMENTED, CONFIG)]
