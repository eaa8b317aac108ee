"""What git knows of things that are not there: which it has seen go, and where they went."""

import io
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property

from teamlore.checkup.tree import Paths, Tree, upwards
from teamlore.system import git

_COMMITS = 5000  # How far back to look, which bounds the time in an old repository.
_MOST_COMPARED = 40  # Commits in which to look for renames. Each costs a call to git.
_MOST_MOVES = 5
UNCOMMITTED = "HEAD"


class History:
    """A removal is known by the last commit that still had the thing."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._root = tree, tree.root
        self._renames = cache(self._read_renames)

    @cached_property
    def removals(self) -> dict[str, str]:
        """For each file that was removed, and each folder above it."""
        options = ("--relative", "--no-renames", "--diff-filter=D", "--name-only", "-z")
        staged = git.names(self._root, "diff-index", "--cached", *options, "HEAD", "--")
        removals, commit = dict[str, str](), UNCOMMITTED
        for entry in (*self._tree.deleted, *staged, *self._log(*options).split("\0")):
            if entry.startswith("/"):
                commit = f"{entry[1:]}^"
            else:
                for path in upwards(entry.removeprefix("\n"))[:-1]:
                    removals.setdefault(path, commit)
        return removals

    @cached_property
    def removed(self) -> Paths:
        return Paths(self.removals)

    def deleted_lines(self, names: Iterable[str]) -> Iterator[tuple[str, str, str]]:
        """From the files with these names, latest first: the name, a line, and the last commit that had it."""
        if self._is_partial:
            return
        options, files = ("-p", "-U0", "--no-renames"), [f":(glob)**/{name}" for name in names]
        patches = os.fsdecode(git.run(self._root, "diff", *options, "HEAD", "--", *files) or b"")
        commit, name = UNCOMMITTED, ""
        for line in (patches + self._log(*options, files=files)).split("\n"):
            if line.startswith("/"):
                commit = f"{line[1:]}^"
            elif line.startswith("--- "):
                name = line.strip().rpartition("/")[2]
            elif line.startswith("-"):
                yield name, line[1:], commit

    def texts(self, wanted: Collection[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """Files as commits have them, by commit and file. One that a commit lacks is left out."""
        if self._is_partial or not wanted:
            return dict.fromkeys(wanted, "")
        asked = os.fsencode("".join(f"{commit}:./{file}\n" for commit, file in wanted))
        answers, found = io.BytesIO(git.run(self._root, "cat-file", "--batch", feed=asked) or b""), {}
        for key in wanted:
            if size := re.fullmatch(rb"\w+ \w+ (\d+)\n", answers.readline()):
                found[key] = answers.read(int(size[1]) + 1).decode("utf-8", "replace")
        return found

    def moved_to(self, path: str) -> str | None:
        """Where a file or a folder is now, through any number of renames."""
        for _ in range(_MOST_MOVES):
            if path not in self.removals:
                return None
            renames = self._renames(self.removals[path])
            path = renames.get(path) or _folder_rename(path, renames)
            if path in self._tree.files:
                return path
        return None

    def _log(self, *options: str, files: Collection[str] = ()) -> str:
        oldest = git.run(self._root, "rev-list", "--first-parent", f"--skip={_COMMITS}", "-n1", "HEAD", "--") or b""
        span = ("HEAD", *(f"^{each}" for each in oldest.decode().split()))
        log = ("-c", "log.showRoot=false", "log", "--first-parent", "-m", "--format=/%H")
        return os.fsdecode(git.run(self._root, *log, *options, *span, "--", *files) or b"")

    @cached_property
    def _is_partial(self) -> bool:
        # To read old contents, a partial clone would fetch them.
        return bool(git.run(self._root, "config", "--get-regexp", r"^remote\..*\.promisor$"))

    def _read_renames(self, last: str) -> dict[str, str]:
        if self._renames.cache_info().currsize >= _MOST_COMPARED:
            return {}
        command, *sides = ("diff-index", "HEAD") if last == UNCOMMITTED else ("diff-tree", last, last.rstrip("^"))
        options = ("-r", "--relative", "-M100%" if self._is_partial else "-M", "--diff-filter=R", "--name-status", "-z")
        entries = git.names(self._root, command, *options, *sides, "--")
        return dict(zip(entries[1::3], entries[2::3], strict=True))


def _folder_rename(folder: str, renames: dict[str, str]) -> str:
    """Where most of a folder's files went, keeping their names."""
    moves = [(old[len(folder) :], new) for old, new in renames.items() if old.startswith(f"{folder}/")]
    targets = Counter(new.removesuffix(tail) for tail, new in moves if new.endswith(tail))
    return next((target for target, number in targets.items() if number * 2 > len(moves)), "")
