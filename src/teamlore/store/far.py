"""Read the files that have changed elsewhere, and keep each record that may count here as a copy."""

import json
import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from teamlore.model.errors import Unreadable
from teamlore.model.limits import RECORD_BYTES
from teamlore.model.settings import FORMAT
from teamlore.store import branches, elsewhere, files, linked, scan
from teamlore.store.copies import Copies
from teamlore.store.elsewhere import Site
from teamlore.store.place import FOLDERS, Place

_CONFIG = ".lore/config.toml"
_FORMAT = re.compile(rb"^\W*format\s*=\s*\"?(\d+)", re.M | re.I)


class _File(NamedTuple):
    name: str  # Where it is, in full.
    stamp: int | str
    kind: str
    origin: str
    read: Callable[[], tuple[bytes | None, bool]]  # Its bytes, and whether its stamp can be trusted yet.
    base: str = ""


def update(db: sqlite3.Connection, place: Place, copies: Copies, sites: Sequence[Site], deadline: float | None) -> bool:
    """Returns whether every site was reached in time."""
    seen = elsewhere.last_seen(db)
    changed, gone = elsewhere.changes(db, sites)
    changed += [site for site in _parted_from_twins(db, sites, seen) if site not in changed]
    for key in gone:
        _replace(db, copies, Site("", None), key, [], None)
        db.execute("DELETE FROM meta WHERE key = ?", (f"trouble {key}",))
        del seen[key]
    for site in (site for site in changed if site.source == elsewhere.CLAIMS):
        _claims(db, copies, set((site.signature or "").split()))
    for site in changed:
        db.execute("DELETE FROM meta WHERE key = ?", (f"trouble {site.key}",))
        try:
            settled = _replace(db, copies, site, site.key, list(_files(place, site)), deadline)
        except Unreadable as error:
            # What was read from it before stays in use.
            db.execute("REPLACE INTO meta VALUES (?, ?)", (f"trouble {site.key}", error.reason))
            settled = False
        seen[site.key] = site.signature or "" if settled else ""
    db.execute("REPLACE INTO meta VALUES ('sites', ?)", (json.dumps(seen),))
    return deadline is None or not changed or time.monotonic() <= deadline


def _parted_from_twins(db: sqlite3.Connection, sites: Sequence[Site], seen: dict[str, str]) -> list[Site]:
    """A file that was skipped for being the same as ours must be read once ours has changed."""
    parted = db.execute(
        """UPDATE far_files SET stamp = NULL, checksum = NULL, same = 0 WHERE same AND checksum IS NOT (
            SELECT checksum FROM files WHERE files.file = twin
        ) RETURNING site"""
    )
    keys = {key for (key,) in parted}
    seen |= dict.fromkeys(keys, "")
    return [site for site in sites if site.key in keys and site.signature is not None]


def _replace(
    db: sqlite3.Connection, copies: Copies, site: Site, key: str, now: Sequence[_File], deadline: float | None
) -> bool:
    """Make the cache hold these files for a site. Returns whether all were read, and have settled."""
    rows = db.execute("SELECT file, stamp, checksum FROM far_files WHERE site = ?", (key,))
    known = {name: (stamp, checksum) for name, stamp, checksum in rows}
    for name in known.keys() - {file.name for file in now}:
        copies.drop(name)
        db.execute("DELETE FROM far_files WHERE file = ?", (name,))
    all_settled = True
    for file in now:
        stamp, before = known.get(file.name, (None, None))
        if stamp == file.stamp:
            continue
        if deadline is not None and time.monotonic() > deadline:
            return False
        data, settled = file.read()
        checksum, twin = scan.checksum(data or b""), file.name[file.name.rfind(".lore/") :]
        ours = db.execute("SELECT checksum FROM files WHERE file = ?", (twin,)).fetchone()
        same = site.source == "worktree" and ours == (checksum,)
        if same:
            copies.arrived(file.name)
        elif checksum != before or file.base or not copies.holds(file.name):
            copies.take(file.name, data, file.kind, site.source, file.origin, file.base)
        row = (file.name, key, file.stamp if settled else None, checksum, twin, same)
        db.execute("REPLACE INTO far_files VALUES (?, ?, ?, ?, ?, ?)", row)
        all_settled &= settled
    return all_settled


def _files(place: Place, site: Site) -> Iterator[_File]:
    if site.listing:
        _require_known_format(files.read(f"{site.where}/{_CONFIG}", RECORD_BYTES), f"The worktree at {site.where}")
        for name, stamp in zip(*site.listing, strict=True):
            path = f"{site.where}/.lore/{FOLDERS[site.kind]}/{name}"
            if path.isprintable():
                yield _File(path, stamp, site.kind, site.origin, partial(_on_disk, path))
    elif site.source == "link":
        snapshot = linked.read(site.where)
        for name, text in snapshot.files.items():
            if kind := linked.kind_of(name):
                data = text.encode("utf-8", "replace")
                where = f"{snapshot.url}:{name}"
                yield _File(where, scan.checksum(data).hex(), kind, snapshot.name, partial(_in_hand, data))
    elif site.source != elsewhere.CLAIMS:
        yield from _in_git(place, site.source)


def _in_git(place: Place, source: str) -> Iterator[_File]:
    blobs = branches.on_default(place.root) if source == "default" else branches.on_others(place.root)
    held = branches.contents(place.root, {blob.id for blob in blobs})
    newer = set()
    for blob in (blob for blob in blobs if blob.file == _CONFIG):
        try:
            _require_known_format(held.get(blob.id), f"The branch {blob.branch}")
        except Unreadable:
            if source == "default":
                raise
            newer.add(blob.branch)
    for branch, file, blob_id, base in blobs:
        name = f"{branch}:{file}"
        if blob_id in held and branch not in newer and file.lower().endswith(".md") and name.isprintable():
            yield _File(name, blob_id + base, "decision", branch, partial(_in_hand, held[blob_id]), base)


def _on_disk(path: str) -> tuple[bytes | None, bool]:
    data, _, settled = scan.read(path, RECORD_BYTES)
    return data, settled


def _in_hand(data: bytes) -> tuple[bytes | None, bool]:
    return data if len(data) <= RECORD_BYTES else None, True


def _require_known_format(config: bytes | None, where: str) -> None:
    if (found := _FORMAT.search((config or b"").replace(b"\0", b""))) and int(found[1]) > FORMAT:
        raise Unreadable(
            f"{where} has a store of format {int(found[1])}, which this teamlore cannot read. "
            "What was read from it before still holds. Upgrade teamlore."
        )


def _claims(db: sqlite3.Connection, copies: Copies, now: set[str]) -> None:
    copies.tables.touched |= now ^ {task for (task,) in db.execute("DELETE FROM claims RETURNING id")}
    db.executemany("REPLACE INTO claims VALUES (?)", ((task,) for task in now))
