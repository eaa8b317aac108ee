"""What a ban of text matches: a word or phrase, whole and in any letter case, or a /regular expression/."""

import re

TAKE_EXPRESSIONS = ("forbid", "forbid_commands")


def expression(ban: str) -> str | None:
    """The regular expression that a ban spells, or None for a plain phrase."""
    if len(ban) > 2 and ban[0] == "/" and ban.endswith(("/", "/i")):
        return "(?m)" + ban[1:-1] if ban[-1] == "/" else "(?mi)" + ban[1:-2]
    return None


def pattern(ban: str) -> str:
    phrase = r"\s+".join(map(re.escape, ban.split()))
    # Scripts without spaces have no word edges, so only Latin letters and digits make one.
    before, after = (char.isascii() and (char.isalnum() or char == "_") for char in (ban[0], ban[-1]))
    return expression(ban) or "(?i)" + r"(?<![a-z0-9_])" * before + phrase + r"(?![a-z0-9_])" * after
