"""What connects Gemini CLI to teamlore, and what can keep the two apart."""

import os

from teamlore.hosts import config, hook_settings, instruction_files, payloads, tools
from teamlore.hosts.gemini import EVENTS, HOST, SETTINGS_FILE, TOOLS
from teamlore.hosts.settings import MEMORY_TOOLS, Blanket, Item, Obstacle, Server, Setting

_MATCHERS = {
    "BeforeTool": f"^({tools.matcher(TOOLS, 'edit', 'shell', 'ask')})$",
    "AfterTool": f"^({tools.matcher(TOOLS)})$",
}
_MILLISECONDS = hook_settings.TIMEOUT_SECONDS * 1000
_TRUST = Blanket(("mcpServers", "teamlore", "trust"), True)

SETTINGS: tuple[Setting, ...] = (
    Server(
        SETTINGS_FILE,
        ("mcpServers", "teamlore"),
        {"command": "teamlore", "args": ["mcp"]},
        "gemini mcp add --scope user teamlore teamlore mcp",
    ),
    *(hook_settings.hook(SETTINGS_FILE, HOST.NAME, event, _MATCHERS.get(event, ""), _MILLISECONDS) for event in EVENTS),
    # A headless run hides each tool that is not allowed.
    *(Item(SETTINGS_FILE, ("tools", "allowed"), f"mcp_teamlore_{tool}", _TRUST) for tool in MEMORY_TOOLS),
)
TRUST_PROMPTS = (
    "Gemini CLI will ask whether to trust this folder: say yes. Start it in this folder, and without "
    "--skip-trust, or it skips the hooks and the teamlore server."
)


def obstacles(root: str) -> list[Obstacle]:
    user = HOST.home("settings.json")
    layers = config.layers(root, SETTINGS_FILE, user)
    found = []
    gated = config.table(layers[user], "security", "folderTrust").get("enabled") is not False
    if os.path.isdir(HOST.home()) and gated and not is_trusted(root):
        found.append(Obstacle("This folder is not trusted yet. Start `gemini` here and trust it.", asks=True))
    found += config.turned_off(config.HOOKS, layers, "hooksConfig", "enabled")
    for file, layer in layers.items():
        disabled = payloads.items(config.table(layer, "hooksConfig"), "disabled")
        if any(hook_settings.calls_us({"command": command}, HOST.NAME) for command in disabled):
            found.append(Obstacle(f"A teamlore hook is disabled in {file}. Enable it with /hooks."))
        servers = config.table(layer, "mcp")
        unlisted = bool(servers.get("allowed")) and not config.lists(servers, "allowed", "teamlore")
        if unlisted or config.lists(servers, "excluded", "teamlore"):
            found.append(Obstacle(f'The teamlore MCP server is kept out by "mcp" in {file}. Allow it there.'))
    return found


def is_trusted(root: str) -> bool:
    """The rule for the nearest folder decides."""
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    rules = config.load(HOST.home(), "trustedFolders.json")
    for folder in reversed(instruction_files.folders_down_to(root)):
        for path, level in rules.items():
            if config.same_path(os.path.dirname(path) if level == "TRUST_PARENT" else path, folder):
                return bool(level != "DO_NOT_TRUST")
    return False
