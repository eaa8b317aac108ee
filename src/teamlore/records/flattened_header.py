"""Recover a header that a formatter took for prose.

Without its front-matter plugin, mdformat turns the opening `---` into a rule of underscores and the keys into
a paragraph or a heading. The acceptance digest confirms that what is recovered is what was accepted.
"""

import re

from teamlore.errors import Unreadable
from teamlore.records.header import read
from teamlore.text.patterns import pattern

_RULE = "_" * 70 + "\n"
_TOKEN = pattern(r""""(?:[^"\\]|\\.)*"|\[(?:"(?:[^"\\]|\\.)*"|[^\]"])*\]|\{[^}]*\}|\S+""")


def restore(text: str) -> str:
    if not text.startswith(_RULE):
        return text
    rest = text[len(_RULE) :].lstrip("\n")
    if rest.startswith("## "):
        flat, _, rest = rest[3:].partition("\n")
    else:
        flat, _, rest = rest.partition(_RULE)
    if not re.match(r"\w+:\s", flat):
        return text
    lines: list[str] = []
    for token in _TOKEN.findall(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", " ".join(flat.split()))):
        if re.fullmatch(r"[a-z_]+:", token) or not lines:
            lines.append(token)
        elif token == "-":
            lines.append("  -")
        else:
            lines[-1] += " " + token
    restored = "\n".join(["---", *lines, "---", rest.lstrip("\n")])
    try:
        read(restored)
    except Unreadable:
        raise Unreadable(
            "a formatter has flattened the header; restore the file from git and install mdformat-frontmatter"
        ) from None
    return restored
