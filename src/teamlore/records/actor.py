"""Person or agent? The answer stops mistakes; it is not a security boundary."""

from teamlore.tuples import NamedTuple


class Actor(NamedTuple):
    """Whoever is calling. With no `agent`, it is the person whom git's configuration names."""

    agent: str = ""
    session: str = ""


PERSON = Actor()
