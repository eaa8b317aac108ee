"""What connects Cursor to teamlore, and what can keep the two apart."""

from teamlore.hosts import config, hook_settings, payloads, tools
from teamlore.hosts.cursor import EVENTS, HOST, TOOLS
from teamlore.hosts.settings import MEMORY_TOOLS, Companion, Item, Obstacle, Server, Setting

_HOOKS_FILE = ".cursor/hooks.json"
_ALLOW = ("permissions", "allow")
# The hook after a tool has no matcher: the first call of any tool is when memory can return after a compaction.
_MATCHERS = {"preToolUse": tools.matcher(TOOLS, "edit", "shell", "send")}

SETTINGS: tuple[Setting, ...] = (
    Server(".cursor/mcp.json", ("mcpServers", "teamlore"), {"command": "teamlore", "args": ["mcp"]}),
    Companion(_HOOKS_FILE, ("version",), 1),
    *(hook_settings.bare_hook(_HOOKS_FILE, HOST, event, _MATCHERS.get(event, ""), "timeout") for event in EVENTS),
    # We never make this file: its lists take the place of each person's own, those that deny too.
    *(Item(".cursor/cli.json", _ALLOW, f"Mcp(teamlore:{tool})", optional=True) for tool in MEMORY_TOOLS),
)
TRUST_PROMPTS = (
    "Cursor runs the hooks once you trust this workspace, and will ask you to enable the teamlore MCP server. "
    "Headless, give `cursor-agent` --trust and --approve-mcps."
)


def obstacles(root: str) -> list[Obstacle]:
    hooks = config.table(config.load(root, _HOOKS_FILE), "hooks")
    ours = (hook for event in hooks for hook in payloads.items(hooks, event) if hook_settings.calls_us(hook, HOST.NAME))
    if any(hook.get("failClosed") is True for hook in ours):
        advice = f'Cursor takes a silent hook for a refusal under "failClosed". Take it off ours in {_HOOKS_FILE}.'
        return [Obstacle(advice)]
    return []
