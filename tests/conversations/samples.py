"""Made-up transcripts, in each host's shape."""

import itertools
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from teamlore.records import conversation_file
from teamlore.store import private

AT = "2026-03-02T09:14:00.000Z"
_numbers = itertools.count(1)


def claude(role, content, **more):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": f"u{next(_numbers)}", "timestamp": AT, "sessionId": "s1", "message": message, **more}


def claude_tool(name, given, output, **result):
    call = f"toolu_{next(_numbers)}"
    return [
        claude("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}]),
        claude("user", [{"type": "tool_result", "tool_use_id": call, "content": output, **result}]),
    ]


def codex(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


def codex_item(kind, text=None, **fields):
    content = {"content": [{"type": "text", "text": text}]} if text else {}
    item = {"type": kind, "id": f"i{next(_numbers)}", **content, **fields}
    return codex("event_msg", type="item_completed", item=item)


def gemini_header(session_id="s1"):
    return {"sessionId": session_id, "projectHash": "0", "startTime": AT, "kind": "main"}


def gemini(key, kind, content, **more):
    return {"id": key, "timestamp": AT, "type": kind, "content": content, **more}


def cursor(role, text):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}


def spelled(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(b"".join(row if isinstance(row, bytes) else spelled([row]) for row in rows))
    return str(path)


class OpenCode:
    """The columns of OpenCode's database that teamlore reads."""

    def __init__(self, data_home):
        self.path = Path(data_home, "opencode", "opencode.db")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._run("CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_created)")
        self._run("CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data)")
        self._run("CREATE TABLE part (id PRIMARY KEY, message_id, data)")

    def session(self, session_id, folder, parent=None):
        self._run("INSERT INTO session VALUES (?, ?, ?, 0)", session_id, parent, str(folder))

    def message(self, session_id, number, role, *parts, **info):
        key, created = f"{session_id}-{number}", 1772442840000 + number
        info = {"role": role, "time": {"created": created}, **info}
        self._run("REPLACE INTO message VALUES (?, ?, ?, ?)", key, session_id, created, json.dumps(info))
        for index, part in enumerate(parts):
            part = {"type": "text", "text": part} if isinstance(part, str) else part
            self._run("REPLACE INTO part VALUES (?, ?, ?)", f"{key}-{index}", key, json.dumps(part))

    def _run(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute(statement, values)


def session_files(store):
    folders = filter(None, (private.find(store.place), private.spool(store.place)))
    return sorted(path for folder in folders for path in Path(folder, "sessions").glob("*"))


def read(file):
    return conversation_file.read(Path(file).read_bytes().decode(), os.fspath(file))


def texts(store):
    """What the store's only conversation says."""
    (file,) = session_files(store)
    return [turn.text for turn in read(file)[1]]
