"""Add to a conversation whatever its host has written since last time."""

import json
import os
import stat
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from zlib import crc32

from teamlore import hosts
from teamlore.conversations import storage
from teamlore.conversations.storage import Conversation, key_for
from teamlore.errors import LoreError, Unreadable
from teamlore.hints import Any, BinaryIO
from teamlore.hosts import relayed, transcripts
from teamlore.hosts.transcripts import Shape, lines, secret_answers
from teamlore.hosts.transcripts.said import COMMAND, FAILED, NOTHING_TO_DO, TODO, Row, Said
from teamlore.records.conversation import AUTOMATIC, Captured, Turn
from teamlore.store import files, hook_log, known_secrets
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text import env_files
from teamlore.text.ids import derived_id
from teamlore.text.limits import ends
from teamlore.text.plain import count, one_line
from teamlore.text.secrets import mask

_FIRST_LINES = 20
_FEWEST_LINES = 100  # Read however late it is, so that every capture gets somewhere.
_BATCH_TURNS = 1000
_BATCH_CHARACTERS = 1 << 20
_ENDS = 512  # The bytes, at each end of what has been read, that show it to be the same transcript still.
_TITLE_BYTES = 80
_REQUEST_END, _REPLY_END = 500, 2000  # Both ends stay, since a message's conclusion or question comes last.
_LATEST_REQUESTS, _EDITED_FILES, _FAILED_COMMANDS = 3, 30, 3


def capture(store: Store, host: str, session: str, transcript: str) -> Captured | None:
    """None when nothing has been said yet, or the session has been forgotten."""
    conversation = follow(store, host, session, transcript)
    if not conversation or not os.path.exists(conversation.file):
        return None
    return _summary(conversation)


def follow(store: Store, host: str, session: str, transcript: str, *, dry_run: bool = False) -> Conversation | None:
    """Read a transcript to its end, or until the deadline. With no `session`, the transcript names its own."""
    if not transcript and host in hosts.NAMES and not hosts.host(host).HAS_TRANSCRIPT_FILES:
        return _follow(store, _Database(host, session), session, dry_run)
    if not transcript:
        raise LoreError(f"{host} named no transcript, so the conversation was not captured.")
    path = os.path.join(store.folder, os.path.expanduser(transcript))
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise LoreError(f"{path} is not a file, so the conversation was not captured.")
        with open(path, "rb") as file:
            if not list(islice(lines.rows(file), 1)):
                return None
            shape = shape_of(file, host)
            if not shape:
                raise LoreError(
                    f"{path} is not a transcript in a shape that this release knows, so it was not captured. "
                    "Update teamlore, then run `teamlore import --sessions`."
                )
            return _follow(store, _File(path, file, shape), session or _session_in(path, shape), dry_run)
    except OSError as error:
        raise LoreError(f"Could not read {path}: {error.strerror}. The conversation was not captured.") from None


def shape_of(file: BinaryIO, likely: str = "") -> Shape | None:
    file.seek(0)
    shapes = (transcripts.detect(row, likely) for row in islice(lines.rows(file), _FIRST_LINES) if row)
    return next(filter(None, shapes), None)


class _File:
    """A transcript that grows at its end, unless it is replaced."""

    def __init__(self, path: str, file: BinaryIO, shape: Shape) -> None:
        self.path, self.shape, self._file, self._offset = path, shape, file, 0

    def resume(self, place: list[int]) -> bool:
        self._offset = place[0] if place else 0
        if self.place() != place:
            self._offset = 0
        return self._offset > 0

    def rows(self) -> Iterator[Row | None]:
        self._file.seek(self._offset)
        for row in lines.rows(self._file):
            self._offset = self._file.tell()
            yield row

    def place(self) -> list[int]:
        length, seen = min(self._offset, _ENDS), b""
        for start in (0, self._offset - length):  # This leaves the file at the offset again.
            self._file.seek(start)
            seen += self._file.read(length)
        return [self._offset, crc32(seen)]


class _Database:
    """A session of a host that writes no transcript files."""

    def __init__(self, host: str, session: str) -> None:
        from teamlore.hosts import history

        self._database, self._session, self._since = history.database(host), session, 0
        self.path, self.shape = self._database.path(), transcripts.shape(host)

    def resume(self, place: list[int]) -> bool:
        self._since = place[0] if len(place) == 1 else 0
        return self._since > 0

    def rows(self) -> Iterator[Row | None]:
        for since, message in self._database.messages(self._session, self._since):
            self._since = since
            yield message

    def place(self) -> list[int]:
        return [self._since]


def _follow(store: Store, source: _File | _Database, session: str, dry_run: bool) -> Conversation | None:
    deadline = store.effort.deadline
    seconds = files.LOCK_SECONDS if deadline is None else max(deadline - time.monotonic(), 0.5)
    writer = transcripts.host_of(source.shape)
    record_id = derived_id(writer.NAME, session)
    with storage.opened(store.place, record_id, writer.AUTHOR, seconds=seconds, dry_run=dry_run) as kept:
        if kept.forgotten:
            return None
        reader = _Reader(store, source, kept, session)
        for number, row in enumerate(source.rows(), 1):
            reader.take(row)
            if number >= _FEWEST_LINES and deadline is not None and time.monotonic() > deadline and reader.may_stop:
                break
        reader.finish(quietly=dry_run)
        return kept


class _Reader:
    """Gathers new turns, and saves them a batch at a time."""

    def __init__(self, store: Store, source: _File | _Database, conversation: Conversation, session: str) -> None:
        self._store, self._source, self._conversation, self._session = store, source, conversation, session
        self._resumed = source.resume(conversation.bookmark.get("place", []))
        self._memory = json.loads(conversation.bookmark.get("memory", "{}")) if self._resumed else {}
        self._summary = _summary(conversation)
        self._summary_lost = not conversation.bookmark and os.path.exists(conversation.file)
        self._batch: dict[bytes, Turn] = {}
        self._revisable: dict[str, bytes] = {}
        self._repeats: Counter[bytes] = Counter()
        self._characters = self._turns = self._bad_lines = 0
        self._reason = ""
        self._env_secrets = [each for each in known_secrets.env_values_beside(store.place.root) if each.is_secret]
        # Turns without ids are told from their repeats by counting from the start, which cannot be left half done.
        self.may_stop = True

    def take(self, row: Row | None) -> None:
        try:
            if row is None:
                raise Unreadable("a line is not a JSON object")
            for said in self._source.shape.read(row, self._memory):
                self._note(self._without_secrets(self._attributed(said)))
        except Unreadable as error:
            self._bad_lines, self._reason = self._bad_lines + 1, error.reason
        if len(self._batch) >= _BATCH_TURNS or self._characters >= _BATCH_CHARACTERS:
            self._save()

    def finish(self, *, quietly: bool) -> None:
        """A bad line among good ones is skipped, or one torn write would end the capture of a session."""
        path = self._source.path
        if self._bad_lines and not self._turns:
            raise LoreError(f"Could not capture {path}: {self._reason}. Update teamlore, or report this.")
        self._save()
        if self._bad_lines and not quietly:
            skipped = count(self._bad_lines, "line")
            hook_log.note_fault(self._store.place, mask(f"capture skipped {skipped} of {path}: {self._reason}"))

    def _attributed(self, said: Said) -> Said:
        """With the verdict that the prompt hook gave on who sent it."""
        is_relayed = said.turn.role == "user" and relayed.is_marked(self._store.place, self._session, said.turn.text)
        return said._replace(turn=said.turn._replace(role=AUTOMATIC)) if is_relayed else said

    def _without_secrets(self, said: Said) -> Said:
        said = secret_answers.veiled(said, self._memory, self._filed_question)
        return said._replace(turn=said.turn._replace(text=env_files.mask(said.turn.text, self._env_secrets)))

    def _filed_question(self, name: str) -> str:
        return " ".join(each.title for each in self._store.read(lambda index: index.with_ids([name])))

    def _note(self, said: Said) -> None:
        self._turns += 1
        key = self._key(said)
        # Keys that had to be made again from the file know nothing of the host's ids.
        held = self._conversation.holds(key) or (said.key and self._conversation.holds(key_for(*said.turn, 0)))
        self.may_stop = bool(said.key) or not held
        if not held or self._summary_lost:
            self._summary = _extended(self._summary, said, self._store)
        if held:
            return
        if said.revises:
            earlier = self._revisable.get(said.key, key)
            if earlier != key:
                self._batch = {key if each == earlier else each: turn for each, turn in self._batch.items()}
            self._revisable[said.key] = key
        self._batch[key] = said.turn
        self._characters += len(said.turn.text)

    def _key(self, said: Said) -> bytes:
        if said.key:
            # A host may trim a tool's old output, which makes it no new turn.
            role = "user" if said.turn.role == AUTOMATIC else said.turn.role  # Who sent a prompt makes it no new turn.
            return key_for(said.key, role, said.turn.name or said.turn.text)
        first = key_for(*said.turn, 0)
        while True:
            key = key_for(*said.turn, self._repeats[first])
            self._repeats[first] += 1
            if not self._resumed or not self._conversation.holds(key):
                return key

    def _save(self) -> None:
        secret_answers.veil_calls(self._memory)
        turns = list(self._batch.values())
        place = self._source.place() if self.may_stop else []
        prompts = [turn for turn in turns if turn.role in ("user", AUTOMATIC)]
        opening = next((turn.text for turn in prompts or turns), "")
        self._conversation.add(
            self._batch,
            {"place": place, "memory": json.dumps(self._memory), "summary": self._summary[1:]},
            title=one_line(opening[: _TITLE_BYTES * 4], _TITLE_BYTES) or "Untitled",
            created=next((turn.at for turn in turns if turn.at), "") or clock.stamp(),
            session=one_line(mask(self._session), 200),
        )
        self._batch, self._revisable, self._characters = {}, {}, 0


def _summary(conversation: Conversation) -> Captured:
    saved = conversation.bookmark.get("summary", ())
    values: list[Any] = [tuple(each) if isinstance(each, list) else each for each in saved]
    return Captured(conversation.record.id, *values)


def _extended(summary: Captured, said: Said, store: Store) -> Captured:
    if said.turn.role == "user":
        request = ends(said.turn.text, _REQUEST_END, " … ")
        latest = (*summary.requests[1:], request)[-_LATEST_REQUESTS:]
        return summary._replace(requests=(*summary.requests[:1], *latest))
    if said.turn.role == "assistant":
        return summary._replace(reply=ends(said.turn.text, _REPLY_END, " … "))
    subject, *rest = said.turn.text.split("\n")
    if said.use == TODO:
        return summary._replace(todo=subject.removeprefix(NOTHING_TO_DO))
    if said.use == COMMAND:
        failed = [command for command in summary.failed if command != subject]
        if FAILED in rest:
            failed.append(subject)
        return summary._replace(failed=tuple(failed[-_FAILED_COMMANDS:]))
    paths = [path for path in map(store.relative, said.edited) if path]
    return summary._replace(edited=tuple(dict.fromkeys((*summary.edited, *paths)))[-_EDITED_FILES:])


def _session_in(path: str, shape: Shape) -> str:
    """Hosts that write no id in a transcript name the file, or its folder, after the session."""
    from teamlore.hosts.history import origin

    folder, name = os.path.split(os.path.abspath(path))
    stem = os.path.splitext(name)[0]
    if any(stem == host.TRANSCRIPT_NAME for host in hosts.every()):
        stem = os.path.basename(folder)
    return origin(path, shape)[0] or stem
