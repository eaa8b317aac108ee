"""The places outside this checkout that hold its memory, and a cheap sign of whether each has changed."""

import os
import sqlite3
from collections.abc import Iterator, Sequence

from teamlore.store import private, scan, worktrees
from teamlore.store.cache import loads, meta
from teamlore.store.effort import Effort
from teamlore.store.place import ARCHIVE, FOLDERS, Place
from teamlore.system import clock, git
from teamlore.tuples import NamedTuple

UNSURE = "unsure"
CLAIMS = "claims"
STANDING = "standing"  # What decides, besides its own text, how much a copy counts.
_JOB_KINDS = ("note", "handoff")  # From another worktree, these are taken only when they belong to a task.


class Site(NamedTuple):
    source: str  # One of `record.ELSEWHERE`, CLAIMS or STANDING.
    signature: str | None  # None when it was not looked at, and stays as it was last seen.
    where: str = ""  # A worktree's root, or a linked store's snapshot.
    origin: str = ""
    kind: str = ""
    listing: scan.Listing | None = None

    @property
    def key(self) -> str:
        return f"{self.source}\t{self.where}\t{self.origin}\t{self.kind}"


def survey(place: Place, private_folder: str | None, urls: Sequence[str], effort: Effort) -> list[Site]:
    """Past a session's start, a hook is not thorough: it looks only at what can bind or answer."""
    thorough, others = effort.discover, worktrees.others(place, private_folder)
    if effort.apart_from:
        others = [each for each in others if not each.root.startswith(effort.apart_from)]
    sites = [site for each in others for site in _in_worktree(each, thorough)]
    if top := git.top_level(place.root):
        sites += _in_git(top, thorough)
    if top and sites:
        marks = [os.path.join(private_folder, name) for name in (private.SIGNED, "forgotten") if private_folder]
        archived = [os.path.join(place.lore, ARCHIVE, FOLDERS[kind]) for kind in worktrees.SHARED_KINDS]
        sites.append(Site(STANDING, at_commits([top, *(each.root for each in others)], [*marks, *archived])))
    if urls:
        from teamlore.store import linked

        sites += [Site("link", _signature([path]), path) for path in linked.snapshots(private_folder, urls)]
    if not thorough:
        return [*sites, Site(CLAIMS, None)]
    from teamlore.store import claims

    return [*sites, Site(CLAIMS, " ".join(claims.standing(place, private_folder)))]


def at_commits(roots: Sequence[str], more: Sequence[str] = ()) -> str:
    """A sign that changes with the commit of any of these checkouts, and with `more` files."""
    return _signature([*more, *(path for top in map(git.top_level, roots) if top for path in _head(top))])


def last_signatures(db: sqlite3.Connection) -> dict[str, str]:
    return dict(loads(meta(db, "sites") or "{}"))


def changes(db: sqlite3.Connection, sites: Sequence[Site]) -> tuple[list[Site], set[str]]:
    """The sites that have changed, and the keys of those that have gone."""
    before = last_signatures(db)
    changed = [
        site for site in sites if site.signature == UNSURE or site.signature not in (None, before.get(site.key, ""))
    ]
    return changed, before.keys() - {site.key for site in sites}


def _in_worktree(worktree: worktrees.Worktree, thorough: bool) -> Iterator[Site]:
    lore = os.path.join(worktree.root, ".lore")
    if os.path.islink(lore):
        return
    settings = _signature([os.path.join(lore, "config.toml")]) if thorough else None
    yield Site("worktree", settings, worktree.root)
    for kind in (*worktrees.SHARED_KINDS, *_JOB_KINDS):
        site = Site("worktree", None, worktree.root, worktree.branch, kind)
        if kind in _JOB_KINDS and not thorough:
            yield site
        elif not os.path.islink(folder := os.path.join(lore, FOLDERS[kind])):
            listing = scan.listing(folder)
            if listing.names:
                yield site._replace(signature=str(listing.signature()), listing=listing)


def _in_git(top: str, thorough: bool) -> list[Site]:
    """Git replaces a reference by renaming a file, so the folder that holds it shows the change."""
    common = git.common_dir(top)
    if not (namespace := git.fetched_namespace(common)):
        return []
    refs = os.path.join(common, namespace)
    fetched = [os.path.join(common, "packed-refs"), os.path.join(common, "reftable"), refs]
    below = os.walk(refs)
    fetched += [os.path.join(refs, name) for name in next(below, ("", [], []))[1]]
    branches = None
    if thorough:
        branches = _signature([*fetched, *(folder for folder, _, _ in below)], clock.stamp()[:10])
    return [Site("default", _signature([*fetched, *_head(top)])), Site("branch", branches)]


def _head(top: str) -> list[str]:
    """The files that change when this checkout's commit does."""
    own, common = git.git_dir(top), git.common_dir(top)
    head = os.path.join(own, "HEAD")
    tables = (os.path.join(folder, "reftable") for folder in (own, common))
    return [head, os.path.join(common, git.line(head).removeprefix("ref: ")), *tables]


def _signature(paths: Sequence[str], more: str = "") -> str:
    stamps = [scan.settled_stamp(path) for path in paths]
    return UNSURE if 0 in stamps else f"{hash(tuple(stamp or 0 for stamp in stamps))}{more}"
