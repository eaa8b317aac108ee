"""Where each host keeps past sessions."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple

from teamlore.errors import LoreError
from teamlore.hosts import transcripts
from teamlore.hosts.transcripts import lines
from teamlore.store import files

NAMES = ("claude", "codex", "gemini", "opencode")
_FIRST_LINES = 50

Belongs = Callable[[str], bool]  # Whether a session that ran in this folder is wanted.


class Past(NamedTuple):
    session: str  # Empty when only the transcript says.
    transcript: str  # Empty for a session in OpenCode's database.


def sessions(host: str, belongs: Belongs, root: str) -> Iterator[Past]:
    """The wanted sessions. A transcript that names no folder is among them if it is filed under `root`."""
    if host == "claude":
        yield from _claude(belongs, root)
    elif host == "codex":
        yield from _codex(belongs)
    elif host == "gemini":
        yield from _gemini(belongs, root)
    elif os.path.exists(opencode_database()):
        with _opencode() as db:
            found = db.execute("SELECT id, directory FROM session ORDER BY time_created").fetchall()
        yield from (Past(session, "") for session, folder in found if belongs(str(folder)))


def origin(path: str, shape: transcripts.Shape) -> tuple[str, str]:
    """The session and the folder that a transcript's first lines name."""
    session = ""
    with suppress(OSError), open(path, "rb") as file:
        for row in islice(lines.rows(file), _FIRST_LINES):
            named, folder = shape.origin(row or {})
            session = session or named
            if folder:
                return named or session, folder
    return session, ""


def opencode_database() -> str:
    # OpenCode uses this folder on macOS and Windows too.
    return os.path.join(_home("XDG_DATA_HOME", "~/.local/share"), "opencode", "opencode.db")


def opencode_messages(session: str, since: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each message's time, and the message as `opencode export` gives it. A sub-agent's session has none."""
    with _opencode() as db:
        found = db.execute("SELECT parent_id FROM session WHERE id = ?", (session,)).fetchone()
        if not found:
            raise LoreError(f"{opencode_database()} does not hold this session, so it was not captured.")
        query = "SELECT id, time_created, data FROM message WHERE session_id = ? AND time_created >= ? ORDER BY 2, 1"
        for message, created, info in () if found[0] else db.execute(query, (session, since)):
            parts = db.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", (message,))
            yield created, {"info": json.loads(info), "parts": [{**json.loads(data), "id": key} for key, data in parts]}


@contextmanager
def _opencode() -> Iterator[sqlite3.Connection]:
    path = opencode_database()
    spelled = re.sub("[%?#]", lambda char: f"%{ord(char[0]):02x}", path.replace(os.sep, "/")).lstrip("/")
    try:
        with closing(sqlite3.connect(f"file:///{spelled}?mode=ro", timeout=2, uri=True)) as db:
            yield db
    except (sqlite3.Error, ValueError, TypeError) as error:
        cause = error if isinstance(error, sqlite3.Error) else "a message is not a JSON object"
        raise LoreError(
            f"Could not read {path}: {cause}. Save a session with `opencode export`, and import that file."
        ) from None


def _claude(belongs: Belongs, root: str) -> Iterator[Past]:
    # A folder's name is a lossy spelling of a path, so only the transcript can say where it ran.
    for folder in _entries(os.path.join(_home("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")):
        filed_here = os.path.basename(folder) == re.sub("[^A-Za-z0-9]", "-", root)
        for path in _entries(folder):
            if path.endswith(".jsonl"):
                ran_in = origin(path, transcripts.shape("claude"))[1]
                if belongs(ran_in) if ran_in else filed_here:
                    yield Past(os.path.basename(path).removesuffix(".jsonl"), path)


def _codex(belongs: Belongs) -> Iterator[Past]:
    for name in ("archived_sessions", "sessions"):
        walk = os.walk(os.path.join(_home("CODEX_HOME", "~/.codex"), name))
        for path in sorted(os.path.join(folder, each) for folder, _, names in walk for each in names):
            if path.endswith(".jsonl"):
                session, ran_in = origin(path, transcripts.shape("codex"))
                if belongs(ran_in):
                    yield Past(session, path)


def _gemini(belongs: Belongs, root: str) -> Iterator[Past]:
    from hashlib import sha256

    home = os.path.join(_home("GEMINI_CLI_HOME", "~"), ".gemini")
    projects = {sha256(os.fsencode(root)).hexdigest(): root}  # How earlier releases named a project's folder.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        listed = json.loads(files.read(os.path.join(home, "projects.json")) or b"")["projects"]
        projects |= {name: path for path, name in listed.items()}
    for folder in _entries(os.path.join(home, "tmp")):
        ran_in = projects.get(os.path.basename(folder), "")
        with suppress(OSError):
            ran_in = os.fsdecode(files.read(os.path.join(folder, ".project_root")) or b"").strip() or ran_in
        if belongs(ran_in):
            chats = [path for path in _entries(os.path.join(folder, "chats")) if path.endswith((".jsonl", ".json"))]
            # A resumed session may go on in a second file, whose name can sort before the first.
            yield from (Past("", path) for path in sorted(filter(os.path.isfile, chats), key=os.path.getmtime))


def _home(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def _entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []
