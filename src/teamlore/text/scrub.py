"""Take out of a conversation what must not be kept: secrets, private passages and teamlore's own words."""

import re

from teamlore.text import private_words
from teamlore.text.plain import unix_lines, visible
from teamlore.text.secrets import mask

_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_MARK = r"(?i)(?:\[|&#91;|&#x5b;|&lbrack;|&lsqb;)(/|&#47;|&#x2f;|&sol;)?teamlore(?:\]|&#93;|&#x5d;|&rbrack;|&rsqb;)"
# What comes before our opening mark: the start of a line, or the end of a host's wrapper.
_LEAD_INS = ("\n", "\\n", ">", "&gt;", ":", '"', "&quot;")
_EMPTY_WRAPPER = r"(?:<|&lt;)([\w-]{1,40})(?:>|&gt;)\s*(?:[\w: ]{1,60}context:\s*)?(?:<|&lt;)/\1(?:>|&gt;)"


def scrub(text: str) -> str:
    """Call this before any cut: half a secret no longer looks like one."""
    # Colours and invisible characters go first, since they can split a secret or a tag.
    text = visible(unix_lines(re.sub(_COLOUR, "", text) if "\x1b" in text else text))
    text, _ = private_words.split(text)
    if "teamlore" in text.lower():
        text = _without_briefs(text)
    return mask(text)


def _without_briefs(text: str) -> str:
    kept, start, opening = [], 0, None
    for mark in re.finditer(_MARK, text):
        if not mark[1]:
            before = text[max(mark.start() - 20, 0) : mark.start()].rstrip(" \t")
            if not before or before.endswith(_LEAD_INS) or text.startswith(" Team memory", mark.end()):
                # Our text never holds a mark, so an earlier opening was a mention, or a block that was cut short.
                opening = opening if opening and _is_brief(opening) else mark
        elif opening:
            kept.append(text[start : opening.start()])
            start, opening = mark.end(), None
    end = opening.start() if opening and _is_brief(opening) else len(text)
    if not kept and end == len(text):
        return text
    return re.sub(_EMPTY_WRAPPER, "", "".join(kept) + text[start:end]).strip()


def _is_brief(opening: re.Match[str]) -> bool:
    return opening.string.startswith((" Team memory", "\n"), opening.end())
