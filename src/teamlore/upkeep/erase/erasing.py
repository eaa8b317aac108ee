"""Remove a record and its text from everything that teamlore keeps. Git's history is the person's to rewrite."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from teamlore.conversations import spool
from teamlore.errors import LoreError
from teamlore.memory import find, inputs, signing
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.store import files, private, writes
from teamlore.store.index import Where
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text.ids import SHORTEST_PREFIX
from teamlore.upkeep.backup import backups, zip_file
from teamlore.upkeep.backup.store_files import kind_of, record_in
from teamlore.upkeep.erase import sweep
from teamlore.upkeep.erase.traces import Traces, as_stored
from teamlore.upkeep.forgetting import forget_conversation


class Erased(NamedTuple):
    record: Record
    commits: list[str]  # Those that brought the text into git's history.
    still_in: list[str]  # Other records that say the same, and backups that cannot be read.
    in_force_again: list[str]  # The rules that it had replaced.

    def to_json(self) -> dict[str, Any]:
        rest = {key: getattr(self, key) for key in self._fields[1:]}
        return {**self.record.to_json(), "erased": True, **rest}


def erase(store: Store, name: str) -> Erased:
    inputs.require_person(store, "forget --erase", name)
    folder = private.required(store.place, "Copies")
    spool.drain(store.place)
    record = _found(store, name)
    if record.is_existing or record.source == "link":
        raise LoreError(f"{record.file} is not in this store, and teamlore never changes it. Delete it where it is.")
    traces = Traces(record, *_earlier_versions(store, record))
    unread = backups.rewrite(store.place, traces.cleared)
    traces.quoting.clear()
    _unlink(store, record)
    files.replace_disposable(private.erased_mark(folder, record.id), b"")
    if record.kind == "session":
        forget_conversation(store, record)
    changed = sweep.clear(store.place, traces, last=store.place.path(record.file))
    with store.place.lock():
        signing.mend_hints(store, record.supersedes)
    earlier = store.read(lambda index: index.with_ids(record.supersedes))
    for checkout in _readers(store, record):
        sweep.clear_local(checkout, traces)
    quoting = [each.path for each in sweep.stored(store.place) if each.name in traces.quoting]
    revived = [each.id for each in earlier if each.is_rule and each.is_live and record.is_rule]
    return Erased(record, _commits(store, record, changed), [*quoting, *unread], revived)


def _found(store: Store, name: str) -> Record:
    """The record, or what is left of it among the forgotten and in the backups."""
    try:
        return find.show(store, name)
    except LoreError as error:
        name = name.strip().strip("[]").lower()
        copies = {each.id: each for each in _copies(store, name)}
        if name in copies:
            return copies[name]
        whole = store.with_conversations().with_archive()
        if len(copies) == 1 and len(name) >= SHORTEST_PREFIX and not whole.read(lambda index: index.with_ids(copies)):
            return next(iter(copies.values()))
        raise error from None


def _earlier_versions(store: Store, record: Record) -> Iterator[Record]:
    """People edit the words out first and erase later, so what the backups and git hold is looked for too."""
    if record.kind == "session":
        return
    yield from (each for each in _copies(store, record.id) if each.id == record.id)
    file = record.file_in_repository
    if file.startswith(".lore/"):
        for commit in git.names(store.place.root, "log", "-z", "--all", "--format=%H", "--", f":(literal){file}"):
            data = git.run(store.place.root, "cat-file", "blob", f"{commit}:./{file}")
            if data and (version := record_in(as_stored(f"/{file}"), data)):
                yield version


def _copies(store: Store, name: str) -> Iterator[Record]:
    for file, data in _left_over(store):
        if name.encode() in data or name in file:
            record = record_in(as_stored(file), data)
            if record and record.id.startswith(name):
                yield record
        if file.startswith(f"private/capture/{name}") and file.endswith(".forgotten"):
            record_id = os.path.basename(file).removesuffix(".forgotten")
            yield Record(record_id, "session", "A forgotten conversation", "active", source="private")


def _left_over(store: Store) -> Iterator[tuple[str, bytes]]:
    """Marks first and the newest copies last, since a later one takes the place of an earlier."""
    stored = list(sweep.stored(store.place))
    yield from ((each.name, b"") for each in stored if each.name.endswith(".forgotten"))
    for path in backups.zips(store.place):
        with suppress(LoreError), zip_file.opened(path) as contents:
            yield from ((name, contents.read(name).data) for name in contents.hashes if kind_of(as_stored(name)))
    yield from ((each.name, files.read(each.path) or b"") for each in stored if kind_of(as_stored(each.name)))


def _unlink(store: Store, erased: Record) -> None:
    """Its successor takes over what it replaced, so that no older rule comes back. No task waits for it."""
    inherited = erased.supersedes if erased.accepted and erased.status != "rejected" else ()

    def change(text: str, current: Record) -> str:
        if current.kind == "task":
            return record_format.change(text, {"after": tuple(each for each in current.after if each != erased.id)})
        replaced = tuple(each for each in dict.fromkeys((*current.supersedes, *inherited)) if each != erased.id)
        text = record_format.change(text, {"supersedes": replaced})
        if not current.accepted or current.edited or current.status in ("proposed", "rejected"):
            return text
        return signing.signed(store, text, record_format.read(text, current.file, current.kind)[0])

    with store.place.lock():
        for other in store.read(lambda index: index.select(Where(kinds=("decision", "task")))):
            if other.is_here and erased.id in (*other.supersedes, *other.after):
                writes.update(store, other, change)
                signing.mend_hints(store, (other.id,))


def _readers(store: Store, record: Record) -> list[Place]:
    """The checkouts whose caches may hold it. A personal note, even a forgotten one, was read in every repository."""
    is_local = record.source in ("private", "worktree") or record.kind != "note" or record.file.startswith(".lore/")
    roots = [] if is_local else [Place(root) for root in private.known_roots()]
    return [checkout for place in (*roots, store.place) for checkout in sweep.checkouts(place)]


def _commits(store: Store, record: Record, changed: list[sweep.File]) -> list[str]:
    """Newest first, on any branch, in a stash or in a reflog."""
    log = ("log", "-z", "--all", "--reflog", "--format=%H")
    paths = [f":(literal).{each.name}" for each in changed if each.checkout]
    paths.append(f":(glob).lore/**/*-{record.id}.md")
    if record.file_in_repository.startswith(".lore/"):
        paths.append(f":(literal){record.file_in_repository}")
    found = git.names(store.place.root, *log, "--full-history", "--no-renames", "--diff-filter=AM", "--", *paths)
    if record.kind == "task":  # The loop names its commits after their tasks.
        found += git.names(store.place.root, *log, "--fixed-strings", f"--grep={record.title}")
    return list(dict.fromkeys(found))
