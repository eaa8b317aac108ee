"""See which files there are and whether they have changed, without opening them; and read one that has."""

import os
import stat
import time
from contextlib import suppress
from zlib import crc32

from teamlore.store.files import patiently
from teamlore.tuples import NamedTuple

NOT_PLAIN = "a record must be a plain file, not a link"
MISNAMED = "its name is not UTF-8; rename it"
EXISTING = "existing"  # The area of the ADRs and guides that a repository already has.
_BY_DESCRIPTOR = os.scandir in os.supports_fd
_SECOND = 1_000_000_000


class Entry(NamedTuple):
    """A file that may hold records."""

    file: str
    area: str  # `store:KIND`, `private:KIND` or `existing`
    stamp: int | None  # None when the file is gone.
    context: str = ""


class Listing(NamedTuple):
    """The Markdown files under one folder, and a stamp for each."""

    names: list[str]
    stamps: list[int]

    def signature(self) -> int:
        return hash((crc32(os.fsencode("\0".join(self.names))), *self.stamps))

    def without(self, names: set[str]) -> "Listing":
        kept = [at for at, name in enumerate(self.names) if name not in names]
        return Listing([self.names[at] for at in kept], [self.stamps[at] for at in kept])


def listing(folder: str) -> Listing:
    """This loop is most of a hook's time in a large store, so it does as little as it can for each file."""
    names: list[str] = []
    stamps: list[int] = []
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        with suppress(FileNotFoundError, NotADirectoryError):
            # Given a descriptor, the system need not walk the whole path again for every file.
            path = os.path.join(folder, prefix)
            handle = os.open(path, os.O_RDONLY | os.O_DIRECTORY) if _BY_DESCRIPTOR else path
            try:
                for entry in os.scandir(handle):
                    name = entry.name
                    if name[0] == ".":
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(f"{prefix}{name}/")
                    elif name[-3:] == ".md" or name.lower().endswith((".md", ".markdown")):
                        try:
                            s = entry.stat(follow_symlinks=False)
                        except FileNotFoundError:
                            continue
                        names.append(prefix + name)
                        stamps.append(hash((s.st_mtime_ns, s.st_ctime_ns, s.st_size, s.st_ino)))
            finally:
                if isinstance(handle, int):
                    os.close(handle)
    return Listing(names, stamps)


def stamp(path: str) -> int | None:
    """The same stamp that `listing` gives, for one file or folder. None when it is gone."""
    try:
        return _stamp(os.lstat(path))
    except OSError:
        return None


def settled_stamp(path: str) -> int | None:
    """A stamp that matches none, for something that could still change without its stamp changing."""
    try:
        return _stamp(status) if is_settled(status := os.lstat(path)) else 0
    except OSError:
        return None


def stamps(folder: str, paths: list[str]) -> list[int | None]:
    """The stamps of many paths relative to one folder."""
    if os.stat not in os.supports_dir_fd:
        return [stamp(os.path.join(folder, path)) for path in paths]
    found: list[int | None] = []
    handle = os.open(folder, os.O_RDONLY)
    for path in paths:
        try:
            found.append(_stamp(os.stat(path or ".", dir_fd=handle, follow_symlinks=False)))
        except OSError:
            found.append(None)
    os.close(handle)
    return found


def _stamp(s: os.stat_result) -> int:
    # A Windows folder listing does not give file numbers.
    return hash((s.st_mtime_ns, s.st_ctime_ns, s.st_size, s.st_ino if os.name != "nt" else 0))


def is_settled(status: os.stat_result) -> bool:
    """Whether any later change must alter the stamp. A change within the same clock tick might not."""
    changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
    tick = 2 * _SECOND if changed % _SECOND == 0 else _SECOND // 40
    return abs(time.time_ns() - changed) > tick


def read(path: str, limit: int | None) -> tuple[bytes | None, str, bool]:
    """A file's bytes or why there are none, and whether it has settled."""
    try:
        status = os.lstat(path)
        settled = is_settled(status)
        if not stat.S_ISREG(status.st_mode):
            return None, NOT_PLAIN, settled
        if limit is not None and status.st_size > limit:
            return None, f"the file is over the limit of {limit // 1024:,} KiB; split it", settled
        with patiently(lambda: open(path, "rb", buffering=0)) as file:
            return file.read(), "", settled
    except (FileNotFoundError, NotADirectoryError):
        return None, MISNAMED if "?" in path else "", True
    except OSError as error:
        return None, f"it cannot be read: {error.strerror}", False


def checksum(data: bytes) -> bytes:
    from hashlib import blake2b

    return blake2b(data, digest_size=8).digest()
