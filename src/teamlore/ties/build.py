"""Bring the ties up to date. Only the files that have changed since the last build are searched."""

import json
import os
import sqlite3
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from teamlore.records.actor import Actor
from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.effort import Effort
from teamlore.store.index import Index, Where
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.ties import history, link, marks
from teamlore.ties.history import Checkout, Removal
from teamlore.ties.named import Tree, names_in
from teamlore.ties.saved import CITES, FILE, VERSION, Tie, Ties
from teamlore.version import __version__

T = TypeVar("T")

KINDS = ("decision", "note", "task")
_TIED = Where(kinds=KINDS)
_UNTIED_AREAS = (
    "store:question",
    "store:handoff",
    "store:digest",
    "private:handoff",
    "private:session",
    "private:digest",
)
_TABLES = f"""
    PRAGMA user_version = {VERSION};
    CREATE TABLE ties (path, how, id, detail, folder, PRIMARY KEY (path, how, id)) WITHOUT ROWID;
    CREATE INDEX ties_by_folder ON ties (folder);
    CREATE TABLE cited (id, files);
    CREATE TABLE drift (id, gone);
    CREATE TABLE kept (key PRIMARY KEY, value);
"""


class Seen(NamedTuple):
    """What has been read from git so far."""

    checkout: Checkout
    marks: dict[str, list[str]]  # A deleted file keeps its marks, which show whose code it was.
    wanted: list[str]  # The symbols and ids that have been looked for.
    removed: dict[str, Removal]
    traced: list[str]  # The paths whose whole history has been searched for removals.


def current(store: Store) -> Ties:
    """For a command, outside any read of the store. A hook takes `Ties.saved`."""
    store = store._replace(effort=store.effort._replace(archive=False))
    # The search runs after the read, so that it keeps nobody from the cache.
    return store.read(lambda index: planned(store, index))()


def read(store: Store, question: Callable[[Index, Ties], T]) -> T:
    """Ask the index and the current ties. With no cache on disk, the records are still read only once."""
    if store.effort.traceless:
        return store.read(lambda index: question(index, planned(store, index)()))
    ties = current(store)
    return store.read(lambda index: question(index, ties))


def planned(store: Store, index: Index) -> Callable[[], Ties]:
    """What makes the ties current. It needs nothing more of the index, so it can be called after the read."""
    saved, of_records = Ties.saved(store.place), _signature(index)
    if not of_records[0] or not git.top_level(store.place.root):
        return Ties
    now = history.checkout(store.place)
    signature = json.dumps([__version__, now, of_records])
    if saved.kept("signature") == signature:
        return lambda: saved
    return partial(_build, store, index.select(_TIED), now, signature)


def _build(store: Store, records: Sequence[Record], now: Checkout, signature: str) -> Ties:
    place, saved = store.place, Ties.saved(store.place)
    names = {record.id: names_in(record) for record in records}
    wanted = {*filter(str.isalpha, names), *(symbol for each in names.values() for symbol in each.symbols)}
    seen = _search(place, _last_seen(saved), now, wanted)
    if seen is None:
        return Ties()
    seen = _follow_history(place.root, seen, now)
    tree = Tree(file for file in history.listed(place.root) if now.uncommitted.get(file, True))
    code = link.gather(place, records, names, tree, seen.marks)
    seen = _trace(place.root, seen, {path for each in code for path in link.missing(each, tree)}, tree)
    removed = seen.removed | history.uncommitted_removals(place, now)
    settled = {each.record.id: link.settle(each, tree, removed) for each in code}
    db = _database(settled, {"signature": signature, "seen": json.dumps(seen), "files": "\n".join(tree.files)})
    if not store.effort.traceless:
        files.replace_disposable(place.local(FILE), db.serialize())
    if saved.kept("signature") != signature:
        return Ties(unsaved=db)
    db.close()
    return saved


def _signature(index: Index) -> list[object]:
    """Every read of the ties asks for this. To join the two tables would take three times as long."""
    tests, values = _TIED.sql()
    standings = index.db.execute(f"SELECT count(*), total(length(status)) FROM records WHERE {tests}", values)
    texts = index.db.execute(f"SELECT total(checksum) FROM files WHERE area NOT IN {_UNTIED_AREAS}")
    overlays = index.db.execute("SELECT group_concat(id || paths) FROM overlays WHERE paths != '[]'").fetchone()
    return [*standings.fetchone(), *texts.fetchone(), *overlays]


def _last_seen(saved: Ties) -> Seen | None:
    with suppress(ValueError, TypeError, LookupError):
        if json.loads(saved.kept("signature"))[0] == __version__:
            seen = Seen(*json.loads(saved.kept("seen")))
            removed = {file: Removal(*removal) for file, removal in seen.removed.items()}
            return seen._replace(checkout=Checkout(*seen.checkout), removed=removed)
    return None


def _search(place: Place, last: Seen | None, now: Checkout, wanted: set[str]) -> Seen | None:
    """Read the files that have changed, and those that hold a name which a record has newly used."""
    changed = history.changed(place.root, last.checkout, now) if last else None
    if last is None or changed is None:
        last, stale = Seen(now, {}, [], {}, []), None
    else:
        holders = marks.holders(place.root, wanted.difference(last.wanted))
        stale = None if holders is None else changed | holders
    found = marks.read(place.root, stale, wanted)
    if found is None:
        return None
    for file in list(last.marks) if stale is None else stale:
        if os.path.lexists(place.path(file)):
            last.marks.pop(file, None)
    return last._replace(marks=last.marks | found, wanted=sorted(wanted))


def _follow_history(root: str, last: Seen, now: Checkout) -> Seen:
    if last.checkout.head != now.head:
        if git.run(root, "merge-base", "--is-ancestor", last.checkout.head, now.head) is None:
            return last._replace(checkout=now, removed={}, traced=[])  # Another branch has another history.
        last.removed.update(history.removals(root, f"{last.checkout.head}..{now.head}"))
    return last._replace(checkout=now)


def _trace(root: str, seen: Seen, paths: set[str], tree: Tree) -> Seen:
    """Look up what became of these paths, and of the files that they moved to."""
    while new := sorted(paths.difference(seen.traced)):
        found = history.removals(root, "HEAD", new)
        seen = seen._replace(removed=seen.removed | found, traced=[*seen.traced, *new])
        asked = ("",) if "." in new else tuple(new)
        paths = {fate.moved_to for file, fate in found.items() if fate.moved_to and file.startswith(asked)} - tree.files
    return seen


def _database(settled: Mapping[str, tuple[list[Tie], list[str]]], kept: Mapping[str, str]) -> sqlite3.Connection:
    """It is made whole and then takes the old one's place, so no hook waits for a build or sees half of one."""
    ties = [tie for own, _ in settled.values() for tie in own]
    rows = sorted((tie.path, tie.how, tie.id, tie.detail, tie.path.rpartition("/")[0]) for tie in ties)
    drift = [(record_id, "\n".join(gone)) for record_id, (_, gone) in settled.items() if gone]
    db = sqlite3.connect(":memory:")
    db.executescript(_TABLES)
    with db:
        db.executemany("INSERT INTO ties VALUES (?, ?, ?, ?, ?)", rows)
        db.executemany("INSERT INTO cited VALUES (?, ?)", Counter(tie.id for tie in ties if tie.how == CITES).items())
        db.executemany("INSERT INTO drift VALUES (?, ?)", drift)
        db.executemany("INSERT INTO kept VALUES (?, ?)", kept.items())
    return db


if __name__ == "__main__":
    current(Store.open(sys.argv[1], Actor("teamlore"))._replace(effort=Effort(discover=False)))
