"""What a change does to the team's records. They are compared by id, so a file that only moves is no news."""

import posixpath
from collections.abc import Mapping
from contextlib import suppress

from teamlore.bans.base_rules import is_decision
from teamlore.errors import LoreError
from teamlore.records.adr.names import ENDINGS
from teamlore.records.record import Record
from teamlore.records.stamp import digest
from teamlore.store import config, scratch
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import git

_KINDS = ("decision", "note", "question", "task", "handoff")
_BY_STATUS = {"superseded": "Supersedes", "rejected": "Withdraws", "deprecated": "Withdraws", "accepted": "Accepts"}


def since(store: Store, commit: str) -> list[tuple[str, Record]]:
    """Each record that differs from that commit's, after a verb. Decisions come first."""
    root = store.place.root
    new = git.names(root, "ls-files", "-z", "-o", "--exclude-standard")
    tracked = git.names(root, "ls-files", "-z")
    edited = git.names(root, "diff", "-z", "--name-only", "--no-renames", "--relative", commit, "--")
    changed = {file for file in (*new, *(edited if commit else tracked)) if file.lower().endswith(ENDINGS)}
    if not changed:
        return []
    folders = {posixpath.dirname(file) for file in changed if not file.startswith(".lore/")}

    def is_wanted(file: str) -> bool:
        # A decision's status follows from the others, and an ADR is known by its neighbours.
        is_neighbour = posixpath.dirname(file) in folders and file.lower().endswith(ENDINGS)
        return file in changed or is_decision(file) or is_neighbour

    settings = _on_disk(store, [config.FILE])
    before = _records(store, settings | scratch.committed(root, commit, is_wanted))
    after = _records(store, settings | _on_disk(store, list(filter(is_wanted, (*tracked, *new)))))
    found = [(_verb(before.get(name), after.get(name)), record) for name, record in (before | after).items()]
    return sorted((each for each in found if each[0]), key=lambda each: (_KINDS.index(each[1].kind), each[0]))


def _on_disk(store: Store, files: list[str]) -> dict[str, bytes]:
    found = {}
    for file in files:
        with suppress(OSError, LoreError):
            if (data := store.place.read(file)) is not None:
                found[file] = data
    return found


def _records(store: Store, files: Mapping[str, bytes]) -> dict[str, Record]:
    # The checkout's own index would not do: it mixes in other branches, and what is private.
    with scratch.store_of(files, store) as copy:
        records = copy.with_archive().read(lambda index: index.select(Where(kinds=_KINDS)))
    return {record.id: record for record in records if record.source in ("store", "adr")}


def _verb(old: Record | None, new: Record | None) -> str:
    if not old or not new:
        return "Deletes" if old else "Adds"
    if old.status != new.status:
        return _BY_STATUS.get(new.status, "Changes")
    if old.is_live and new.archived:
        return "Archives"
    if new.is_muted and not old.is_muted:
        return "Mutes"
    return "Changes" if digest(old) != digest(new) or old.archived > new.archived else ""
