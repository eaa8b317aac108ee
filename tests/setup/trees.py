"""A checkout as the user sees it, for comparing before and after."""

import os
from typing import NamedTuple

SKILL = "skills/teamlore-save-ask-handoff/SKILL.md"


class Entry(NamedTuple):
    content: bytes | None  # For a link, its target. None for a folder.
    mode: int


def snapshot(repo):
    """Every file, link and folder outside `.git` and `.lore`."""
    entries = {}
    for path in sorted(repo.path.rglob("*")):
        name = path.relative_to(repo.path)
        if not {".git", ".lore"} & set(name.parts):
            if path.is_symlink():
                content = os.fsencode(os.readlink(path))
            else:
                content = None if path.is_dir() else path.read_bytes()
            entries[name.as_posix()] = Entry(content, path.lstat().st_mode)
    return entries


def files_in(repo):
    return {name for name, entry in snapshot(repo).items() if entry.content is not None}
