"""The hosts' private memory of a repository. A host's `memory.py` says where it keeps that."""

import os
from collections.abc import Iterator
from typing import Protocol

from teamlore import hosts
from teamlore.hosts import config
from teamlore.store import files as disk


class Memory(Protocol):
    def folders(self, checkouts: list[str]) -> Iterator[str]:
        """Where the memory is of the repository that is checked out in one of these folders."""

    def keeps(self, path: str) -> bool: ...


def files(root: str) -> list[str]:
    """The full paths of this repository's memory files, each host's index first."""
    checkouts = list(dict.fromkeys(reversed(config.project_folders(os.path.realpath(root)))))
    folders = [folder for memory in _memories().values() for folder in memory.folders(checkouts)]
    return list(dict.fromkeys(path for folder in folders for path in _markdown(folder)))


def keeper(path: str) -> str:
    """The host whose private memory holds `path`, of this repository or any other. Empty for any other file."""
    return next((host for host, memory in _memories().items() if memory.keeps(path)), "")


def _memories() -> dict[str, Memory]:
    return hosts.parts("memory")


def _markdown(folder: str) -> list[str]:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    found = (path for path in paths if path.lower().endswith(".md") and os.path.isfile(path))
    within = (path for path in found if disk.inside(folder, path))
    return sorted(within, key=lambda path: (os.path.basename(path).lower() != "memory.md", path))
