"""Each host's `transcript.py` reads one shape of transcript. A hook imports only the one that it reads."""

from collections.abc import Iterator

from teamlore import hosts
from teamlore.hints import Protocol, cast
from teamlore.hosts.protocol import Host
from teamlore.hosts.transcripts.said import Row, Said


class Shape(Protocol):
    __name__: str

    def recognises(self, row: Row) -> bool: ...

    def origin(self, row: Row) -> tuple[str, str]:
        """The session's id and its folder, each empty if this line does not say."""

    def read(self, row: Row, memory: Row) -> Iterator[Said]:
        """The turns in one line. `memory` is saved between reads, so it holds only small, scrubbed values.

        Raises Unreadable for a message that it cannot understand.
        """


def shape(name: str) -> Shape:
    return cast(Shape, hosts.host(name).part("transcript"))


def host_of(shape: Shape) -> Host:
    return hosts.host(shape.__name__.split(".")[-2])


def detect(row: Row, likely: str = "") -> Shape | None:
    """The shape of a file that holds `row`. Some hosts run another's hooks, so `likely` may be wrong."""
    # Imported records and conversations may carry any other key, but no host puts these at the top of a line.
    if {"role", "content"} <= row.keys() or {"kind", "title"} <= row.keys():
        return None
    shapes = map(shape, sorted(hosts.NAMES, key=lambda name: name != likely))
    return next((each for each in shapes if each.recognises(row)), None)
