"""The decisions, notes and finished tasks behind a piece of code."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from teamlore.errors import BadUsage
from teamlore.records.record import Record
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.text.plain import count
from teamlore.ties import build, history, marks
from teamlore.ties.citations import Citations
from teamlore.ties.named import Tree
from teamlore.ties.saved import (
    BLAME,
    CITES,
    COMMIT,
    FOLDER,
    HOWS,
    LIKELY,
    NAMED,
    SCOPE,
    SYMBOL,
    Tie,
    Ties,
    with_successors,
)

_WORDINGS = {
    BLAME: "the line's commit {detail}",
    CITES: "{path} cites {detail}",
    SCOPE: "its paths take in {path}",
    NAMED: "its text names {detail}",
    SYMBOL: "its text names {detail}, which {path} defines",
    COMMIT: "its commit {detail} changed {path}",
    LIKELY: "its overlay says that it is about {detail}",
    FOLDER: "{path}, in the same folder, cites {detail}",
}
_MOST_WRITTEN = 3  # A commit that brings more records than this is about none of them.
# As compilers, editors and links spell them: `:40`, `:40:7` with a column, `:1-3` and `#L1-L3`.
_LINES = r"(.+?)(?::L?|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?"


class Tied(NamedTuple):
    record: Record
    ties: list[Tie]  # Strongest first.

    @property
    def because(self) -> str:
        return because(self.ties)

    def to_json(self) -> dict[str, Any]:
        return self.record.to_json() | {"because": self.because}


def why(store: Store, where: str) -> list[Tied]:
    """`where` is a file, a folder, `FILE:LINE` or `FILE:FIRST-LAST`. The best comes first."""
    path, lines = place_named(store, where)
    blamed = history.blame(store.place.root, path, lines) if lines else []

    def look(index: Index, ties: Ties) -> list[Tied]:
        found = [*(_of_lines(store, index, path, blamed) if blamed else ()), *to_path(store, index, ties, path)]
        found += _of_tasks(store, index, path) if index.count(Where(("task",), ("done",))) else []
        return [each for each in _by_record(index, found) if _is_behind(each)]

    return build.read(store.with_archive(), look)  # Finished tasks are soon archived.


def to_path(store: Store, index: Index, ties: Ties, path: str) -> list[Tie]:
    """Only a file has neighbours. A folder has the rules of its files, and a rule may wait for a file to exist."""
    found = ties.to(index, [path])
    if not os.path.lexists(store.place.path(path)):
        return [tie for tie in found if tie.how == SCOPE]
    if not os.path.isdir(store.place.path(path)):
        return found
    inside = (file for file in history.listed(store.place.root) if file.startswith(f"{path}/"))
    scoped = [Tie(each.id, SCOPE, f"files of {path}") for each in index.at_rows(index.scoped_to(inside)).values()]
    return [*scoped, *(tie for tie in found if tie.how not in (FOLDER, SCOPE))]


def rules_for(store: Store, files: Sequence[str]) -> list[Tied]:
    """The team's rules that are tied to these changed files themselves, best first."""

    def look(index: Index, ties: Ties) -> list[Tied]:
        # Each tie is told of the changed file, also where the record names its folder.
        own = (tie._replace(path=file) for file in files for tie in ties.to(index, [file]) if tie.how != FOLDER)
        found = _by_record(index, own)
        return [each for each in found if each.record.is_rule and not each.record.task]

    return build.read(store, look)


def code_of(store: Store, record: Record) -> list[tuple[str, str]]:
    """Each file that a record is tied to beyond its own paths, and how."""
    found, by_path = build.current(store).of(record.id), defaultdict(list)
    if (record.kind, record.status) == ("task", "done"):
        changed = history.changed_by(store.place.root, record.id)
        found += [Tie(record.id, COMMIT, *each) for each in changed if os.path.lexists(store.place.path(each[0]))]
    for tie in found:
        by_path[tie.path].append(tie)
    return [(path, because(ties)) for path, ties in by_path.items()]


def because(ties: Sequence[Tie]) -> str:
    by_how: dict[str, dict[str, Tie]] = defaultdict(dict)
    for tie in ties:
        by_how[tie.how].setdefault(tie.path, tie)
    if len(by_how) > 1:
        by_how.pop(FOLDER, None)
    reasons = []
    for first, *others in (each.values() for each in by_how.values()):
        more = f" (and {len(others)} more)" if others else ""
        reason = _WORDINGS[first.how].format(path=first.path, detail=first.detail) + more
        reasons.append(f"it supersedes {first.replaces} ({reason})" if first.replaces else reason)
    return "; ".join(reasons)


def place_named(store: Store, where: str) -> tuple[str, range]:
    """A path from the root, and the lines that were asked for, if any."""
    numbered = re.fullmatch(_LINES, where)
    path = _path_named(store, numbered[1] if numbered else where)
    if not numbered:
        return path, range(0)
    first, last = sorted((int(numbered[2]), int(numbered[3] or numbered[2])))
    if not os.path.isfile(store.place.path(path)):
        raise BadUsage(f"There is no file {path}, so it has no line {first}.")
    lines = len((store.place.read(path) or b"").splitlines())
    if not 1 <= first <= lines:
        raise BadUsage(f"{path} has {count(lines, 'line')}, so it has no line {first}.")
    return path, range(first, min(last, lines) + 1)


def _path_named(store: Store, spelled: str) -> str:
    """What is not at the caller's folder is looked for at the root, and then by the end of its path."""
    if not spelled.strip() or "\0" in spelled:
        raise BadUsage("Name a file or a folder, as in src/tax.py or src/tax.py:40.")
    path = store.relative(spelled)
    if path is None:
        raise BadUsage(f"The path {spelled} is outside {store.place.root}.")
    if not path:
        raise BadUsage("That is the whole repository. Name a file or a folder in it, or run `teamlore list`.")
    if os.path.lexists(store.place.path(path)):
        return path
    found = Tree(history.listed(store.place.root)).find(spelled.replace("\\", "/"))
    if len(found) > 1:
        raise BadUsage(f"{len(found)} files are called {spelled}, such as {found[0]} and {found[1]}. Name one.")
    return found[0].rstrip("/") if found else path


def _of_lines(store: Store, index: Index, path: str, commits: Sequence[history.Commit]) -> list[Tie]:
    """The records that the commits' messages cite, and those that they brought."""
    records = index.select(Where(kinds=build.KINDS))
    citations, found = Citations(store.place, records), list[Tie]()
    for commit in commits:
        for mark in marks.in_text(commit.message):
            found += [Tie(cited, BLAME, path, f"{commit.id} cites {mark}") for cited in citations.meant(path, mark)]
        written = [Tie(each.id, BLAME, path, f"{commit.id} added it") for each in records if each.file in commit.added]
        if commit.has_parent and len(written) <= _MOST_WRITTEN:
            found += written
    return with_successors(index, found)


def _of_tasks(store: Store, index: Index, path: str) -> list[Tie]:
    messages = reversed(history.messages(store.place.root, path))
    ids = {word: commit for commit, text in messages for word in re.findall(r"\w+", text)}
    return [Tie(each.id, COMMIT, path, ids[each.id]) for each in index.with_ids(ids) if each.kind == "task"]


def _by_record(index: Index, ties: Iterable[Tie]) -> list[Tied]:
    by_id = defaultdict(list)
    for tie in sorted(ties, key=lambda tie: HOWS.index(tie.how)):
        by_id[tie.id].append(tie)
    found = [Tied(record, by_id[record.id]) for record in index.with_ids(by_id)]
    return sorted(found, key=_standing)


def _standing(tied: Tied) -> tuple[bool, int, bool, int]:
    record = tied.record
    is_retired = not record.is_live and record.kind != "task"
    return is_retired, HOWS.index(tied.ties[0].how), not record.is_rule, -len(tied.ties)


def _is_behind(tied: Tied) -> bool:
    """A decision that no longer holds still explains the code that cites it."""
    record = tied.record
    if record.kind == "task":
        return record.status == "done"
    return record.kind in build.KINDS and (record.is_live or tied.ties[0].how in (BLAME, CITES))
