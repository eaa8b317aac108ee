"""Facts and gotchas that have stopped earning their place: their code has gone, or nothing calls for them."""

import os
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cache

from teamlore.formats import globs
from teamlore.model.record import Record
from teamlore.store import git, scopes, usage
from teamlore.upkeep.stock import Stock

UNUSED_DAYS = 90
WORKING_DAYS = 30  # Time away is not disuse: other memory must have been used on this many days since.
SETTLING_DAYS = 30  # A young note about deleted code may be about its deletion.
_USES = ("given", "found", "read")
_DAY_SECONDS = 86_400


def code_gone(stock: Stock, notes: Sequence[Record]) -> Iterator[Record]:
    """The notes whose every path was deleted. Code that has only moved, or is not written yet, has not gone."""
    root = stock.store.place.root
    scoped = [note for note in notes if _wanted(note) and stock.calendar.is_older(SETTLING_DAYS, note.created)]
    present = git.names(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard") if scoped else []
    is_met = scopes.finder(root, (file for file in present if not file.startswith(".lore/")))
    fate = cache(lambda glob: _fate(root, glob))
    for note in scoped if present else ():
        if not any(map(is_met, _wanted(note))) and set(map(fate, _wanted(note))) - {""} == {"deleted"}:
            yield note


def unused(stock: Stock, notes: Sequence[Record], twins: Sequence[Sequence[Record]]) -> Iterator[Record]:
    """Saying a note again, or using any of its duplicates, counts as a use."""
    calendar, place = stock.calendar, stock.store.place
    worked = sorted({day for e in usage.events(place) if e.what in _USES and (day := calendar.day(e.at))})
    if len(worked) < WORKING_DAYS:
        return
    began, group_of = usage.began(place), {note.id: group for group in twins for note in group}
    theirs = cache(lambda: _changed_by_others(stock))
    for note in notes:
        signs = [began, *(at for n in group_of.get(note.id, [note]) for at in (n.created, stock.used.get(n.id, "")))]
        last = max(filter(None, map(calendar.day, signs)), default=calendar.today)
        if not calendar.is_older(UNUSED_DAYS, *signs) or len(worked) - bisect_right(worked, last) < WORKING_DAYS:
            continue
        # Usage counts stay in each clone, so a teammate's commits stand for their agents' use.
        shared = note.source == "store" and _wanted(note)
        if not _is_newly_here(stock, note) and not (shared and any(globs.matches(note.paths, f) for f in theirs())):
            yield note


def _wanted(note: Record) -> list[str]:
    return [glob for glob in note.paths if not glob.startswith("!")]


def _fate(root: str, glob: str) -> str:
    """What the latest commit to remove such a file did: `deleted` or `moved`. Nothing if there never was one."""
    folder = globs.fixed_start(glob).rpartition("/")[0] or "."
    plain = ("--literal-pathspecs", "-c", "log.showSignature=false")
    listed = ("-z", "--relative", "--name-only", "--diff-filter=D")
    commit = ""
    for entry in git.names(root, *plain, "log", "--no-renames", "--format=/%H", *listed, "--", folder):
        commit = entry[1:] if entry.startswith("/") else commit
        if not entry.startswith("/") and globs.matches((glob,), entry.removeprefix("\n")):
            changes = git.names(root, "diff", "-z", "--relative", "-M", "--name-status", "--diff-filter=R",
                                f"{commit}^", commit)  # fmt: skip
            return "moved" if any(globs.matches((glob,), old) for old in changes[1::3]) else "deleted"
    return ""


def _changed_by_others(stock: Stock) -> set[str]:
    root = stock.store.place.root
    since = f"--since={stock.calendar.now - timedelta(UNUSED_DAYS):%Y-%m-%dT%H:%M:%SZ}"
    log = ("-c", "log.showSignature=false", "log", "-z", "--relative", "--name-only", "--format=/%ae", since)
    me, author, changed = git.person(root).lower(), "", set()
    for entry in git.names(root, *log):
        if entry.startswith("/"):
            author = entry[1:].lower()
        elif author != me:
            changed.add(entry.removeprefix("\n"))
    return changed


def _is_newly_here(stock: Stock, note: Record) -> bool:
    """An old note that was lately pulled, imported or edited has not had its chance yet."""
    # A file's time says nothing to a clock that has been set.
    if abs(time.time() - stock.calendar.now.timestamp()) < _DAY_SECONDS:
        with suppress(OSError):
            return time.time() - os.path.getmtime(stock.store.place.path(note.file)) < UNUSED_DAYS * _DAY_SECONDS
    return False
