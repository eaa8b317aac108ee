"""What becomes of each file when a record is erased. The same rules serve the disk and the backups.

Files go by their names in a backup: `lore/…` and `private/…`.
"""

import re

from teamlore.conversations.spool import DISPLACED
from teamlore.records.record import Record
from teamlore.upkeep.backup.store_files import FORGOTTEN, PRIVATE, SHARED, kind_of, record_in
from teamlore.upkeep.erase.quotes import Quotes

LOCAL = "local"  # Starts the names of the files in `.lore/local/`.
_NAMED_BY_ID = (f"{PRIVATE}/repeats/", f"{PRIVATE}/signed/", f"{PRIVATE}/claims/", f"{SHARED}/overlays/")
_BY_FILE_NAME = (FORGOTTEN, f"{PRIVATE}/origins/")
_TITLE_START = 30


def as_stored(name: str) -> str:
    """A copy from a worktree, or one that was put aside, is judged as the file that it is a copy of."""
    _, inside, rest = name.rpartition("/.lore/")
    return f"{SHARED}/{rest}" if inside else name.replace(f"{PRIVATE}/{DISPLACED}/", f"{PRIVATE}/", 1)


class Traces:
    def __init__(self, record: Record, *earlier: Record) -> None:
        self._record, self._quotes = record, Quotes(record, *earlier)
        self._file_names = {record.file.replace("\\", "/").rpartition("/")[2]}  # And those of its forgotten drafts.
        ids = (record.id, record.session) if record.kind == "session" else (record.id,)
        self._named = re.compile(rb"\b(?:%b)\b" % b"|".join(re.escape(each.encode()) for each in ids if each))
        self._header = re.compile(rb"^id: \"?%b\"?\s*$" % re.escape(record.id.encode()), re.M)
        self.quoting: set[str] = set()  # Files that say the same in somebody's own words, and are left as they are.

    def cleared(self, name: str, data: bytes) -> bytes | None:
        """What the file holds afterwards, or None when it goes."""
        stored = as_stored(name)
        if self._is_about_it(stored):
            return None
        if kind := kind_of(stored):
            return self._cleared_record(name, kind, data)
        if name.startswith((f"{LOCAL}/", f"{PRIVATE}/capture/")):
            # These can be made again, but for the hashes that keep a turn from being captured twice.
            return None if self._tells_of_it(data) and not name.endswith(".keys") else data
        if name.startswith((f"{PRIVATE}/", f"{SHARED}/plans/")):
            return None if self._header.search(data[:400]) else self._quotes.struck_from(data)
        return self._left(name, data)

    def _is_about_it(self, name: str) -> bool:
        file = name.rpartition("/")[2]
        if name.startswith(_BY_FILE_NAME):
            return file in self._file_names or file.endswith(f"-{self._record.id}.md")
        if name == f"{PRIVATE}/capture/{self._record.id}.json":
            return True
        return name.startswith(_NAMED_BY_ID) and file.startswith(f"{self._record.id}.")

    def _cleared_record(self, name: str, kind: str, data: bytes) -> bytes | None:
        # Parsing is the slow part, and most files plainly have nothing to do with it.
        if not (self._tells_of_it(data) or name.rpartition("/")[2] in self._file_names):
            return data
        other = record_in(as_stored(name), data)
        if other is None:
            is_damaged_copy = name.endswith(f"-{self._record.id}.md")
            return None if is_damaged_copy else self._left(name, data)
        if other.id == self._record.id or self._is_drawn(as_stored(name), other, data):
            if name.startswith(FORGOTTEN):
                self._file_names.add(name.rpartition("/")[2])
            return None
        cites_it = self._named.search(data) and other.status == "proposed"
        if kind == "session" or (not other.accepted and (kind == "handoff" or cites_it)):
            header, closing, rest = data.partition(b"\n---")
            return header + closing + self._quotes.struck_from(rest) if closing else self._quotes.struck_from(data)
        return self._left(name, data)

    def _is_drawn(self, name: str, other: Record, data: bytes) -> bool:
        """Whether teamlore itself made `other` out of the record."""
        if other.kind == "digest":
            return "period" in other.extra and self._tells_of_it(data)
        if other.kind == "question":
            return other.extra.get("decision") == self._record.id  # Its answer is the rule over again.
        was_draft = name.startswith(FORGOTTEN) and b"\ntype:" not in data and not other.accepted
        if other.kind == "note" and not was_draft:
            return other.task == self._record.id and self._record.title[:_TITLE_START] in other.title
        is_draft = was_draft or (name.startswith(PRIVATE) and other.kind in ("decision", "handoff"))
        return is_draft and (self._record.kind == "session" or self._quotes.are_in(data))

    def _tells_of_it(self, data: bytes) -> bool:
        return bool(self._named.search(data)) or self._quotes.are_in(data)

    def _left(self, name: str, data: bytes) -> bytes:
        if self._quotes.are_in(data):
            self.quoting.add(name)
        return data
