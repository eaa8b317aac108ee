"""The two lists that the loop's prompt asks an agent to end with."""

import re

from teamlore.text.plain import one_line

_LABEL = r"(?:#+ +|\*\*)([^*:]{1,50}):?\**:? *(.*)|([A-Z][\w ']{1,30}): *(.*)"
_MOST = 6


def parts(message: str) -> tuple[str, list[str], list[str]]:
    """The rest of the message, its next steps, and what was dropped."""
    rest, steps, dropped = list[str](), list[str](), list[str]()
    asked_for = {"next": steps, "tried and dropped": dropped}
    section = rest
    for line in filter(None, map(str.strip, message.split("\n"))):
        if label := re.fullmatch(_LABEL, line):
            section = asked_for.get((label[1] or label[3]).strip().lower(), rest)
            if section is not rest:
                line = label[2] or label[4] or ""
        if line:
            section.append(re.sub(r"^(?:[-*+]|\d+[.)]|#+) +", "", line))
    steps, dropped = ([one_line(item, 200) for item in items[:_MOST]] for items in (steps, dropped))
    return " ".join(rest), steps, dropped
