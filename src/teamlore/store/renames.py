"""An ADR's or a guide's id comes from its path. What names the old id follows the file when git saw it move."""

import json
import sqlite3
from collections.abc import Iterator

from teamlore.records.adr.names import ENDINGS
from teamlore.store.cache import meta, set_meta
from teamlore.store.index import stored_record
from teamlore.system import git
from teamlore.text.ids import derived_id

_ORPHANS = "SELECT old FROM links UNION SELECT id FROM overlays EXCEPT SELECT id FROM records ORDER BY 1"
_EXISTING = "SELECT json FROM records JOIN texts USING (row) WHERE source IN ('adr', 'guide')"


def follow(db: sqlite3.Connection, root: str, *, files_changed: bool) -> set[str]:
    """Find the records that ids with no record now mean. Returns the files to read again."""
    orphans = [named.lower() for (named,) in db.execute(_ORPHANS)]
    if not files_changed and meta(db, "orphans") == json.dumps(orphans):
        return set()
    set_meta(db, "orphans", json.dumps(orphans))
    before = set(db.execute("DELETE FROM renamed RETURNING old, new, file"))
    now = {row for row in _former_ids(db, root) if row[0] in orphans} if orphans else set()
    db.executemany("REPLACE INTO renamed VALUES (?, ?, ?)", sorted(now))
    return {file for _, _, file in before ^ now}


def _former_ids(db: sqlite3.Connection, root: str) -> Iterator[tuple[str, str, str]]:
    records = [stored_record(text) for (text,) in db.execute(_EXISTING)]
    former = _former_paths(root) if records else {}
    for record in records:
        # An entry of a log has its title in its id.
        title = () if record.id == derived_id(record.file) else (record.title,)
        for path in former.get(record.file, ()):
            yield derived_id(path, *title), record.id, record.file


def _former_paths(root: str) -> dict[str, list[str]]:
    log = ("log", "-z", "--format=", "--name-status", "-M", "--diff-filter=R", "--relative", "--no-show-signature")
    kinds = (f":(icase)*{ending}" for ending in (*ENDINGS, ".mdc"))
    fields = git.names(root, *log, "--topo-order", "--reverse", "--", *kinds, ":!.lore")
    former: dict[str, list[str]] = {}
    for old, new in zip(fields[1::3], fields[2::3], strict=False):
        former[new] = [*former.pop(old, ()), old]
    return former
