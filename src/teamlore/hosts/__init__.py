"""One folder for each agent host, behind `protocol.Host`. A new host is a folder, and its name in `NAMES`."""

import os
import sys
from collections.abc import Mapping
from functools import cache

from teamlore.errors import BadUsage
from teamlore.hints import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from teamlore.hosts.protocol import Host

# A host that imitates another comes after it.
NAMES: tuple[str, ...] = ("claude", "codex", "gemini", "opencode", "cursor", "grok", "copilot")
PROBE = "teamlore_probe"  # A payload with this key is `doctor`'s. A hook only prints it back.


def host(name: str) -> "Host":
    if name not in NAMES:
        raise BadUsage(f"There is no agent host named {name!r}. The hosts are: {', '.join(NAMES)}.")
    __import__(f"{__name__}.{name}")
    return cast("Host", sys.modules[f"{__name__}.{name}"].HOST)


@cache
def every() -> tuple["Host", ...]:
    return tuple(map(host, NAMES))


def parts(name: str) -> dict[str, Any]:
    """The module `name` of each host that has one."""
    return {each.NAME: part for each in every() if (part := each.part(name))}


def names_with(part: str) -> str:
    """The hosts that have the module `part`, for a command's help."""
    *others, last = parts(part)
    return f"{', '.join(others)} or {last}"


def answering(name: str, payload: Mapping[str, Any]) -> "Host":
    """The host to answer a hook of `name` as: itself, or one that ran it for want of hooks of its own."""
    owner = host(name)
    return next((guest for guest in _guests(owner) if guest.borrows(payload)), owner)


def run_by_another(name: str, payload: Mapping[str, Any]) -> bool:
    """Whether another host ran this hook of `name`. That host's own hook alone should answer."""
    return any(guest.sent(payload) for guest in _guests(host(name)))


def may_get_no_payload(name: str) -> bool:
    """Whether a host seems to have run this hook of `name` whose here-document goes to the `exit` after it."""
    return any(variable in os.environ for guest in _guests(host(name)) for variable in guest.HERE_DOCUMENT_MARKERS)


def _guests(owner: "Host") -> list["Host"]:
    return [each for each in every() if owner.NAME in each.RUNS_HOOKS_OF] if owner.HAS_GUESTS else []
