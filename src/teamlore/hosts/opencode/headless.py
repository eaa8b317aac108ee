"""OpenCode: `opencode run`."""

import json
from collections.abc import Iterator, Mapping

from teamlore.errors import Unreadable
from teamlore.hosts import troubles
from teamlore.hosts.driver import SERVER, Heard, Launch, Request, Trouble, action
from teamlore.hosts.payloads import Payload, amount, number, table, text
from teamlore.text import jsonc

_CONFIG = "OPENCODE_CONFIG_CONTENT"

PROGRAM = "opencode"
INSTALL = "Install it with `npm install -g opencode-ai`."
LOG_IN = "Run `opencode auth login`, or check the provider's key and credit."
EXIT_CODES: Mapping[int, Trouble] = {}
RETRYING = r'message="stream error" .* small=false .* error\.error="(.*)"'


def launch(request: Request) -> Launch:
    # It waits out a Retry-After of any length, and says so only in its log.
    arguments = ["run", "--format", "json", "--print-logs", "--log-level", "ERROR"]
    reads = request.only_answers
    env = {_CONFIG: _with_server(request.env.get(_CONFIG, ""), enabled=not reads)}
    if reads:
        denied = ("edit", "bash", "task", "*_*", *(["*"] if request.access == "none" else []))
        env["OPENCODE_PERMISSION"] = json.dumps(dict.fromkeys(denied, "deny"))
    return Launch([*arguments, "--auto"] if request.access == "unrestricted" else arguments, env)


def _with_server(settings: str, *, enabled: bool) -> str:
    try:
        own = jsonc.loads(settings or "{}")
        server = {"type": "local", "command": SERVER, "enabled": enabled}
        return json.dumps({**own, "mcp": {**own.get("mcp", {}), "teamlore": server}})
    except (Unreadable, ValueError, TypeError, AttributeError):
        return settings  # OpenCode will say what is wrong with it.


def recognises(event: Payload) -> bool:
    return "sessionID" in event


def hear(event: Payload, heard: Heard) -> Iterator[str]:
    heard.session = heard.session or text(event, "sessionID")
    kind, part = text(event, "type"), table(event, "part")
    if kind == "text":
        heard.text = text(part, "text")
        yield heard.text
    elif kind == "tool_use":
        state = table(part, "state")
        did = action(text(part, "tool"), table(state, "input"))
        if "rejected permission" in text(state, "error"):
            heard.denied.append(did)
        yield did
    elif kind == "step_finish" and (cost := amount(part, "cost")) is not None:
        heard.cost = (heard.cost or 0) + cost
    elif kind == "error":
        name, error = text(table(event, "error"), "name"), table(table(event, "error"), "data")
        heard.error = text(error, "message") or name or "the session failed"
        status = 401 if name == "ProviderAuthError" else number(error, "statusCode")
        heard.trouble = troubles.trouble_in(heard.error, status)
        if (wait := text(table(error, "responseHeaders"), "retry-after")).isdecimal():
            heard.retry_after = float(wait[:9]) or None
