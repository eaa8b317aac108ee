"""Cursor: `cursor-agent -p`. Its messages and its result have the form of Claude Code's."""

from collections.abc import Iterator, Mapping

from teamlore.hosts.claude import headless
from teamlore.hosts.driver import Heard, Launch, Request, Trouble, action
from teamlore.hosts.payloads import Payload, table

PROGRAM = "cursor-agent"
INSTALL = "Install it from https://cursor.com/cli."
LOG_IN = "Run `cursor-agent login`, or check CURSOR_API_KEY."
EXIT_CODES: Mapping[int, Trouble] = {}
RETRYING = ""


def launch(request: Request) -> Launch:
    asking = ["--mode", "ask"]
    access = {"none": asking, "read": asking, "edit": [], "unrestricted": ["--force", "--trust", "--approve-mcps"]}
    return Launch(["-p", "--output-format", "stream-json", *access[request.access]])


def recognises(event: Payload) -> bool:
    return event.get("type") == "tool_call"


def hear(event: Payload, heard: Heard) -> Iterator[str]:
    yield from headless.hear(event, heard)
    if event.get("type") == "tool_call" and event.get("subtype") == "started":
        calls = table(event, "tool_call")
        for name in calls:
            if name.endswith("ToolCall"):
                yield action(name.removesuffix("ToolCall"), table(table(calls, name), "args"))
