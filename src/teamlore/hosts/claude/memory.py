"""Claude Code's private memory. It files a worktree's under the main checkout."""

import os
from collections.abc import Iterator

from teamlore.hosts.claude import HOST, transcript
from teamlore.hosts.claude.history import slug
from teamlore.hosts.history import entries, origin
from teamlore.store import files


def keeps(path: str) -> bool:
    homes = (HOST.home("projects"), HOST.home("agent-memory"))
    return any(files.inside(home, path) for home in homes) or "agent-memory-local" in path.split(os.sep)


def folders(checkouts: list[str]) -> Iterator[str]:
    for checkout in checkouts:
        folder = HOST.home("projects", slug(checkout))
        if os.path.isdir(os.path.join(folder, "memory")) and _is_only_for(folder, checkout):
            yield os.path.join(folder, "memory")


def _is_only_for(folder: str, checkout: str) -> bool:
    """`shop/api` and `shop-api` get one folder. Its transcripts say whose it is, or else the lack of a namesake."""
    sessions = (path for path in entries(folder) if path.endswith(".jsonl"))
    ran_in = {origin(path, transcript)[1] for path in sessions}
    owners = {os.path.realpath(each) for each in ran_in if slug(each) == slug(checkout) and "\0" not in each}
    start = os.path.splitdrive(checkout)[0] + os.sep
    return (owners or set(_namesakes(start, slug(checkout)))) <= {checkout}


def _namesakes(folder: str, wanted: str) -> Iterator[str]:
    for path in entries(folder):
        if slug(path) == wanted and os.path.isdir(path):
            yield os.path.realpath(path)
        elif wanted.startswith(slug(path) + "-"):
            yield from _namesakes(path, wanted)
