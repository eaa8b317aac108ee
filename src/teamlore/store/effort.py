"""How far a read of the store goes."""

from collections.abc import Callable, Iterable, Sequence

from teamlore.hints import Any
from teamlore.tuples import NamedTuple


class Effort(NamedTuple):
    discover: bool = True  # Look for new ADRs and guides. Hooks do so only at a session's start.
    conversations: bool = False  # Index conversations and digests too. Hooks never do.
    also: tuple[str, ...] = ()  # Guides that are known to exist, though they may not have been discovered.
    traceless: bool = False  # For a dry run: index in memory, and write nothing.
    deadline: float | None = None  # By `time.monotonic`. What is not indexed by then waits for the next read.
    embed_seconds: float = float("inf")  # How long to spend on text that has no vector yet.
    progress: Callable[[Sequence[Any], str], Iterable[Any]] | None = None  # Wraps a long loop, given a label.
    archive: bool = False  # Index the archive too, in a cache of its own.
    apart_from: str = ""  # Worktrees whose path starts so are not read. A run collects its jobs' records itself.
    masked: bool = False  # The caller has taken the values of env files out of all that it writes.
    counted: bool = True  # Whether what is read counts as used. A preview does not.
