"""Questions about which paths a repository has. Each costs far less than a pass over all of them."""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property

from teamlore.checkup.survey import Survey


class Paths:
    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = paths
        self._found: dict[str, list[str]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self._paths:
            index.setdefault(path[path.rfind("/") + 1 :].lower(), []).append(path)
        return index

    @cached_property
    def endings(self) -> frozenset[str]:
        return frozenset(name.rpartition(".")[2] for name in self._by_name)

    def ending_in(self, path: str) -> list[str]:
        """The paths whose last names are these, in any letter case."""
        if (tail := f"/{path.lower()}") not in self._found:
            namesakes = self._by_name.get(tail.rpartition("/")[2], ())
            self._found[tail] = sorted(each for each in namesakes if f"/{each.lower()}".endswith(tail))
        return self._found[tail]


class Tree(Paths):
    def __init__(self, survey: Survey) -> None:
        super().__init__(survey.files)
        self.root, self.files, self.folders = survey.root, survey.files, survey.folders

    def has(self, path: str) -> bool:
        """A path that leads out of the repository, or into a link or a submodule, cannot be said to be missing."""
        if path in self.files or path == "." or path.partition("/")[0] == "..":
            return True
        first = path  # The shortest start of it that is not listed. Git may ignore a link there.
        while (parent := first.rpartition("/")[0]) and parent not in self.files:
            first = parent
        if parent and parent not in self.folders:
            return True
        return os.path.lexists(os.path.join(self.root, path)) or os.path.islink(os.path.join(self.root, first))


def join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path.lstrip("/")))
