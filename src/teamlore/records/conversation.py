"""What was said in a session."""

from teamlore.tuples import NamedTuple

AUTOMATIC = "automatic"  # The role of a prompt that no person typed.


class Turn(NamedTuple):
    role: str  # user, automatic, assistant or tool; an imported conversation may have others.
    text: str
    name: str = ""  # The speaker, or the tool.
    at: str = ""  # ISO 8601, in UTC.


class Captured(NamedTuple):
    """What is known of a session so far. It stays small however long the session runs."""

    id: str  # The session record's id.
    requests: tuple[str, ...] = ()  # The person's first prompt, then their latest few.
    reply: str = ""  # The agent's latest message.
    edited: tuple[str, ...] = ()  # The files that it changed, relative to the store's root.
    failed: tuple[str, ...] = ()  # The commands whose latest run failed.
    todo: str = ""  # What is unfinished on the agent's own to-do list.
