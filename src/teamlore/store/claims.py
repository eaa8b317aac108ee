"""Who has taken which task. Claims are in the private folder, so every worktree of a clone sees the same ones."""

import os
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager

from teamlore.store import files, private, state_files
from teamlore.store.place import Place
from teamlore.system import clock
from teamlore.tuples import NamedTuple

_FOLDER = "claims"
_OPEN, _FINISHED = ".json", ".done"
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


def of(place: Place, tasks: Collection[str]) -> dict[str, Claim]:
    """The claims on these tasks, by id, whether or not they still stand."""
    return _read(place, private.find(place), lambda task, _: task in tasks)


def of_run(place: Place, lock: str) -> list[str]:
    """The tasks that the loop with this lock has taken and not finished."""
    found = _read(place, private.find(place), lambda _, ending: ending == _OPEN)
    return [task for task, claim in found.items() if claim.run == lock]


def standing(place: Place, private_folder: str | None) -> list[str]:
    """The tasks that someone is at work on."""
    found = _read(place, private_folder, lambda _, ending: ending == _OPEN)
    return sorted(task for task, claim in found.items() if claim.stands)


def save(place: Place, task: str, claim: Claim | None) -> None:
    """Write a claim, or remove it for None. The caller holds the lock."""
    base = private.writable(place)
    stem, outdated = os.path.join(base, _FOLDER, task), [_OPEN, _FINISHED]
    if claim:
        ending = _FINISHED if claim.finished else _OPEN
        state_files.save(stem + ending, claim._asdict(), scratch=base)
        outdated.remove(ending)
    for ending in outdated:
        if (before := files.read(stem + ending)) is not None:
            files.replace(stem + ending, None, expect=before, scratch=base)


def _read(place: Place, private_folder: str | None, wanted: Callable[[str, str], bool]) -> dict[str, Claim]:
    found = {}
    folders = (os.path.join(base, _FOLDER) for base in (private_folder, private.spool(place)) if base)
    for folder in filter(os.path.isdir, folders):
        for name in os.listdir(folder):
            task, ending = name[: -len(_OPEN)], name[-len(_OPEN) :]
            if ending not in (_OPEN, _FINISHED) or not wanted(task, ending):
                continue
            if claim := state_files.load(os.path.join(folder, name), lambda saved: Claim(**saved)):
                found[task] = claim
    return found
