"""Who has taken which task. Claims are in the private folder, so every worktree of a clone sees the same ones."""

import json
import os
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from teamlore.store import clock, files, private
from teamlore.store.place import Place

FOLDER = "claims"
_LAPSES_AFTER_DAYS = 1


class Claim(NamedTuple):
    by: str
    session: str
    at: str
    root: str  # The worktree where the work is done.
    branch: str
    run: str = ""  # A lock that a loop holds for as long as it lives.
    finished: bool = False  # The task is done on `branch`, though perhaps not yet on any other.

    @property
    def stands(self) -> bool:
        """Whether the one who took the task may still be at work on it."""
        if self.finished or not os.path.isdir(self.root):
            return False
        return files.is_held(self.run) if self.run else self.at > clock.stamp(days_ago=_LAPSES_AFTER_DAYS)


def lock(place: Place) -> AbstractContextManager[None]:
    """One lock for all worktrees. Take it before the store's own."""
    return files.locked(os.path.join(private.writable(place), "claims.lock"))


def folders(place: Place) -> list[str]:
    return [os.path.join(base, FOLDER) for base in (private.find(place), private.spool(place)) if base]


def read_all(place: Place) -> dict[str, Claim]:
    """Each claim, by its task's id."""
    found = {}
    for folder in filter(os.path.isdir, folders(place)):
        for name in os.listdir(folder):
            with suppress(OSError, ValueError, TypeError):
                if name.endswith(".json"):
                    found[name[:-5]] = Claim(**json.loads(files.read(os.path.join(folder, name)) or b""))
    return found


def save(place: Place, task_id: str, claim: Claim | None) -> None:
    """Write a claim, or remove it for None. The caller holds the lock."""
    base = private.writable(place)
    path = os.path.join(base, FOLDER, f"{task_id}.json")
    if (before := files.read(path)) is not None or claim:
        files.replace(path, json.dumps(claim._asdict()).encode() if claim else None, expect=before, scratch=base)
