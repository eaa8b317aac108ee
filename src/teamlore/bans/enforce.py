"""Does an accepted decision forbid this change or this command?"""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from teamlore.bans import changes
from teamlore.bans.changes import Change
from teamlore.hosts.events import Edit
from teamlore.records.record import Problem, Record
from teamlore.store.index import Index, Where
from teamlore.store.place import FOLDERS
from teamlore.store.store import Store
from teamlore.system import timed_regex
from teamlore.text import globs, shell
from teamlore.text.ban_expressions import expression, pattern
from teamlore.text.ids import SHORTEST_PREFIX
from teamlore.text.plain import one_line
from teamlore.text.shell import Command
from teamlore.tuples import NamedTuple

_PATTERN_SECONDS = 0.25
_HOOK_SECONDS = 4.0
_CONTEXT_LINES = 3
_WAIVER = rf"(?i)lore:allow[ (:]+([\w.-]{{{SHORTEST_PREFIX},}})"

Bans = list[tuple[int, str, list[str]]]  # A rule's row, a kind of ban, and its bans of that kind.
_Uses = list[tuple[int, str, str]]  # The line, what was found, and what tells it from another breach.


class Breach(NamedTuple):
    rule: Record
    found: str  # Empty where the file may not be edited at all.
    path: str = ""  # Empty for a command.
    waived: bool = False
    line: int = 1
    text: str = ""  # The whole line.


class Verdict(NamedTuple):
    breaches: list[Breach]
    skipped: list[Problem]  # Which bans are not in force, and why.


def banning(store: Store, index: Index, task: str = "") -> Bans:
    return index.bans(Where(statuses=("accepted",), kinds=("decision",), tasks=("", index.job(task or store.task))))


def judge(
    store: Store, index: Index, rules: Bans, edits: Sequence[Edit], command: str = "", workdir: str = ""
) -> Verdict:
    """A tool call, before it is made."""
    judging = Judge(store, index, rules, time.monotonic() + _HOOK_SECONDS)
    breaches = [each for change in changes.proposed(store, edits) for each in judging.file(change)]
    if command:
        breaches += judging.command(command, workdir)
    return Verdict(breaches, [*unreadable(store, index), *judging.skipped.values()])


def unreadable(store: Store, index: Index) -> Iterator[Problem]:
    """The decisions whose files speak of bans that cannot be read."""
    for file, line, message in index.problems():
        if not file.startswith(f".lore/{FOLDERS['decision']}/"):
            continue
        if index.holds(file):
            from teamlore.records.file import BANS_LOST

            yield from [Problem(file, line, f"in {file}, {message}")] if message.startswith(BANS_LOST) else []
        elif _may_ban(store, file):
            yield Problem(file, line, f"the bans in {file} are not in force, since it cannot be read: {message}")


def _may_ban(store: Store, file: str) -> bool:
    try:
        return "forbid" in changes.text_at(store, file).lower()
    except OSError:
        return True


class Judge:
    def __init__(self, store: Store, index: Index, rules: Bans, deadline: float | None = None) -> None:
        self._store, self._index, self._rules, self._deadline = store, index, rules, deadline
        self._records: dict[int, Record] = {}
        self._failed: set[str] = set()  # Expressions that are not given a quick look again.
        self.skipped: dict[tuple[int, str], Problem] = {}

    def file(self, change: Change) -> list[Breach]:
        """The breaches that a change adds."""
        if ".lore" in change.path.split("/"):  # Memory must be able to name what it forbids.
            return []
        skipped, near = _around_the_change(change)
        lowered = near.after.lower()
        found: list[Breach] = []
        for row, kind, bans in self._rules:
            if kind == "forbid_edits":
                found += self._frozen(row, bans, change)
            elif kind == "forbid":
                for ban in (ban for ban in bans if self._may_match(ban, near.after, lowered)):
                    found += self._added(row, ban, near, self._words, skipped)
            elif kind != "forbid_commands":
                may_hold, uses = _reader(kind)
                for ban in (ban for ban in bans if may_hold(ban, change.after)):
                    found += self._added(row, ban, change, uses)
        return found

    def command(self, text: str, workdir: str) -> Iterator[Breach]:
        bare = "".join(char for char in text.lower() if char not in "\"'\\\n")
        rules = [(row, kind, bans) for row, kind, bans in self._rules if _may_run(kind, bans, bare)]
        run = shell.commands(text, workdir) if rules else []
        for row, kind, bans in rules:
            for each, path in self._offending(row, kind, bans, run):
                rule = self._rule(row)
                if path or self._reaches(rule, each):
                    waived = any(_waives(comment, rule.id) for comment in each.comments)
                    yield Breach(rule, "" if path else " ".join(each.words), path, waived)

    def _offending(self, row: int, kind: str, bans: list[str], run: list[Command]) -> list[tuple[Command, str]]:
        """The commands that break these bans, each with the frozen path that it writes, if that is how."""
        if kind == "forbid_edits":
            from teamlore.bans.shell_writes import written

            paths = ((each, self._relative(path)) for each, path in written(run, self._store.folder))
            return [(each, path) for each, path in paths if path and self._holds_frozen(row, bans, path)]
        if kind == "forbid_dependencies":
            from teamlore.bans.dependencies import installs

            return [(each, "") for each in run if any(installs(ban, each.words) for ban in bans)]
        from teamlore.bans.commands import running

        found = (self._expressed(row, ban, run) if expression(ban) else running(ban, run) for ban in bans)
        return [(each, "") for commands in found for each in commands]

    def _added(
        self, row: int, ban: str, change: Change, uses: Callable[[int, str, str, str], _Uses], skipped: int = 0
    ) -> list[Breach]:
        rule = self._rule(row)
        if rule.paths and not globs.matches(rule.paths, change.path):
            return []
        from teamlore.bans.newness import Place, added

        def places(text: str) -> list[Place]:
            found, lines = uses(row, ban, change.path, text), text.split("\n")
            waived = {line: _waives(lines[line - 1], rule.id) for line in {line for line, _, _ in found}}
            return [Place(line, what, lines[line - 1], identity, waived[line]) for line, what, identity in found]

        after = places(change.after)
        new = {each.line: each for each in added(places(change.before), after)} if after else {}
        return [Breach(rule, each.found, change.path, each.waived, skipped + at, each.text) for at, each in new.items()]

    def _may_match(self, ban: str, text: str, lowered: str) -> bool:
        """A quick look, which spares most phrases from being compiled, and most rules from being loaded."""
        if not expression(ban):
            return all(word in lowered for word in ban.lower().split())
        try:
            return ban in self._failed or bool(self._search(ban, text))
        except (timed_regex.TooSlow, re.error, OverflowError, RecursionError):
            self._failed.add(ban)
            return True

    def _words(self, row: int, ban: str, _: str, text: str) -> _Uses:
        lines = [line.strip() for line in text.split("\n")]
        uses, line, counted = [], 1, 0
        for start, found in self._find(row, ban, text):
            start += len(found) - len(found.lstrip()) if found.strip() else 0
            line, counted = line + text.count("\n", counted, start), start
            uses.append((line, found, lines[line - 1]))
        return uses

    def _frozen(self, row: int, bans: list[str], change: Change) -> list[Breach]:
        paths = [path for path in (change.path, change.source) if path and self._is_frozen(row, bans, path)]
        if not paths:
            return []
        rule = self._rule(row)
        # An edit needs a waiver of its own. Git's changes may come from a generator, whose waiver stays in the file.
        old = () if change.source else set(change.before.split("\n"))
        waived = any(_waives(line, rule.id) and line not in old for line in change.after.split("\n"))
        return [Breach(rule, "", paths[0], waived, change.line)]

    def _is_frozen(self, row: int, bans: list[str], path: str) -> bool:
        """A glob that names its own folder holds there, whatever the rule's scope."""
        if ".lore" in path.split("/") or not globs.matches(bans, path):
            return False
        scope, placed = self._rule(row).paths, [ban for ban in bans if globs.fixed_start(ban)]
        return not scope or globs.matches(scope, path) or globs.matches(placed, path)

    def _holds_frozen(self, row: int, bans: list[str], path: str) -> bool:
        """To remove or move a folder is to edit what is in it."""
        return self._is_frozen(row, bans, path) or any(globs.fixed_start(ban).startswith(f"{path}/") for ban in bans)

    def _expressed(self, row: int, ban: str, run: list[Command]) -> list[Command]:
        """An expression is matched against each command, with the rest of its pipeline."""
        # Saving a note about a banned command is not running it.
        run = [each for each in run if shell.program(each.words[0]) not in ("teamlore", "lore")]
        lines = [
            " | ".join(" ".join(step.words) for step in (each, *takewhile(lambda step: step.piped, run[at + 1 :])))
            for at, each in enumerate(run)
        ]
        if not self._find(row, ban, "\n".join(lines)):
            return []
        return [each for each, line in zip(run, lines, strict=True) if self._find(row, ban, line)]

    def _reaches(self, rule: Record, command: Command) -> bool:
        """A rule for one area binds a command that runs there, or names a path in it."""
        named = (".", *(word.rpartition("=")[2] for word in command.words[1:] if "\0" not in word))
        paths = (self._relative(os.path.join(self._store.folder, command.folder, path)) for path in named if path)
        return not rule.paths or any(path and globs.matches(rule.paths, path) for path in paths)

    def _find(self, row: int, ban: str, text: str) -> list[tuple[int, str]]:
        try:
            return [] if (row, ban) in self.skipped else self._search(ban, text)
        except timed_regex.TooSlow:
            why = "is too slow"
        except (re.error, OverflowError, RecursionError):
            why = "is not a valid regular expression"
        rule = self._rule(row)
        message = f'a ban of "{one_line(rule.title, 120)}" [{rule.id}] was not applied: {ban} {why}'
        self.skipped[row, ban] = Problem(rule.file, 1, f"{message}. Mend it with `teamlore edit {rule.id}`")
        return []

    def _search(self, ban: str, text: str) -> list[tuple[int, str]]:
        if not expression(ban):
            return [(found.start(), found[0].lower()) for found in re.finditer(pattern(ban), text)]
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise timed_regex.TooSlow
        return timed_regex.find_all(pattern(ban), text, _PATTERN_SECONDS + len(text) / 2e6)

    def _relative(self, path: str) -> str | None:
        return changes.located(self._store, path)[1]

    def _rule(self, row: int) -> Record:
        if row not in self._records:
            self._records |= self._index.at_rows([row])
        return self._records[row]


def _may_run(kind: str, bans: list[str], bare: str) -> bool:
    """A quick look at a command without its quoting, which spares most from being parsed."""
    if kind != "forbid_commands":
        return kind in ("forbid_dependencies", "forbid_edits")
    # `docker-compose` is also spelled `docker compose`, and a ban that starts with an option fits any program.
    firsts = (word for ban in bans for word in ban.replace("|", " ").split()[:1])
    return any(map(expression, bans)) or any(shell.program(word).partition("-")[0] in bare for word in firsts)


def _waives(line: str, rule: str) -> bool:
    names = re.findall(_WAIVER, line) if "lore:allow" in line.lower() else ()
    return any(rule.lower().startswith(name.lower()) for name in names)


def _around_the_change(change: Change) -> tuple[int, Change]:
    """Plain text needs no more context than this. Also, how many lines are left out above it."""
    before, after = change.before.split("\n"), change.after.split("\n")
    start = changes.alike(before, after)
    end = max(0, changes.alike(before[start:][::-1], after[start:][::-1]) - _CONTEXT_LINES)
    start = max(0, start - _CONTEXT_LINES)
    return start, Change(change.path, *("\n".join(lines[start : len(lines) - end]) for lines in (before, after)))


def _reader(kind: str) -> tuple[Callable[[str, str], bool], Callable[[int, str, str, str], _Uses]]:
    """For a kind of ban that needs to know the file's language: its cheap test, and its search."""
    from teamlore.bans import code, dependencies

    readers: dict[str, tuple[Callable[[str, str], bool], Callable[[str, str, str], list[tuple[int, str]]]]] = {
        "forbid_code": (code.may_hold, code.uses),
        "forbid_dependencies": (dependencies.may_name, dependencies.uses),
    }
    may_hold, uses = readers[kind]

    def search(_: int, ban: str, path: str, text: str) -> _Uses:
        if not path.endswith(".ipynb"):
            return [(line, ban, what) for line, what in uses(ban, path, text)]
        from teamlore.bans import notebooks

        cells = notebooks.code(text)
        found = uses(ban, f"{path}.py", "\n".join(line for _, line in cells))
        return [(cells[line - 1][0], ban, what) for line, what in found]

    return may_hold, search
