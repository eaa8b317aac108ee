"""Words between `<private>` and `</private>`, which are never kept."""

import re

from teamlore.hints import Any
from teamlore.text.plain import count, visible

_TAG = r"(?i)(?:<|&lt;)[ \t]{0,9}(/?)[ \t]{0,9}private[ \t]{0,9}(?:>|&gt;)"
_BETWEEN_ITEMS = "\0"


def split(text: str) -> tuple[str, list[str]]:
    """The text without its private passages, and those passages. Tags nest, and an unclosed one runs to the end."""
    kept, passages, start, depth = [], [], 0, 0
    for tag in re.finditer(_TAG, text) if "private" in text.lower() else ():
        is_opening = not tag[1]
        if is_opening and not depth:
            kept.append(text[start : tag.start()])
            start = tag.end()
        elif not is_opening and depth == 1:
            passages.append(text[start : tag.start()])
            start = tag.end()
        depth = max(0, depth + (1 if is_opening else -1))
    (passages if depth else kept).append(text[start:])
    return "".join(kept), passages


def removed(value: Any, passages: list[str]) -> Any:
    """`value` with no private passage in any text that it holds. Each one is added to `passages`."""
    if "<" not in (whole := repr(value)) and "&" not in whole:  # Most values are spared the walk.
        return value
    if isinstance(value, str):
        # An invisible character can split a tag.
        kept, found = split(visible(value))
        passages += found
        return kept if found else value
    if isinstance(value, dict):
        return {removed(key, passages): removed(each, passages) for key, each in value.items()}
    if not isinstance(value, list | tuple):
        return value
    if hasattr(value, "_fields"):
        return type(value)(*(removed(each, passages) for each in value))
    if not all(isinstance(each, str) for each in value):
        return type(value)(removed(each, passages) for each in value)
    # A list may have been cut from one text, at commas or lines, so a passage can span its items.
    kept, found = split(_BETWEEN_ITEMS.join(map(visible, value)))
    passages += found
    return type(value)(filter(str.strip, kept.split(_BETWEEN_ITEMS))) if found else value


def notice(passages: list[str]) -> str:
    """It does not repeat the words, since what is printed may be logged."""
    words = len(" ".join(passages).replace(_BETWEEN_ITEMS, " ").split())
    return f"Left out {count(words, 'word')} marked private."
