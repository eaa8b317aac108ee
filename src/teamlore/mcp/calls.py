"""One tool call: find the store, check the arguments, and turn any failure into a flagged result."""

import os
import re
import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from teamlore import hosts
from teamlore.errors import LoreError
from teamlore.hosts.environment import actor_in
from teamlore.mcp.arguments import coerced
from teamlore.mcp.tools import HANDLERS
from teamlore.records.actor import Actor
from teamlore.records.record import Problem
from teamlore.store import hook_log, session_state
from teamlore.store.effort import Effort
from teamlore.store.place import NoStore
from teamlore.store.store import Store
from teamlore.text.ids import new_id
from teamlore.text.plain import one_line

_EMBED_SECONDS = 5.0
_CONNECTION = f"{session_state.UNKNOWN}{new_id()}"  # Stands for the session where the host does not name it.


def call(tool: Mapping[str, Any], params: Mapping[str, Any], client: str, folders: Sequence[str]) -> dict[str, Any]:
    problems: set[Problem] = set()
    notices: list[str] = []
    host = next((hosts.host(name) for name in hosts.NAMES if name in client.lower()), None)
    try:
        arguments = coerced(tool["inputSchema"], params.get("arguments") or {})
        store = _store(folders, _actor(host.AUTHOR if host else client, params.get("_meta")))
        store = store.for_one_call()._replace(
            on_problems=problems.update, on_notice=notices.append, effort=Effort(embed_seconds=_EMBED_SECONDS)
        )
        text, failed = HANDLERS[tool["name"]](store, **arguments), False
        if host:
            hook_log.note_run(store.place, host.NAME, "mcp")
        if notices:
            text += f"\nTell the person: {' '.join(notices)}"
        if problems:
            text += f"\nWarning: {one_line(str(min(problems)), 300)}. `teamlore doctor` lists what needs mending."
    except LoreError as error:
        text, failed = one_line(str(error), 1500), True
    except Exception as error:
        traceback.print_exc()
        text, failed = f"teamlore failed with {type(error).__name__}. This is a bug, and not an empty result.", True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def _actor(client: str, meta: object) -> Actor:
    """A call over MCP is always an agent's."""
    inherited = actor_in(os.environ)
    thread = meta.get("threadId") if isinstance(meta, dict) else None
    return Actor(
        os.environ.get("TEAMLORE_AGENT", "").strip() or client.strip() or "agent",
        str(thread or inherited.session or _CONNECTION),
    )


def _store(folders: Sequence[str], actor: Actor) -> Store:
    for folder in folders[:-1]:
        with suppress(NoStore):
            return Store.open(_path(folder), actor)
    return Store.open(folders[-1], actor)


def _path(uri: str) -> str:
    if not uri.startswith("file:"):
        return uri
    parts = urlsplit(uri)
    path = unquote(parts.path)
    if os.name == "nt" and parts.netloc not in ("", "localhost"):
        return f"//{parts.netloc}{path}"
    return path[1:] if re.match(r"/[A-Za-z]:", path) else path
