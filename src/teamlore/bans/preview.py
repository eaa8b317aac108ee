"""What a rule's bans would match in the repository today, so that a bad one is seen when it is saved."""

import os
import shlex
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from teamlore.bans import changes
from teamlore.bans.enforce import Breach, Judge
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text import secrets
from teamlore.text.plain import count, one_line
from teamlore.tuples import NamedTuple

_SECONDS = 2.0
_PLACES = 3
_LARGEST_FILE = 1024 * 1024  # One larger could use up the time by itself.


class Preview(NamedTuple):
    rule: Record
    matches: list[Breach]
    unsearched: int  # How many files were too large, could not be read, or came after the time was up.
    advice: list[str]
    is_brief: bool

    @property
    def places(self) -> list[Breach]:
        """In brief, they come from different files, which shows more of a ban's reach."""
        firsts = {each.path: each for each in reversed(self.matches)}
        return list(reversed(firsts.values()))[:_PLACES] if self.is_brief else self.matches

    def lines(self) -> Iterator[str]:
        files = count(len({each.path for each in self.matches}), "file")
        if self.matches:
            yield f"Today its bans match {count(len(self.matches), 'place')} in {files}. Only new breaches are refused."
        else:
            yield "Today its bans match nothing in the files that were searched."
        yield from (f"  {one_line(each.path, 200)}:{each.line} {_text(each)}".rstrip() for each in self.places)
        if self.rule.status == "proposed":
            yield "Nothing is refused until a person accepts the rule."
        if self.unsearched:
            yield f"Not searched: {count(self.unsearched, 'file')}."
        if self.is_brief and (self.unsearched or len(self.places) < len(self.matches)):
            yield command(self.rule)
        yield from self.advice

    def to_json(self) -> dict[str, Any]:
        places = [{"file": each.path, "line": each.line, "text": _text(each)} for each in self.places]
        return {"count": len(self.matches), "places": places, "unsearched": self.unsearched, "advice": self.advice}


def applies(rule: Record) -> bool:
    """A ban on a command matches no file."""
    return rule.kind == "decision" and len(rule.bans) > len(rule.forbid_commands)


def depends_on(parts: Iterable[str]) -> bool:
    """Whether an edit of these parts of a rule can change what it matches."""
    return not {"paths", *BANS}.isdisjoint(parts)


def command(rule: Record) -> str:
    return f"To see all that its bans match today: teamlore show {rule.id} --matches"


def lines(store: Store, rule: Record) -> list[str]:
    found = preview(store, rule)
    return list(found.lines()) if found else []


def with_matches(store: Store, rule: Record, edited: Iterable[str] = BANS) -> dict[str, Any]:
    """A record as JSON, after these parts of it were saved."""
    found = preview(store, rule) if depends_on(edited) else None
    return rule.to_json(body=True) | ({"matches": found.to_json()} if found else {})


def preview(store: Store, rule: Record, *, is_brief: bool = True) -> Preview | None:
    """In brief, it is bounded in time. Nothing outside git, which alone knows the project's files from the rest."""
    if not applies(rule) or not git.top_level(store.place.root):
        return None

    def search(index: Index) -> Preview:
        deadline = time.monotonic() + _SECONDS if is_brief else float("inf")
        files = sorted(set(git.names(store.place.root, "ls-files", "-z", "-co", "--exclude-standard", "--", ":!.lore")))
        advice = list(_exact_forms(store, rule, files))
        judge = Judge(store, index, index.bans(Where(rows=index.rows_of([rule.id]))))
        matches, searched = [], 0
        for file in files:
            if time.monotonic() > deadline:
                break
            if (text := _read(store, file, is_brief)) is not None:
                by_line = {each.line: each for each in judge.file(changes.Change(file, "", text)) if not each.waived}
                matches += [by_line[line] for line in sorted(by_line)]
                searched += 1
        failed = [f"Note that {problem.message}." for problem in judge.skipped.values()]
        return Preview(rule, matches, len(files) - searched, failed + advice, is_brief)

    return store.read(search)


def _read(store: Store, file: str, is_brief: bool = True) -> str | None:
    try:
        is_too_large = is_brief and os.lstat(store.place.path(file)).st_size > _LARGEST_FILE
        return None if is_too_large else changes.text_at(store, file)
    except FileNotFoundError:
        return ""
    except OSError:
        return None


def _exact_forms(store: Store, rule: Record, files: Sequence[str]) -> Iterator[str]:
    from teamlore.bans import dependencies

    words = [ban for ban in rule.forbid if ban not in rule.forbid_dependencies]
    manifests = [(file, _read(store, file) or "") for file in filter(dependencies.is_manifest, files if words else ())]
    for word in words:
        if dependencies.is_named(word, (each for each in manifests if dependencies.may_name(word, each[1]))):
            yield (
                f"{word} is a dependency here, and --forbid also refuses the word in comments and prose. "
                f"To ban only the package, use --forbid-dependency {shlex.quote(word)} in its place."
            )


def _text(match: Breach) -> str:
    return one_line(secrets.mask(match.text), 100)
