"""What a hook is told and what it answers, in terms that no host owns."""

from teamlore.hints import Literal
from teamlore.tuples import NamedTuple

Moment = Literal["start", "subagent", "prompt", "before_tool", "after_tool", "stop", "compact", "end"]


class Edit(NamedTuple):
    path: str  # As the host gives it: in full, or relative to the event's folder.
    new: str = ""
    old: str | None = None  # The text that `new` replaces. None when `new` is the whole file.
    everywhere: bool = False  # It replaces each occurrence of `old`, and not only the first.
    source: str = ""  # Where the file is moved from.
    cell: tuple[str, str] = ("", "")  # In a notebook: the id of the cell that it replaces, and the new cell's type.


class Asked(NamedTuple):
    question: str
    options: tuple[str, ...]
    answer: str  # Empty until it is known.


class Event(NamedTuple):
    moment: Moment
    session: str = ""
    folder: str = ""  # Where the agent works. Empty when the host does not say.
    source: str = ""  # At a start: startup, resume, clear or compact.
    prompt: str = ""  # Without what the host put around it. Empty for a host's notice.
    automatic: bool = False  # The host says that it began this turn itself.
    subagent: str = ""  # A sub-agent shares its parent's session, and has a context window of its own.
    transcript: str = ""
    reads: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    command: str = ""  # A shell command.
    workdir: str = ""  # Where the command runs, if not in `folder`.
    questions: tuple[Asked, ...] = ()  # From an ask-the-user tool.
    sends: str = ""  # A prompt that this tool call schedules or hands to an agent.
    scheduled: tuple[str, ...] = ()  # The prompts that the host has on its schedule.
    message: str = ""  # At a stop: the agent's last message, if the host gives it.
    continued: bool = False  # At a stop: a hook has already kept this turn going.
    capacity: int = 0  # The context window's size in tokens, if the host gives it.


class Reply(NamedTuple):
    context: str = ""  # For the agent.
    notice: str = ""  # One line for the person.
    refusal: str = ""  # Before a tool, it stops the tool. At a stop, it gives the agent another turn.
