"""Does an accepted decision forbid this edit or this command?"""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from teamlore.bans import matching
from teamlore.errors import Unreadable
from teamlore.hosts.events import Edit
from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import timed_regex
from teamlore.text import globs, shell
from teamlore.text.ban_expressions import expression
from teamlore.text.plain import decode, unix_lines
from teamlore.text.shell import Command

_PATTERN_SECONDS = 0.25
_ALL_SECONDS = 4.0
_LARGEST_FILE = 8 * 1024 * 1024

Bans = list[tuple[int, list[str], list[str]]]


class Breach(NamedTuple):
    rule: Record
    found: str
    path: str = ""  # Empty for a command.
    waived: bool = False


class Verdict(NamedTuple):
    breaches: list[Breach]
    skipped: list[tuple[Record, str]]  # Bans that could not be applied, and why.


def banning(store: Store, index: Index, task: str = "") -> Bans:
    return index.bans(Where(statuses=("accepted",), kinds=("decision",), tasks=("", index.job(task or store.task))))


def judge(
    store: Store, index: Index, rules: Bans, edits: Sequence[Edit], command: str = "", workdir: str = ""
) -> Verdict:
    inside = [(path, edit) for edit in edits if (path := store.relative(edit.path)) and not _exempt(path) and edit.new]
    judging = _Judging(store, index)
    breaches = [
        breach
        for path, edit in inside
        for row, texts, _ in rules
        if texts
        for breach in judging.edit(row, texts, path, edit)
    ]
    if command and any(commands for _, _, commands in rules):
        run = shell.commands(command, workdir)
        breaches += [breach for row, _, commands in rules for breach in judging.command(row, commands, run)]
    return Verdict(breaches, judging.skipped)


def _exempt(path: str) -> bool:
    """Memory must be able to name what it forbids."""
    return ".lore" in path.split("/")


class _Judging:
    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index
        self._deadline = time.monotonic() + _ALL_SECONDS
        self.skipped: list[tuple[Record, str]] = []

    def edit(self, row: int, texts: Sequence[str], path: str, edit: Edit) -> Iterator[Breach]:
        new = unix_lines(edit.new)
        for ban in texts:
            if not matching.may_match(ban, new) or not (anywhere := self._find(row, ban, new)):
                continue
            rule = self._rule(row)
            if rule.paths and not globs.matches(rule.paths, path):
                return
            old = self._on_disk(path) if edit.old is None else unix_lines(edit.old)
            now, before = (matching.without_waived(text, rule.id) for text in (new, old))
            if found := matching.newly_found(now, self._find(row, ban, now), before, self._find(row, ban, before)):
                yield Breach(rule, found, path)
                return
            if found := matching.newly_found(new, anywhere, old, self._find(row, ban, old)):
                yield Breach(rule, found, path, waived=True)

    def command(self, row: int, texts: Sequence[str], run: list[Command]) -> Iterator[Breach]:
        for ban in texts:
            for each in self._expressed(row, ban, run) if expression(ban) else matching.running(ban, run):
                if self._reaches(rule := self._rule(row), each):
                    waived = any(matching.waives(comment, rule.id) for comment in each.comments)
                    yield Breach(rule, " ".join(each.words), waived=waived)

    def _expressed(self, row: int, ban: str, run: list[Command]) -> Iterator[Command]:
        """An expression is matched against each command, with the rest of its pipeline."""
        # Saving a note about a banned command is not running it.
        run = [each for each in run if shell.program(each.words[0]) not in ("teamlore", "lore")]
        lines = [
            " | ".join(" ".join(step.words) for step in (each, *takewhile(lambda step: step.piped, run[at + 1 :])))
            for at, each in enumerate(run)
        ]
        if self._find(row, ban, "\n".join(lines)):
            yield from (each for each, line in zip(run, lines, strict=True) if self._find(row, ban, line))

    def _reaches(self, rule: Record, command: Command) -> bool:
        """A rule for one area binds a command that runs there, or names a path in it."""
        named = (".", *(word.rpartition("=")[2] for word in command.words[1:] if "\0" not in word))
        paths = (self._store.relative(os.path.join(self._store.folder, command.folder, path)) for path in named if path)
        return not rule.paths or any(path and globs.matches(rule.paths, path) for path in paths)

    def _find(self, row: int, ban: str, text: str) -> list[str]:
        try:
            if not expression(ban):
                return [found.lower() for found in re.findall(matching.pattern(ban), text)]
            if time.monotonic() > self._deadline:
                raise timed_regex.TooSlow
            return timed_regex.find_all(matching.pattern(ban), text, _PATTERN_SECONDS + len(text) / 2e6)
        except timed_regex.TooSlow:
            self.skipped.append((self._rule(row), f"{ban} is too slow"))
        except (re.error, OverflowError, RecursionError):
            self.skipped.append((self._rule(row), f"{ban} is not a valid regular expression"))
        return []

    def _rule(self, row: int) -> Record:
        return self._index.at_rows([row])[row]

    def _on_disk(self, path: str) -> str:
        full = self._store.place.path(path)
        with suppress(OSError, Unreadable):
            if os.path.isfile(full) and files.inside(self._store.place.root, full):
                return decode(files.read(full, _LARGEST_FILE) or b"", "replace").text
        return ""
