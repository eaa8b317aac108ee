"""A unified diff, as git writes it with no lines of context."""

import codecs
import re
from typing import NamedTuple


class Hunk(NamedTuple):
    line: int  # Of the first added line.
    added: list[str]
    removed: list[str]


def read(diff: str) -> dict[str, list[Hunk]]:
    """Each file's hunks, under its new name. A deleted file has none."""
    files: dict[str, list[Hunk]] = {}
    hunks: list[Hunk] = []
    lines = iter(diff.split("\n"))
    for line in lines:
        if line.startswith("--- "):
            old, new = line[4:], next(lines)[4:]
            hunks = files.setdefault(_name(old if new == "/dev/null" else new), [])
        elif line.startswith(("rename to ", "copy to ")):
            files.setdefault(_name(line.partition(" to ")[2]), [])
        elif header := re.match(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", line):
            # The counts say where a hunk ends, since an added line can itself look like a header.
            content = (each[1:].removesuffix("\r") for each in lines if not each.startswith("\\"))
            removed, added = ([next(content) for _ in range(int(count or 1))] for count in (header[1], header[3]))
            hunks.append(Hunk(int(header[2]), added, removed))
    return files


def _name(spelled: str) -> str:
    spelled = spelled.removesuffix("\t")
    if not spelled.startswith('"'):
        return spelled
    return codecs.decode(spelled[1:-1].encode(), "unicode_escape").encode("latin-1").decode("utf-8", "replace")
