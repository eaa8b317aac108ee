"""Sort things into lists by a key."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The keys and each one's items stay in the order given. A key that no item has gives an empty list."""
    found = defaultdict[K, list[T]](list)
    for item in items:
        found[key(item)].append(item)
    return found
