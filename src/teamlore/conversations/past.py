"""Import conversations from files and from hosts' histories."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from teamlore.conversations import json_lines, storage, typed
from teamlore.conversations.capture import follow, shape_of
from teamlore.errors import BadUsage, LoreError, Unreadable
from teamlore.hosts import history
from teamlore.records.record import Problem, Record
from teamlore.store import files
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.text.ids import derived_id
from teamlore.text.limits import IMPORT_LINE_BYTES
from teamlore.text.plain import decode, one_line
from teamlore.text.scrub import scrub


class Imported(NamedTuple):
    records: list[Record]  # The sessions that are new, or have new turns.
    problems: list[Problem]


def import_past(store: Store, hosts: Sequence[str] = (), *, dry_run: bool = False) -> Imported:
    """This repository's past sessions. One that cannot be read does not stop the rest."""
    records: dict[str, Record] = {}
    problems: list[Problem] = []
    progress = store.effort.progress or (lambda items, _: items)
    for host, past in progress(list(sessions(store, problems, hosts)), "Importing"):
        try:
            conversation = follow(store, host, past.session, past.transcript, dry_run=dry_run)
            if conversation and conversation.added:
                records.setdefault(conversation.record.id, conversation.described())
        except LoreError as error:
            problems.append(Problem(history.source(host, past.transcript), 1, str(error)))
    return Imported(sorted(records.values(), key=lambda record: record.created), problems)


def sessions(store: Store, problems: list[Problem], hosts: Sequence[str] = ()) -> Iterator[tuple[str, history.Past]]:
    """This repository's sessions in the histories of these hosts, or of all."""
    histories, belongs = history.of_each_host(), _in_repository(store.place.root)
    if unknown := [host for host in hosts if host not in histories]:
        raise BadUsage(f"Past sessions of {unknown[0]!r} cannot be found. Choose from: {', '.join(histories)}.")
    for host in hosts or histories:
        try:
            yield from ((host, past) for past in histories[host].sessions(belongs, store.place.root))
        except LoreError as error:
            problems.append(Problem(history.source(host), 1, str(error)))


def is_conversation(path: str) -> bool:
    """False also for what cannot be read, so that the import of records reports it."""
    try:
        if not os.path.isfile(path):
            return False
        if _is_transcript(path):
            return True
        return json_lines.recognises(decode(files.read(path, 2 * IMPORT_LINE_BYTES) or b"", "replace").text)
    except (OSError, Unreadable):
        return False


def import_file(store: Store, path: str, *, dry_run: bool = False) -> Record | None:
    """The session, or None when the file adds nothing to it."""
    record = _import_file(store, path, dry_run)
    if record and store.actor.agent and not dry_run:
        typed.doubt(store.place, record.id)
    return record


def _import_file(store: Store, path: str, dry_run: bool) -> Record | None:
    full = os.path.join(store.folder, path)
    try:
        if _is_transcript(full):
            followed = follow(store, "", "", full, dry_run=dry_run)
            return followed.described() if followed and followed.added else None
        with open(full, "rb") as file:
            turns = json_lines.read(decode(file.read()).text)
    except OSError as error:
        raise LoreError(f"Could not read {path}: {error.strerror}.") from None
    except Unreadable as error:
        raise LoreError(f"{error.at(path)}. No line of it was imported.") from None
    if not turns:
        return None
    title = one_line(scrub(os.path.splitext(os.path.basename(path))[0])) or "Untitled"
    keys = storage.content_keys(turns)
    spelled = b"".join(keys)
    # Files may share a stem. One is the same conversation only if it starts with the turns that we hold.
    for number in count():
        record_id = derived_id(json_lines.AUTHOR, title, str(number))
        with storage.opened(store.place, record_id, json_lines.AUTHOR, dry_run=dry_run) as kept:
            if kept.keys.startswith(spelled) or (kept.forgotten and kept.keys and spelled.startswith(kept.keys)):
                break
            if spelled.startswith(kept.keys) and not kept.forgotten:
                new = {key: turn for key, turn in zip(keys, turns, strict=True) if not kept.holds(key)}
                kept.add(new, {}, title=title, created=next((t.at for t in turns if t.at), "") or clock.stamp())
                return kept.described()
    return None


def _is_transcript(path: str) -> bool:
    with open(path, "rb") as file:
        return shape_of(file) is not None


def _in_repository(root: str) -> history.Belongs:
    """Whether a folder is under this store's root, in any worktree, and not in a repository nested there."""
    top = git.top_level(root)
    shared = git.common_dir(top) if top else None

    @cache
    def belongs(folder: str) -> bool:
        if not os.path.isabs(folder) or "\0" in folder:
            return False
        folder = os.path.realpath(folder)
        theirs = git.top_level(folder)
        if not top or not theirs:
            return top == theirs and files.inside(root, folder)
        try:
            same_clone = os.path.normcase(git.common_dir(theirs)) == os.path.normcase(shared or "")
        except OSError:
            return False
        return same_clone and files.inside(os.path.join(theirs, os.path.relpath(root, top)), folder)

    return belongs
