"""Our hooks as entries in a host's settings."""

import re
from typing import Any

from teamlore.hosts import payloads, tools
from teamlore.hosts.command_hooks import EVENTS
from teamlore.hosts.payloads import text
from teamlore.hosts.protocol import Host
from teamlore.hosts.settings import Hook

TIMEOUT_SECONDS = 15
_EXIT = "; exit 0"


def command(host: str, event: str, *, here_document: bool = False) -> str:
    """Windows PowerShell 5.1 has no `||`, and a host may refuse a tool when its hook fails for want of teamlore.

    Nothing may follow where a here-document will, since that goes to the last command. A host may skip a hook that
    has changed until the person reviews it again, so keep this, the matchers and the time-outs as they are.
    """
    return f"teamlore hook {host} {event}" + ("" if here_document else _EXIT)


def brought_up_to_date(written: str, wanted: str) -> str:
    """`written` ending as `wanted` does, if it ends as a release wrote it. How it starts teamlore is the user's."""
    call = written.removesuffix(" || exit 0").removesuffix(_EXIT)
    return call + _EXIT if call != written and wanted.endswith(_EXIT) else call


def hook(file: str, host: str, event: str, matcher: str = "", timeout: int = TIMEOUT_SECONDS) -> Hook:
    call = {"type": "command", "command": command(host, event), "timeout": timeout}
    return Hook(file, ("hooks", event), {**({"matcher": matcher} if matcher else {}), "hooks": [call]}, host)


def bare_hook(file: str, host: Host, event: str, matcher: str, timeout_key: str) -> Hook:
    """For a host that lists an event's hooks without groups."""
    line = command(host.NAME, event, here_document=bool(host.HERE_DOCUMENT_MARKERS))
    call = {"type": "command", "command": line, timeout_key: TIMEOUT_SECONDS}
    return Hook(file, ("hooks", event), {**call, **({"matcher": matcher} if matcher else {})}, host.NAME)


def hooks(file: str, host: str, known: tools.Tools, end_seconds: int = TIMEOUT_SECONDS) -> tuple[Hook, ...]:
    """Every event. Before a tool we can both refuse and speak, so after one we only want a person's answers."""
    matchers = {"PreToolUse": tools.matcher(known), "PostToolUse": tools.matcher(known, "ask")}
    return tuple(
        hook(file, host, event, matchers.get(event, ""), end_seconds if moment == "end" else TIMEOUT_SECONDS)
        for event, moment in EVENTS.items()
    )


def ours(elements: Any, host: str) -> list[tuple[int, int]]:
    """The group and position of each hook in an event's list that calls us."""
    return [
        (group, position)
        for group, element in enumerate(elements if isinstance(elements, list) else ())
        if isinstance(element, dict)
        for position, each in enumerate(payloads.items(element, "hooks"))
        if calls_us(each, host)
    ]


def calls_us(element: Any, host: str) -> bool:
    command = text(element, "command", "bash", "powershell") if isinstance(element, dict) else ""
    return bool(re.search(rf"(?<![\w-])(team)?lore(\.exe)?\b[^|&;]*\shook\s+[\"']?{host}\b", command))
