"""The paths that a repository has. Each question costs far less than a pass over all of them."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

from teamlore.errors import Unreadable
from teamlore.store import files
from teamlore.system import git
from teamlore.text.plain import decode

_LARGEST_FILE = 16 * 1024 * 1024
_TOOL_FOLDERS = (".claude", ".cursor", ".codex", ".gemini", ".agents", ".github", ".lore")
_NEVER_WALKED = (".git", ".venv", "__pycache__", "node_modules")


class Paths:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        self._found: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(path[path.rfind("/") + 1 :].lower(), []).append(path)

    def ending_in(self, path: str) -> list[str]:
        """The paths whose last names are these, in any letter case."""
        if (tail := f"/{path.lower()}") not in self._found:
            namesakes = self._by_name.get(tail.rpartition("/")[2], ())
            self._found[tail] = sorted(each for each in namesakes if f"/{each.lower()}".endswith(tail))
        return self._found[tail]

    def named(self, *names: str) -> list[str]:
        return sorted(path for name in names for path in self.ending_in(name) if path.endswith(name))


class Tree(Paths):
    """`files` has the files and folders that git does not ignore. No name ends in a slash."""

    def __init__(self, root: str) -> None:
        listed = git.run(root, "ls-files", "-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard")
        entries = os.fsdecode(listed or b"").split("\0")[:-1]
        # A tracked file that has been deleted is listed twice, once with the tag R.
        self.root, self.deleted = root, {entry[2:] for entry in entries if entry[0] == "R"}
        found = set(_walk(root)) if listed is None else {entry[2:].rstrip("/") for entry in entries} - self.deleted
        parents = {file.rpartition("/")[0] for file in found}
        self.folders = {folder for parent in parents for folder in upwards(parent)[:-1]}
        self.files = found | self.folders
        super().__init__(self.files)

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

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those that git would ignore, as a file or as a folder."""
        asked = b"".join(b"./%b%b\0" % (os.fsencode(path), end) for path in paths for end in (b"", b"/"))
        output = git.call(self.root, "check-ignore", "--no-index", "-z", "--stdin", feed=asked).output if paths else b""
        return {os.fsdecode(name)[2:].rstrip("/") for name in output.split(b"\0") if name}

    def read(self, file: str) -> str | None:
        return text_within(self.root, file, "replace")


def bytes_within(root: str, file: str) -> bytes | None:
    """None for a file that is missing, or that leads out of `root`."""
    path = os.path.join(root, file)
    with suppress(OSError):
        return files.read(path, _LARGEST_FILE) if os.path.isfile(path) and files.inside(root, path) else None
    return None


def text_within(root: str, file: str, errors: str = "strict") -> str | None:
    with suppress(Unreadable):
        return None if (data := bytes_within(root, file)) is None else decode(data, errors).text
    return None


def join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path.lstrip("/")))


def folder_of(file: str) -> str:
    """The folder that a guide speaks for. One in a tool's folder speaks for the folder that holds that one."""
    return "/".join(takewhile(lambda name: name not in _TOOL_FOLDERS, file.split("/")[:-1]))


def upwards(folder: str) -> list[str]:
    """The folder and each one above it, ending with the root, which is empty."""
    return [folder, *upwards(folder.rpartition("/")[0])] if folder else [""]


def _walk(root: str) -> Iterator[str]:
    for folder, children, names in os.walk(root):
        prefix = os.path.join(folder, "")[len(os.path.join(root, "")) :].replace(os.sep, "/")
        yield from (prefix + name for name in (*names, *children))  # One that is not entered is like a submodule.
        children[:] = [name for name in children if name not in _NEVER_WALKED]
