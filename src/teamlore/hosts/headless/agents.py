"""Which agent to run."""

from typing import NamedTuple

from teamlore import hosts
from teamlore.errors import BadUsage, LoreError
from teamlore.hosts.driver import Driver, drivers
from teamlore.hosts.headless import command as any_command
from teamlore.system import programs

NAMES = tuple(drivers())


class Agent(NamedTuple):
    name: str  # One of `NAMES`, or "command".
    title: str
    author: str  # As in a record's `author`.
    command: str  # A host's program, or the whole shell command.
    unrestricted: bool = False
    checkout: str = ""  # As in `Request`.

    @property
    def driver(self) -> Driver:
        return drivers().get(self.name, any_command)


def choose(name: str = "", command: str = "", *, unrestricted: bool = False) -> Agent:
    """The host named, or a shell command, or with neither the first host that is installed."""
    if name and command:
        raise BadUsage("Give --agent or --agent-command, not both.")
    if command:
        if not command.strip():
            raise BadUsage("The agent command is blank. Give a command that reads its prompt from stdin.")
        return Agent("command", "The agent command", "agent", command, unrestricted)
    for each in [_known(name)] if name else NAMES:
        driver, host = drivers()[each], hosts.host(each)
        if program := programs.find(driver.PROGRAM):
            return Agent(each, host.TITLE, host.AUTHOR, program, unrestricted)
        if name:
            raise LoreError(f"{host.TITLE} is not installed: `{driver.PROGRAM}` is not on the PATH. {driver.INSTALL}")
    wanted = ", ".join(driver.PROGRAM for driver in drivers().values())
    raise LoreError(f"No agent is on the PATH (looked for {wanted}). Install one, or give --agent-command.")


def _known(name: str) -> str:
    for each, driver in drivers().items():
        if name.strip().lower() in (each, driver.PROGRAM, hosts.host(each).AUTHOR):
            return each
    raise BadUsage(f"There is no agent named {name!r}. Choose from {', '.join(NAMES)}, or give --agent-command.")
