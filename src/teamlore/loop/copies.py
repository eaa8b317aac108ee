"""Copies of files as they were, outside the work tree. A version is a file's mode and the hash of its bytes."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.store import files, modes, scan

ABSENT = ""
_LINK = "link"
_LARGEST_IN_MEMORY = 1 << 20


def version_of(path: str) -> str:
    return _read(path)[0]


class Copies:
    def __init__(self, folder: str, on_put: Callable[[], None]) -> None:
        self.folder, self._on_put = folder, on_put
        self._seen: dict[str, tuple[object, str]] = {}
        self._held: dict[str, bytes] = {}  # The folder is for after a kill, and an agent can remove it.

    def take(self, path: str) -> str:
        """Keep the file as it is now. One that has not been touched since the last time is not read again."""
        stamp = scan.settled_stamp(path)
        if not stamp or self._seen.get(path, (None, ""))[0] != stamp:
            version, data = _read(path)
            self._seen[path] = stamp, version and self._hold(version, data)
        return self._seen[path][1]

    def add(self, data: bytes | None) -> str:
        return ABSENT if data is None else self._hold(_version("file", data), data)

    def data(self, version: str) -> bytes:
        return self._held.get(version) or (version and files.read(os.path.join(self.folder, version))) or b""

    def put(self, path: str, version: str) -> None:
        """Make `path` that version, whatever stands there now."""
        self._on_put()
        if version and _version(version.partition("-")[0], self.data(version)) != version:
            raise LoreError(
                f"The loop's copy of {path} is damaged. Mend that file yourself, and run the command again."
            )
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        with suppress(FileNotFoundError, NotADirectoryError):
            os.remove(path)
        if version.startswith(_LINK):
            modes.make_folder(os.path.dirname(path))
            os.symlink(self.data(version), os.fsencode(path))
        elif version:
            modes.make_folder(self.folder)
            files.replace(path, self.data(version), expect=None, scratch=self.folder)
            if version.startswith("program"):
                os.chmod(path, os.stat(path).st_mode | 0o111)

    def clear(self) -> None:
        self._seen.clear()
        self._held.clear()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _hold(self, version: str, data: bytes) -> str:
        path = os.path.join(self.folder, version)
        if len(data) <= _LARGEST_IN_MEMORY:
            self._held[version] = data
        if not os.path.exists(path):
            # To wait for the disk for each of thousands of records would take minutes, so `put` checks the hash.
            files.replace_disposable(path, data)
            if not os.path.exists(path):
                raise LoreError(f"Could not write in {self.folder}. Make room there, and run the command again.")
        return version


def _read(path: str) -> tuple[str, bytes]:
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            kind, data = _LINK, os.fsencode(os.readlink(path))
        elif stat.S_ISREG(mode):
            kind, data = "program" if mode & stat.S_IXUSR else "file", files.read(path) or b""
        else:
            return ABSENT, b""
    except (OSError, ValueError):
        return ABSENT, b""
    return _version(kind, data), data


def _version(kind: str, data: bytes) -> str:
    return f"{kind}-{hashlib.sha256(data).hexdigest()[:32]}"
