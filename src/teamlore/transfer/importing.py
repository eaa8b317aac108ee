"""Import files of any kind that teamlore reads, telling each by its content."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from teamlore.conversations import past
from teamlore.errors import BadUsage, LoreError, Unreadable
from teamlore.hosts import memory
from teamlore.memory import inputs
from teamlore.records import guides
from teamlore.records.adr import names as adr_names
from teamlore.records.record import Record
from teamlore.store.files import inside
from teamlore.store.store import Store
from teamlore.tasks import task_views
from teamlore.tasks.story import Remark, slug
from teamlore.text.plain import count, decode
from teamlore.transfer import record_transfer, sources
from teamlore.transfer.memories import detect, memory_import
from teamlore.transfer.memories.memory_import import Source
from teamlore.transfer.plans import detect as plans
from teamlore.transfer.plans import lessons, plan_import
from teamlore.transfer.plans.plan_import import Incoming
from teamlore.transfer.sources import Warn

_NEVER_WALKED = (".git", ".lore", ".venv", "node_modules")
_ENDINGS = (".md", ".markdown", ".txt", ".jsonl", ".json")
_LIVE_PLANS = ("prd.json", "tasks.md", "issues.jsonl")
_NAMED = 5


class Reading(NamedTuple):
    """What came of one file."""

    file: str
    items: int
    remarks: Sequence[Remark] = ()


def report(records: Sequence[Record], readings: Sequence[Reading]) -> dict[str, Any]:
    files = [
        {"file": file, "read": items, "not_kept": [each._asdict() for each in remarks]}
        for file, items, remarks in readings
    ]
    return {"records": [each.to_json() for each in records], "files": files}


def import_files(
    store: Store,
    files: Sequence[str],
    *,
    rows: Sequence[Mapping[str, Any]] = (),
    host_memory: bool = False,
    plan: str = "",
    trust_checks: bool = False,
    dry_run: bool = False,
    warn: Warn | None = None,
    on_read: Callable[[Reading], None] = lambda _: None,
) -> list[Record]:
    """`files` may name folders. `warn` is told of each secret that is masked, and each file that is left out.

    `plan` names the plan to make or update. A plan's check commands are taken only with `trust_checks`.
    """
    if trust_checks:
        inputs.require_person(store, "import --trust-checks", " ".join(files))
    if plan and not slug(plan):
        raise BadUsage("A plan's name needs a letter or a digit.")
    warn = warn or store.notify
    given = _Intake(store, plan, warn)
    for name in dict.fromkeys(files):
        given.add(name)
    if host_memory:
        given.add_host_memory()
    lines = [*chain(*given.exports.values()), *record_transfer.read_rows(store, rows)]
    # A file that is refused stops the import before any other is saved.
    if len(files) > 1 or rows or host_memory:
        for path in given.conversations:
            past.import_file(store, path, dry_run=True)
    with store.place.lock():
        staged = plan_import.stage(store, given.plans, with_checks=trust_checks, warn=warn) if given.plans else []
        tied = lessons.tied(store, given.memories, [each.held for each in staged], plan)
        lines += record_transfer.read_rows(store, memory_import.new_rows(store, tied, warn))
        ready = record_transfer.stage(store, lines)
        if dry_run:
            records = [task for each in staged for task in each.tasks] + [each.record for each in ready]
        else:
            records = plan_import.save(store, staged) + record_transfer.save(store, ready)
    for reading in given.readings(staged):
        on_read(reading)
    if staged and not dry_run:
        task_views.write_progress(store)
    sessions = (past.import_file(store, path, dry_run=dry_run) for path in given.conversations)
    return records + list(filter(None, sessions))


class _Intake:
    """The files of one import, each read as the kind that it is."""

    def __init__(self, store: Store, plan: str, warn: Warn) -> None:
        self._store, self._plan, self._warn = store, plan, warn
        self.conversations: list[str] = []
        self.exports: dict[str, list[record_transfer.Line]] = {}
        self.memories: list[Source] = []
        self.plans: list[Incoming] = []

    def add(self, name: str) -> None:
        path = os.path.abspath(os.path.join(self._store.folder, name))
        if name != "-" and os.path.isdir(path):
            self._add_folder(path, name)
        elif name == "-" or not os.path.isfile(path):
            data = sources.read(path, name)  # A pipe can be read only once.
            with suppress(Unreadable):  # The reader of records names the fault.
                if incoming := self._plan_in(path, name, self._public(decode(data).text), self._plan):
                    self.plans.append(incoming)
                    return
            self.exports[name] = record_transfer.read_lines(self._store, name, data)
        elif past.is_conversation(path):
            self.conversations.append(path)
        elif _is_read_in_place(self._store, path):
            self._warn(_needs_no_import([name]))
        elif incoming := self._plan_in(path, name, text := self._text(path, name), self._plan):
            self.plans.append(incoming)
        elif detect.is_records(text):
            self.exports[name] = record_transfer.read_lines(self._store, name, sources.read(path, name))
        else:
            self.memories.append(memory_import.source(path, name, text))

    def add_host_memory(self) -> None:
        for path in memory.files(self._store.place.root):
            try:
                self.memories.append(memory_import.source(path, path, self._text(path, path)))
            except LoreError as error:
                self._warn(str(error))

    def readings(self, staged: list[plan_import.Staged]) -> Iterator[Reading]:
        yield from (Reading(name, len(each)) for name, each in self.exports.items())
        yield from (Reading(each.name, len(each.entries)) for each in self.memories)
        for each, made in zip(self.plans, staged, strict=True):
            yield Reading(each.file, len(each.plan.stories) + len(each.plan.groups), made.remarks)

    def _add_folder(self, folder: str, given: str) -> None:
        """A folder holds other things too, so a file that is not plainly memory is named and left out."""
        names = {path: os.path.normpath(os.path.join(given, os.path.relpath(path, folder))) for path in _walk(folder)}
        in_place, refusals = [], {}
        for path, name in names.items():
            try:
                if _is_read_in_place(self._store, path):
                    in_place.append(name)
                elif not guides.classify(path.replace(os.sep, "/")):
                    self._add_found(folder, path, name)
            except LoreError as error:
                refusals[name] = error
        links = (os.path.join(os.path.dirname(s.name), e.link) for s in self.memories for e in s.entries)
        left = sorted(refusals.keys() - map(os.path.normpath, links))
        if in_place:
            self._warn(_needs_no_import(in_place))
        if len(refusals) == len(names):
            only = f", only {_listed(left)}" if left else ""
            none = LoreError(f"{given} holds no memory file{only}. {detect.READ}.")
            raise refusals[left[0]] if len(left) == 1 else none
        if left:
            hint = "Name one to import it, or to see why it cannot be."
            self._warn(f"Left out {count(len(left), 'file')}: {_listed(left)}. {hint}")

    def _add_found(self, folder: str, path: str, name: str) -> None:
        text = self._text(path, name)
        sure = bool(memory.keeper(path)) or detect.is_memory_folder(os.path.basename(folder))
        if sure or not (held := self._plan_in(path, name, text, "")):
            self.memories.append(memory_import.source(path, name, text, sure=sure))
        elif os.path.dirname(path) == folder and os.path.basename(path).lower() in _LIVE_PLANS:
            self.plans.append(held._replace(name=self._plan))
        else:
            raise LoreError(f"{name} is a task plan, which may be a backup. Name the file to import it.")

    def _text(self, path: str, name: str) -> str:
        return self._public(memory_import.text_of(path, name))

    def _public(self, text: str) -> str:
        """Private words go before a file is cut into records. JSON loses them value by value, and so stays whole."""
        return text if detect.is_json(text) else inputs.shareable(self._store, text)

    def _plan_in(self, path: str, name: str, text: str, plan: str) -> Incoming | None:
        # The repository's own folder has another name in each clone, so it must not name a plan.
        parts = (self._store.relative(path) or path.replace(os.sep, "/")).split("/")
        try:
            found = plans.read("/".join(parts[-2:]), text, sure=bool(plan))
        except Unreadable as error:
            raise LoreError(f"{error.at(name) if error.line else f'{name}: {error}'}. Nothing was imported.") from None
        if found and not found.stories:
            raise LoreError(f"{name} has no stories, so nothing was imported. To draft some: teamlore plan {name}")
        return Incoming(found, name, sources.origin(self._store, path), plan) if found else None


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")


def _needs_no_import(names: list[str]) -> str:
    if len(names) == 1:
        return f"{names[0]} is read where it is, so it needs no import."
    return f"{_listed(names)} are read where they are, so they need no import."


def _walk(folder: str) -> Iterator[str]:
    for parent, children, names in os.walk(folder):
        children[:] = sorted(name for name in children if name not in _NEVER_WALKED)
        paths = (os.path.join(parent, name) for name in sorted(names) if name.lower().endswith(_ENDINGS))
        yield from (path for path in paths if os.path.isfile(path) and inside(folder, path))


def _is_read_in_place(store: Store, path: str) -> bool:
    """A copy of an ADR or a guide would be served beside its original, and go stale."""
    file = store.relative(path)
    could_be = file and (guides.classify(file) or adr_names.classify(file) or file.startswith(".lore/"))
    return bool(file and could_be and store.read(lambda index: index.in_file(file)))
