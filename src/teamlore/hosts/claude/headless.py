"""Claude Code: `claude -p`."""

import json
from collections.abc import Iterator, Mapping

from teamlore.hosts import troubles
from teamlore.hosts.driver import OWN_COMMANDS, SERVER, Heard, Launch, Request, Trouble, action, plain_commands
from teamlore.hosts.payloads import Payload, amount, items, number, table, tables, text
from teamlore.system import clock

_SERVERS = ("mcp__teamlore", "mcp__plugin_teamlore_teamlore")  # The second is its name in the plugin.
_LOGIN_TRIES = 3  # It would retry a bad key for minutes. The first retries can renew a token.

PROGRAM = "claude"
INSTALL = "Install it with `npm install -g @anthropic-ai/claude-code`."
LOG_IN = "Run `claude auth login`, or check ANTHROPIC_API_KEY and the account's credit."
EXIT_CODES: Mapping[int, Trouble] = {}
RETRYING = ""


def launch(request: Request) -> Launch:
    arguments = ["-p", "--output-format", "stream-json", "--verbose"]
    if request.only_answers:
        tools = "Read,Grep,Glob" if request.access == "read" else ""
        return Launch([*arguments, "--no-session-persistence", "--strict-mcp-config", "--tools", tools])
    server = {"command": SERVER[0], "args": SERVER[1:], "alwaysLoad": True}
    arguments += ["--mcp-config", json.dumps({"mcpServers": {"teamlore": server}})]
    if request.max_cost is not None:
        arguments += ["--max-budget-usd", f"{max(request.max_cost, 0.01):.2f}"]
    if request.access == "unrestricted":
        return Launch([*arguments, "--dangerously-skip-permissions"])
    commands = [*(f"{command} *" for command in OWN_COMMANDS), *plain_commands(request.commands)]
    # On Windows without Git Bash it has only the PowerShell tool.
    allowed = [*_SERVERS, *(f"{tool}({command})" for tool in ("Bash", "PowerShell") for command in commands)]
    return Launch([*arguments, "--permission-mode", "acceptEdits", "--allowedTools", *allowed])


def recognises(event: Payload) -> bool:
    return event.get("type") in ("system", "assistant", "user", "rate_limit_event", "result")


def hear(event: Payload, heard: Heard) -> Iterator[str]:
    heard.session = heard.session or text(event, "session_id")
    kind = text(event, "type")
    if kind == "assistant" and not event.get("error"):
        heard.error, heard.trouble = "", ""  # A retry got through.
        for block in tables(table(event, "message"), "content"):
            if block.get("type") == "tool_use":
                yield action(text(block, "name"), table(block, "input"))
            elif said := text(block, "text"):
                heard.text = said
                yield said
    elif event.get("subtype") == "api_retry":
        heard.error = f"{text(event, 'error')} ({number(event, 'error_status') or 'no reply'})"
        heard.trouble = troubles.trouble_of(number(event, "error_status"))
        heard.hopeless = heard.trouble == "login" and number(event, "attempt") >= _LOGIN_TRIES
        yield f"retrying after {heard.error}"
    elif kind == "rate_limit_event":
        limit = table(event, "rate_limit_info")
        if limit.get("status") == "rejected" and (left := number(limit, "resetsAt") - clock.now().timestamp()) > 0:
            heard.retry_after = left
    elif kind == "result":
        _result(event, heard)


def _result(event: Payload, heard: Heard) -> None:
    heard.cost = amount(event, "total_cost_usd")
    heard.denied = [
        action(text(denial, "tool_name"), table(denial, "tool_input")) for denial in tables(event, "permission_denials")
    ]
    # After an API error, `subtype` is still "success".
    if event.get("is_error") is True or text(event, "subtype").startswith("error"):
        heard.error = text(event, "result") or " ".join(map(str, items(event, "errors"))) or text(event, "subtype")
        heard.trouble = troubles.trouble_in(heard.error, number(event, "api_error_status"))
    else:
        heard.text, heard.error, heard.trouble = text(event, "result") or heard.text, "", ""
