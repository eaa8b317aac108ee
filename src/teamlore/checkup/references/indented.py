"""Commands that are set off by four spaces, and not by a fence."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from teamlore.checkup.references import commands
from teamlore.text.markdown import Line


def as_fences(lines: Sequence[Line]) -> Iterator[Line]:
    """The same lines, with each block of commands marked as a shell fence."""
    after_a_gap = True
    for is_indented, group in groupby(lines, lambda line: not line.is_code and line.text.startswith(("    ", "\t"))):
        block = list(group)
        if is_indented and after_a_gap and _holds_commands(block):
            block = [line._replace(fence="sh", opened=block[0].number) for line in block]
        yield from block
        after_a_gap = not block[-1].text.strip() or block[-1].text.startswith("#")


def _holds_commands(block: list[Line]) -> bool:
    # The later paragraphs of a list item are indented too.
    texts = [text for line in block if (text := line.text.strip()) and text[0] != "#"]
    is_prose = any(re.search(r"`|^[-*] |^[^#]*[a-z]\.$", text) for text in texts)
    return not is_prose and any(map(commands.is_command, texts))
