"""Open the cache. One that is missing, ruined, locked or read-only is rebuilt or bypassed, never an error."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar

from teamlore.errors import LoreError
from teamlore.hints import Any, TypeVar
from teamlore.store import modes, schema

T = TypeVar("T")

_BUSY_SECONDS = 1.5
_kept: ContextVar[dict[str, sqlite3.Connection] | None] = ContextVar("kept", default=None)
_OUT_OF_REACH = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
)


def using(path: str | None, work: Callable[[sqlite3.Connection], T]) -> T:
    """Run `work` on the cache at `path`, or on one in memory. It may be run more than once."""
    if path is None:
        return _in_memory(work)
    if os.path.islink(path):
        discard(path)
    for _ in range(2):
        try:
            with _opened(path) as db:
                return work(_prepared(db))
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _OUT_OF_REACH:
                discard(path)
                continue
            with suppress(sqlite3.DatabaseError), closing(connect(":memory:")) as db:
                _copy(path, db)
                return work(_prepared(db))
            break
    return _in_memory(work)


@contextmanager
def kept_open() -> Iterator[Callable[[], None]]:
    """Have this thread's reads share a connection, which spares each the schema. Yields a way to close it meanwhile."""

    def close() -> None:
        while kept:
            kept.popitem()[1].close()

    outer = _kept.set(kept := dict[str, sqlite3.Connection]())
    try:
        yield close
    finally:
        _kept.reset(outer)
        close()


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    kept = _kept.get()
    with ExitStack() as stack:
        db = stack.enter_context(closing(kept.pop(path) if kept and path in kept else connect(path)))
        yield db
        if kept is not None and path not in kept:
            db.rollback()
            kept[path] = db
            stack.pop_all()


def _in_memory(work: Callable[[sqlite3.Connection], T]) -> T:
    try:
        with closing(connect(":memory:")) as db:
            return work(_prepared(db))
    except sqlite3.OperationalError as error:
        if "fts5" in str(error):
            raise LoreError("This Python's SQLite has no FTS5. Install teamlore with another Python.") from error
        raise


def connect(path: str, seconds: float = _BUSY_SECONDS) -> sqlite3.Connection:
    if path != ":memory:":
        modes.make_database(path)
    return sqlite3.connect(path, timeout=seconds, isolation_level=None)


def _prepared(db: sqlite3.Connection) -> sqlite3.Connection:
    version = _version(db)
    if version == 0:
        db.execute("BEGIN IMMEDIATE")
        if (version := _version(db)) == 0:
            for statement in schema.STATEMENTS:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {(version := schema.VERSION)}")
        db.execute("COMMIT")
    if version != schema.VERSION:
        raise sqlite3.DatabaseError("the cache is from another release")
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _copy(path: str, target: sqlite3.Connection) -> None:
    """A cache that can be read but not written still saves parsing every file again."""
    with closing(connect(path, seconds=0)) as source:
        # With a read lock held the copy cannot wait on a writer, which it would do without end.
        source.execute("BEGIN")
        source.execute("SELECT count(*) FROM meta").fetchone()
        source.backup(target)


def seed(path: str, source: str) -> None:
    """Start a new cache as a copy of another, so that only the files that it lacks need parsing."""
    if os.path.isfile(source) and not os.path.lexists(path):
        with suppress(sqlite3.DatabaseError), closing(connect(path)) as db:
            _copy(source, db)


def discard(path: str) -> None:
    for name in (f"{path}-journal", f"{path}-wal", f"{path}-shm", path):
        with suppress(OSError):
            os.remove(name)


def meta(db: sqlite3.Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def set_meta(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))


def loads(text: str) -> Any:
    try:
        return json.loads(text)
    except (TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("the cache is damaged") from error
