"""The guides of a repository that has no store, read without the cost of indexing them for search."""

import os
from collections.abc import Callable, Collection

from teamlore.records import guides
from teamlore.records.adr import names
from teamlore.records.record import Record
from teamlore.store.discover import is_the_teams
from teamlore.text import marked_block
from teamlore.text.limits import RECORD_BYTES

_HOST_FOLDERS = (".agents", ".claude", ".cursor")


def guides_alone(root: str, files: Collection[str], read: Callable[[str], str | None]) -> list[Record] | None:
    """None where only the index gives the whole answer: for ADRs, ignored guides and files that cannot be read."""
    if any(name not in files and os.path.isdir(os.path.join(root, name)) for name in _HOST_FOLDERS):
        return None
    records = []
    for file in sorted(file for file in files if guides.classify(file) or names.classify(file)):
        if not is_the_teams(file, ()) or os.path.islink(os.path.join(root, file)):
            continue
        text = read(file)
        if text is None or len(text) > RECORD_BYTES:
            return None
        if guides.classify(file):
            records.append(guides.read_guide(file, marked_block.remove(text)))
        elif text.strip() and _holds_decisions(file, text):
            return None
    return [record for record in records if record]


def _holds_decisions(file: str, text: str) -> bool:
    from teamlore.records.adr.read import read_adrs

    return bool(read_adrs(file, text, dict))
