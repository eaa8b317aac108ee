"""Users' text inside Markdown that we write, where it must stay text.

A backslash is not enough: GitHub and GitLab find mentions, issue numbers and addresses after rendering, in everything
but code. So each word that could mean anything is written as code.
"""

import re
import string

from teamlore.text.plain import one_line

_WORD = r"`[^`]+`\S*|\S+"
_INSIDE_A_WORD = r"(?<=[^\W\d_])['-](?=[^\W\d_])"


def prose(text: str) -> str:
    """For use within a line, after something else has begun it."""
    return " ".join(map(_word, re.findall(_WORD, one_line(text))))


def code(text: str) -> str:
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * ("`" in text)
    return f"{fence}{space}{text}{space}{fence}"


def _word(word: str) -> str:
    opened = word.lstrip('"')
    core = opened.rstrip('".,;:?!')
    letters = re.sub(_INSIDE_A_WORD, "", core.removeprefix("(").removesuffix(")"))
    if set(letters).isdisjoint(string.punctuation):
        return word
    is_code = len(core) > 2 and core[0] == core[-1] == "`" and core.strip("` ")
    return word.removesuffix(opened) + code(core[1:-1] if is_code else core) + opened.removeprefix(core)
