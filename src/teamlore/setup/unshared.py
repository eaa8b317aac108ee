"""Decisions that teammates cannot see yet, because they are not committed or not pushed."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from teamlore.records.record import Record
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text.plain import count, one_line

_FOLDER = ".lore/decisions"
_ADVICE = {
    "uncommitted": ("not committed", f"Commit {_FOLDER}"),
    "ignored": ("ignored by git", f"Take {_FOLDER} out of .gitignore"),
    "unpushed": ("committed but not pushed", "Push the branch"),
}
_NAMED = 5


class Unshared(NamedTuple):
    record: Record
    state: str  # uncommitted, ignored or unpushed


def unshared(store: Store) -> list[Unshared]:
    """This checkout's decisions whose latest text no remote has, as far as the last fetch knows."""
    states = dict(_states(store.place.root)) if git.top_level(store.place.root) else {}
    if not states:
        return []
    decisions = store.read(lambda index: index.select(Where(kinds=("decision",), source="store")))
    # A replaced decision's file changes only by a hint, and its successor is listed.
    return [Unshared(each, states[each.file]) for each in decisions if each.file in states and not each.superseded_by]


def health(store: Store) -> list[str]:
    found, lines = unshared(store), []
    for state, (fault, cure) in _ADVICE.items():
        if records := [each.record for each in found if each.state == state]:
            names = [f"{one_line(record.title, 60)} [{record.id}]" for record in records[:_NAMED]]
            names += [f"and {len(records) - _NAMED:,} more"] if len(records) > _NAMED else []
            verb, them = ("is", "it") if len(records) == 1 else ("are", "them")
            lines.append(
                f"{count(len(records), 'decision')} {verb} {fault}: {'; '.join(names)}. {cure} to share {them}."
            )
    return lines


def _states(root: str) -> Iterator[tuple[str, str]]:
    """Files relative to the store's root. Of two states for one file, the later is the one to mend first."""
    if git.run(root, "remote"):
        log = ("log", "-z", "--format=", "--name-only", "--no-renames", "--relative")
        unpushed = set(git.names(root, *log, "HEAD", "--not", "--remotes", "--", _FOLDER))
        # After a squash or a rebase upstream, other commits hold the same text.
        for upstream in ("@{upstream}", "refs/remotes/origin/HEAD") if unpushed else ():
            differing = git.run(
                root, "diff-tree", "-r", "-z", "--name-only", "--relative", upstream, "HEAD", "--", _FOLDER
            )
            if differing is not None:
                unpushed &= set(os.fsdecode(differing).split("\0"))
        yield from ((file, "unpushed") for file in unpushed)
    prefix = os.fsdecode(git.run(root, "rev-parse", "--show-prefix") or b"").rstrip("\n")
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=traditional")
    for entry in git.names(root, *status, "--", _FOLDER):
        yield entry[3:].removeprefix(prefix), "ignored" if entry.startswith("!!") else "uncommitted"
