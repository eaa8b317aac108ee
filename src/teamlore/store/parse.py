"""Turn a changed file into records. This is imported only when a file has changed."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from teamlore.errors import Unreadable
from teamlore.records import file as record_format
from teamlore.records import overlay as overlay_format
from teamlore.records.conversation import Turn
from teamlore.records.record import Problem, Record
from teamlore.store import files
from teamlore.store.archive_names import live_name
from teamlore.store.discover import NO_GIT
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.text.limits import RECORD_BYTES
from teamlore.text.plain import decode
from teamlore.tuples import NamedTuple


class Parsed(NamedTuple):
    records: Sequence[Record] = ()
    problems: Sequence[Problem] = ()
    turns: Sequence[Turn] = ()
    overlay: overlay_format.Overlay | None = None


class Parser:
    """An ADR may need the others in its folder, which are then read once."""

    def __init__(self, place: Place, candidates: Mapping[str, str]) -> None:
        self._place, self._candidates = place, candidates
        self._folder = cache(self._read_folder)

    def parse(self, file: str, area: str, data: bytes) -> Parsed:
        source, _, kind = area.partition(":")
        try:
            text = decode(data).text
            if not kind:
                return Parsed(self._existing(file, data, text))
            live = live_name(file, kind, source)
            parsed = _own(live, text, kind, source)
            if live == file:
                return parsed
            # An id that is derived from a file's name stays what it was before the move.
            records = [each._replace(file=file, archived=True, attention="") for each in parsed.records]
            return Parsed(records, turns=parsed.turns)
        except Unreadable as error:
            return Parsed(problems=[Problem(file, error.line, error.reason)])

    def _existing(self, file: str, data: bytes, text: str) -> list[Record]:
        from teamlore.records import guides
        from teamlore.text import marked_block

        if guides.classify(file):
            guide = guides.read_guide(file, marked_block.remove(text))
            return [guide] if guide else []
        records = self._adrs(file, text)
        if records:
            record_format.refuse_conflicts(text)
        committed = self._committed(file, data, records) if any(record.is_rule for record in records) else {}
        return [_as_far_as_committed(record, committed.get(record.id)) for record in records]

    def _adrs(self, file: str, text: str) -> list[Record]:
        from teamlore.records.adr.read import read_adrs

        standing = self._candidates.get(file, "").partition(" ")[2]
        return read_adrs(file, text, lambda: self._folder(file.rpartition("/")[0]), standing)

    def _committed(self, file: str, data: bytes, records: list[Record]) -> dict[str, Record]:
        """The file's records as they stand in HEAD. An agent's edit to an ADR must not make a rule."""
        blob = self._candidates.get(file, "").partition(" ")[0]
        if blob != NO_GIT and not git.is_blob(data, blob):
            with suppress(Unreadable):
                in_head = git.run(self._place.root, "cat-file", "blob", blob) if blob else None
                records = self._adrs(file, decode(in_head).text) if in_head else []
        return {record.id: record for record in records}

    def _read_folder(self, folder: str) -> dict[str, str]:
        texts = {}
        for file in self._candidates:
            if file.rpartition("/")[0] == folder and not os.path.islink(self._place.path(file)):
                with suppress(OSError, Unreadable):
                    texts[file] = decode(files.read(self._place.path(file), RECORD_BYTES) or b"").text
        return texts


def _as_far_as_committed(record: Record, committed: Record | None) -> Record:
    if not record.is_rule:
        return record
    if not committed or not committed.is_rule:
        return record._replace(status="proposed", extra={**record.extra, "uncommitted": "true"})
    edited = (record.title, record.why, record.paths) != (committed.title, committed.why, committed.paths)
    return record._replace(edited=edited, paths=committed.paths)


def _own(file: str, text: str, kind: str, source: str) -> Parsed:
    if file.lower().endswith("/readme.md"):
        return Parsed()
    if kind == "overlay":
        return Parsed(overlay=overlay_format.read(text, file))
    if kind == "session":
        from teamlore.records.conversation_file import read as read_session

        conversation, turns = read_session(text, file)
        return Parsed([conversation], turns=turns)
    record, problems = record_format.read(text, file, kind)
    return Parsed([record if source == "store" else record._replace(source=source)], problems)
