"""The terms in which a host's `wiring.py` says what to put in its settings."""

from typing import Any, NamedTuple, Protocol

# The tools that `init` approves. `task` is not one: it takes, blocks and finishes the team's work.
MEMORY_TOOLS = ("brief", "search", "read", "remember", "ask")


class Server(NamedTuple):
    """The MCP server's entry in a JSON or TOML file. `at` ends in our name, so all under it is ours."""

    file: str
    at: tuple[str, ...]
    value: dict[str, Any]
    command: str = ""  # Adds the server for one person, without changing a file in the repository.
    other_name: str = ""  # The host reads the file under this name too. We use it in a project that has only that.


class Hook(NamedTuple):
    """Our element in a JSON list of hooks. It is known by its command, however that is spelled."""

    file: str
    at: tuple[str, ...]
    value: dict[str, Any]
    host: str

    @property
    def command(self) -> str:
        return str(self.value.get("hooks", [self.value])[0]["command"])


class Blanket(NamedTuple):
    """A JSON value, alone or in a list, that approves every tool of ours. Earlier releases wrote it."""

    at: tuple[str, ...]
    value: str | bool


class Item(NamedTuple):
    """A string in a JSON list."""

    file: str
    at: tuple[str, ...]
    value: str
    replaces: Blanket | None = None
    optional: bool = False  # It goes only in a list that the project has already, and that list is never removed.


class Companion(NamedTuple):
    """A top-level key that a host wants beside our entries. It goes when nothing else is left in the file."""

    file: str
    at: tuple[str, ...]
    value: str | int
    required: bool = True  # Otherwise it is put only in a file that holds nothing yet.


class File(NamedTuple):
    """A whole file of ours, copied from the package."""

    file: str
    template: str  # Its path in the package.


Setting = Server | Hook | Item | Companion | File


class Obstacle(NamedTuple):
    advice: str
    asks: bool = False  # The host asks the person about it, and gives memory to a headless run meanwhile.


class Wiring(Protocol):
    SETTINGS: tuple[Setting, ...]
    TRUST_PROMPTS: str

    def obstacles(self, root: str) -> list[Obstacle]:
        """What on this machine keeps memory from the host. Nothing, if the host has never run here."""
