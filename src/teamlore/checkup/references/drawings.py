"""Drawings of folders, as `tree` prints them or as people indent them."""

import re
from collections.abc import Sequence

from teamlore.checkup.references import names
from teamlore.checkup.references.markdown import Line
from teamlore.checkup.references.mention import Mention

_ROW = re.compile(r"((?:[\s│┃|]|[├└┣┗+`\\][─━-]*+|[─━-]++(?=\s))*+)(?:[📁📂📄]\s*)?(\S*)(.*)")
_BRANCH = re.compile(r"[├└┣┗]|[|+`]--")


def read(lines: Sequence[Line]) -> list[Mention]:
    """Each entry, named by its whole path from the top of the drawing. Nothing, if this is no drawing."""
    rows = [(line, row) for line in lines if (row := _ROW.match(line.text)) and row[2] and row[2][0] != "#"]
    named = sum(row[2].endswith("/") or bool(names.ending(row[2])) for _, row in rows)
    branched = any(_BRANCH.search(row[1]) for _, row in rows)
    indented = any(row[2].endswith("/") for _, row in rows) and named >= len(rows) * 0.8
    if len(rows) < 2 or not (indented or (branched and named >= len(rows) * 0.4)):
        return []
    entries: list[Mention] = []
    parents: list[tuple[int, str]] = []
    for line, row in rows:
        if branched and row[1].strip() and not _BRANCH.search(row[1]):
            continue  # A comment that runs on.
        depth, name = len(row[1]), row[2].rstrip(",:")
        parents = [each for each in parents if each[0] < depth]
        path = (parents[-1][1].rstrip("/") + "/" if parents else "") + (name if name.strip("./") else ".")
        parents.append((depth, path))
        is_name = name.endswith("/") or names.ending(name) or not re.match(r" \w", row[3])
        if is_name and name.strip("./") and re.fullmatch(r"[\w.@+/\[\]()-]+", name):
            entries.append(Mention("entry", path, line.number, after=row[3], subject=True, drawing=line.opened))
    return entries
