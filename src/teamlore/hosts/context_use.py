"""How full an agent's context window is."""

from contextlib import suppress

from teamlore import hosts
from teamlore.hosts.tails import last_lines


def context_use(name: str, transcript: str) -> tuple[int, int]:
    """The tokens in use and the window's size. Each is 0 when it is not known."""
    host = hosts.host(name)
    for row in last_lines(transcript, *host.USAGE_MARKS) if host.USAGE_MARKS else ():
        with suppress(ValueError, LookupError, TypeError, AttributeError, ArithmeticError):  # It is about other things.
            if use := host.usage(row):
                return use
    return 0, 0
