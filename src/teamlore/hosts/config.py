"""Reading a host's own configuration, which may be absent, broken or of any shape."""

import json
import os
from typing import Any

from teamlore.errors import Unreadable
from teamlore.hosts.settings import Obstacle
from teamlore.store import files
from teamlore.system import git
from teamlore.text.plain import decode

Layers = dict[str, dict[str, Any]]  # Each file's settings, those that override the others first.
HOOKS, SERVER = "Hooks are", "The teamlore MCP server is"


def load(*path: str) -> dict[str, Any]:
    import tomllib

    from teamlore.text import jsonc

    try:
        text = decode(files.read(os.path.join(*path)) or b"").raw
        return table(tomllib.loads(text) if path[-1].endswith(".toml") else jsonc.loads(text))
    except (OSError, ValueError, RecursionError, Unreadable):
        return {}


def loose_json(title: str, root: str, *names: str, utf8_only: bool = False) -> list[Obstacle]:
    """For each file that we can edit, and that the strict JSON parser of the host `title` rejects."""
    advice = "it is not plain JSON. Save it as UTF-8 with no byte-order mark, comments or trailing commas."
    loose = (name for name in names if _is_loose_json(os.path.join(root, name), utf8_only))
    return [Obstacle(f"{title} skips {name}: {advice}") for name in loose]


def _is_loose_json(path: str, utf8_only: bool) -> bool:
    try:
        data = files.read(path) or b"{}"
        json.loads(data.decode() if utf8_only else decode(data).raw)
    except (OSError, ValueError, RecursionError, Unreadable):
        return bool(load(path))
    return False


def layers(root: str, *names: str) -> Layers:
    return {name: load(root, name) for name in names}


def turned_off(what: str, settings: Layers, *keys: str, by: bool = False) -> list[Obstacle]:
    """If the switch under `keys` has the value `by` in the first file that sets it."""
    *above, switch = keys
    for file, layer in settings.items():
        if switch in (found := table(layer, *above)):
            advice = f"{what} turned off. Remove `{'.'.join(keys)}` from {file}."
            return [Obstacle(advice)] if found[switch] is by else []
    return []


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The table under `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def lists(settings: dict[str, Any], key: str, name: str) -> bool:
    return isinstance(settings.get(key), list) and name in settings[key]


def same_path(one: str, other: str) -> bool:
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def project_folders(root: str) -> list[str]:
    """The folders under which a host may have filed this project. A worktree shares its clone's trust."""
    top = git.top_level(root)
    if not top:
        return [root]
    return [root, top, in_main_checkout(root), in_main_checkout(top)]


def in_main_checkout(folder: str) -> str:
    """For a folder in a linked worktree, its twin in the clone's first checkout. Otherwise itself."""
    top = git.top_level(folder)
    if not top or os.path.basename(shared := git.common_dir(top)) != ".git":
        return folder
    return os.path.normpath(os.path.join(os.path.dirname(shared), os.path.relpath(folder, top)))


def entries_for(projects: dict[str, Any], folders: list[str]) -> list[dict[str, Any]]:
    """What a table keyed by folder holds for `folders`, in their order."""
    return [table(projects, key) for folder in folders for key in projects if same_path(key, folder)]
