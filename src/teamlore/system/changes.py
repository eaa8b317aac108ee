"""Counts the moments at which this process may have changed files, or have waited while others did.

Whoever has looked at the files can tell from this whether to look again.
"""

_count = 0


def note() -> None:
    global _count
    _count += 1


def count() -> int:
    return _count
