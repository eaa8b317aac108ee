"""Everything that a check looks at."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import TypeVar

from teamlore.checkup.document import Document, Spot
from teamlore.checkup.tree import Tree, folder_of, text_within
from teamlore.errors import LoreError
from teamlore.hosts import memory
from teamlore.hosts.environment import actor_in
from teamlore.records import guides
from teamlore.records.adr import names as adr_names
from teamlore.records.record import Problem, Record
from teamlore.records.settings import Settings
from teamlore.store import place, scan, state_files
from teamlore.store.discover import is_the_teams
from teamlore.store.effort import Effort
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text import globs, marked_block
from teamlore.text.limits import RECORD_BYTES
from teamlore.ties import build
from teamlore.ties.saved import Ties
from teamlore.version import __version__

T = TypeVar("T")
Item = TypeVar("Item", Document, Record)

_SAMPLES = re.compile(r"(?:^|/)_*(?:fixtures?|testdata|test-data|snapshots)_*/")


def open_store(folder: str) -> Store:
    """The store at or above `folder`. Where there is none, a view of the repository that writes nothing."""
    try:
        place.find(folder)  # Opening alone would give a worktree that lacks the store a folder for it.
        return Store.open(folder, actor_in(os.environ))
    except place.NoStore:
        if not os.path.isdir(folder):
            raise LoreError(f"There is no folder {folder}.") from None
    start = os.path.realpath(folder)
    return Store(place.Place(git.top_level(start) or start), actor_in(os.environ), start, Effort(traceless=True))


class Survey:
    def __init__(self, folder: str, *, host_memory: bool = False) -> None:
        self.store = open_store(folder)
        self.root, self.has_store = self.store.place.root, os.path.isdir(self.store.place.lore)
        self.settings = self.store.settings if self.has_store else Settings()
        self.tree = Tree(self.root)
        # A guide that only points to another has no record, and its pointer can still be stale.
        found = sorted(file for file in self.tree.files if guides.classify(file))
        self.guides = [file for file in found if is_the_teams(file, self.settings.existing_exclude)]
        self.ties: Callable[[], Ties] = partial(build.current, self.store)
        records, problems = self._indexed()
        # A check-up must give the same findings on every machine, so nothing held elsewhere takes part.
        sources = ("store", "adr", "guide", "private") if host_memory else ("store", "adr", "guide")
        self.records = [each for each in records if each.source in sources and each.kind != "session"]
        ours = [each for each in self.records if each.is_ours]
        self._live = [each for each in ours if each.is_live]
        stamps = ((each, scan.settled_stamp(os.path.join(self.root, each.file))) for each in ours)
        self._stamps = {each.file: f"{__version__} {each.id} {stamp}" for each, stamp in stamps if stamp}
        problems = [each for each in problems if host_memory or not os.path.isabs(each.file)]
        self.documents = [each for each in self._documents(problems) if self._is_checked(each.file)]
        if host_memory:
            self.documents += [Document(self.root, path, "host-memory") for path in memory.files(self.root)]
        self._by_file = {each.file: each for each in self.documents}
        self.problems = [each for each in problems if self._is_checked(each.file)]
        # The guides that give orders in every task that they apply to. A skill is for one kind of job.
        at_home = (each for each in self.of_type("instructions", "rule") if not each.travels)
        self.standing = [each for each in at_home if "/templates/" not in f"/{folder_of(each.file)}"]

    def of_type(self, *types: str) -> list[Document]:
        return [document for document in self.documents if document.type in types]

    def document(self, file: str) -> Document:
        return self._by_file.get(file) or Document(self.root, file)

    def documents_of(self, records: Iterable[Record]) -> list[Document]:
        return [self._by_file[record.file] for record in records if record.file in self._by_file]

    def own(self, *kinds: str) -> list[Record]:
        """The live records of these kinds in the store."""
        return [record for record in self._live if record.kind in kinds]

    def at(self, record: Record, *needles: str) -> Spot:
        """The line of a record that holds one of `needles`, or else its title."""
        start = record.title[:40]
        return Spot(record.file, self.document(record.file).line_with(*needles, f"# {start}", start), record.title)

    def remembered(self, name: str, items: Sequence[Item], work: Callable[[Item], T]) -> list[T]:
        """What `work` makes of each. A record in the store is worked on again only when its file has changed.

        The answers are kept as JSON, and must hold none of a record's words, since erasing does not look there.
        """
        path = self.store.place.local(f"check-{name}.json") if self.has_store else ""
        known, stamps = state_files.load_dict(path), [self._stamps.get(item.file, "") for item in items]
        answers = [known[stamp] if stamp in known else work(item) for item, stamp in zip(items, stamps, strict=True)]
        now = {stamp: answer for stamp, answer in zip(stamps, answers, strict=True) if stamp}
        if now.keys() - known.keys():
            state_files.save_disposable(path, now)
        return answers

    def sifted(self, name: str, items: Sequence[Item], find: Callable[[Item], T | None]) -> Iterator[tuple[Item, T]]:
        """Those in which `find` finds something, each with what it finds."""
        hits = compress(items, self.remembered(name, items, lambda item: bool(find(item))))
        return ((item, found) for item in hits if (found := find(item)))

    def _indexed(self) -> tuple[list[Record], list[Problem]]:
        if not self.has_store and (records := _guides_alone(self.tree)) is not None:
            return records, []
        return self.store.read(self._read)

    def _read(self, index: Index) -> tuple[list[Record], list[Problem]]:
        if not self.has_store:  # There is no cache, so a second read would parse every ADR again.
            self.ties = build.planned(self.store, index)
        return index.select(Where()), index.problems()

    def _documents(self, problems: list[Problem]) -> Iterator[Document]:
        first = {record.file: record for record in reversed(self.records)}
        others = {}
        for file in sorted({*first, *self.guides, *(problem.file for problem in problems)}):
            if file.startswith(".lore/") or os.path.isabs(file):
                yield Document(self.root, file, "record", first.get(file))
                continue
            # Where one file has two names, as when CLAUDE.md links to AGENTS.md, the real one is reported.
            path = os.path.normpath(os.path.join(self.root, file))
            if (real := os.path.realpath(path)) == path or real not in others:
                others[real] = Document(self.root, file, guides.classify(file) or "adr", first.get(file))
        yield from (document for document in others.values() if document.text)

    def _is_checked(self, file: str) -> bool:
        is_a_sample = _SAMPLES.search(file) and not os.path.isabs(file)
        # No host is sure to load a nested `agents.md`, and it is often a page about agents.
        is_doubtful = guides.classify(file) == "instructions" and folder_of(file) and not guides.is_in_capitals(file)
        return not (is_a_sample or is_doubtful or is_excluded(file, self.settings))


def is_excluded(file: str, settings: Settings) -> bool:
    return bool(settings.check_exclude) and globs.matches(settings.check_exclude, file)


def _guides_alone(tree: Tree) -> list[Record] | None:
    """A repository's guides, without the cost of indexing them for search.

    None where only the index gives the whole answer: for ADRs, ignored guides and files that cannot be read.
    """
    from teamlore.records.adr.read import read_adrs

    if any(name not in tree.files and tree.has(name) for name in (".agents", ".claude", ".cursor")):
        return None
    records = []
    for file in sorted(file for file in tree.files if guides.classify(file) or adr_names.classify(file)):
        if not is_the_teams(file, ()) or os.path.islink(os.path.join(tree.root, file)):
            continue
        text = text_within(tree.root, file)
        if text is None or len(text) > RECORD_BYTES or (not guides.classify(file) and read_adrs(file, text, dict)):
            return None
        records.append(guides.read_guide(file, marked_block.remove(text)))
    return [record for record in records if record]
