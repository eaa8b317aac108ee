"""Gemini CLI's private memory."""

import os
from collections.abc import Iterator

from teamlore.hosts.gemini import HOST
from teamlore.hosts.gemini.history import projects
from teamlore.store import files


def keeps(path: str) -> bool:
    return files.inside(HOST.home(), path)


def folders(checkouts: list[str]) -> Iterator[str]:
    for folder, owner in projects(checkouts):
        if os.path.isabs(owner) and "\0" not in owner and os.path.realpath(owner) in checkouts:
            yield os.path.join(folder, "memory")
