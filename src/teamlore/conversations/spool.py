"""Join what a sandbox spooled to the private folder. It was written by someone who could not see that folder."""

import os
from collections.abc import Iterator
from contextlib import suppress

from teamlore.conversations.storage import Conversation, content_keys, read
from teamlore.errors import LoreError
from teamlore.store import files, modes, private
from teamlore.store.place import ARCHIVE, PRIVATE_FOLDERS, Place

DISPLACED = "displaced"
_SESSIONS = (PRIVATE_FOLDERS["session"], os.path.join(ARCHIVE, PRIVATE_FOLDERS["session"]))
_LISTS = ("skipped-candidates", "usage")
# These say how things stand now, so the later file is the true one. Of any other, the spool's was begun afresh.
_LATEST_STANDS = (PRIVATE_FOLDERS["handoff"], "claims", "forgotten", "kept", "origins", "receipts", "runs")


def drain(place: Place) -> None:
    """Move spooled files to the private folder, once it can be reached."""
    if not private.has_spool(place) or (target := private.writable(place)) == private.spool(place):
        return
    # What cannot be joined now is still read where it is, and the next hook tries again.
    with suppress(LoreError, OSError), place.lock(seconds=1):
        _join(private.spool(place), target)


def _join(spool: str, target: str) -> None:
    """The caller holds the store's lock. A crash leaves in the spool only what can be joined again."""
    for name in _names(spool):
        if os.path.dirname(name) in _SESSIONS:
            _join_conversation(spool, target, name)
    for name in _names(spool):
        path = os.path.join(spool, name)
        if not os.path.islink(path) and not name.endswith((".tmp", ".lock")):
            _join_file(path, target, name)
        os.remove(path)
    for folder in reversed([folder for folder, _ in _walk(spool)]):
        with suppress(OSError):
            os.rmdir(folder)


def _walk(spool: str) -> Iterator[tuple[str, list[str]]]:
    """Git knows a checkout by its path, and a running loop its folder, so those stay."""
    for folder, inner, names in os.walk(spool):
        if folder == spool:
            inner[:] = [name for name in inner if name != modes.CHECKOUTS]
        elif any(files.is_held(os.path.join(folder, name)) for name in names if name.endswith("lock")):
            inner.clear()
            continue
        yield folder, names


def _names(spool: str) -> list[str]:
    return [os.path.relpath(os.path.join(folder, name), spool) for folder, names in _walk(spool) for name in names]


def _join_file(path: str, target: str, name: str) -> None:
    destination, top = os.path.join(target, name), name.partition(os.sep)[0]
    data, held = files.read(path) or b"", files.read(destination)
    if data == held:
        return
    if held is not None and top in _LISTS:
        known = set(held.splitlines())
        data = b"\n".join([*held.splitlines(), *(line for line in data.splitlines() if line not in known), b""])
    elif held is not None and top == PRIVATE_FOLDERS["note"]:
        # Either may have been edited by a person.
        destination = os.path.join(target, DISPLACED, name)
        held = files.read(destination)
    elif held is not None and (top not in _LATEST_STANDS or os.path.getmtime(path) < os.path.getmtime(destination)):
        return
    files.replace(destination, data, expect=held, scratch=target)
    # The order of verdicts is read from their marks' times.
    written = os.stat(path)
    os.utime(destination, ns=(written.st_atime_ns, written.st_mtime_ns))


def _join_conversation(spool: str, target: str, name: str) -> None:
    """Add the turns that the private folder's copy lacks. Where it has none, the files are simply moved."""
    author, _, record_id = os.path.basename(name).removesuffix(".md").rpartition("-")
    path = os.path.join(spool, name)
    if os.path.islink(path) or not name.endswith(".md"):
        return
    modes.make_folder(os.path.join(target, "capture"))
    with files.locked(os.path.join(target, "capture", f"{record_id}.lock"), seconds=1):
        kept = Conversation(target, record_id, author, dry_run=False)
        if not (kept.forgotten or kept.keys):
            return
        if not kept.forgotten:
            _append_new(kept, path, Conversation(spool, record_id, author, dry_run=True))
        for each in (name, f"capture/{record_id}.keys", f"capture/{record_id}.json"):
            files.discard(os.path.join(spool, each))


def _append_new(kept: Conversation, path: str, spooled: Conversation) -> None:
    record, turns = read(path)
    keys, by_content = spooled.turn_keys(), content_keys(turns)
    if len(keys) != len(turns):
        # After a crash or an edit, the keys no longer say which turn is which.
        keys = by_content
    said = set(content_keys(read(kept.file)[1])) if keys == by_content and os.path.exists(kept.file) else set()
    new = {
        key: turn
        for key, plain, turn in zip(keys, by_content, turns, strict=True)
        if not (kept.holds(key) or kept.holds(plain) or plain in said)
    }
    if new:
        # With no bookmark, the next capture reads its transcript from the start, and adds only what has no key.
        kept.add(new, {}, title=record.title, created=record.created, session=record.session)
