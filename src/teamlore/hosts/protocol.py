"""What teamlore knows of a host. Each host's folder has a subclass that states what differs.

Hooks load every host's class, so a folder's `__init__.py` imports little. The rest is in modules beside it, loaded on
demand: `wiring`, `transcript`, and where the host has such things `headless`, `history` and `memory`.
"""

import json
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType

from teamlore import hosts
from teamlore.hints import TYPE_CHECKING, Any, cast
from teamlore.hosts import command_hooks, instruction_files
from teamlore.hosts.events import Event, Moment, Reply
from teamlore.hosts.payloads import Payload
from teamlore.hosts.tools import Tools

if TYPE_CHECKING:
    from teamlore.hosts.settings import Wiring


class Host(ABC):
    NAME: str  # As in `teamlore hook NAME` and `teamlore init --agents NAME`.
    TITLE: str
    AUTHOR: str  # As in a record's `author`. By default, the name.
    HOME: tuple[str, ...] = ()  # The path to the person's settings. The first of `HOME_VARIABLES` replaces its start.
    SERVER_FILES: tuple[str, ...] = ()  # The files in `HOME` in which a person can add an MCP server for themselves.
    SIGNS: tuple[str, ...] = ()  # Paths that show it in use: in the project, or in `HOME` if they start with "~/".

    PERSONAL: Mapping[str, str] = {}  # For a shared file, the uncommitted one that the host reads beside it.
    INSTRUCTION_FILES: tuple[str, ...] = ()  # Instruction files that the host reads in place of AGENTS.md.
    RULES_FOLDER = ""  # Instructions in a folder of this name speak for the folder that holds it.
    OVERRIDE_FILE = ""  # Where this file is, the host does not read the AGENTS.md beside it.
    INSTRUCTION_SETTINGS = ""  # For a host that never falls back on AGENTS.md: the file that can tell it to read that.
    INSTRUCTION_BYTES = 0  # If it stops reading after so many, counted over the AGENTS.md files from the top down.
    AGENTS_MD_ONLY = ""  # For a host that reads no other file and follows no import: the folder that shows it in use.
    SKILL_FOLDERS: tuple[str, ...] = (".agents/skills",)  # Where it finds skills, the most widely read first.

    EVENTS: Mapping[str, Moment] = command_hooks.EVENTS
    TOOLS: Tools = MappingProxyType({})
    HOOK_SHELL = "sh"  # On Windows every host prefers PowerShell.
    HERE_DOCUMENT_MARKERS: tuple[str, ...] = ()  # If it appends the payload to a hook's command: what it sets for one.
    INJECTS: frozenset[Moment] = command_hooks.INJECTS  # The moments at which a reply's `context` reaches the model.
    NOTIFIES = True  # Whether a reply's `notice` reaches the person.
    SILENT_AFTER_COMPACTION = False  # It tells of a compaction beforehand, but fires no start after it.
    HAS_TRANSCRIPT_FILES = True  # Otherwise its conversations are in a database, and an event names no file.
    TRANSCRIPT_NAME = ""  # If every transcript has this stem, in a folder that is named after the session.
    RUNS_HOOKS_OF: tuple[str, ...] = ()  # The hosts whose hooks it runs besides its own. See `sent`.
    HAS_GUESTS = False  # Other hosts run its hooks. The hooks of the rest need not load them to ask.
    DROPS_SERVER_INSTRUCTIONS = False

    MARKERS: tuple[str, ...] = ()  # Environment variables that show a command to be its agent's.
    SHELL_MARKERS: tuple[str, ...] = ()  # Those of them that it never sets for a hook.
    SESSION_VARIABLE = ""
    HOME_VARIABLES: tuple[str, ...] = ()  # They move the folders that hold its login.

    NOTICES: tuple[str, ...] = ()  # How the prompts start that are wholly the host's, whatever they go on to quote.
    TAGS: tuple[str, ...] = ()  # Patterns for the names of the tags that it adds around a person's words.
    USAGE_MARKS: tuple[bytes, ...] = ()  # A transcript's line that holds one of these is given to `usage`.

    def __init__(self) -> None:
        self.AUTHOR = getattr(self, "AUTHOR", self.NAME)

    def home(self, *names: str) -> str:
        start = next((os.environ.get(name) for name in self.HOME_VARIABLES), "") or self.HOME[0]
        return os.path.abspath(os.path.join(os.path.expanduser(start), *self.HOME[1:], *names))

    def is_in_use(self, root: str) -> bool:
        """Whether `init` wires this host when no hosts are named. One with no `SIGNS` always is."""
        paths = [self.home(sign[2:]) if sign.startswith("~/") else os.path.join(root, sign) for sign in self.SIGNS]
        return not paths or any(map(os.path.exists, paths))

    def read_event(self, name: str, payload: Payload) -> Event | None:
        """What the host's event `name` means, or `BadUsage` for a name that we do not know.

        None is no fault, and asks for silence: another host ran this hook, say, and has hooks of its own.
        """
        event = command_hooks.known_event(name, self.EVENTS)
        if hosts.run_by_another(self.NAME, payload):
            return None
        return self.amend(command_hooks.read_event(self.EVENTS[event], payload, self.TOOLS), event, payload)

    def amend(self, event: Event, name: str, payload: Payload) -> Event | None:
        """`event` with what only this host's payload says, or says in another way."""
        return event

    def write_reply(self, name: str, reply: Reply) -> str:
        """All that a hook prints."""
        event = command_hooks.known_event(name, self.EVENTS)
        reason = command_hooks.reason(reply, self.EVENTS[event])
        context = reply.context if self.EVENTS[event] in self.INJECTS and not reason else ""
        answer = self.answer(event, Reply(context, reply.notice, reason))
        said = {key: value for key, value in answer.items() if value}
        return json.dumps(said) if said else ""

    def answer(self, event: str, reply: Reply) -> dict[str, Any]:
        """`reply` under the host's keys. It may drop the whole answer if that holds a key that it does not know."""
        moment = self.EVENTS[event]
        notice = {"systemMessage": "" if moment == "end" else reply.notice}
        if reply.refusal and moment == "stop":
            return {"decision": "block", "reason": reply.refusal, **notice}
        refusal = command_hooks.nested(event, permissionDecision="deny", permissionDecisionReason=reply.refusal)
        return {**refusal, **command_hooks.nested(event, additionalContext=reply.context), **notice}

    def sent(self, payload: Payload) -> bool:
        """Whether this host is the one that ran another's hook with `payload`."""
        return False

    def borrows(self, payload: Payload) -> bool:
        """Whether this host ran another's hook with `payload`, has none of its own here, and takes its answer."""
        return False

    def usage(self, row: Any) -> tuple[int, int] | None:
        """The tokens in use and the window's size, if this line tells. After a compaction both are 0."""
        return None

    @abstractmethod
    def startup_files(self, folder: str) -> list[str]:
        """The instruction files, in full, that the host loads when it starts in `folder`."""

    def loads(self, file: str, root: str, folder: str) -> bool:
        """Whether the host, started in `folder`, loads this nested instruction or rules file when it applies."""
        return instruction_files.among(file, root, self.startup_files(folder))

    def own_files(self, folder: str) -> list[str]:
        """Its `INSTRUCTION_FILES`, from the top down to `folder`. The user-level one hides nothing, so is left out."""
        paths = instruction_files.existing(instruction_files.folders_down_to(folder), *self.INSTRUCTION_FILES)
        user = os.path.realpath(os.path.expanduser(os.path.join(*self.HOME)))
        return [path for path in paths if os.path.realpath(os.path.dirname(path)) != user]

    def reads_agents_md(self, root: str) -> bool:
        """Whether the host reads this project's AGENTS.md with no import in one of its `INSTRUCTION_FILES`."""
        return True

    def has_personal_server(self, root: str) -> bool:
        """Whether the person's own settings start the MCP server in this project."""
        from teamlore.hosts import config, settings

        servers = [each for each in self.wiring.SETTINGS if isinstance(each, settings.Server)]
        own = [config.load(self.home(file)) for file in self.SERVER_FILES]
        return any(config.table(layer, *server.at) for layer in own for server in servers)

    def has_plugin(self, root: str) -> bool:
        """Whether a plugin of ours connects the host in this project, with no wiring."""
        return False

    @property
    def wiring(self) -> "Wiring":
        return cast("Wiring", self.part("wiring"))

    def part(self, name: str) -> Any:
        """The module `name` in the host's folder, or None if it has none."""
        module = f"{self.__module__}.{name}"
        try:
            __import__(module)
        except ModuleNotFoundError as error:
            if error.name != module:
                raise
        return sys.modules.get(module)
