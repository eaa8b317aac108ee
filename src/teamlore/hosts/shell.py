"""The files that a shell command plainly reads or writes. Some hosts have no other way to read one."""

import os
import re
from collections.abc import Iterator

from teamlore.hints import TYPE_CHECKING
from teamlore.hosts.events import Edit, Event

if TYPE_CHECKING:
    from teamlore.text.shell import Command

_READERS = frozenset(
    ("awk", "bat", "cat", "get-content", "grep", "head", "less", "more", "nl", "rg", "sed", "tail", "type")
)
_POWERSHELL = (
    r"""(?P<text>@(['"])\r?\n[\s\S]*?\n\2@)|(?P<same>'[^']*'|\#.*|\$\{[^}]*\})|(?P<quoted>"(?:[^"`]|`[\s\S])*+")"""
    r"""|(?P<gap>`\r?\n)|(?P<break>[{}]|\$[\w:]+\s*\+?=)|\\(?![\w.])|`"""
)


def from_powershell(command: str) -> str:
    """A PowerShell command in words that a POSIX shell would split into the same programs and arguments."""

    def respelled(token: re.Match[str]) -> str:
        if token["text"]:
            return "'" + token[0][2:-2].replace("'", "") + "'"
        if token["gap"] or token["break"]:
            return " " if token["gap"] else " ; "
        return token["same"] or token[0].replace("\\", "\\\\").replace("`", "\\")

    return re.sub(_POWERSHELL, respelled, command)


def from_words(words: list[str]) -> str:
    """A command that a host gives as a list, such as `["bash", "-lc", SCRIPT]`."""
    import shlex

    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def with_command(event: Event, command: str, workdir: str) -> Event:
    """`event` with the command, the files that it reads, and as edits the text that it feeds to files."""
    event = event._replace(command=command, workdir=workdir)
    if _READERS.isdisjoint(command.lower().split()) and not any(
        sign in command for sign in ("<<", ">", "tee ", "apply_patch")
    ):
        return event
    from teamlore.text.shell import commands

    run = commands(command, workdir)
    named = (
        os.path.join(each.folder, word) for each in run if each.words[0].lower() in _READERS for word in each.words
    )
    # Only the disk can tell a file from a pattern or an option's value.
    reads = tuple(path for path in dict.fromkeys(named) if os.path.isfile(os.path.join(event.folder, path)))
    return event._replace(edits=tuple(edit for each in run for edit in _written(each)), reads=reads)


def _written(command: "Command") -> Iterator[Edit]:
    (program, *arguments), text = command.words, "".join(command.fed)
    if program in ("apply_patch", "applypatch"):
        from teamlore.hosts.patches import read_patch

        for edit in read_patch(text or " ".join(arguments)):
            yield edit._replace(path=os.path.join(command.folder, edit.path))
        return
    from teamlore.text.shell import printed

    if program == "tee":
        appends = "-a" in arguments or "--append" in arguments
        outputs = [(word, appends) for word in arguments if not word.startswith("-")]
    else:
        outputs, text = command.outputs, printed(command)
    for path, appends in outputs if text else ():
        yield Edit(os.path.join(command.folder, path), text, "" if appends else None)
