"""The one write path: lock, check, write a temporary file, fsync, rename."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from teamlore.errors import LoreError
from teamlore.hints import TypeVar
from teamlore.store import modes
from teamlore.system import cancelling, changes

T = TypeVar("T")

LOCK_SECONDS = 30.0
_HELD_SECONDS = 2.0
_BINARY = getattr(os, "O_BINARY", 0)
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_UNSYNCED: ContextVar[set[str] | None] = ContextVar("unsynced", default=None)


def patiently(step: Callable[[], T]) -> T:
    """Windows refuses to replace or remove a file while anyone reads it, and to open one that is being replaced."""
    deadline = time.monotonic() + _HELD_SECONDS
    while True:
        try:
            return step()
        except PermissionError as error:
            if os.name != "nt" or time.monotonic() > deadline or os.path.isdir(error.filename or ""):
                raise
            time.sleep(0.005)


def read(path: str, limit: int = -1) -> bytes | None:
    """The file's bytes, or None when there is no such file."""
    try:
        with patiently(lambda: open(path, "rb")) as file:
            return file.read(limit)
    except (FileNotFoundError, NotADirectoryError):
        return None


def inside(folder: str, path: str) -> bool:
    """Whether `path` is still within `folder` once every link is followed."""
    top = os.path.join(os.path.normcase(os.path.realpath(folder)), "")
    return os.path.join(os.path.normcase(os.path.realpath(path)), "").startswith(top)


def replace(path: str, data: bytes | None, *, expect: bytes | None, scratch: str) -> None:
    """Write `data` to `path`, or remove it for None, provided that it still holds `expect`.

    The caller holds the lock. `scratch` is a folder that git ignores, so a crash leaves no litter.
    """
    if read(path) != expect:
        raise LoreError(f"{path} changed while teamlore was working on it. Nothing was overwritten; try again.")
    changes.note()
    try:
        if data is None:
            patiently(lambda: os.remove(path))
        else:
            modes.make_folder(os.path.dirname(path))
            same_disk = os.stat(scratch).st_dev == os.stat(os.path.dirname(path)).st_dev
            _swap_in(path, data, scratch if same_disk else os.path.dirname(path), durable=True)
    except OSError as error:
        raise LoreError(f"Could not write {path}: {error.strerror}. The file is as it was.") from error
    changes.record(path, expect, data)
    _sync_folder(os.path.dirname(path))


@contextmanager
def in_bulk() -> Iterator[None]:
    """For many files whose order does not matter. Each is still synced, but its folder only once, at the end."""
    token = _UNSYNCED.set(folders := set[str]())
    try:
        yield
    finally:
        _UNSYNCED.reset(token)
        for folder in folders:
            _sync_folder(folder)


def discard(path: str) -> None:
    """Remove a file, whatever it holds, if it is still there. The caller holds the lock."""
    changes.note()
    with suppress(FileNotFoundError):
        patiently(lambda: os.remove(path))


def move(path: str, target: str) -> None:
    """Rename in one step, so that a crash leaves the file under one name or the other. The caller holds the lock."""
    changes.note()
    try:
        modes.make_folder(os.path.dirname(target))
        patiently(lambda: os.replace(path, target))
    except OSError as error:
        raise LoreError(f"Could not move {path} to {target}: {error.strerror}. The file is as it was.") from error
    _sync_folder(os.path.dirname(target))


def replace_disposable(path: str, data: bytes) -> None:
    """Write a file that can be made again: never half-written, and never a reason to fail."""
    with suppress(OSError):
        modes.make_folder(os.path.dirname(path))
        _swap_in(path, data, os.path.dirname(path), durable=False)


@contextmanager
def locked(path: str, seconds: float = LOCK_SECONDS) -> Iterator[None]:
    """Hold an exclusive lock. The system releases it when the process dies, so it is never stale."""
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | _NO_FOLLOW, 0o600)
    except OSError as error:
        raise LoreError(f"Could not write {path}: {error.strerror}. Nothing was saved.") from error
    try:
        deadline = time.monotonic() + seconds
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise LoreError(f"Another teamlore process has held {path} for {seconds:g} s. Try again.")
            time.sleep(0.005)
            cancelling.heed()
        cancelling.heed()
        changes.note()  # What is checked under a lock must have been read under it.
        yield
    finally:
        os.close(descriptor)


def is_held(path: str) -> bool:
    """Whether some process holds this lock now."""
    try:
        descriptor = os.open(path, os.O_RDWR | _NO_FOLLOW)
    except OSError:
        return False
    try:
        return not _try_lock(descriptor)
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno and not isinstance(error, BlockingIOError | PermissionError):  # Wine gives no reason.
            raise
        return False
    return True


def _swap_in(path: str, data: bytes, scratch: str, *, durable: bool) -> None:
    temporary = os.path.join(scratch, f".{os.urandom(6).hex()}.tmp")
    mode = modes.allowed(path, 0o666)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode), "wb") as file:
            with suppress(FileNotFoundError):
                os.chmod(temporary, modes.allowed(path, os.stat(path).st_mode & 0o777))
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        _rename_over(temporary, path, data)
    except BaseException:
        with suppress(OSError):
            os.remove(temporary)
        raise


def _rename_over(temporary: str, path: str, data: bytes) -> None:
    try:
        patiently(lambda: os.replace(temporary, path))
    except PermissionError:
        if os.name != "nt" or not os.path.isfile(path) or os.path.islink(path):
            raise
        # A reader that never lets go, such as a viewer, forbids a rename but allows a write. If we die half way, the
        # whole text is still in `temporary`.
        with open(path, "r+b") as file:
            file.write(data)
            file.truncate()
            os.fsync(file.fileno())
        with suppress(OSError):
            os.remove(temporary)


def _sync_folder(folder: str) -> None:
    if (later := _UNSYNCED.get()) is not None:
        later.add(folder)
        return
    # Windows cannot open a folder, and some file systems cannot sync one.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
