"""See which files there are and whether they have changed, without opening them; and read one that has."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from zlib import crc32

from teamlore.store.files import patiently
from teamlore.tuples import NamedTuple

NOT_PLAIN = "a record must be a plain file, not a link"
MISNAMED = "its name is not UTF-8; rename it"
EXISTING = "existing"  # The area of the ADRs and guides that a repository already has.
_SECOND = 1_000_000_000
PIECE_BYTES = 1 << 20
# A Windows folder listing does not give file numbers.
_marks = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", *(() if os.name == "nt" else ("st_ino",)))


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
    found = Listing([], [])
    _list_into(found, folder, "")
    return found


def _list_into(found: Listing, folder: str, prefix: str) -> None:
    """This loop is most of a hook's time in a large store, so it does as little as it can for each file."""
    names, stamps = found
    with suppress(FileNotFoundError, NotADirectoryError), _opened(folder) as handle:
        for entry in os.scandir(folder if handle is None else handle):
            name = entry.name
            if name[0] == ".":
                continue
            if entry.is_dir(follow_symlinks=False):
                _list_into(found, os.path.join(folder, name), f"{prefix}{name}/")
            elif name.endswith(".md") or name.lower().endswith((".md", ".markdown")):
                try:
                    stamps.append(hash(_marks(entry.stat(follow_symlinks=False))))
                except FileNotFoundError:
                    continue
                names.append(prefix + name)


@contextmanager
def _opened(folder: str) -> Iterator[int | None]:
    """Given a folder's descriptor, the system need not walk the whole path again for every file. Windows gives none."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if os.scandir in os.supports_fd else None
    try:
        yield handle
    finally:
        if handle is not None:
            os.close(handle)


def stamp(path: str) -> int | None:
    """The same stamp that `listing` gives, for one file or folder. None when it is gone."""
    try:
        return hash(_marks(os.lstat(path)))
    except OSError:
        return None


def settled_stamp(path: str) -> int | None:
    """A stamp that matches none, for something that could still change without its stamp changing."""
    try:
        return hash(_marks(status)) if is_settled(status := os.lstat(path)) else 0
    except OSError:
        return None


def stamps(folder: str, paths: list[str]) -> list[int | None]:
    """The stamps of many paths relative to one folder."""
    found: list[int | None] = []
    with _opened(folder) as handle:
        for path in paths:
            try:
                status = os.lstat(os.path.join(folder, path) if handle is None else path or ".", dir_fd=handle)
                found.append(hash(_marks(status)))
            except OSError:
                found.append(None)
    return found


def is_settled(status: os.stat_result) -> bool:
    """Whether any later change must alter the stamp. A change within the same clock tick might not."""
    changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
    tick = 2 * _SECOND if changed % _SECOND == 0 else _SECOND // 40
    return abs(time.time_ns() - changed) > tick


def read(path: str, limit: int | None) -> tuple[bytes | None, str, bool]:
    """A file's bytes or why there are none, and whether it has settled. With no limit, only its first piece."""
    try:
        status = os.lstat(path)
        settled = is_settled(status)
        if not stat.S_ISREG(status.st_mode):
            return None, NOT_PLAIN, settled
        if limit is not None and status.st_size > limit:
            return None, f"the file is over the limit of {limit // 1024:,} KiB; split it", settled
        with patiently(lambda: open(path, "rb")) as file:
            return file.read(-1 if limit else PIECE_BYTES), "", settled
    except (FileNotFoundError, NotADirectoryError):
        return None, MISNAMED if "?" in path else "", True
    except OSError as error:
        return None, f"it cannot be read: {error.strerror}", False


def pieces(path: str) -> Iterator[bytes]:
    """A long conversation, some whole turns at a time, so that memory need not hold it all."""
    with suppress(FileNotFoundError), patiently(lambda: open(path, "rb")) as file:
        piece = bytearray()
        for line in file:
            if len(piece) > PIECE_BYTES and line.startswith(b"## ") and line.endswith(b"\n"):
                yield bytes(piece)
                piece.clear()
            piece += line
        yield bytes(piece)


def checksum(data: bytes) -> bytes:
    from teamlore.text.hashes import blake2b

    return blake2b(data, digest_size=8).digest()
