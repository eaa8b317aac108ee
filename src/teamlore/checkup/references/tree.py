"""Questions about which paths a repository has. Each costs far less than a pass over all of them."""

import os
import posixpath
from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import islice

from teamlore.checkup.references import names
from teamlore.checkup.survey import Survey
from teamlore.text import globs

_MOST_MATCHES = 100  # Of a glob. Callers only ask whether there are any, and roughly where.


class Tree:
    def __init__(self, survey: Survey) -> None:
        self.root, self.files, self.folders = survey.root, survey.files, survey.folders
        self.deleted = survey.deleted
        self._found: dict[str, list[str]] = {}

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Every path, under its last name in lower case."""
        index = defaultdict[str, list[str]](list)
        for path in self.files:
            index[path[path.rfind("/") + 1 :].lower()].append(path)
        return dict(index)

    @cached_property
    def endings(self) -> frozenset[str]:
        return frozenset(name.rpartition(".")[2] for name in self.by_name)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        index = defaultdict[str, list[str]](list)
        for name, paths in self.by_name.items():
            if "." in name[1:]:
                index[name.rpartition(".")[0]] += paths
        return dict(index)

    def named(self, name: str) -> list[str]:
        return self.by_name.get(name.lower(), [])

    def has(self, path: str) -> bool:
        """A path that leads out of the repository, or into a link or a submodule, cannot be said to be missing."""
        if path in self.files or path == "." or path.partition("/")[0] == "..":
            return True
        parent = self.deepest(path)
        if parent and parent not in self.folders:
            return os.path.isdir(os.path.join(self.root, parent)) or os.path.islink(os.path.join(self.root, parent))
        return False

    def deepest(self, path: str) -> str:
        """The longest start of `path` that exists."""
        while path and path not in self.files:
            path = path.rpartition("/")[0]
        return path

    def ending_in(self, path: str) -> list[str]:
        """The paths whose last names are these, in any letter case. A file's ending may be left off."""
        if path not in self._found:
            self._found[path] = sorted(self._ending_in(path))
        return self._found[path]

    def _ending_in(self, path: str) -> list[str]:
        tail = "/" + path.lower()
        name = tail.rpartition("/")[2]
        found = [each for each in self.named(name) if f"/{each.lower()}".endswith(tail)]
        if not found and not names.ending(path) and "/" in path:
            stems = self._by_stem.get(name, ())
            found = [each for each in stems if f"/{each.lower().rpartition('.')[0]}".endswith(tail)]
        if not found and names.is_pattern(path):
            glob = names.VARIABLE.sub("*", path)
            last, needle = glob.rpartition("/")[2], globs.needle(glob)
            among = self.files if names.is_pattern(last) else self.named(last)
            matching = (each for each in among if needle in each and globs.matches([f"**/{glob}"], each))
            found = list(islice(matching, _MOST_MATCHES))
        return found


@lru_cache(maxsize=4096)
def join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path.lstrip("/")))
