"""Does a prompt correct the agent, or tell it something to keep?"""

import re

# Every prompt is looked at, and these spare most of them the pattern.
_SIGNS = (
    "remember|from now on|always|never|don't|dont|do not|told you|no,|no.|nope|wrong|not how|mind|future|forward"
    "|stop |actually|said"
)
_CORRECTION = (
    r"(?:^|[.!,;:] |\bplease |\band )(?:remember(?: that| this|[:,]| to| we| i)|keep in mind|from now on"
    r"|going forward|in (?:the )?future|(?:always|never) (?!mind)\w+"
    r"|(?:don'?t|do not) (?:ever|use|do that)|stop (?:using|doing|adding))"
    r"|\bi(?:'ve| have)?(?: already)? (?:told you|said)\b"
    r"|\bwe (?:always|never|don'?t|do not) (?:use|do|put|commit|call)\b"
    r"|^(?:no|nope|actually)[,.!] .*\b(?:not|never|always|instead|should|use|must)\b"
    r"|\bthat(?:'s| is) (?:wrong|not how)\b"
)


def reads_like_a_correction(prompt: str) -> bool:
    text = prompt[:600].strip().lower().replace("’", "'")
    signed = any(sign in text for sign in _SIGNS.split("|"))
    return signed and not text.endswith("?") and bool(re.search(_CORRECTION, text))
