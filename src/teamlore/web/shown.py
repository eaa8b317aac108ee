"""The versions of records that the person has been shown, and how a record has changed since."""

from collections import OrderedDict
from difflib import unified_diff
from hashlib import sha256
from threading import Lock
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.memory.unchanged import as_text
from teamlore.records.record import Record

_KEPT = 2000


class Line(NamedTuple):
    sign: str  # +, - or a space
    text: str


class Shown:
    """A form names the version that it showed, and the record is kept here under that name."""

    def __init__(self) -> None:
        self._records = OrderedDict[str, Record]()
        self._notices: dict[str, str] = {}
        self._lock = Lock()

    def keep_notices(self, notices: list[str]) -> str:
        """The name under which the next page finds them. An address never carries words to show."""
        text = " ".join(notices)
        name = sha256(text.encode("utf-8", "replace")).hexdigest()[:12] if text else ""
        self._notices[name] = text
        return name

    def notices(self, name: str) -> str:
        return self._notices.get(name, "")

    def version(self, record: Record) -> str:
        name = sha256(as_text(record).encode("utf-8", "replace")).hexdigest()[:24]
        with self._lock:
            self._records[name] = record
            self._records.move_to_end(name)
            if len(self._records) > _KEPT:
                self._records.popitem(last=False)
        return name

    def record(self, version: str) -> Record:
        if not (record := self._records.get(version)):
            raise LoreError("That page was open too long to tell what you saw, so nothing was done. Here it is afresh.")
        return record

    def change(self, version: str, current: Record) -> list[Line]:
        before = as_text(self._records.get(version, current)).splitlines()
        lines = list(unified_diff(before, as_text(current).splitlines(), n=1, lineterm=""))[3:]
        return [Line(" ", "…") if line.startswith("@@") else Line(line[0], line[1:]) for line in lines]
