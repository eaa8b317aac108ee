"""A run's progress as it happens. In a terminal, each of several jobs has one live line below the log."""

import os
import shutil
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

import click

from teamlore.cli.output import paint
from teamlore.text.plain import one_line

if TYPE_CHECKING:
    from teamlore.loop.run_context import Event

_COLOURS = {"good": "green", "bad": "yellow"}
_INDENTS = {"task": "", "notice": "", "agent": "    "}


class RunLines:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._lock = stream, threading.Lock()
        self._is_live = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._tasks: dict[int, str] = {}
        self._live: dict[int, str] = {}
        self._drawn = 0

    def __enter__(self) -> "RunLines":
        return self

    def __exit__(self, *_: object) -> None:
        self._live = {}
        self._draw("")

    def show(self, event: "Event") -> None:
        """The agent's own lines are for someone who is watching. A log of them is kept anyway."""
        tone, text, job = event
        if tone == "agent" and not self._stream.isatty():
            return
        with self._lock:
            if job and self._is_live:
                self._tasks |= {job: text} if tone == "task" else {}
                doing = f"{one_line(self._tasks.get(job, ''), 50)}: {text}" if tone in ("step", "agent") else "waiting"
                self._live[job] = f"job {job}  {doing}"
                if tone in ("step", "agent"):
                    self._draw("")
                    return
            text = (f"job {job}  " if job else "") + _INDENTS.get(tone, "  ") + text
            line = paint(text, _COLOURS.get(tone), bold=tone == "task", dim=tone == "agent")
            self._draw(f"{paint(time.strftime('%H:%M:%S'), dim=True)}  {line}\n")

    def _draw(self, log: str) -> None:
        # A line that wrapped could not be erased. It is cut by bytes, since no character is wider than its bytes.
        width = shutil.get_terminal_size().columns - 1
        cut = (one_line(self._live[job]).encode()[:width].decode(errors="ignore") for job in sorted(self._live))
        erase = f"\x1b[{self._drawn}F\x1b[J" if self._drawn else ""
        self._drawn = len(self._live)
        with suppress(OSError):  # The terminal may have gone.
            click.echo(erase + log + "".join(f"{paint(line, dim=True)}\n" for line in cut), self._stream, nl=False)
