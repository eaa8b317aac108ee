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
from teamlore.ties.saved import BLAME, CITES, COMMIT, FOLDER, HOWS, LIKELY, NAMED, SCOPE, SYMBOL, Tie, Ties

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


class Tied(NamedTuple):
    record: Record
    ties: list[Tie]  # Strongest first.

    @property
    def because(self) -> str:
        return because(self.ties)

    def to_json(self) -> dict[str, Any]:
        return self.record.to_json() | {"because": self.because}


def why(store: Store, where: str) -> list[Tied]:
    """`where` is a file, a folder or `FILE:LINE`. The best comes first."""
    path, line = _place_named(store, where)
    blamed = history.blame(store.place.root, path, line) if line else None
    # Finished tasks are soon archived, and the cached ties leave the archive out.
    messages = history.messages(store.place.root, path)

    def look(index: Index, ties: Ties) -> list[Tied]:
        found = [*(_of_line(store, index, path, blamed) if blamed else ()), *to_path(store, index, ties, path)]
        ids = {word: commit for commit, text in messages for word in marks.in_text(text)}
        found += [Tie(each.id, COMMIT, path, ids[each.id]) for each in index.with_ids(ids) if each.kind == "task"]
        return [each for each in _by_record(index, found) if _is_behind(each)]

    return build.read(store.with_archive(), look)


def to_path(store: Store, index: Index, ties: Ties, path: str) -> list[Tie]:
    """A file that does not exist has no neighbours, though a rule may be waiting for it."""
    exists = os.path.lexists(store.place.path(path))
    return [tie for tie in ties.to(index, [path]) if exists or tie.how == SCOPE]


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
    by_path = defaultdict(list)
    for tie in build.current(store).of(record.id):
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
        reasons.append(_WORDINGS[first.how].format(path=first.path, detail=first.detail) + more)
    return "; ".join(reasons)


def _place_named(store: Store, where: str) -> tuple[str, int]:
    # Compilers and editors add a column too.
    numbered = re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", where)
    spelled = numbered[1] if numbered else where
    if not spelled.strip() or "\0" in spelled:
        raise BadUsage("Name a file or a folder, as in src/tax.py or src/tax.py:40.")
    path = store.relative(spelled)
    if path is None:
        raise BadUsage(f"The path {spelled} is outside {store.place.root}.")
    if not path:
        raise BadUsage("That is the whole repository. Name a file or a folder in it, or run `teamlore list`.")
    if not numbered:
        return path, 0
    if not os.path.isfile(store.place.path(path)):
        raise BadUsage(f"There is no file {path}, so it has no line {numbered[2]}.")
    lines = len((store.place.read(path) or b"").splitlines())
    if not 1 <= int(numbered[2]) <= lines:
        raise BadUsage(f"{path} has {count(lines, 'line')}, so it has no line {numbered[2]}.")
    return path, int(numbered[2])


def _of_line(store: Store, index: Index, path: str, commit: history.Commit) -> list[Tie]:
    """The records that the commit's message cites, and those that it brought."""
    records = index.select(Where(kinds=build.KINDS))
    citations = Citations(store.place, records)
    cited = [
        Tie(record_id, BLAME, path, f"{commit.id} cites {mark}")
        for mark in marks.in_text(commit.message)
        for record_id in citations.meant(path, mark)
    ]
    written = [Tie(each.id, BLAME, path, f"{commit.id} added it") for each in records if each.file in commit.added]
    return cited + written if commit.has_parent and len(written) <= _MOST_WRITTEN else cited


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
