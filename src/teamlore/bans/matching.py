"""What a ban of text matches: a word or phrase, whole and in any letter case, or a /regular expression/."""

import re

from teamlore.text.ban_expressions import expression
from teamlore.text.ids import SHORTEST_PREFIX

_WAIVER = rf"(?i)lore:allow[ (:]+([\w.-]{{{SHORTEST_PREFIX},}})"


def pattern(ban: str) -> str:
    phrase = r"\s+".join(map(re.escape, ban.split()))
    # Scripts without spaces have no word edges, so only Latin letters and digits make one.
    before, after = (char.isascii() and (char.isalnum() or char == "_") for char in (ban[0], ban[-1]))
    return expression(ban) or "(?i)" + r"(?<![a-z0-9_])" * before + phrase + r"(?![a-z0-9_])" * after


def waives(line: str, rule: str) -> bool:
    return "lore:allow" in line.lower() and any(
        rule.lower().startswith(name.lower()) for name in re.findall(_WAIVER, line)
    )
