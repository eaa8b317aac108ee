"""OpenCode keeps every session in one SQLite database."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from teamlore.errors import LoreError
from teamlore.hosts.history import Belongs, Past


def path() -> str:
    # OpenCode uses this folder on macOS and Windows too.
    data = os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return os.path.abspath(os.path.join(data, "opencode", "opencode.db"))


def sessions(belongs: Belongs, root: str) -> Iterator[Past]:
    if os.path.exists(path()):
        with _opened() as db:
            found = db.execute("SELECT id, directory FROM session ORDER BY time_created").fetchall()
        yield from (Past(session, "") for session, folder in found if belongs(str(folder)))


def messages(session: str, since: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """The messages as `opencode export` gives them. A sub-agent's session has none."""
    with _opened() as db:
        found = db.execute("SELECT parent_id FROM session WHERE id = ?", (session,)).fetchone()
        if not found:
            raise LoreError(f"{path()} does not hold this session, so it was not captured.")
        query = "SELECT id, time_created, data FROM message WHERE session_id = ? AND time_created >= ? ORDER BY 2, 1"
        for message, created, saved in () if found[0] else db.execute(query, (session, since)):
            info = json.loads(saved)
            if isinstance(info, dict) and info.get("role") == "assistant":
                since = created  # The latest reply may still change, so reading resumes there.
            parts = db.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", (message,))
            yield since, {"info": info, "parts": [{**json.loads(data), "id": key} for key, data in parts]}


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    spelled = re.sub("[%?#]", lambda char: f"%{ord(char[0]):02x}", path().replace(os.sep, "/")).lstrip("/")
    try:
        with closing(sqlite3.connect(f"file:///{spelled}?mode=ro", timeout=2, uri=True)) as db:
            yield db
    except (sqlite3.Error, ValueError, TypeError) as error:
        cause = error if isinstance(error, sqlite3.Error) else "a message is not a JSON object"
        raise LoreError(
            f"Could not read {path()}: {cause}. Save a session with `opencode export`, and import that file."
        ) from None
