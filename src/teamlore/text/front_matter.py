"""The block of settings that may open a Markdown file."""

import re

COMMENTS = r"\s*+(?:#.*\n\s*+)*+"
KEY = r"[\w-]+ *:"
_EOL = r"(?:\r\n|\r(?!\n)|\n)"


def of(text: str, opening: str = rf"{COMMENTS}(?:{KEY}|---|\.\.\.)") -> str:
    """The front matter with its marks and its last line break, or nothing.

    Prose may stand between two rules as well, so what follows the first mark must match `opening`.
    """
    first = rf"\s*+(---|\+\+\+)[ \t]*{_EOL}(?={opening})"
    last = rf"(?:\1|\.\.\.)[ \t]*(?:{_EOL}|\Z)"
    found = re.match(rf"{first}(?:[^\r\n]*+{_EOL})*?{last}", text)
    return found[0] if found else ""


def inside(head: str) -> list[str]:
    """The lines between the marks. Readers go by line, since what people write there is often not valid YAML."""
    return head.strip().split("\n")[1:-1]
