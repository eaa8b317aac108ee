"""Where Gemini CLI keeps past sessions."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256

from teamlore.hosts.gemini import HOST
from teamlore.hosts.history import Belongs, Past, entries
from teamlore.store import files


def sessions(belongs: Belongs, root: str) -> Iterator[Past]:
    for folder, ran_in in projects([root]):
        if belongs(ran_in):
            chats = [path for path in entries(os.path.join(folder, "chats")) if path.endswith((".jsonl", ".json"))]
            # A resumed session may go on in a second file, whose name can sort before the first.
            yield from (Past("", path) for path in sorted(filter(os.path.isfile, chats), key=os.path.getmtime))


def projects(known: list[str]) -> Iterator[tuple[str, str]]:
    """Each folder that Gemini keeps for a project, and the project's own folder."""
    # Earlier releases named a project's folder by a hash of its path.
    owners = {sha256(os.fsencode(path)).hexdigest(): path for path in known}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        listed = json.loads(files.read(HOST.home("projects.json")) or b"")["projects"]
        owners |= {name: path for path, name in listed.items()}
    for folder in entries(HOST.home("tmp")):
        owner = owners.get(os.path.basename(folder), "")
        with suppress(OSError):
            owner = os.fsdecode(files.read(os.path.join(folder, ".project_root")) or b"").strip() or owner
        yield folder, owner
