"""What connects Gemini CLI to teamlore, and what can keep the two apart."""

import os

from teamlore.hosts import config, hook_settings, instruction_files, payloads, tools
from teamlore.hosts.gemini import EVENTS, HOST, SETTINGS_FILE, TOOLS, home_folder
from teamlore.hosts.settings import MEMORY_TOOLS, Blanket, Item, Obstacle, Server, Setting

_MATCHERS = {
    "BeforeTool": f"^({tools.matcher(TOOLS, 'edit', 'shell', 'ask')})$",
    "AfterTool": f"^({tools.matcher(TOOLS)})$",
}
_TRUST = Blanket(("mcpServers", "teamlore", "trust"), True)

SETTINGS: tuple[Setting, ...] = (
    Server(
        SETTINGS_FILE,
        ("mcpServers", "teamlore"),
        {"command": "teamlore", "args": ["mcp"]},
        "gemini mcp add --scope user teamlore teamlore mcp",
    ),
    *(
        hook_settings.hook(
            SETTINGS_FILE,
            HOST.NAME,
            event,
            _MATCHERS.get(event, ""),
            hook_settings.TIMEOUT_SECONDS * 1000,
            hook_settings.POWERSHELL_SAFE,
        )
        for event in EVENTS
    ),
    # A headless run hides each tool that is not allowed.
    *(Item(SETTINGS_FILE, ("tools", "allowed"), f"mcp_teamlore_{tool}", _TRUST) for tool in MEMORY_TOOLS),
)
TRUST_PROMPTS = (
    "Gemini CLI will ask whether to trust this folder: say yes. Start it in this folder, and without "
    "--skip-trust, or it skips the hooks and the teamlore server."
)


def wanted(root: str) -> bool:
    return config.any_exists(root, ".gemini", "GEMINI.md", os.path.join(home_folder(), "settings.json"))


def has_personal_server(root: str) -> bool:
    return bool(config.table(config.load(home_folder(), "settings.json"), "mcpServers", "teamlore"))


def obstacles(root: str) -> list[Obstacle]:
    user = os.path.join(home_folder(), "settings.json")
    layers = {SETTINGS_FILE: config.load(root, SETTINGS_FILE), user: config.load(user)}
    found = []
    gated = config.table(layers[user], "security", "folderTrust").get("enabled") is not False
    if os.path.isdir(home_folder()) and gated and not _is_trusted(root):
        found.append(Obstacle("This folder is not trusted yet. Start `gemini` here and trust it.", asks=True))
    switch = next((file for file, layer in layers.items() if "enabled" in config.table(layer, "hooksConfig")), None)
    if switch and layers[switch]["hooksConfig"]["enabled"] is False:
        found.append(Obstacle(f'Hooks are turned off. Remove "enabled" from "hooksConfig" in {switch}.'))
    for file, layer in layers.items():
        disabled = payloads.items(config.table(layer, "hooksConfig"), "disabled")
        if any(hook_settings.calls_us({"command": command}, HOST.NAME) for command in disabled):
            found.append(Obstacle(f"A teamlore hook is disabled in {file}. Enable it with /hooks."))
        servers = config.table(layer, "mcp")
        unlisted = bool(servers.get("allowed")) and not config.lists(servers, "allowed", "teamlore")
        if unlisted or config.lists(servers, "excluded", "teamlore"):
            found.append(Obstacle(f'The teamlore MCP server is kept out by "mcp" in {file}. Allow it there.'))
    return found


def _is_trusted(root: str) -> bool:
    """The rule for the nearest folder decides."""
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    rules = config.load(home_folder(), "trustedFolders.json")
    for folder in reversed(instruction_files.folders_down_to(root)):
        for path, level in rules.items():
            if config.same_path(os.path.dirname(path) if level == "TRUST_PARENT" else path, folder):
                return bool(level != "DO_NOT_TRUST")
    return False
