"""Read the files that have changed elsewhere, and keep each record that may count here as a copy."""

import json
import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from teamlore.errors import Unreadable
from teamlore.records.settings import FORMAT
from teamlore.store import branches, config, elsewhere, files, linked, scan
from teamlore.store.best_version import Versions
from teamlore.store.cache import set_meta
from teamlore.store.elsewhere import Site
from teamlore.store.place import ARCHIVE, FOLDERS, Place
from teamlore.text.limits import RECORD_BYTES

_PARTIAL = "This partial clone lacks some records of the default branch. They apply once you merge that branch."
_KINDS = {folder: kind for kind, folder in FOLDERS.items()}
_FORMAT = re.compile(rb"^\W*format\s*=\s*\"?(\d+)", re.M | re.I)


class _File(NamedTuple):
    name: str  # Where it is, in full.
    stamp: int | str
    kind: str
    origin: str
    read: Callable[[], tuple[bytes | None, bool]]  # Its bytes, and whether its stamp can be trusted yet.
    base: str = ""


def update(
    db: sqlite3.Connection, place: Place, versions: Versions, sites: Sequence[Site], deadline: float | None
) -> bool:
    """Returns whether every site was reached in time."""
    signatures = elsewhere.last_signatures(db)
    changed, gone = elsewhere.changes(db, sites)
    changed += [site for site in _parted_from_twins(db, sites, signatures) if site not in changed]
    for key in gone:
        _replace(db, versions, key, [], None)
        db.execute("DELETE FROM meta WHERE key = ?", (f"trouble {key}",))
        del signatures[key]
    for site in changed:
        troubles, settled = list[str](), True
        if site.source == elsewhere.CLAIMS:
            _claims(db, versions, set((site.signature or "").split()))
        elif site.source == elsewhere.STANDING:
            versions.doubt_all()
        else:
            try:
                settled = _replace(db, versions, site.key, list(_files(place, site, troubles)), deadline)
            except Unreadable as error:
                # What was read from it before stays in use.
                troubles, settled = [error.reason], False
        db.execute("DELETE FROM meta WHERE key = ?", (f"trouble {site.key}",))
        if troubles:
            set_meta(db, f"trouble {site.key}", " ".join(troubles))
        signatures[site.key] = (site.signature or "") if settled else ""
    set_meta(db, "sites", json.dumps(signatures))
    return deadline is None or not changed or time.monotonic() <= deadline


def _parted_from_twins(db: sqlite3.Connection, sites: Sequence[Site], signatures: dict[str, str]) -> list[Site]:
    """A file that was skipped for being the same as ours must be read once ours has changed."""
    parted = db.execute(
        """UPDATE elsewhere_files SET stamp = NULL, checksum = NULL, same = 0 WHERE same AND checksum IS NOT (
            SELECT checksum FROM files WHERE files.file = twin
        ) RETURNING site"""
    )
    keys = {key for (key,) in parted}
    signatures |= dict.fromkeys(keys, "")
    return [site for site in sites if site.key in keys and site.signature is not None]


def _replace(db: sqlite3.Connection, versions: Versions, key: str, now: list[_File], deadline: float | None) -> bool:
    """Make the cache hold these files for a site. Returns whether all were read, and have settled."""
    rows = db.execute("SELECT file, stamp, checksum FROM elsewhere_files WHERE site = ?", (key,))
    known = {name: (stamp, checksum) for name, stamp, checksum in rows}
    for name in known.keys() - {file.name for file in now}:
        versions.drop(name)
        db.execute("DELETE FROM elsewhere_files WHERE file = ?", (name,))
    all_settled, source = True, key.partition("\t")[0]
    for file in now:
        stamp, before = known.get(file.name, (None, None))
        if stamp == file.stamp:
            continue
        if deadline is not None and time.monotonic() > deadline:
            return False
        data, settled = file.read()
        checksum, twin = scan.checksum(data or b""), file.name[file.name.rfind(".lore/") :]
        ours = db.execute("SELECT checksum FROM files WHERE file = ?", (twin,)).fetchone()
        same = source == "worktree" and ours == (checksum,)
        if same:
            versions.arrived(file.name)
        elif checksum != before or file.base or not versions.holds(file.name):
            versions.take(file.name, data, file.kind, source, file.origin, file.base)
        row = (file.name, key, file.stamp if settled and data is not None else None, checksum, twin, same)
        db.execute("REPLACE INTO elsewhere_files VALUES (?, ?, ?, ?, ?, ?)", row)
        all_settled &= settled
    return all_settled


def _files(place: Place, site: Site, troubles: list[str]) -> Iterator[_File]:
    if site.listing:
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
    elif site.source == "worktree":
        # Its files are read all the same: only those that this clone has marked, and so understood, can bind.
        _is_readable(troubles, "worktree at", files.read(f"{site.where}/{config.FILE}", RECORD_BYTES), site.where)
    else:
        yield from _in_git(place, site.source, troubles)


def _in_git(place: Place, source: str, troubles: list[str]) -> Iterator[_File]:
    listed = branches.on_default if source == "default" else branches.on_others
    blobs = listed(place.root, partial(_is_readable, troubles, "branch"))
    held = cache(lambda: branches.contents(place.root, {blob.id for blob in blobs}))

    def read(blob_id: str) -> tuple[bytes | None, bool]:
        if blob_id in held():
            return _in_hand(held()[blob_id])
        if source == "default" and _PARTIAL not in troubles:
            troubles.append(_PARTIAL)
        return None, True

    for branch, file, blob_id, base in blobs:
        name = f"{branch}:{file}"
        if file.lower().endswith((".md", ".markdown")) and name.isprintable():
            kind = _KINDS[file.removeprefix(".lore/").removeprefix(f"{ARCHIVE}/").partition("/")[0]]
            yield _File(name, blob_id + base, kind, branch, partial(read, blob_id), base)


def _on_disk(path: str) -> tuple[bytes | None, bool]:
    data, _, settled = scan.read(path, RECORD_BYTES)
    return data, settled


def _in_hand(data: bytes) -> tuple[bytes | None, bool]:
    return data if len(data) <= RECORD_BYTES else None, True


def _is_readable(troubles: list[str], what: str, settings: bytes | None, where: str) -> bool:
    found = _FORMAT.search((settings or b"").replace(b"\0", b""))
    if not found or int(found[1]) <= FORMAT:
        return True
    if not troubles:
        troubles.append(
            f"The {what} {where} has a store of format {int(found[1])}, which this teamlore cannot read. "
            "What held before that change still holds. Upgrade teamlore."
        )
    return False


def _claims(db: sqlite3.Connection, versions: Versions, now: set[str]) -> None:
    versions.tables.touched |= now ^ {task for (task,) in db.execute("DELETE FROM claims RETURNING id")}
    db.executemany("REPLACE INTO claims VALUES (?)", ((task,) for task in now))
