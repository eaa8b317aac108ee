"""Vectors, kept by the key of their text. They have their own file, so that they outlive a rebuilt index."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from zlib import crc32

from teamlore.store import modes
from teamlore.store.place import Place


def path_for(place: Place, identity: str) -> str:
    return place.local(f"vectors-{crc32(identity.encode('utf-8', 'replace')):08x}.db")


def load(path: str, keys: Collection[int]) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    query = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
    _using(path, lambda db: found.update(db.execute(query, [json.dumps(list(keys))])))
    return found


def save(path: str, vectors: Mapping[int, bytes]) -> None:
    _using(path, lambda db: db.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors.items()))


def keep_only(path: str, keys: Collection[int]) -> None:
    """Drop the vectors of text that has gone, and those of other models."""
    query = "DELETE FROM vectors WHERE key NOT IN (SELECT value FROM json_each(?))"
    _using(path, lambda db: db.execute(query, [json.dumps(list(keys))]))
    with suppress(OSError):
        for entry in os.scandir(os.path.dirname(path)):
            if entry.name.startswith("vectors-") and not entry.path.startswith(path):
                os.remove(entry.path)


def _using(path: str, work: Callable[[sqlite3.Connection], object]) -> None:
    """Any vector can be made again, so a locked file is passed over and a ruined one is removed."""
    try:
        if os.path.islink(path):
            raise sqlite3.DatabaseError
        modes.make_database(path)
        with closing(sqlite3.connect(path, timeout=0.5)) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector)")
            work(db)
    except sqlite3.OperationalError:
        pass
    except sqlite3.DatabaseError:
        with suppress(OSError):
            os.remove(path)
