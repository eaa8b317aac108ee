"""Create, change and remove record files. The caller holds the store's lock."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

from teamlore.errors import LoreError, Unreadable
from teamlore.records import file as record_format
from teamlore.records.record import EDITED_THERE, UNMERGED, Record
from teamlore.store import cache, files, known_secrets, local_verdicts, private, scan, schema, worktrees
from teamlore.store.index import Index
from teamlore.store.last_look import LastLook
from teamlore.store.place import ARCHIVE, FOLDERS, PRIVATE_FOLDERS, Place
from teamlore.store.refresh import index_written
from teamlore.store.scan import Entry
from teamlore.store.store import Store
from teamlore.system import changes
from teamlore.text import secret_answers, secrets
from teamlore.text.limits import RECORD_BYTES, size
from teamlore.text.plain import decode
from teamlore.text.private_words import removed

_OTHER_LOCK_SECONDS = 3


def prepare(store: Store, record: Record) -> tuple[Record, bytes]:
    """The record as it will read once saved, and its file's bytes. Refuses what must not be saved."""
    # What is made from an older record, or from a private one, has passed no way in.
    record = removed(record, [])
    name = record_format.file_name(record)
    if record.source == "private":
        file = os.path.join(private.writable(store.place), PRIVATE_FOLDERS[record.kind], name)
    elif record.source == "personal":
        file = os.path.join(private.personal(), FOLDERS[record.kind], name)
    else:
        file = f".lore/{FOLDERS[record.kind]}/{name}"
    text = record_format.write(record)
    return _vetted(store, text, record._replace(file=file)), text.encode("utf-8")


def create(store: Store, record: Record) -> Record:
    saved, data = prepare(store, record)
    return _save(store, saved, data, expect=None)


def update(store: Store, record: Record, change: Callable[[str, Record], str]) -> Record:
    """Rewrite a record's file. `change` gets its text and its record as they are now, and returns new text."""
    if record.archived:
        raise LoreError(f"{record.id} is in the archive. Bring it back first: teamlore restore {record.id}")
    before, current = reread(store, record)
    saved = decode(before)
    text = change(saved.text, current)
    if record.source == "worktree" and worktrees.is_kept_copy(record.file):
        return _adopt(store, _vetted(store, text, current, saved.text), saved.encode(text.replace("\n", saved.newline)))
    if text == saved.text:
        return indexed(store, [current])[0]
    changed = _vetted(store, text, current, saved.text)
    return _save(store, changed, saved.encode(text.replace("\n", saved.newline)), expect=before)


def endorse(store: Store, record: Record) -> None:
    """A person has accepted a record that bore a stamp already, so it now counts in other worktrees too."""
    if record.source == "store" and local_verdicts.is_shared(record):
        data, current = reread(store, record)
        if not local_verdicts.when(private.find(store.place), current):
            local_verdicts.vouch(store.place, store.actor, current, data, None)
            worktrees.keep_copy(store.place, record.file, data)
            changes.note()


def remove(store: Store, record: Record) -> None:
    _save(store, record, None, expect=reread(store, record)[0])


def set_aside(store: Store, record: Record) -> str:
    """Remove a record, but keep its file in the private folder, where nothing reads it. Returns where."""
    folder = private.writable(store.place)
    kept = os.path.join(folder, "forgotten", os.path.basename(record.file))
    files.replace(kept, reread(store, record)[0], expect=files.read(kept), scratch=folder)
    # `restore` must know where it was, or it could put a private note into git.
    shared = record.source in ("store", "worktree")
    was = f"lore/{FOLDERS[record.kind]}" if shared else f"private/{PRIVATE_FOLDERS.get(record.kind)}"
    files.replace_disposable(os.path.join(folder, "origins", os.path.basename(kept)), was.encode())
    remove(store, record)
    return kept


def reread(store: Store, record: Record) -> tuple[bytes, Record]:
    require_writable(record)
    data = files.read(store.place.path(record.file))
    if data is None:
        raise LoreError(f"{record.file} has just been removed.")
    try:
        current = _read(decode(data).text, record)
    except Unreadable as error:
        raise error.at(record.file) from None
    return data, current


def require_writable(record: Record) -> None:
    if record.is_existing:
        raise LoreError(f"{record.file} is your own file, which teamlore only reads. Change it in your editor.")
    if record.source == "link":
        instead = f"teamlore decide CHOICE --why REASON --supersedes {record.id}"
        advice = f" To depart from it here: {instead}" if record.kind == "decision" else ""
        raise LoreError(f"{record.id} belongs to the linked store {record.origin}, which is read-only here.{advice}")
    if (record.source, record.status) == ("worktree", UNMERGED):
        raise LoreError(
            f"{record.id} is in the worktree of {record.origin}, and is not known to have been accepted in this clone. "
            f"Merge that branch, or run `teamlore accept {record.id}` there."
        )
    if record.attention == EDITED_THERE:
        there = record.file.removesuffix(f"/{record.file_in_repository}")
        raise LoreError(f"{record.id} has been edited in the worktree at {there}. Read it and settle it there.")
    if not record.is_ours:
        raise LoreError(
            f"{record.id}, as it now stands, is on {record.origin} and not in this checkout. "
            "Merge that, or change it there."
        )


def put(store: Store, record: Record, data: bytes | None, *, expect: bytes | None) -> None:
    if record.source in ("private", "personal"):
        folder = os.path.dirname(record.file)
        files.replace(record.file, data, expect=expect, scratch=os.path.dirname(folder))
        return
    file = record.file_in_repository
    if data is not None and local_verdicts.is_shared(record):
        # The mark comes first, so that no other worktree reads the file too soon.
        old = None
        with suppress(Unreadable):
            old = _read(decode(expect).text, record) if expect else None
        local_verdicts.vouch(store.place, store.actor, record, data, old)
    if record.source == "worktree":
        place = Place(record.file.removesuffix(f"/{file}"))
        # Two worktrees may each hold their own lock and want the other's, so this wait is short.
        with place.lock(_OTHER_LOCK_SECONDS):
            place.write(file, data, expect=expect)
    else:
        (place := store.place).write(file, data, expect=expect)
    if record.kind != "digest":
        worktrees.keep_copy(place, file, data)


def _save(store: Store, record: Record, data: bytes | None, *, expect: bytes | None) -> Record:
    """Write one file and index it. An index that was up to date stays so."""
    look = store.last_look if store.last_look and store.last_look.holds() else None
    put(store, record, data, expect=expect)
    return indexed(store, [record], look)[0]


def indexed(store: Store, written: Sequence[Record], look: LastLook | None = None) -> list[Record]:
    """Index what was written, and return it as the index sees it. A file that is saved never fails here."""
    if any(record.source == "worktree" or record.archived for record in written):
        return list(written)
    entries = [Entry(r.file, f"{r.source}:{r.kind}", scan.stamp(store.place.path(r.file))) for r in written]
    path = store.place.local("cache.db")
    with suppress(sqlite3.Error, OSError), closing(cache.connect(path, seconds=1)) as db:
        if db.execute("PRAGMA user_version").fetchone()[0] == schema.VERSION:
            index_written(db, store.place, entries)
            if look:
                look.extend(db)
            return [next(iter(Index(db).in_file(record.file)), record) for record in written]
    return list(written)


def _adopt(store: Store, kept: Record, data: bytes) -> Record:
    """A record from a removed worktree moves into this checkout when it is next touched."""
    record = kept._replace(file=kept.file_in_repository, source="store", origin="")
    put(store, record, data, expect=store.place.read(record.file))
    changes.record(kept.file, files.read(kept.file), None)
    os.remove(kept.file)
    return indexed(store, [record])[0]


def _read(text: str, like: Record) -> Record:
    """An id that comes from a file's name is the same wherever the file is held."""
    name = like.file_in_repository.replace(f".lore/{ARCHIVE}/", ".lore/", 1)
    record, _ = record_format.read(text, name, like.kind)
    return record._replace(file=like.file, source=like.source, origin=like.origin, archived=like.archived)


def _new_secret(store: Store, text: str, before: str) -> str:
    for secret in secrets.find(text):
        if text[secret.start : secret.end] not in before:
            return secret.what
    root, is_agent = store.place.root, bool(store.actor.agent)
    # To find every env file takes git, which is too slow for a hook, or for each record of a person's import.
    is_thorough = is_agent and not (store.effort.deadline or store.effort.masked)
    search = known_secrets.env_values if is_thorough else known_secrets.env_values_beside
    if names := known_secrets.leaked(root, text, (each for each in search(root) if each.text not in before)):
        return f"the value of {names[0]}, from an env file"
    told = known_secrets.told(store.place)
    if not is_agent:  # A person knows whether their ordinary word was a secret.
        told = [mark for mark in secret_answers.password_marks(text) if mark in told] if told else []
    if secret_answers.gives_away(text, told) and not secret_answers.gives_away(before, told):
        return "a credential that a person gave in chat"
    return ""


def _vetted(store: Store, text: str, record: Record, before: str = "") -> Record:
    if size(text) > RECORD_BYTES:
        raise LoreError(
            f"A record may hold {RECORD_BYTES // 1024} KiB, and this one has {size(text) // 1024 + 1:,} KiB. "
            "Shorten it, or keep the detail in a file and name that file."
        )
    if secret := _new_secret(store, text, before):
        raise LoreError(
            f"That looks like it holds {secret}, so nothing was saved. "
            "Name where the secret is kept, and leave out its value."
        )
    try:
        return _read(text, record)
    except Unreadable as error:
        raise LoreError(
            f"Nothing was saved, since it would not read back: line {error.line}: {error.reason}."
        ) from None
