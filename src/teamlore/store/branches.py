"""The decisions on fetched branches. Only what git has on disk is read: nothing here reaches the network."""

import os
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from teamlore.store import clock, git
from teamlore.store.place import ARCHIVE, FOLDERS

ACTIVE_DAYS = 30
_MOST_BRANCHES = 100
_USUAL_DEFAULTS = ("main", "master", "trunk")
_DECISIONS = f".lore/{FOLDERS['decision']}"
# A partial clone would otherwise fetch a file that it lacks.
_OFFLINE = ("-c", "protocol.allow=never")
_PLAIN_FILE = ("100644", "100755")


class Blob(NamedTuple):
    branch: str
    file: str
    id: str
    base: str  # The id of the text that it replaced. Empty for a new file.


class _Ref(NamedTuple):
    name: str  # Such as `origin/main`.
    commit: str
    time: int
    target: str  # What a remote's HEAD names.


def on_default(root: str) -> list[Blob]:
    """What the default branch has added or changed since this checkout left it, with its settings."""
    default = _default(_refs(root))
    # An archived link in a chain of supersessions still replaces a decision that is live on an old branch.
    folders = (_DECISIONS, f".lore/{ARCHIVE}/{FOLDERS['decision']}")
    return _added(root, "HEAD", default, folders) if default else []


def on_others(root: str) -> list[Blob]:
    """What each branch that was active lately has, and the default branch lacks."""
    refs = _refs(root)
    default, since = _default(refs), (clock.now() - timedelta(ACTIVE_DAYS)).timestamp()
    refs = _refs(root, f"--no-merged={default.commit}") if default and len(refs) > 2 else refs
    active = [ref for ref in refs if not ref.target and ref != default and ref.time >= since][:_MOST_BRANCHES]
    return [blob for ref in active for blob in _added(root, default.commit if default else "HEAD", ref, (_DECISIONS,))]


def contents(root: str, ids: Collection[str]) -> dict[str, bytes]:
    """The bytes of each blob that git has."""
    asked = "".join(f"{each}\n" for each in ids).encode()
    output, found, at = git.run(root, *_OFFLINE, "cat-file", "--batch", feed=asked) or b"" if ids else b"", {}, 0
    while (end := output.find(b"\n", at)) >= 0:
        name, kind, *size = output[at:end].decode().split()
        at = end + 1
        if kind == "blob":
            found[name] = output[at : at + int(size[0])]
            at += int(size[0]) + 1
    return found


def _refs(root: str, *filters: str) -> list[_Ref]:
    """The most recently changed first."""
    layout = "--format=%(refname:lstrip=2) %(objectname) %(committerdate:unix) %(symref:lstrip=2)"
    lines = os.fsdecode(git.run(root, "for-each-ref", "--sort=-committerdate", layout, *filters, "refs/remotes") or b"")
    fields = (line.split(" ") for line in lines.split("\n") if line)
    return [_Ref(name, commit, int(time or 0), target) for name, commit, time, target in fields]


def _default(refs: list[_Ref]) -> _Ref | None:
    """Another remote may be a stranger's fork, so it counts only when it is the only one, or is `upstream`."""
    named = {ref.name: ref for ref in refs}
    remotes = {name.partition("/")[0] for name in named}
    for remote in remotes if len(remotes) == 1 else ("upstream", "origin"):
        head = named.get(f"{remote}/HEAD")
        for name in (head.target if head else "", *(f"{remote}/{usual}" for usual in _USUAL_DEFAULTS)):
            if name in named:
                return named[name]
    return None


def _added(root: str, base: str, ref: _Ref, folders: tuple[str, ...]) -> list[Blob]:
    options = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--relative")
    entries = git.names(
        root, *_OFFLINE, "diff", *options, f"{base}...{ref.commit}", "--", *folders, ".lore/config.toml"
    )
    changes = ((about.split(), file) for about, file in zip(entries[::2], entries[1::2], strict=True))
    return [
        Blob(ref.name, file, blob, "" if change == "A" else before)
        for (_, mode, before, blob, change), file in changes
        if mode in _PLAIN_FILE
    ]
