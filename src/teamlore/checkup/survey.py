"""Everything that a check looks at, read once."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple

from teamlore.checkup import passages
from teamlore.checkup.passages import Passage
from teamlore.checkup.storeless import guides_alone
from teamlore.errors import LoreError, Unreadable
from teamlore.hosts.environment import actor_in
from teamlore.records import guides
from teamlore.records.actor import Actor
from teamlore.records.record import Problem, Record
from teamlore.records.settings import Settings
from teamlore.store import place
from teamlore.store.discover import is_the_teams
from teamlore.store.effort import Effort
from teamlore.store.files import inside
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.text import globs
from teamlore.text.plain import decode

_LARGEST_FILE = 16 * 1024 * 1024
_TOOL_FOLDERS = (".claude", ".cursor", ".codex", ".gemini", ".agents", ".github", ".lore")
_NEVER_WALKED = frozenset((".git", ".venv", "__pycache__", "node_modules"))


@dataclass(frozen=True)
class Document:
    file: str  # Relative to the root; in full for a file outside the repository.
    text: str  # The whole file, with `\n` line ends.
    type: str  # instructions, rule, skill, adr, record or host-memory
    record: Record | None = None  # In a decision log, its first entry.

    @cached_property
    def rows(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def passages(self) -> list[Passage]:
        return passages.read(self.text)

    @property
    def prose(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.kind != "code"]

    @property
    def prose_lines(self) -> list[tuple[int, str]]:
        return [line for passage in self.prose for line in passage.lines]


class Survey(NamedTuple):
    root: str
    documents: tuple[Document, ...]
    records: tuple[Record, ...]
    problems: tuple[Problem, ...]
    files: frozenset[str]  # Files and folders that git does not ignore. No name ends in a slash.
    folders: frozenset[str]  # Those of `files` that are folders.
    settings: Settings
    today: date
    has_store: bool
    texts: Mapping[str, str]  # Of each document.
    deleted: frozenset[str] = frozenset()  # Tracked files that are no longer on disk.

    def read(self, file: str) -> str | None:
        """The text of a file in the repository. None when it is missing, is not text, or leads outside."""
        return text_within(self.root, file, "replace")


def open_store(folder: str) -> Store:
    """The store at or above `folder`. Where there is none, a view of the repository that writes nothing."""
    try:
        place.find(folder)  # Opening alone would give a worktree that lacks the store a folder for it.
        return Store.open(folder, actor_in(os.environ))
    except place.NoStore:
        if not os.path.isdir(folder):
            raise LoreError(f"There is no folder {folder}.") from None
    start = os.path.realpath(folder)
    return Store(place.Place(git.top_level(start) or start), Actor(), start, Effort(traceless=True))


def survey(folder: str, *, host_memory: bool = False) -> Survey:
    store = open_store(folder)
    root, has_store = store.place.root, os.path.isdir(store.place.lore)
    settings = store.settings if has_store else Settings()
    files, folders, deleted = _listing(root)
    problems: list[Problem] = []
    indexed = None if has_store else guides_alone(root, files | folders, partial(text_within, root))
    if indexed is None:
        indexed, problems = store.read(lambda index: (index.select(Where()), index.problems()))
    # A check-up must give the same findings on every machine, so nothing held elsewhere takes part.
    # A task names files that are yet to be written, and a digest names those of the past.
    sources = ("store", "adr", "guide", "private") if host_memory else ("store", "adr", "guide")
    records = [r for r in indexed if r.kind not in ("session", "digest", "task") and r.source in sources]
    problems = [problem for problem in problems if host_memory or not os.path.isabs(problem.file)]
    documents = list(_documents(root, files, records, problems, settings))
    if host_memory:
        documents += _host_memory(root, problems)
    return Survey(
        root=root,
        documents=tuple(each for each in documents if _is_checked(each.file, settings)),
        records=tuple(records),
        problems=tuple(each for each in problems if _is_checked(each.file, settings)),
        files=files | folders,
        folders=folders,
        settings=settings,
        today=clock.now().date(),
        has_store=has_store,
        texts={each.file: each.text for each in documents},
        deleted=deleted,
    )


def folder_of(file: str) -> str:
    """The folder that a guide speaks for. One in a tool's folder speaks for the folder that holds that one."""
    return "/".join(takewhile(lambda name: name not in _TOOL_FOLDERS, file.split("/")[:-1]))


def upwards(folder: str) -> list[str]:
    """The folder and each one above it, ending with the root, which is empty."""
    found = [folder]
    while folder:
        folder = folder.rpartition("/")[0]
        found.append(folder)
    return found


def is_excluded(file: str, settings: Settings) -> bool:
    return bool(settings.check_exclude) and globs.matches(settings.check_exclude, file)


def _is_checked(file: str, settings: Settings) -> bool:
    # Hosts spell these names in capitals. Below the top, `agents.md` or `gemini.md` is a page about them.
    is_misspelled = guides.classify(file) == "instructions" and not re.search(
        r"[A-Z]{6}\.[^/]+$|copilot-instructions", file
    )
    is_a_page = is_misspelled and file.rpartition("/")[0] not in ("", *_TOOL_FOLDERS)
    is_a_sample = re.search(r"(?:^|/)_*(?:fixtures?|testdata|test-data|snapshots)_*/", file) and not os.path.isabs(file)
    return not (is_a_page or is_a_sample or is_excluded(file, settings))


def _documents(
    root: str, files: Iterable[str], records: list[Record], problems: list[Problem], settings: Settings
) -> Iterator[Document]:
    first = {record.file: record for record in reversed(records)}
    # A guide that only points to another has no record, and its pointer can still be stale.
    pointers = (file for file in files if guides.classify(file) and is_the_teams(file, settings.existing_exclude))
    wanted = {*first, *pointers, *(problem.file for problem in problems)}
    listed = set()
    # Where one file has two names, as when CLAUDE.md links to AGENTS.md, the real one is reported.
    real = {file: os.path.realpath(os.path.join(root, file)) for file in wanted}
    for file in sorted(wanted, key=lambda file: (real[file] != os.path.normpath(os.path.join(root, file)), file)):
        text = _text(file) if os.path.isabs(file) else text_within(root, file)
        if text is not None and real[file] not in listed:
            listed.add(real[file])
            own = file.startswith(".lore/") or os.path.isabs(file)
            yield Document(file, text, "record" if own else guides.classify(file) or "adr", first.get(file))


def _host_memory(root: str, problems: list[Problem]) -> Iterator[Document]:
    from teamlore.hosts import memory

    for path in memory.files(root):
        try:
            with suppress(OSError), open(path, "rb") as file:
                yield Document(path, decode(file.read()).text, "host-memory")
        except Unreadable as error:
            problems.append(Problem(path, error.line, error.reason))


def text_within(root: str, file: str, errors: str = "strict") -> str | None:
    path = os.path.join(root, file)
    return _text(path, errors) if os.path.isfile(path) and inside(root, path) else None


def _text(path: str, errors: str = "strict") -> str | None:
    with suppress(OSError, Unreadable):
        if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FILE:
            with open(path, "rb") as file:
                return decode(file.read(), errors).text
    return None


def _listing(root: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The files, the folders that hold them, and the tracked files that have been deleted."""
    listed = git.run(root, "ls-files", "-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard")
    if listed is None:
        files, deleted = set(_walk(root)), set[str]()
    else:
        entries = os.fsdecode(listed).split("\0")[:-1]
        # A tracked file that has been deleted is listed twice, once with the tag R.
        deleted = {entry[2:] for entry in entries if entry[0] == "R"}
        files = {entry[2:].rstrip("/") for entry in entries} - deleted
    folders = set()
    for file in files:
        while (file := file.rpartition("/")[0]) and file not in folders:
            folders.add(file)
    return frozenset(files), frozenset(folders), frozenset(deleted)


def _walk(root: str) -> Iterator[str]:
    for folder, children, names in os.walk(root):
        prefix = os.path.join(folder, "")[len(os.path.join(root, "")) :].replace(os.sep, "/")
        unwalked = [name for name in children if name in _NEVER_WALKED or os.path.islink(os.path.join(folder, name))]
        children[:] = [name for name in children if name not in unwalked]
        yield from (prefix + name for name in (*names, *unwalked))
