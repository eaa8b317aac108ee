"""What people wrote in an instruction file, as opposed to the tools that keep blocks there."""

import re
from collections.abc import Iterator

from teamlore.text import front_matter, markdown
from teamlore.text.markdown import BULLET, Line

_OPENS = r"(?i)\s*<!--\s*(?:begin\b|[\w-]+:(?:start|begin)\b)"
_CLOSES = r"(?i)\s*<!--\s*(?:end\b|[\w-]+:end\b)"


def own_lines(text: str) -> Iterator[Line]:
    """The lines below the front matter, without the blocks that tools write and would write again."""
    held: list[Line] = []
    for line in markdown.all_lines(text, front_matter.of(text)):
        if not line.is_code and re.match(_CLOSES, line.text):
            held = []
        elif held or (not line.is_code and re.match(_OPENS, line.text)):
            held.append(line)
        else:
            yield line
    yield from held


def statements(text: str) -> Iterator[tuple[int, str]]:
    """Each bullet and paragraph on one line, with the number of its first."""
    start, words = 0, list[str]()
    for line in (*own_lines(text), Line(0, "")):
        bare = line.text.rstrip().strip(" \t>")
        apart = line.is_code or not bare or bare.startswith(("#", "|", "<"))
        if words and (apart or re.match(rf"{BULLET}|\*\*", bare)):
            yield start, " ".join(words)
            words = []
        if not apart:
            start = start if words else line.number
            words.append(re.sub(rf"^{BULLET}", "", bare))
