"""What every host module provides, and the terms in which it says what to wire."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from teamlore.hosts.events import Event, Moment, Reply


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


class Item(NamedTuple):
    """A string in a JSON list."""

    file: str
    at: tuple[str, ...]
    value: str


class Companion(NamedTuple):
    """A top-level key that a host wants beside our entries. It goes when nothing else is left in the file."""

    file: str
    at: tuple[str, ...]
    value: str | int
    required: bool = True  # Otherwise it is put only in a file that holds nothing yet.


class File(NamedTuple):
    """A whole file of ours, from `templates/`."""

    file: str
    template: str


Setting = Server | Hook | Item | Companion | File


class Obstacle(NamedTuple):
    advice: str
    asks: bool = False  # The host asks the person about it, and gives memory to a headless run meanwhile.


class Host(Protocol):
    NAME: str  # As in `teamlore hook NAME` and `teamlore init --agents NAME`.
    TITLE: str
    AUTHOR: str  # As in a record's `author`.
    SETTINGS: tuple[Setting, ...]
    PERSONAL: Mapping[str, str]  # For a shared file, the uncommitted one that the host reads beside it.
    INSTRUCTION_FILES: tuple[str, ...]  # Instruction files that the host reads in place of AGENTS.md.
    SKILL_FOLDERS: tuple[str, ...]  # Where it finds a project's skills, the most widely read first.
    TRUST_PROMPTS: str
    INJECTS: frozenset[Moment]  # The moments at which a reply's `context` reaches the model.
    NOTIFIES: bool  # Whether a reply's `notice` reaches the person.
    SILENT_AFTER_COMPACTION: bool  # It tells of a compaction beforehand, but fires no start after it.
    HAS_TRANSCRIPT_FILES: bool  # Otherwise its conversations are in a database, and an event names no file.

    def read_event(self, name: str, payload: Mapping[str, Any]) -> Event | None:
        """What the host's event `name` means, or `BadUsage` for a name that we do not know.

        None is no fault, and asks for silence: another host ran this hook, say, and has hooks of its own.
        """

    def write_reply(self, name: str, reply: Reply) -> str:
        """All that a hook prints."""

    def loads(self, file: str, root: str, folder: str) -> bool:
        """Whether the host, started in `folder`, loads this nested instruction or rules file when it applies."""

    def startup_files(self, root: str, folder: str) -> list[str]:
        """The instruction files, in full, that the host loads when it starts in `folder`."""

    def reads_agents_md(self, root: str) -> bool:
        """Whether the host reads this project's AGENTS.md with no import in one of its `INSTRUCTION_FILES`."""

    def wanted(self, root: str) -> bool:
        """Whether `init` wires this host when no hosts are named."""

    def has_personal_server(self, root: str) -> bool:
        """Whether the person's own settings start the MCP server in this project."""

    def obstacles(self, root: str) -> list[Obstacle]:
        """What on this machine keeps memory from the host. Nothing, if the host has never run here."""
