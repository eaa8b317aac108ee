"""Bring the cache up to date with the files. When nothing has changed, this costs one stat for each file."""

import json
import os
import sqlite3
from collections.abc import Sequence

from teamlore.hints import TYPE_CHECKING
from teamlore.records.record import json_path
from teamlore.records.settings import Settings
from teamlore.store import elsewhere, files, private, scan, worktrees
from teamlore.store.cache import loads, meta, set_meta
from teamlore.store.effort import Effort
from teamlore.store.place import ARCHIVE, FOLDERS, PRIVATE_FOLDERS, Place
from teamlore.store.scan import EXISTING, Entry
from teamlore.tuples import NamedTuple

if TYPE_CHECKING:
    from teamlore.store.discover import Found

BY_SEARCH_ONLY = ("session", "digest")
_OVERLAYS = "store:overlay"
_UNSURE = "unsure"


class _Folder(NamedTuple):
    prefix: str
    listing: scan.Listing


_Areas = dict[str, list[_Folder]]


def refresh(db: sqlite3.Connection, place: Place, settings: Settings, effort: Effort) -> bool:
    """Returns whether the cache now holds every file."""
    version = db.execute("PRAGMA data_version").fetchone()
    private_folder = private.find(place)
    if not effort.traceless:
        worktrees.update_copies(place, private_folder)
    areas = _stale_areas(db, place, private_folder, effort)
    sites = elsewhere.survey(place, private_folder, settings.links_urls, effort)
    found = _rediscovered(db, place, settings, effort)
    is_listed = effort.traceless or os.path.exists(place.local("INDEX.md"))
    if is_listed and not (areas or found or _changed_existing(db, place, effort) or any(elsewhere.changes(db, sites))):
        return True

    from teamlore.store import indexer

    db.execute("BEGIN IMMEDIATE")
    if db.execute("PRAGMA data_version").fetchone() != version:
        # Another process has indexed meanwhile, perhaps files newer than our listing.
        areas = _stale_areas(db, place, private_folder, effort)
        sites = elsewhere.survey(place, private_folder, settings.links_urls, effort)
    if _OVERLAYS in areas:
        # A changed overlay marks its ADR or rule as changed, so overlays go first.
        _index(db, place, {_OVERLAYS: areas[_OVERLAYS]}, effort._replace(deadline=None))
        set_meta(db, "store:decision", _UNSURE)
        areas = _stale_areas(db, place, private_folder, effort)
        areas.pop(_OVERLAYS, None)
    complete = _index(db, place, areas, effort, _changed_existing(db, place, effort, found), found, sites)
    if not is_listed:
        indexer.write_index_file(db, place)
    db.execute("COMMIT")
    return complete


def _index(
    db: sqlite3.Connection,
    place: Place,
    areas: _Areas,
    effort: Effort,
    existing: Sequence[Entry] = (),
    found: "Found | None" = None,
    sites: Sequence[elsewhere.Site] | None = None,
) -> bool:
    """Index what has changed, and note what the cache has now seen."""
    from teamlore.store import indexer

    own = [entry for area, folders in areas.items() for entry in _changed_own(db, area, folders)]
    complete, unsettled = indexer.apply(db, place, [*own, *existing], effort, found.files if found else None, sites)
    for area, folders in areas.items():
        set_meta(db, area, _signature(folders) if complete and area not in unsettled else _UNSURE)
    if found:
        set_meta(db, "found", json.dumps(found) if complete else None)
        set_meta(db, "discovered", complete)
        set_meta(db, "watched", json.dumps(found.for_hooks()))
    return complete


def index_written(db: sqlite3.Connection, place: Place, written: Sequence[Entry]) -> None:
    """Index files that we have just written, so that the next hook need not parse them."""
    from teamlore.store import indexer

    db.execute("BEGIN IMMEDIATE")
    indexer.apply(db, place, written, Effort(), None)
    for area in {entry.area for entry in written}:
        set_meta(db, area, _UNSURE)
    db.execute("COMMIT")


def _stale_areas(db: sqlite3.Connection, place: Place, own: str | None, effort: Effort) -> _Areas:
    """The listings of each area whose files are not as the cache last saw them."""
    bases = [base for base in (own, private.spool(place)) if base and os.path.isdir(base)]
    areas = {
        _OVERLAYS: _listed(place, [".lore/overlays/"]),
        "personal:note": _listed(place, [os.path.join(private.personal(), "notes", "")]),
    }
    for kind, name in FOLDERS.items():
        if kind not in BY_SEARCH_ONLY or effort.conversations:
            archived = [f".lore/{ARCHIVE}/{name}/"] if effort.archive else []
            areas[f"store:{kind}"] = _listed(place, [f".lore/{name}/"], archived)
    for kind, name in PRIVATE_FOLDERS.items():
        if kind not in BY_SEARCH_ONLY or effort.conversations:
            archived = [os.path.join(base, ARCHIVE, name, "") for base in bases if effort.archive]
            areas[f"private:{kind}"] = _listed(place, [os.path.join(base, name, "") for base in bases], archived)
    seen = dict(db.execute("SELECT key, value FROM meta WHERE key LIKE '%:%'"))
    return {area: folders for area, folders in areas.items() if seen.get(area, "") != _signature(folders)}


def _listed(place: Place, live: Sequence[str], archived: Sequence[str] = ()) -> list[_Folder]:
    """A file that is both live and archived, as a merge can leave it, is listed once."""
    folders = [
        _Folder(prefix, scan.listing(path))
        for prefix in live
        if not os.path.islink(path := place.path(prefix)) or os.path.isabs(prefix) or files.inside(place.root, path)
    ]
    for prefix in archived:
        if os.path.isabs(prefix) or files.inside(place.root, place.path(prefix)):
            names = {name for folder in folders for name in folder.listing.names}
            folders.append(_Folder(prefix, scan.listing(place.path(prefix)).without(names)))
    return folders


def _signature(folders: list[_Folder]) -> str:
    return "".join(f"{prefix}{listing.signature()}" for prefix, listing in folders if listing.names)


def _has_committed_an_adr(db: sqlite3.Connection, place: Place) -> bool:
    """Two stats while HEAD stands still. A commit that leaves the ADRs alone starts no search."""

    def moved(stamps: dict[str, int | None]) -> bool:
        return any(scan.stamp(os.path.join(place.root, path)) != stamp for path, stamp in stamps.items())

    head, folders = loads(meta(db, "watched") or "[{}, {}]")
    if not moved(head):
        return False
    query = """SELECT 1 FROM records JOIN texts USING (row)
        WHERE kind = 'decision' AND source = 'adr' AND status = 'proposed' AND json_extract(json, ?) IS NOT NULL"""
    return moved(folders) or bool(db.execute(query, (json_path("extra") + ".uncommitted",)).fetchone())


def _rediscovered(db: sqlite3.Connection, place: Place, settings: Settings, effort: Effort) -> "Found | None":
    """What a new search of the repository finds, or None when the last one still holds."""
    if not effort.discover and meta(db, "discovered") and not _has_committed_an_adr(db, place):
        return None
    from teamlore.store.discover import Found, discover

    last = meta(db, "found")
    if last and Found(*loads(last)).is_current(place, settings):
        return None
    return discover(place, settings)


def _changed_own(db: sqlite3.Connection, area: str, folders: list[_Folder]) -> list[Entry]:
    known = dict(db.execute("SELECT file, stamp FROM files WHERE area = ?", (area,)))
    changed = []
    for prefix, listing in folders:
        for name, stamp in zip(listing.names, listing.stamps, strict=True):
            file = prefix + name if name.isascii() else prefix + name.encode("utf-8", "replace").decode()
            if known.pop(file, None) != stamp:
                changed.append(Entry(file, area, stamp))
    return [Entry(file, area, None) for file in known] + changed


def _changed_existing(
    db: sqlite3.Connection, place: Place, effort: Effort, found: "Found | None" = None
) -> list[Entry]:
    # A hook leaves alone the candidates that turned out to be something else, such as numbered blog posts.
    rows = db.execute(
        "SELECT file, stamp, context FROM files WHERE area = 'existing' AND held >= ?"
        " UNION SELECT file, stamp, context FROM files WHERE file IN (SELECT value FROM json_each(?))",
        (0 if effort.discover or found else 1, json.dumps(effort.also)),
    )
    known = {file: (stamp, context) for file, stamp, context in rows}
    wanted = found.files if found else {file: context for file, (_, context) in known.items()}
    wanted = dict.fromkeys(effort.also, "") | wanted
    changed = [Entry(file, EXISTING, None) for file in known if file not in wanted]
    for file, context in wanted.items():
        # A file that has gone stays known, so that a hook sees it again if a checkout brings it back.
        stamp = scan.stamp(f"{place.root}/{file}") or 0
        if known.get(file) != (stamp, context):
            changed.append(Entry(file, EXISTING, stamp, context))
    return changed
