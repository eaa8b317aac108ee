"""Where each host keeps its private memory of a repository."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256

from teamlore.hosts import history, transcripts
from teamlore.store import files as disk
from teamlore.system import git


def files(root: str) -> list[str]:
    """The full paths of this repository's memory files, each host's index first."""
    checkouts = _checkouts(os.path.realpath(root))
    found = (path for folder in (*_claude(checkouts), *_gemini(checkouts)) for path in _markdown(folder))
    return list(dict.fromkeys(found))


def keeper(path: str) -> str:
    """The host whose private memory holds `path`, of this repository or any other. Empty for any other file."""
    claude = (os.path.join(_claude_home(), name) for name in ("projects", "agent-memory"))
    if any(disk.inside(folder, path) for folder in claude) or "agent-memory-local" in path.split(os.sep):
        return "claude"
    return "gemini" if disk.inside(_gemini_home(), path) else ""


def _checkouts(root: str) -> list[str]:
    """The folders that a host may know this repository by. Claude files a worktree's memory under the main one."""
    top = git.top_level(root) or root
    shared = git.common_dir(top) if os.path.lexists(os.path.join(top, ".git")) else ""
    main = os.path.dirname(shared) if os.path.basename(shared) == ".git" else top
    return list(dict.fromkeys((main, top, root)))


def _claude(checkouts: list[str]) -> Iterator[str]:
    for checkout in checkouts:
        folder = os.path.join(_claude_home(), "projects", _slug(checkout))
        if os.path.isdir(os.path.join(folder, "memory")) and _is_only_for(folder, checkout):
            yield os.path.join(folder, "memory")


def _is_only_for(folder: str, checkout: str) -> bool:
    """`shop/api` and `shop-api` get one folder. Its transcripts say whose it is, or else the lack of a namesake."""
    sessions = (os.path.join(folder, name) for name in _names(folder) if name.endswith(".jsonl"))
    ran_in = {history.origin(path, transcripts.shape("claude"))[1] for path in sessions}
    owners = {os.path.realpath(each) for each in ran_in if _slug(each) == _slug(checkout) and "\0" not in each}
    start = os.path.splitdrive(checkout)[0] + os.sep
    return (owners or set(_namesakes(start, _slug(checkout)))) <= {checkout}


def _namesakes(folder: str, slug: str) -> Iterator[str]:
    for path in (os.path.join(folder, name) for name in _names(folder)):
        if _slug(path) == slug and os.path.isdir(path):
            yield os.path.realpath(path)
        elif slug.startswith(_slug(path) + "-"):
            yield from _namesakes(path, slug)


def _gemini(checkouts: list[str]) -> Iterator[str]:
    # Earlier releases named a project's folder by a hash of its path.
    projects = {sha256(os.fsencode(checkout)).hexdigest(): checkout for checkout in checkouts}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        listed = json.loads(disk.read(os.path.join(_gemini_home(), "projects.json")) or b"")["projects"]
        projects |= {name: path for path, name in listed.items()}
    for name in _names(os.path.join(_gemini_home(), "tmp")):
        folder, owner = os.path.join(_gemini_home(), "tmp", name), projects.get(name, "")
        with suppress(OSError):
            owner = os.fsdecode(disk.read(os.path.join(folder, ".project_root")) or b"").strip() or owner
        if os.path.isabs(owner) and "\0" not in owner and os.path.realpath(owner) in checkouts:
            yield os.path.join(folder, "memory")


def _markdown(folder: str) -> list[str]:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    found = (path for path in paths if path.lower().endswith(".md") and os.path.isfile(path))
    within = (path for path in found if disk.inside(folder, path))
    return sorted(within, key=lambda path: (os.path.basename(path).lower() != "memory.md", path))


def _slug(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)


def _claude_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def _gemini_home() -> str:
    return os.path.join(os.path.abspath(os.path.expanduser(os.environ.get("GEMINI_CLI_HOME") or "~")), ".gemini")


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
