"""What an agent's closing message says is next, and what it tried and dropped."""

import re

from teamlore.text.plain import one_line

_LABEL = r"(?:#+ +|\*\*)([^*:]{1,50}):?\**:? *(.*)|([A-Z][\w ']{1,30}): *(.*)"
_NEXT = r"(?i)\b(?:next|remaining|left|to ?do|follow.?ups?|outstanding|not done)\b"
_DROPPED = r"(?i)\b(?:tried|dropped|ruled out|rejected|abandoned|dead ends?|did ?n.t work|not work)\b"
_MOST = 6


def parts(message: str) -> tuple[str, list[str], list[str]]:
    """The rest of the message, its next steps, and what was dropped."""
    rest, steps, dropped = list[str](), list[str](), list[str]()
    section = rest
    for line in filter(None, map(str.strip, message.split("\n"))):
        if label := re.fullmatch(_LABEL, line):
            name, following = label[1] or label[3], label[2] or label[4] or ""
            if re.search(_NEXT, name):
                section, line = steps, following
            elif re.search(_DROPPED, name):
                section, line = dropped, following
            else:
                section = rest
        if line:
            section.append(re.sub(r"^(?:[-*+]|\d+[.)]|#+) +", "", line))
    steps, dropped = ([one_line(item, 200) for item in items[:_MOST]] for items in (steps, dropped))
    return " ".join(rest), steps, dropped
