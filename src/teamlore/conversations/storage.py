"""A conversation's file, which only ever grows, and the notes that keep each turn from being added twice.

    sessions/AUTHOR-ID.md    the conversation
    capture/ID.keys          a hash of each turn that was ever added, so a turn deleted by hand stays deleted
    capture/ID.json          how far the transcript has been read; it can be lost
    capture/ID.forgotten     never add to this conversation again

They are written in that order, and a crash between any two is mended by reading the same turns again.
An idle conversation's file moves to archive/sessions/. Its notes stay, and a new turn brings it back.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from teamlore.errors import LoreError, Unreadable
from teamlore.hints import Any
from teamlore.records import conversation_file
from teamlore.records.conversation import Turn
from teamlore.records.record import Record
from teamlore.store import files, modes, private, state_files
from teamlore.store.place import ARCHIVE, PRIVATE_FOLDERS, Place
from teamlore.text.hashes import blake2b
from teamlore.text.plain import decode

_KEY_BYTES = 8
_SCANS = 100  # A few look-ups are quicker by scanning the keys than by building a set of them.
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)


def key_for(*parts: object) -> bytes:
    return blake2b(ascii(parts).encode(), digest_size=_KEY_BYTES).digest()


def content_keys(turns: Sequence[Turn]) -> list[bytes]:
    """Keys for turns that have no ids. A second "yes" is not the first one again."""
    counts: Counter[Turn] = Counter()
    keys = []
    for turn in turns:
        keys.append(key_for(*turn, counts[turn]))
        counts[turn] += 1
    return keys


class Conversation:
    """One conversation, while its lock is held."""

    def __init__(self, folder: str, record_id: str, author: str, *, dry_run: bool) -> None:
        self._live, self._archived = (os.path.join(folder, name) for name in _names(record_id, author))
        away = not os.path.exists(self._live) and os.path.exists(self._archived)
        self.file = self._archived if away else self._live
        self._notes = os.path.join(folder, "capture", record_id)
        self._dry_run = dry_run
        self._set: set[bytes] | None = None
        self._scans = 0
        self.added = 0
        self.unsaved: list[Turn] = []  # What a dry run would have added.
        self.forgotten = os.path.exists(f"{self._notes}.forgotten")
        if self.forgotten and not dry_run:
            self.forget()  # A sandbox that could not see the mark may have spooled the conversation again.
        # The keys outlast a file that was deleted by hand, so only later turns begin it again.
        self._begun = os.path.exists(self.file)
        stored = files.read(f"{self._notes}.keys") or b""
        self._stored = len(stored) - len(stored) % _KEY_BYTES
        self.keys = bytearray(stored[: self._stored])
        if self._begun and not self.keys:
            self.keys += b"".join(content_keys(read(self.file)[1]))
        state = state_files.load_dict(f"{self._notes}.json") if self._begun else {}
        current = state.get("keys") == len(self.keys)
        self._size: int | None = state.get("size") if current else None
        self.record = Record(record_id, "session", "", "active", self.file, author=author, source="private")
        self.bookmark: dict[str, Any] = state.get("bookmark", {}) if current else {}

    def turn_keys(self) -> list[bytes]:
        keys = bytes(self.keys)
        return [keys[at : at + _KEY_BYTES] for at in range(0, len(keys), _KEY_BYTES)]

    def holds(self, key: bytes) -> bool:
        self._scans += 1
        if self._set is None and self._scans > _SCANS:
            self._set = set(self.turn_keys())
        return key in (self.keys if self._set is None else self._set)

    def add(self, turns: dict[bytes, Turn], bookmark: dict[str, Any], **header: Any) -> None:
        """Append turns and move the bookmark. `header` holds the title, date and session of a new file."""
        if not turns and (not self._begun or bookmark == self.bookmark):
            return
        if not self._begun:
            self.record = self.record._replace(**header)
        self.keys += b"".join(turns)
        if self._set is not None:
            self._set.update(turns)
        if self._dry_run:
            self.unsaved += turns.values()
        else:
            if turns:
                self.move(archived=False)
            self._write("".join(map(conversation_file.section, turns.values())).encode(), bookmark)
        self._begun, self.bookmark = True, bookmark
        self.added += len(turns)

    def described(self) -> Record:
        """The record, as its file's header now has it."""
        return self.record if self.record.title else described(self.file)

    def move(self, *, archived: bool) -> None:
        """Move the file into the archive or out of it, in one step."""
        target = self._archived if archived else self._live
        if target == self.file:
            return
        # A sandbox that could not see the archive may have captured the conversation again, from its start.
        if (earlier := files.read(target)) and not (files.read(self.file) or b"").startswith(earlier):
            raise LoreError(f"{target} holds another version of {self.file}. Delete the one that you do not want.")
        files.move(self.file, target)
        self.file, self.record = target, self.record._replace(file=target)

    def forget(self, file: str = "") -> None:
        """The keys stay: they are how a forgotten file is known when it is imported again."""
        _put(f"{self._notes}.forgotten", b"")
        for path in (file, self._live, self._archived, f"{self._notes}.json"):
            files.discard(path)

    def _write(self, data: bytes, bookmark: dict[str, Any]) -> None:
        if not self._begun:
            files.discard(f"{self._notes}.json")
            _put(self.file, conversation_file.opening(self.record).encode() + data)
            self._size = os.path.getsize(self.file)
        else:
            self._size = self._extend(data)
        if len(self.keys) > self._stored:
            _append(f"{self._notes}.keys", self.keys[self._stored :], after=self._stored)
        self._stored = len(self.keys)
        state = {"size": self._size, "keys": self._stored, "bookmark": bookmark}
        state_files.save_disposable(f"{self._notes}.json", state)

    def _extend(self, data: bytes) -> int:
        """Append `data`, less any start of it that was appended just before a crash. Returns where it ends."""
        with open(self.file, "rb") as file:
            start = file.seek(0, os.SEEK_END) if self._size is None else file.seek(self._size)
            unwritten = data.removeprefix(file.read(len(data)))
        if not unwritten:
            return start + len(data)
        _append(self.file, unwritten)
        return os.path.getsize(self.file)


@contextmanager
def opened(
    place: Place, record_id: str, author: str, *, seconds: float = files.LOCK_SECONDS, dry_run: bool = False
) -> Iterator[Conversation]:
    try:
        if dry_run:
            folder = _holder(place, record_id, author) or private.folders(place)[0]
            yield Conversation(folder, record_id, author, dry_run=True)
            return
        while True:
            folder = _holder(place, record_id, author) or private.writable(place)
            spooled = folder == private.spool(place)
            if not spooled:
                modes.make_folder(os.path.join(folder, "capture"))
            # The spool is moved under the store's lock, so that lock must guard what is in it.
            lock = place.local("lock") if spooled else os.path.join(folder, "capture", f"{record_id}.lock")
            with files.locked(lock, seconds):
                if _holder(place, record_id, author) in (None, folder) and os.path.isdir(folder):
                    yield Conversation(folder, record_id, author, dry_run=False)
                    return
    except OSError as error:
        raise LoreError(f"Could not use {error.filename or 'the private folder'}: {error.strerror}.") from error


def read(file: str) -> tuple[Record, list[Turn]]:
    return _parsed(file, files.read(file) or b"")


def described(file: str) -> Record:
    """A conversation's record, from the start of its file alone."""
    return _parsed(file, (files.read(file, 1 << 16) or b"").partition(b"\n## ")[0])[0]


def _parsed(file: str, data: bytes) -> tuple[Record, list[Turn]]:
    try:
        return conversation_file.read(decode(data).text, file)
    except Unreadable as error:
        raise error.at(file) from None


def put_away(place: Place, record: Record) -> Record:
    return _moved(place, record, archived=True)


def bring_back(place: Place, record: Record) -> Record:
    return _moved(place, record, archived=False)


def is_movable(record: Record) -> bool:
    """Capture finds a conversation by its file's name, so one that a person has renamed stays where it is."""
    return record.file.endswith(_names(record.id, record.author))


def _moved(place: Place, record: Record, *, archived: bool) -> Record:
    with opened(place, record.id, record.author) as conversation:
        if not is_movable(record) or not os.path.exists(conversation.file):
            raise LoreError(f"{record.file} has been renamed or removed, so it was not moved.")
        conversation.move(archived=archived)
        return record._replace(file=conversation.file, archived=archived)


def _names(record_id: str, author: str) -> tuple[str, str]:
    """Where a conversation is in the private folder while it is live, and once it is archived."""
    live = os.path.join(PRIVATE_FOLDERS["session"], f"{author}-{record_id}.md")
    return live, os.path.join(ARCHIVE, live)


def _holder(place: Place, record_id: str, author: str) -> str | None:
    """The folder that has this conversation. It grows in the spool only while its other copy is out of sight."""
    folders = private.folders(place)
    for name in (f"capture/{record_id}.forgotten", *_names(record_id, author)):
        for folder in folders:
            if os.path.exists(os.path.join(folder, name)):
                return folder
    return None


def _put(path: str, data: bytes) -> None:
    modes.make_folder(os.path.dirname(path))
    if (before := files.read(path)) != data:
        files.replace(path, data, expect=before, scratch=os.path.dirname(path))


def _append(path: str, data: bytes | bytearray, after: int | None = None) -> None:
    """Add all of `data`, or none of it when the disk is full."""
    modes.make_folder(os.path.dirname(path))
    descriptor = os.open(path, _APPEND, 0o600)
    try:
        if after is not None:
            os.ftruncate(descriptor, after)
        size = os.fstat(descriptor).st_size
        try:
            while data:
                data = data[os.write(descriptor, data) :]
            os.fsync(descriptor)
        except OSError as error:
            os.ftruncate(descriptor, size)
            raise LoreError(f"Could not write {path}: {error.strerror}. The file is as it was.") from error
    finally:
        os.close(descriptor)
