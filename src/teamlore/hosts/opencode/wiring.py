"""What connects OpenCode to teamlore, and what can keep the two apart."""

import os

from teamlore.hosts import config
from teamlore.hosts.opencode import COMMENTED, CONFIG, HOST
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


def obstacles(root: str) -> list[Obstacle]:
    layers = config.layers(root, COMMENTED, CONFIG, HOST.home(COMMENTED), HOST.home(CONFIG))
    found = config.turned_off(config.SERVER, layers, "mcp", "teamlore", "enabled")
    for variable in ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"):
        if os.environ.get(variable, "").lower() in ("1", "true"):
            found.append(Obstacle(f"{variable} keeps OpenCode from loading the teamlore plugin. Unset it."))
    return found
