"""Codex CLI: `codex exec`."""

import json
from collections.abc import Iterator, Mapping

from teamlore.hosts import troubles
from teamlore.hosts.driver import SERVER, Heard, Launch, Request, Trouble, action
from teamlore.hosts.payloads import Payload, table, tables, text

# Codex has no one switch for its tools.
_TOOL_FEATURES = (
    "shell_tool",
    "unified_exec",
    "view_image",
    "multi_agent",
    "apps",
    "plugins",
    "goals",
    "sleep_tool",
    "image_generation",
    "browser_use",
    "computer_use",
    "tool_suggest",
)

PROGRAM = "codex"
INSTALL = "Install it with `npm install -g @openai/codex`."
LOG_IN = "Run `codex login`, or check the API key and the account's credit."
EXIT_CODES: Mapping[int, Trouble] = {}
RETRYING = ""


def launch(request: Request) -> Launch:
    # Codex gives a server only the variables that are named. Named here, it runs in an untrusted project too.
    passed = sorted(name for name in request.env if name.startswith(("TEAMLORE_", "XDG_DATA_HOME", "PYTHONPATH")))
    reads = request.only_answers
    server = {"command": SERVER[0], "args": SERVER[1:], "env_vars": passed, "enabled": not reads, "required": not reads}
    arguments = ["exec", "--json"]
    for key, value in server.items():
        arguments += ["-c", f"mcp_servers.teamlore.{key}={json.dumps(value, ensure_ascii=False)}"]
    read_only = ["--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check"]
    access = {
        "none": [*read_only, "-c", 'web_search="disabled"', *(f"-cfeatures.{name}=false" for name in _TOOL_FEATURES)],
        "read": read_only,
        "edit": ["--sandbox", "workspace-write"],
        "unrestricted": ["--dangerously-bypass-approvals-and-sandbox"],
    }
    return Launch([*arguments, *access[request.access], "-"])


def recognises(event: Payload) -> bool:
    return text(event, "type").startswith(("thread.", "turn.", "item."))


def hear(event: Payload, heard: Heard) -> Iterator[str]:
    heard.session = heard.session or text(event, "thread_id")
    kind, item = text(event, "type"), table(event, "item")
    if kind == "turn.failed":
        heard.error = text(table(event, "error"), "message") or "the turn failed"
        heard.trouble = troubles.trouble_in(heard.error)
    elif kind == "error":  # Only a warning, unless the turn fails too.
        yield text(event, "message")
    elif kind == "item.completed" and item.get("type") == "agent_message":
        heard.text = text(item, "text")
        yield heard.text
    elif kind == "item.completed" and item.get("type") == "file_change":
        yield from (action(text(change, "kind"), change) for change in tables(item, "changes"))
    elif kind == "item.started" and item.get("type") == "command_execution":
        yield action("run", item)
    elif kind == "item.started" and item.get("type") == "mcp_tool_call":
        yield action(f"{text(item, 'server')} {text(item, 'tool')}", table(item, "arguments"))
