"""Within one command, hook or call, the files are listed once, and again only when that may be out of date.

That is after a lock is taken, a file is written behind the index's back, another program has run, or the cache changed.
"""

import os
import sqlite3

from teamlore.store import scan
from teamlore.store.effort import Effort
from teamlore.system import changes


class LastLook:
    def __init__(self) -> None:
        self._cache = ""
        self._effort: Effort | None = None
        self._state: tuple[int, int | None] | None = None

    def note(self, db: sqlite3.Connection, effort: Effort) -> None:
        """`db` has just been brought up to date."""
        self._cache, self._effort = _file_of(db), effort
        self._state = self._state_now()

    def covers(self, db: sqlite3.Connection, effort: Effort) -> bool:
        return effort == self._effort and _file_of(db) == self._cache and self.holds()

    def holds(self) -> bool:
        return bool(self._cache) and self._state == self._state_now()

    def extend(self, db: sqlite3.Connection) -> None:
        """It held before a write of ours, which `db` has now indexed."""
        if _file_of(db) == self._cache:
            self._state = self._state_now()

    def _state_now(self) -> tuple[int, int | None]:
        return changes.count(), scan.stamp(self._cache)


def _file_of(db: sqlite3.Connection) -> str:
    """Nothing for a cache in memory, which lasts for one read only."""
    (name,) = db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE name = 'main'").fetchone()
    return os.fsdecode(name)
