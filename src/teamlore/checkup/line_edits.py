"""Change a few lines of a user's own file, and only as they were shown."""

import difflib
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from teamlore.errors import LoreError, Unreadable
from teamlore.store import files
from teamlore.store.place import Place
from teamlore.text.plain import Saved, decode, visible
from teamlore.text.secrets import mask


class LineEdit(NamedTuple):
    file: str
    line: int  # The first that is changed, counted from 1.
    removed: int
    added: tuple[str, ...]
    before: bytes
    after: bytes

    @property
    def diff(self) -> list[str]:
        """Fit for a screen: secrets are masked, and invisible characters are spelled out."""
        texts = (decode(data).text for data in (self.before, self.after))
        old, new = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
        lines = difflib.unified_diff(old, new, self.file, self.file, n=2, lineterm="")
        return shown("\n".join(lines)).split("\n")


def shown(text: str) -> str:
    return "".join(char if visible(char) else f"<U+{ord(char):04X}>" for char in mask(text))


def read(place: Place, file: str) -> Saved:
    if not files.inside(place.root, place.path(file)):
        raise LoreError(f"{file} leads out of the repository through a link, so teamlore will not write it.")
    try:
        return decode(place.read(file) or b"")
    except Unreadable as error:
        raise error.at(file) from None


def propose(place: Place, file: str, line: int, old: Sequence[str], new: Sequence[str]) -> LineEdit:
    """Put `new` in place of the lines `old`, which must still stand at `line`. Nothing is written yet."""
    saved = read(place, file)
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", saved.raw)
    start, end = line - 1, line - 1 + len(old)
    if not old or [each.rstrip("\r\n") for each in lines[start:end]] != list(old):
        raise LoreError(f"{file}:{line} has changed since it was read. Run `teamlore review` again to see it.")
    # A file may mix line endings, or lack the last one. New lines end as the ones that they replace.
    ending = lines[end - 1][len(old[-1]) :]
    lines[start:end] = [(ending or saved.newline).join(new) + ending] if new else []
    after = saved.encode("".join(lines))
    return LineEdit(file, line, len(old), tuple(new), saved.encode(saved.raw), after)


def apply(place: Place, edit: LineEdit) -> None:
    """Refused unless the whole file is as it was when the edit was proposed."""
    if os.path.isdir(place.lore):
        with place.lock():
            place.write(edit.file, edit.after, expect=edit.before)
        return
    # With no store there is no lock to take, and no folder of ours may be left behind.
    path = os.path.realpath(place.path(edit.file))
    files.replace(path, edit.after, expect=edit.before, scratch=os.path.dirname(path))
