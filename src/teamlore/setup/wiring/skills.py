"""The skill that teaches an agent what to save, in as few folders as reach the hosts."""

import os
from collections.abc import Sequence

from teamlore.hosts.protocol import Host
from teamlore.hosts.settings import File
from teamlore.store.place import Place

# A host may list a skill by its name alone, so the name says when to use it.
NAME = "teamlore-save-ask-handoff"


def copy_in(folder: str) -> File:
    return File(f"{folder}/{NAME}/SKILL.md", "templates/skill.md")


def copies(place: Place, chosen: Sequence[Host]) -> list[File]:
    folders: list[str] = []
    # A host that can read several folders goes last, and makes do with one that is needed anyway.
    for host in sorted(chosen, key=lambda host: len(host.SKILL_FOLDERS)):
        if set(folders).isdisjoint(host.SKILL_FOLDERS):
            installed = (f for f in host.SKILL_FOLDERS if os.path.exists(place.path(copy_in(f).file)))
            folders.append(next(installed, host.SKILL_FOLDERS[0]))
    return [copy_in(folder) for folder in folders]
