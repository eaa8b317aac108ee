"""What connects GitHub Copilot CLI to teamlore, and what can keep the two apart."""

from teamlore.hosts import config, hook_settings, tools
from teamlore.hosts.copilot import EVENTS, HOOKS_FILE, HOST, TOOLS
from teamlore.hosts.settings import Companion, Obstacle, Server, Setting

# The hook after a tool has no matcher: the first call of any tool is when memory can return after a compaction.
_MATCHERS = {"preToolUse": tools.matcher(TOOLS, "edit", "shell", "powershell", "ask", "send")}

SETTINGS: tuple[Setting, ...] = (
    Server(".github/mcp.json", ("mcpServers", "teamlore"), {"command": "teamlore", "args": ["mcp"], "tools": ["*"]}),
    Companion(HOOKS_FILE, ("version",), 1),
    *(hook_settings.bare_hook(HOOKS_FILE, HOST, event, _MATCHERS.get(event, ""), "timeoutSec") for event in EVENTS),
    # We approve no tool. A project can do so only by a `permissionRequest` hook, which beats a person's `--deny-tool`.
)
TRUST_PROMPTS = (
    "Copilot will ask whether to trust this folder: say yes. Until then `copilot -p` needs "
    "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true and GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=true. "
    "Approve the teamlore tools once when it asks, or start it with `--allow-tool teamlore`."
)


def obstacles(root: str) -> list[Obstacle]:
    shared = (HOOKS_FILE, ".github/copilot/settings.local.json", ".github/copilot/settings.json")
    layers = config.layers(root, *shared, HOST.home("settings.json"))
    off = config.turned_off(config.HOOKS, layers, "disableAllHooks", by=True)
    return off + config.loose_json(HOST.TITLE, root, HOOKS_FILE)
