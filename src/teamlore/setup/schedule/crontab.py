"""A job as a crontab line, and that line among a user's others, whose bytes never change."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

# Vixie cron and its heirs refuse or cut a command of 1,000 bytes.
LONGEST_LINE = 990


class Job(NamedTuple):
    minutes: Sequence[int]  # Of every hour.
    environment: Mapping[str, str]
    command: Sequence[str]


def line(job: Job) -> str:
    """No value may hold a line break."""
    settings = (f"{name}={_quoted(value)}" for name, value in job.environment.items())
    return " ".join((",".join(map(str, job.minutes)), "* * * *", *settings, *map(_quoted, job.command)))


def commands(table: bytes) -> list[list[str]]:
    """The words of each entry."""
    return [words for each in _lines(table) if (words := _words(each))]


def replaced(table: bytes, is_ours: Callable[[list[str]], bool], new: str | None) -> bytes:
    """`table` with `new` where the first of our entries was, or else last, and without our others."""
    lines = _lines(table)
    ours = [number for number, each in enumerate(lines) if is_ours(_words(each))]
    # Going before a last line that has no end, we need not add one to it.
    place = ours[0] if ours else len(lines) - (not table.endswith(b"\n") and bool(table))
    kept = [each for number, each in enumerate(lines) if number not in ours]
    return b"".join((*kept[:place], os.fsencode(f"{new}\n") if new else b"", *kept[place:]))


def _quoted(word: str) -> str:
    """Cron ends a command at a bare `%`. Outside the quotes, `\\%` means the same to cron and to a shell."""
    return r"\%".join(shlex.quote(part) if part else "" for part in word.split("%")) or "''"


def _lines(table: bytes) -> list[bytes]:
    *whole, rest = table.split(b"\n")
    return [each + b"\n" for each in whole] + ([rest] if rest else [])


def _words(entry: bytes) -> list[str]:
    try:
        return [] if entry.lstrip().startswith(b"#") else shlex.split(os.fsdecode(entry))
    except ValueError:
        return []
