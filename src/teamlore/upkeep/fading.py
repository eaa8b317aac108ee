"""Facts and gotchas that have stopped earning their place: their code has gone, or nothing calls for them."""

import os
import re
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import filterfalse, product

from teamlore.records.record import Record
from teamlore.store import usage
from teamlore.system import git
from teamlore.text import globs
from teamlore.ties import history, scopes
from teamlore.upkeep.inventory import Inventory

UNUSED_DAYS = 90
WORKING_DAYS = 30  # Time away is not disuse: other memory must have been used on this many days since.
SETTLING_DAYS = 30  # A young note about deleted code may be about its deletion.
_DAY_SECONDS = 86_400


def code_gone(inventory: Inventory, notes: Sequence[Record]) -> Iterator[Record]:
    """The notes whose code was deleted, or has long been unknown to git. Code that has only moved has not gone."""
    root, is_older = inventory.store.place.root, inventory.calendar.is_older
    # A private note serves every worktree, whatever this one's branch has deleted.
    tops = {"store": (root,), "private": (root, *inventory.worktrees)}
    listed = cache(lambda top, which: git.names(top, "ls-files", "-z", which, "--exclude-standard"))
    finder = cache(lambda top, which: scopes.finder(top, filterfalse(_is_in_store, listed(top, which))))

    def has_code(note: Record) -> bool:
        # To find untracked files git walks every folder, so they are asked for last.
        places = product(("--cached", "--others"), tops[note.source], _wanted(note))
        return any(finder(top, which)(glob) for which, top, glob in places)

    old = (note for note in notes if _wanted(note) and is_older(SETTLING_DAYS, note.created))
    bare = [note for note in old if listed(root, "--cached") and not has_code(note)]
    folders = {_folder_of(glob) for note in bare for glob in _wanted(note)}
    removed = history.removals(root, "HEAD", sorted(folders))
    were_moved = scopes.finder(root, (file for file, removal in removed.items() if removal.moved_to))
    were_removed = scopes.finder(root, removed)
    is_unknown = cache(lambda glob: _is_unknown(root, glob, listed(root, "--cached") + listed(root, "--others")))
    for note in bare:
        if any(map(were_removed, _wanted(note))):
            gone = not any(map(were_moved, _wanted(note)))
        else:
            idle = _is_ones_own(note) and is_older(UNUSED_DAYS, note.created, inventory.used.get(note.id, ""))
            gone = idle and all(map(is_unknown, _wanted(note)))
        if gone:
            yield note


def unused(inventory: Inventory, notes: Sequence[Record], twins: Sequence[Sequence[Record]]) -> Iterator[Record]:
    """Saying a note again, or using any of its duplicates, counts as a use."""
    calendar = inventory.calendar
    worked = sorted({day for e in inventory.events if e.what in usage.USES and (day := calendar.day(e.at))})
    began = min((event.at for event in inventory.events), default="")
    group_of = {note.id: group for group in twins for note in group}
    for note in filter(_is_ones_own, notes):
        alike = group_of.get(note.id, [note])
        signs = [began, *(each.created for each in alike), *(inventory.used.get(each.id, "") for each in alike)]
        last = max(filter(None, map(calendar.day, signs)), default=calendar.today)
        days_worked_since = len(worked) - bisect_right(worked, last)
        is_idle = calendar.is_older(UNUSED_DAYS, *signs) and days_worked_since >= WORKING_DAYS
        if is_idle and not _is_newly_here(inventory, note):
            yield note


def _is_ones_own(note: Record) -> bool:
    """Use is counted in each clone alone, so it cannot show that the team has no use for a shared note."""
    return note.source == "private"


def _is_in_store(file: str) -> bool:
    return file.startswith(".lore/")


def _wanted(note: Record) -> list[str]:
    return [glob for glob in note.paths if not glob.startswith("!")]


def _folder_of(glob: str) -> str:
    return globs.fixed_start(glob).rpartition("/")[0] or "."


def _is_unknown(root: str, glob: str, present: Sequence[str]) -> bool:
    """No branch ever had such a file, as when a note was imported or the history was cut. Git would have seen one."""
    sample = re.sub(r"[*?]+", "x", glob.strip("/"))
    in_submodule = any(globs.fixed_start(glob).startswith(f"{entry.rstrip('/')}/") for entry in present)
    if in_submodule or git.run(root, "check-ignore", "--", sample, f"{sample}/x") is not None:
        return False
    log = ("--literal-pathspecs", "log", "--all", "--format=", "-z", "--relative", "--name-only")
    ever = git.run(root, *log, "--", _folder_of(glob))
    names = (os.fsdecode(name).removeprefix("\n") for name in set((ever or b"").split(b"\0")) if name)
    return ever is not None and not any(globs.matches((glob,), name) for name in names)


def _is_newly_here(inventory: Inventory, note: Record) -> bool:
    """An old note that was lately imported or edited has not had its chance yet."""
    # A file's time says nothing to a clock that has been set.
    if abs(time.time() - inventory.calendar.now.timestamp()) < _DAY_SECONDS:
        with suppress(OSError):
            return time.time() - os.path.getmtime(inventory.store.place.path(note.file)) < UNUSED_DAYS * _DAY_SECONDS
    return False
