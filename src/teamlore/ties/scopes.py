"""Does a scope's glob take in any file of the checkout?"""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cache

from teamlore.system import git
from teamlore.text import globs


def finder(root: str, names: Iterable[str]) -> Callable[[str], bool]:
    """A test of one glob against these files, which are named relative to `root`."""
    files = sorted(names)
    joined = "\0".join(files)
    return cache(lambda glob: _is_met(glob, files, joined, root))


def taken_in(glob: str, files: Iterable[str]) -> list[str]:
    needle = globs.needle(glob)
    return [file for file in files if needle in file and globs.matches((glob,), file)]


def unmet(root: str, scope: Iterable[str]) -> list[str]:
    """The globs that take in no file. Git is asked only about those that name no folder or file outright."""
    is_there = finder(root, ())
    doubtful = [glob for glob in dict.fromkeys(scope) if not glob.startswith("!") and not is_there(glob)]
    if not doubtful or not git.top_level(root):
        return []
    is_met = finder(root, git.names(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    return [glob for glob in doubtful if not is_met(glob)]


def _is_met(glob: str, files: list[str], joined: str, root: str) -> bool:
    start, needle = globs.fixed_start(glob).partition("\\")[0], globs.needle(glob)
    # Sorted names put all that share the glob's fixed start side by side.
    span = range(bisect_left(files, start.rstrip("/")), bisect_left(files, start + "\U0010ffff"))
    # With no fixed start that is every file, and one search of all names rules out most such globs.
    if (start or needle in joined) and any(needle in files[at] and globs.matches((glob,), files[at]) for at in span):
        return True
    # What git ignores, such as a build folder, is not listed and can still be edited.
    plain = glob.removesuffix("/**").strip("/")
    return ".." not in plain and os.path.lexists(os.path.join(root, plain))
