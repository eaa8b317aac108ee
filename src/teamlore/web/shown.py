"""What the person has been shown, how it has changed since, and what they have done."""

import secrets
from collections import OrderedDict
from collections.abc import Sequence
from difflib import unified_diff
from hashlib import sha256
from threading import Lock
from typing import NamedTuple, TypeVar

from teamlore.errors import LoreError
from teamlore.memory.unchanged import as_text
from teamlore.records.record import Record
from teamlore.system.changes import Journal

T = TypeVar("T")

_KEPT = 2000


class Line(NamedTuple):
    sign: str  # +, - or a space
    text: str


class Seen(NamedTuple):
    record: Record
    consequences: Sequence[str] = ()

    @property
    def text(self) -> str:
        return "\n".join((as_text(self.record), *self.consequences))


class Deed(NamedTuple):
    """Something that the person has done. An address carries its name, and never words to show."""

    name: str
    verb: str
    records: Sequence[Record]  # As it left them.
    told: str
    journal: Journal


class Shown:
    """A form names the version that it showed, and the record is kept here under that name."""

    def __init__(self) -> None:
        self._versions = OrderedDict[str, Seen]()
        self._deeds = OrderedDict[str, Deed]()
        self._latest = OrderedDict[str, Deed]()  # By a record's id.
        self._lock = Lock()

    def version(self, record: Record, consequences: Sequence[str] = ()) -> str:
        seen = Seen(record, consequences)
        name = sha256(seen.text.encode("utf-8", "replace")).hexdigest()[:24]
        self._keep(self._versions, name, seen)
        return name

    def seen(self, version: str) -> Seen:
        if not (seen := self._versions.get(version)):
            raise LoreError("That page was open too long to tell what you saw, so nothing was done. Here it is afresh.")
        return seen

    def record(self, version: str) -> Record:
        return self.seen(version).record

    def file_of(self, version: str) -> str:
        return seen.record.file if (seen := self._versions.get(version)) else ""

    def change(self, version: str, current: Record, consequences: Sequence[str] | None = None) -> list[Line]:
        """Without `consequences`, only the records are compared."""
        if not (before := self._versions.get(version)):
            return []
        now = Seen(current, before.consequences if consequences is None else consequences)
        lines = list(unified_diff(before.text.splitlines(), now.text.splitlines(), n=1, lineterm=""))[3:]
        return [Line(" ", "…") if line.startswith("@@") else Line(line[0], line[1:]) for line in lines]

    def keep_deed(self, verb: str, records: Sequence[Record], told: str, journal: Journal) -> str:
        deed = Deed(secrets.token_hex(6), verb, records, told, dict(journal))
        self._keep(self._deeds, deed.name, deed)
        self._keep(self._latest, records[0].id, deed)
        return deed.name

    def deed(self, name: str) -> Deed | None:
        return self._deeds.get(name)

    def last_deed_on(self, record: Record) -> Deed | None:
        """The one that left the record as it is now, if it changed anything."""
        deed = self._latest.get(record.id)
        return deed if deed and deed.journal and as_text(deed.records[0]) == as_text(record) else None

    def _keep(self, kept: OrderedDict[str, T], name: str, value: T) -> None:
        with self._lock:
            kept[name] = value
            kept.move_to_end(name)
            if len(kept) > _KEPT:
                kept.popitem(last=False)
