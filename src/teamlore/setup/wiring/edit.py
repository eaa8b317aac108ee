"""Changing one of the user's files so that the change can be undone, or saying why it cannot be made."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from teamlore.errors import Unreadable
from teamlore.hosts.settings import Companion, File
from teamlore.setup.wiring import parts, receipts
from teamlore.setup.wiring.parts import Part
from teamlore.setup.wiring.receipts import Receipt
from teamlore.store import files
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.text.plain import Saved, decode


class Change(NamedTuple):
    file: str
    action: str  # created, updated, removed, unchanged or skipped
    detail: str = ""


class Edit(NamedTuple):
    """A change that is worked out and not yet made."""

    change: Change
    before: bytes | None = None
    after: bytes | None = None
    receipt: Receipt | None = None


class _Unsafe(Exception):
    pass


def text_of(place: Place, file: str) -> str:
    """A file's text, or nothing if it is absent or cannot be read."""
    try:
        return _read(place, file)[1].raw
    except (_Unsafe, Unreadable):
        return ""


def adding(place: Place, file: str, wanted: Sequence[Part]) -> Edit:
    try:
        before, saved = _read(place, file)
        text = _with(saved.raw, wanted, saved.newline)
        if text == saved.raw:
            return Edit(Change(file, "unchanged"))
        _check_writable(place, file, saved.raw)
        original = None if before is None else _restored(saved.raw, wanted, receipts.read(place, file))
        bare = _restored(text, wanted, None)
    except (_Unsafe, Unreadable) as error:
        return Edit(Change(file, "skipped", f"{_why(error)}. Add this by hand:\n{by_hand(wanted)}"))
    receipt = None if original is None or original == bare else Receipt(original, bare)
    return Edit(Change(file, "created" if before is None else "updated"), before, saved.encode(text), receipt)


def removing(place: Place, file: str, unwanted: Sequence[Part]) -> Edit:
    unchanged = Edit(Change(file, "unchanged"))
    try:
        before, saved = _read(place, file)
    except _Unsafe:
        return unchanged  # What we cannot reach, we cannot have wired.
    except Unreadable as error:
        may_be_wired = b"teamlore" in (files.read(place.path(file)) or b"")
        return Edit(Change(file, "skipped", f"{_why(error)}. Then run this again.")) if may_be_wired else unchanged
    try:
        text = _restored(saved.raw, unwanted, receipts.read(place, file)) if before else saved.raw
        if text == saved.raw:
            return unchanged
        _check_writable(place, file, saved.raw)
    except (_Unsafe, Unreadable) as error:
        advice = f"{_why(error)}. Take this out by hand:\n{by_hand(unwanted)}"
        return Edit(Change(file, "skipped", advice)) if "teamlore" in saved.raw else unchanged
    if text is None:
        return Edit(Change(file, "removed"), before)
    return Edit(Change(file, "updated"), before, saved.encode(text))


def by_hand(wanted: Sequence[Part]) -> str:
    if isinstance(wanted[0], File):
        return f"A copy of {wanted[0].template}, from the teamlore package."
    return _with("", wanted, "\n").rstrip()


def make(place: Place, edit: Edit) -> None:
    """Write the change. Receipts go first, so that a crash cannot leave a file that we cannot restore."""
    if edit.before == edit.after:
        return
    file = edit.change.file
    folders = _folders_of(file)
    if edit.receipt:
        receipts.keep(place, file, edit.receipt)
    for folder in folders if edit.before is None else ():
        if _is_empty(place, folder):
            receipts.keep(place, folder, Receipt("", None))
    if file == exclude_file(place):
        files.replace(os.path.realpath(place.path(file)), edit.after, expect=edit.before, scratch=place.local())
    else:
        place.write(file, edit.after, expect=edit.before)
    if not edit.receipt:
        receipts.discard(place, file)
    for folder in folders if edit.after is None else ():
        if not _is_empty(place, folder):
            break
        if receipts.read(place, folder):
            receipts.discard(place, folder)
            break
        with suppress(OSError):
            os.rmdir(place.path(folder))


def exclude_file(place: Place) -> str | None:
    """Git's own ignore file, which is never committed. It is outside the checkout in a worktree."""
    top = git.top_level(place.root)
    if not top:
        return None
    path = os.path.join(git.common_dir(top), "info", "exclude")
    return os.path.relpath(path, place.root).replace(os.sep, "/") if files.inside(top, path) else path


def _folders_of(file: str) -> list[str]:
    """The folders that hold a file, from the nearest up to the repository's own."""
    names = [] if os.path.isabs(file) else file.split("/")[:-1]
    return ["/".join(names[:depth]) + "/" for depth in range(len(names), 0, -1)]


def _is_empty(place: Place, folder: str) -> bool:
    return os.path.isdir(place.path(folder)) and not os.listdir(place.path(folder))


def _with(text: str, wanted: Sequence[Part], newline: str) -> str:
    for part in wanted:
        text = parts.add(text, part, newline)
    return text


def _restored(text: str, unwanted: Sequence[Part], receipt: Receipt | None) -> str | None:
    """`text` as it would be had we never wired it, or None if there would be no file."""

    def without(original: str) -> str | None:
        rest = text
        for part in reversed(unwanted):
            # With none of our entries beside it, a companion is the user's own.
            if rest != text or not isinstance(part, Companion):
                rest = parts.remove(rest, part, original)
        return rest if rest or rest == text else None

    bare = without("")
    if receipt is None or bare == text:
        return bare
    return receipt.original if bare == receipt.bare else without(receipt.original)


def _read(place: Place, file: str) -> tuple[bytes | None, Saved]:
    path = place.path(file)
    if not files.inside(place.root, path) and file != exclude_file(place):
        raise _Unsafe("It leads out of the repository through a link")
    if os.path.exists(path) and not os.path.isfile(path):
        raise _Unsafe("It is not a file")
    try:
        data = files.read(path)
    except OSError as error:
        raise _Unsafe(f"It cannot be read: {error.strerror}") from error
    return data, decode(data or b"")


def _check_writable(place: Place, file: str, text: str) -> None:
    path = place.path(file)
    folders = {name: place.path(name) for name in (folder.rstrip("/") for folder in _folders_of(file))}
    for name, folder in folders.items():
        if os.path.lexists(folder) and not os.path.isdir(folder):
            raise _Unsafe(f"{name} is not a folder")
    if not os.access(next(filter(os.path.exists, (path, *folders.values(), place.root))), os.W_OK):
        raise _Unsafe("It is read-only")
    # Where links are not supported, git checks one out as a file that holds the target's name.
    if text and "\n" not in text and not os.path.islink(path):
        staged = git.names(place.root, "ls-files", "-z", "--stage", "--", file)
        if any(entry.startswith("120000") for entry in staged):
            raise _Unsafe("It is a link that git has checked out as a plain file")


def _why(error: Exception) -> str:
    return f"Line {error.line}: {error.reason}" if isinstance(error, Unreadable) else str(error)
