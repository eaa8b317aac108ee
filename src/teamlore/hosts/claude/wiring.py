"""What connects Claude Code to teamlore, and what can keep the two apart."""

from typing import Any

from teamlore.hosts import config, hook_settings
from teamlore.hosts.claude import HOST, LOCAL, SHARED, TOOLS, own_state
from teamlore.hosts.settings import MEMORY_TOOLS, Blanket, Item, Obstacle, Server, Setting

_ALLOW = ("permissions", "allow")

SETTINGS: tuple[Setting, ...] = (
    Server(
        ".mcp.json",
        ("mcpServers", "teamlore"),
        # Without alwaysLoad the model has to search for the tools before it can call one.
        {"command": "teamlore", "args": ["mcp"], "alwaysLoad": True},
        "claude mcp add --scope local teamlore -- teamlore mcp",
    ),
    *hook_settings.hooks(SHARED, HOST.NAME, TOOLS),
    *(Item(SHARED, _ALLOW, f"mcp__teamlore__{tool}", Blanket(_ALLOW, "mcp__teamlore")) for tool in MEMORY_TOOLS),
)
TRUST_PROMPTS = (
    "Claude Code will ask whether to trust this folder, then whether to use the teamlore MCP server. "
    "Both default to no: say yes. Start it in this folder, since it skips the hooks in a subfolder."
)


def obstacles(root: str) -> list[Obstacle]:
    layers = config.layers(root, LOCAL, SHARED, HOST.home("settings.json"))
    state, folders = own_state(), config.project_folders(root)
    known = config.table(state, "projects")
    scopes = [*layers.values(), *config.entries_for(known, folders)]
    found = config.loose_json(HOST.TITLE, root, SHARED, LOCAL)
    found += config.turned_off(config.HOOKS, layers, "disableAllHooks", by=True)

    refusals = ("disabledMcpjsonServers", "disabledMcpServers")
    if any(config.lists(scope, key, "teamlore") for scope in scopes for key in refusals):
        advice = (
            "The teamlore MCP server was declined or turned off. Enable it with /mcp, or take it out of "
            f'"disabledMcpjsonServers" in {LOCAL} and approve it at the next start.'
        )
        found.append(Obstacle(advice))
    elif state and not HOST.has_personal_server(root) and not any(map(_approves_server, scopes)):
        advice = "The teamlore MCP server is not approved yet. Start `claude` here and approve it."
        found.append(Obstacle(advice, asks=True))

    if state and not any(p.get("hasTrustDialogAccepted") for p in config.entries_for(known, folders)):
        advice = "This folder is not trusted yet. Start `claude` here and say yes."
        found.insert(0, Obstacle(advice, asks=True))
    return found


def _approves_server(scope: dict[str, Any]) -> bool:
    everything = scope.get("enableAllProjectMcpServers") is True
    return everything or config.lists(scope, "enabledMcpjsonServers", "teamlore")
