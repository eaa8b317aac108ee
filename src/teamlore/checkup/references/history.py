"""What git knows of paths that are not there: which it ignores, which it has seen go, and where they went."""

import os
from collections import Counter
from collections.abc import Collection
from functools import cache, cached_property

from teamlore.checkup.references.tree import Tree
from teamlore.checkup.survey import upwards
from teamlore.system import git

_COMMITS = 1000  # How far back to look, which bounds the time in an old repository.
_MOST_COMPARED = 40  # Commits in which to look for renames. Each costs a call to git.
_MOST_MOVES = 5
_UNCOMMITTED = "HEAD"


def ignored(root: str, paths: Collection[str]) -> set[str]:
    """Those that git would ignore, as a file or as a folder."""
    asked = b"".join(b"./%b%b\0" % (os.fsencode(path), end) for path in paths for end in (b"", b"/"))
    done = git.call(root, "check-ignore", "--no-index", "-z", "--stdin", feed=asked, seconds=60)
    return {os.fsdecode(name)[2:].rstrip("/") for name in done.output.split(b"\0") if name}


class History:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._renames = cache(self._read_renames)

    def had(self, path: str) -> bool:
        return path in self._removals

    def only_one_ending_in(self, tail: str, folder: str) -> str | None:
        """The one path under `folder` that has gone and whose last names are these."""
        start = f"{folder}/" if folder else ""
        namesakes = self._by_name.get(tail.rpartition("/")[2], ())
        found = [path for path in namesakes if path.startswith(start) and f"/{path}".endswith(f"/{tail}")]
        return found[0] if len(found) == 1 and found[0] not in self._tree.files else None

    def moved_to(self, path: str) -> str | None:
        """Where a file or a folder is now, through any number of renames."""
        for _ in range(_MOST_MOVES):
            if path not in self._removals:
                return None
            renames = self._renames(self._removals[path])
            path = renames.get(path) or _folder_rename(path, renames)
            if path in self._tree.files:
                return path
        return None

    @cached_property
    def _removals(self) -> dict[str, str]:
        """For each file that was removed, and each folder above it, the last commit that did so."""
        root, options = self._tree.root, ("--relative", "--no-renames", "--diff-filter=D", "--name-only", "-z")
        oldest = git.run(root, "rev-list", "--first-parent", f"--skip={_COMMITS}", "-n1", "HEAD", "--")
        if oldest is None:
            return {}
        span = ("HEAD", *(f"^{each}" for each in oldest.decode().split()))
        log = ("-c", "log.showRoot=false", "log", "--first-parent", "-m", "--format=/%H")
        staged = git.names(root, "diff-index", "--cached", *options, "HEAD", "--")
        removals, commit = dict[str, str](), _UNCOMMITTED
        for entry in (*self._tree.deleted, *staged, *git.names(root, *log, *options, *span, "--")):
            if entry[0] == "/":
                commit = entry[1:]
            else:
                for path in upwards(entry.removeprefix("\n"))[:-1]:
                    removals.setdefault(path, commit)
        return removals

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self._removals:
            index.setdefault(path.rpartition("/")[2], []).append(path)
        return index

    @cached_property
    def _similarity(self) -> str:
        # To compare contents, a partial clone would fetch them.
        partial = git.run(self._tree.root, "config", "--get-regexp", r"^remote\..*\.promisor$")
        return "-M100%" if partial else "-M"

    def _read_renames(self, commit: str) -> dict[str, str]:
        if self._renames.cache_info().currsize >= _MOST_COMPARED:
            return {}
        command, *sides = ("diff-index", "HEAD") if commit == _UNCOMMITTED else ("diff-tree", f"{commit}^", commit)
        options = ("-r", "--relative", self._similarity, "--diff-filter=R", "--name-status", "-z")
        entries = git.names(self._tree.root, command, *options, *sides, "--")
        return dict(zip(entries[1::3], entries[2::3], strict=True))


def _folder_rename(folder: str, renames: dict[str, str]) -> str:
    """Where most of a folder's files went, keeping their names."""
    moves = [(old[len(folder) :], new) for old, new in renames.items() if old.startswith(f"{folder}/")]
    targets = Counter(new.removesuffix(tail) for tail, new in moves if new.endswith(tail))
    return next((target for target, number in targets.items() if number * 2 > len(moves)), "")
