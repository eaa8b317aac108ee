"""Lets whoever started work in a thread call it off. The work stops at its next lock, before it writes."""

from collections.abc import Callable
from contextvars import ContextVar

from teamlore.errors import LoreError

is_cancelled = ContextVar[Callable[[], bool]]("is_cancelled", default=lambda: False)


def heed() -> None:
    if is_cancelled.get()():
        raise LoreError("That was cancelled.")
