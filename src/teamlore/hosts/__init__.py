"""One small module for each agent host. Hooks import these, so they import little."""

import sys
from typing import cast

from teamlore.errors import BadUsage
from teamlore.hosts.protocol import Host

NAMES: tuple[str, ...] = ("claude", "codex", "gemini", "opencode", "cursor", "grok", "copilot")


def host(name: str) -> Host:
    if name not in NAMES:
        raise BadUsage(f"There is no agent host named {name!r}. The hosts are: {', '.join(NAMES)}.")
    __import__(f"{__name__}.{name}")
    return cast(Host, sys.modules[f"{__name__}.{name}"])
