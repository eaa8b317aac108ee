"""How a ban spells a regular expression."""

TAKE_EXPRESSIONS = ("forbid", "forbid_commands")


def expression(ban: str) -> str | None:
    """The regular expression that a ban spells, or None for a plain phrase."""
    if len(ban) > 2 and ban[0] == "/" and ban.endswith(("/", "/i")):
        return "(?m)" + ban[1:-1] if ban[-1] == "/" else "(?mi)" + ban[1:-2]
    return None
