"""Our hooks as entries in a host's settings."""

import re
from typing import Any

from teamlore.hosts import payloads, tools
from teamlore.hosts.command_hooks import EVENTS
from teamlore.hosts.payloads import text
from teamlore.hosts.settings import Hook

# A host may skip a hook whose definition has changed until the person reviews it again,
# so the command, the matcher and the time-out must stay the same from release to release.
_COMMAND = "teamlore hook {host} {event} || exit 0"
# For hosts that use PowerShell on Windows: the version that Windows ships has no `||`.
POWERSHELL_SAFE = "teamlore hook {host} {event}; exit 0"
TIMEOUT_SECONDS = 15


def hook(
    file: str, host: str, event: str, matcher: str = "", timeout: int = TIMEOUT_SECONDS, command: str = _COMMAND
) -> Hook:
    call = {"type": "command", "command": command.format(host=host, event=event), "timeout": timeout}
    return Hook(file, ("hooks", event), {**({"matcher": matcher} if matcher else {}), "hooks": [call]}, host)


def bare_hook(file: str, host: str, event: str, matcher: str, timeout_key: str) -> Hook:
    """For a host that lists an event's hooks without groups."""
    call = {"type": "command", "command": POWERSHELL_SAFE.format(host=host, event=event), timeout_key: TIMEOUT_SECONDS}
    return Hook(file, ("hooks", event), {**call, **({"matcher": matcher} if matcher else {})}, host)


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
