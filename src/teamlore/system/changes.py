"""Counts the moments at which this process may have changed files, or have waited while others did.

Whoever has looked at the files can tell from this whether to look again. Whoever may want to take a change
back keeps a journal of it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Journal = dict[str, tuple[bytes | None, bytes | None]]  # By path, a file's bytes before and after. None is no file.

_count = 0
_journal: ContextVar[Journal | None] = ContextVar("journal", default=None)
_is_harmless = ContextVar("is_harmless", default=False)


def note() -> None:
    global _count
    _count += not _is_harmless.get()


@contextmanager
def harmless() -> Iterator[None]:
    """For a short step that waits for nobody, and changes no record behind the index's back."""
    outer = _is_harmless.set(True)
    try:
        yield
    finally:
        _is_harmless.reset(outer)


def count() -> int:
    return _count


@contextmanager
def recorded(journal: Journal) -> Iterator[None]:
    """Fill `journal` with what this thread writes meanwhile."""
    outer = _journal.set(journal)
    try:
        yield
    finally:
        _journal.reset(outer)


def record(path: str, before: bytes | None, after: bytes | None) -> None:
    if (journal := _journal.get()) is not None:
        first, _ = journal.pop(path, (before, after))
        if first != after:
            journal[path] = (first, after)
