"""Gemini CLI, which runs headless when its prompt is on stdin."""

import os
from collections.abc import Iterator, Mapping

from teamlore.hosts.driver import OWN_COMMANDS, Heard, Launch, Request, Trouble, action, plain_commands
from teamlore.hosts.gemini import wiring
from teamlore.hosts.payloads import Payload, table, text
from teamlore.hosts.settings import MEMORY_TOOLS

_TRUSTED = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}

PROGRAM = "gemini"
INSTALL = "Install it with `npm install -g @google/gemini-cli`."
LOG_IN = "Start `gemini` and log in, or check GEMINI_API_KEY."
# It exits with the HTTP status modulo 256, or with 41 when it has no key.
EXIT_CODES: Mapping[int, Trouble] = {41: "login", 401 % 256: "login", 403 % 256: "login", 429 % 256: "rate-limit"}
RETRYING = r"^Attempt \d+ failed(?: with|:) (.*?)\.* Retrying"


def launch(request: Request) -> Launch:
    arguments = ["--output-format", "stream-json", "--approval-mode"]
    # It trusts by folder, and nobody can answer its prompt for each worktree of a run.
    trust = _TRUSTED if request.checkout and wiring.is_trusted(request.checkout) else {}
    if request.only_answers:
        name = "no-tools.toml" if request.access == "none" else "read-only.toml"
        policy = os.path.join(os.path.dirname(__file__), name)
        # The server named is one that nobody has.
        return Launch([*arguments, "default", "--allowed-mcp-server-names", "none", "--policy", policy], trust)
    if request.access == "unrestricted":
        return Launch([*arguments, "yolo"], _TRUSTED)
    commands = [*OWN_COMMANDS, *plain_commands(request.commands)]
    allowed = [f"--allowed-tools=run_shell_command({command})" for command in commands]
    # The flag takes the place of the list that `init` wrote.
    allowed += [f"--allowed-tools=mcp_teamlore_{tool}" for tool in (*MEMORY_TOOLS, "task")]
    return Launch([*arguments, "auto_edit", *allowed], trust)


def recognises(event: Payload) -> bool:
    return event.get("type") in ("init", "message", "tool_use") or (event.get("type") == "result" and "stats" in event)


def hear(event: Payload, heard: Heard) -> Iterator[str]:
    heard.session = heard.session or text(event, "session_id")
    kind = text(event, "type")
    if kind == "message" and event.get("role") == "assistant":
        heard.text = (heard.text if heard.speaking else "") + text(event, "content")
        heard.speaking = True
        return
    if heard.speaking:
        heard.speaking = False
        yield heard.text
    if kind == "tool_use":
        yield action(text(event, "tool_name"), table(event, "parameters"))
    elif kind == "tool_result" and text(table(event, "error"), "type") in ("policy_violation", "tool_not_registered"):
        heard.denied.append(text(event, "tool_id").partition("__")[0])
    elif kind == "result" and event.get("status") == "error":
        heard.error = text(table(event, "error"), "message", "type") or "the session failed"
