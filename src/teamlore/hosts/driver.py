"""What a host's `headless.py` provides so that it can be run unattended."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple, Protocol

from teamlore import hosts
from teamlore.hosts import payloads
from teamlore.hosts.payloads import Payload

# This very teamlore, which under cron may not be on the PATH. With -P, no file in the work tree is imported.
SERVER = (sys.executable, "-P", "-m", "teamlore", "mcp")

# With any arguments, these do no more than the server's tools. Others, such as `teamlore run`, start commands.
OWN_COMMANDS = ("teamlore note", "teamlore ask")

_PLAIN = r"\w ./:=@+\-"

Trouble = Literal["", "rate-limit", "login"]


class Request(NamedTuple):
    access: Literal["none", "read", "edit", "unrestricted"]  # "none" is as few tools as the host allows.
    env: Mapping[str, str]
    commands: Sequence[str] = ()  # Shell commands that the agent may run without asking.
    max_cost: float | None = None
    checkout: str = ""  # The person's, when the session is in a worktree that was made from it.

    @property
    def only_answers(self) -> bool:
        return self.access in ("none", "read")


class Launch(NamedTuple):
    arguments: list[str]
    env: Mapping[str, str] = {}


@dataclass
class Heard:
    """What a session has reported so far. Only the host's own words go in `error`, never the model's."""

    text: str = ""
    session: str = ""
    cost: float | None = None
    error: str = ""
    trouble: Trouble = ""
    retry_after: float | None = None
    denied: list[str] = field(default_factory=list)
    retrying: str = ""  # The error after which the host has logged nothing but retries.
    speaking: bool = False  # The next piece of text continues `text`.
    hopeless: bool = False  # The host would go on retrying, to no purpose.


class Driver(Protocol):
    PROGRAM: str
    INSTALL: str
    LOG_IN: str
    EXIT_CODES: Mapping[int, Trouble]
    RETRYING: str  # For a host that tells of a retry only in its log: a pattern whose group is the error.

    def launch(self, request: Request) -> Launch:
        """How to start a fresh session that reads its prompt from stdin and prints JSON lines."""

    def recognises(self, event: Payload) -> bool:
        """Whether this host may have printed a JSON line of an unknown command. Later hosts are asked first."""

    def hear(self, event: Payload, heard: Heard) -> Iterator[str]:
        """Note in `heard` what one JSON line says, and yield what a person would want to see of it."""


@cache
def drivers() -> dict[str, Driver]:
    return hosts.parts("headless")


def action(tool: str, arguments: Payload) -> str:
    keys = ("command", "file_path", "filePath", "path", "pattern", "query", "question", "topic", "text", "description")
    return f"{tool} {payloads.text(arguments, *keys)}".strip()


def plain_commands(commands: Sequence[str]) -> list[str]:
    """The parts of `commands` that a permission rule can name. Any other character could widen the rule."""
    # An `&&` between quotes joins no commands.
    chains = (each.split("&&") if re.fullmatch(rf"[{_PLAIN}&]+", each) else [each] for each in commands)
    parts = (part.strip() for chain in chains for part in chain)
    return list(dict.fromkeys(part for part in parts if re.fullmatch(rf"[{_PLAIN}'\"]+", part)))
