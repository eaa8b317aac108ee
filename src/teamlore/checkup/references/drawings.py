"""Drawings of folders, as `tree` prints them or as people indent them."""

import re
from collections.abc import Sequence

from teamlore.checkup.references import names
from teamlore.checkup.references.mention import Mention

_ROW = re.compile(r"((?:[\s│┃|]|[├└┣┗+`\\][─━-]*+|[─━-]++(?=\s))*+)(?:[📁📂📄]\s*)?(\S*)(.*)")
_BRANCH = re.compile(r"[├└┣┗]|[|+`]--")


def read(lines: Sequence[tuple[int, str]]) -> list[Mention]:
    """Each entry, named by its whole path from the top of the drawing. Nothing, if this is no drawing."""
    rows = [(line, row) for line, text in lines if (row := _ROW.match(text)) and row[2] and row[2][0] != "#"]
    branched = any(_BRANCH.search(row[1]) for _, row in rows)
    if not _is_a_drawing([row[2] for _, row in rows], branched):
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
        is_name = _is_a_path(name) or not re.match(r" \w", row[3])
        if is_name and name.strip("./") and re.fullmatch(r"[\w.@+/()-]+", path):
            entries.append(Mention("entry", path.removeprefix("./").lstrip("/"), line, after=row[3], subject=True))
    return entries


def _is_a_drawing(words: list[str], branched: bool) -> bool:
    """`words` holds the first one of each row."""
    if len(words) < 2:
        return False
    share = sum(map(_is_a_path, words)) / len(words)
    if branched:
        return share >= 0.4
    return share >= 0.8 and any(word.endswith("/") for word in words)


def _is_a_path(word: str) -> bool:
    return word.endswith("/") or bool(names.ending(word))
