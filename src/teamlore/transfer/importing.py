"""Import files of any kind that teamlore reads, telling each by its content."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from teamlore.transfer import record_transfer
from teamlore.transfer.memories import detect, memory_import
from teamlore.transfer.memories.memory_import import Source, Warn
from teamlore.transfer.plans import detect as plans
from teamlore.transfer.plans import lessons, plan_import
from teamlore.transfer.plans.plan_import import Incoming, Staged

_NEVER_WALKED = (".git", ".lore", ".venv", "node_modules")
_ENDINGS = (".md", ".markdown", ".txt", ".jsonl", ".json")
_LIVE_PLANS = ("prd.json", "tasks.md", "issues.jsonl")
_NAMED = 5


class _Files(NamedTuple):
    conversations: list[str]
    exports: dict[str, bytes]
    memories: list[Source]
    plans: list[Incoming]


class Reading(NamedTuple):
    """What came of one file."""

    file: str
    items: int
    remarks: Sequence[Remark] = ()

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "read": self.items, "not_kept": [each._asdict() for each in self.remarks]}


def import_files(
    store: Store,
    files: Sequence[str],
    *,
    host_memory: bool = False,
    plan: str = "",
    trust_checks: bool = False,
    dry_run: bool = False,
    warn: Warn = lambda _: None,
    on_read: Callable[[Reading], None] = lambda _: None,
) -> list[Record]:
    """`files` may name folders. `warn` is told of each secret that is masked, and each file that is left out.

    `plan` names the plan to make or update. A plan's check commands are taken only with `trust_checks`.
    """
    if trust_checks:
        inputs.require_person(store, "import --trust-checks", " ".join(files))
    if plan and not slug(plan):
        raise BadUsage("A plan's name needs a letter or a digit.")
    spoken, exported, sources, planned = _sorted(store, files, plan, warn)
    if host_memory:
        sources += _of_hosts(store, warn)
    lines = {name: record_transfer.read_lines(store, name, data) for name, data in exported.items()}
    given = [line for each in lines.values() for line in each]
    # A file that is refused stops the import before any other is saved.
    if len(spoken) > 1 or given or sources or planned:
        for path in spoken:
            past.import_file(store, path, dry_run=True)
    with store.place.lock():
        staged = plan_import.stage(store, planned, with_checks=trust_checks, warn=warn) if planned else []
        tied = lessons.tied(store, sources, [each.held for each in staged], plan)
        rows = memory_import.new_rows(store, tied, warn) if tied else []
        ready = record_transfer.stage(store, given + record_transfer.read_rows(store, rows))
        records = (
            _unsaved(staged, ready) if dry_run else plan_import.save(store, staged) + record_transfer.save(store, ready)
        )
    for reading in _readings(lines, sources, zip(planned, staged, strict=True)):
        on_read(reading)
    if planned and not dry_run:
        task_views.write_progress(store)
    sessions = (past.import_file(store, path, dry_run=dry_run) for path in spoken)
    return records + list(filter(None, sessions))


def _unsaved(staged: list[Staged], ready: list[record_transfer.Ready]) -> list[Record]:
    return [task for each in staged for task in each.tasks] + [each.record for each in ready]


def _readings(
    lines: dict[str, list[record_transfer.Line]], sources: list[Source], planned: Iterable[tuple[Incoming, Staged]]
) -> Iterator[Reading]:
    yield from (Reading(name, len(each)) for name, each in lines.items())
    yield from (Reading(each.name, len(each.entries)) for each in sources)
    for each, made in planned:
        yield Reading(each.file, len(each.plan.stories) + len(each.plan.groups), made.remarks)


def _sorted(store: Store, files: Sequence[str], plan: str, warn: Warn) -> _Files:
    """Each file, read as the kind that it is."""
    found = _Files([], {}, [], [])
    for name in dict.fromkeys(files):
        path = os.path.abspath(os.path.join(store.folder, name))
        if name != "-" and os.path.isdir(path):
            held = _in_folder(store, path, name, plan, warn)
            found.plans.extend(each for each in held if isinstance(each, Incoming))
            found.memories.extend(each for each in held if isinstance(each, Source))
        elif name == "-" or not os.path.isfile(path):
            data = record_transfer.read_file(store, name)  # A pipe can be read only once.
            if incoming := _piped_plan(store, path, name, data, plan):
                found.plans.append(incoming)
            else:
                found.exports[name] = data
        elif past.is_conversation(path):
            found.conversations.append(path)
        elif _is_read_in_place(store, path):
            warn(_needs_no_import([name]))
        elif incoming := _plan_in(store, path, name, text := _text(store, path, name), plan):
            found.plans.append(incoming)
        elif detect.is_records(text):
            found.exports[name] = record_transfer.read_file(store, name)
        else:
            found.memories.append(memory_import.source(path, name, text))
    return found


def _text(store: Store, path: str, name: str) -> str:
    return _public(store, memory_import.text_of(path, name))


def _public(store: Store, text: str) -> str:
    """Private words go before a file is cut into records. JSON loses them later, value by value, and so stays whole."""
    return text if re.match(r'\s*(?:\{|\[\s*[{"])', text) else inputs.shareable(store, text)


def _plan_in(store: Store, path: str, name: str, text: str, plan: str) -> Incoming | None:
    # The repository's own folder has another name in each clone, so it must not name a plan.
    parts = (store.relative(path) or path.replace(os.sep, "/")).split("/")
    try:
        found = plans.read("/".join(parts[-2:]), text, sure=bool(plan))
    except Unreadable as error:
        raise LoreError(f"{error.at(name) if error.line else f'{name}: {error}'}. Nothing was imported.") from None
    if found and not found.stories:
        raise LoreError(f"{name} has no stories, so nothing was imported. To have some drafted: teamlore plan {name}")
    return Incoming(found, name, memory_import.origin(store, path, ""), plan) if found else None


def _piped_plan(store: Store, path: str, name: str, data: bytes, plan: str) -> Incoming | None:
    try:
        return _plan_in(store, path, name, _public(store, decode(data).text), plan)
    except Unreadable:
        return None  # The reader of records names the fault.


def _of_hosts(store: Store, warn: Warn) -> Iterator[Source]:
    for path in memory.files(store.place.root):
        try:
            yield memory_import.source(path, path, _text(store, path, path))
        except LoreError as error:
            warn(str(error))


def _in_folder(store: Store, folder: str, given: str, plan: str, warn: Warn) -> list[Source | Incoming]:
    """A folder holds other things too, so a file that is not plainly memory is named and left out."""
    found, refusals, in_place, has_guides = list[Source | Incoming](), {}, [], False
    for path in _walk(folder):
        name = os.path.normpath(os.path.join(given, os.path.relpath(path, folder)))
        if _is_read_in_place(store, path):
            in_place.append(name)
            continue
        if guides.classify(path.replace(os.sep, "/")):
            has_guides = True
            continue
        try:
            found.append(_found_in(store, folder, path, name, plan))
        except LoreError as error:
            refusals[name] = error
    sources = [each for each in found if isinstance(each, Source)]
    linked = {os.path.normpath(os.path.join(os.path.dirname(s.name), e.link)) for s in sources for e in s.entries}
    left = [name for name in refusals if name not in linked]
    listed = _listed(left)
    if in_place:
        warn(_needs_no_import(in_place))
    if not found and not in_place and not has_guides:
        if len(left) == 1:
            raise refusals[left[0]]
        raise LoreError(f"{given} holds no memory file{f', only {listed}' if left else ''}. {detect.READ}.")
    if left:
        warn(f"Left out {count(len(left), 'file')}: {listed}. Name one to import it, or to see why it cannot be.")
    return found


def _found_in(store: Store, folder: str, path: str, name: str, plan: str) -> Source | Incoming:
    text = _text(store, path, name)
    sure = bool(memory.keeper(path)) or detect.is_memory_folder(os.path.basename(folder))
    if sure or not (held := _plan_in(store, path, name, text, "")):
        return memory_import.source(path, name, text, sure=sure)
    if os.path.dirname(path) != folder or os.path.basename(path).lower() not in _LIVE_PLANS:
        raise LoreError(f"{name} is a task plan, which may be a backup. Name the file to import it.")
    return held._replace(name=plan)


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
