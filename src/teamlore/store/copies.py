"""One record can be in many places. Decide what each copy counts for here, and show one of them."""

import json
import os
import sqlite3
from contextlib import suppress
from functools import cached_property

from teamlore.formats.text import decode
from teamlore.model.errors import Unreadable
from teamlore.model.record import ELSEWHERE, UNMERGED, Record
from teamlore.store import files, git, private, worktrees
from teamlore.store.index import stored_record
from teamlore.store.place import ARCHIVE, Place
from teamlore.store.tables import Tables


class Copies:
    def __init__(self, db: sqlite3.Connection, place: Place, tables: Tables, *, traceless: bool) -> None:
        self._db, self._place, self.tables, self._traceless = db, place, tables, traceless

    @cached_property
    def _private(self) -> str | None:
        return private.find(self._place)

    def holds(self, file: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM copies WHERE file = ?", (file,)).fetchone())

    def drop(self, file: str) -> None:
        self.tables.remove(file)
        self.tables.forget_copy(file)

    def arrived(self, file: str) -> None:
        """This checkout has the record now, so what was kept from a removed worktree is no longer needed."""
        self.drop(file)
        if not self._traceless and worktrees.is_kept_copy(file):
            with suppress(OSError):
                os.remove(file)

    def take(self, file: str, data: bytes | None, kind: str, source: str, origin: str, base: str) -> None:
        """A file that cannot be read is passed over: it is reported where it lives.

        `base` is git's id for the text that this one has replaced on its branch.
        """
        from teamlore.formats import record as record_format

        self.drop(file)
        name = file[file.rfind(".lore/") :].replace(f".lore/{ARCHIVE}/", ".lore/", 1)
        if data is None or name.lower().endswith("/readme.md"):
            return
        with suppress(Unreadable):
            read = record_format.read(decode(data).text, name, kind)[0]
            if record := self._as_seen_here(read._replace(file=file, source=source, origin=origin)):
                self._keep(record, base)
                self.tables.touched.add(record.id.lower())

    def choose(self) -> None:
        """For each record that has changed anywhere, show the copy with the latest verdict that counts."""
        contested = {named.lower() for (named,) in self._db.execute("SELECT DISTINCT id FROM copies")}
        for named in contested & self.tables.touched:
            held = "SELECT json FROM records JOIN texts USING (row) WHERE id = ?"
            shown = [stored_record(text) for (text,) in self._db.execute(held, (named,))]
            kept = self._db.execute("SELECT precedence, json FROM copies WHERE id = ?", (named,))
            ranked = [(json.loads(precedence), stored_record(text)) for precedence, text in kept]
            ours = [each for each in shown if each.source not in ELSEWHERE]
            ranked += [(self._precedence(each), each) for each in ours]
            local = [each for _, each in ranked if each.source not in ELSEWHERE]
            rivals = [pair for pair in ranked if pair[1] in local or self._is_news(pair[1], local)]
            best = max(rivals, key=lambda pair: pair[0])[1] if rivals else None
            best = self._overtaken(best) or best if best and best.source == "store" else best
            # Two files here with one id are a fault to report, and not a contest.
            self._show(shown, local if len(local) > 1 else [best] if best else [])
            for _, each in ranked if best and best.source == "store" else ():
                if worktrees.is_kept_copy(each.file) and each.source == "worktree":
                    self.arrived(each.file)

    def _show(self, shown: list[Record], wanted: list[Record]) -> None:
        for record in shown:
            if record.file not in (each.file for each in wanted):
                self.tables.remove(record.file)
                if record.source not in ELSEWHERE:
                    self._keep(record)
        for record in wanted:
            if record.file not in (each.file for each in shown):
                self.tables.add(record)
                if record.source not in ELSEWHERE:
                    self.tables.forget_copy(record.file)

    def _keep(self, record: Record, base: str = "") -> None:
        row = (record.file, record.id, record.source, base, json.dumps(self._precedence(record)), json.dumps(record))
        self._db.execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", row)

    def _overtaken(self, ours: Record) -> Record | None:
        """The default branch's copy, if git shows that it was made from ours. Then no clock need be believed."""
        query = "SELECT base, json FROM copies WHERE id = ? AND source = 'default' AND base != ''"
        for base, text in self._db.execute(query, (ours.id,)):
            copy, data = stored_record(text), files.read(self._place.path(ours.file)) or b""
            differs = (_verdict(copy), copy.edited) != (_verdict(ours), ours.edited)
            if differs and git.is_blob(data, base):
                return copy
        return None

    def _as_seen_here(self, record: Record) -> Record | None:
        from teamlore.store import signed

        if record.source == "link":
            return record._replace(attention="") if record.is_live and record.status != "proposed" else None
        if record.source == "default":
            return record._replace(attention="") if signed.is_decided(record) else None
        if record.source == "worktree":
            if record.kind not in worktrees.SHARED_KINDS and not record.task:
                return None
            if not signed.needs_mark(record) or signed.when(self._private, record):
                return record._replace(attention="") if record.kind == "decision" and record.is_rule else record
        return record._replace(status=UNMERGED, attention="") if record.is_rule and not record.attention else None

    def _precedence(self, record: Record) -> list[int | str]:
        from teamlore.store import signed

        standing = 0 if record.status == UNMERGED else 1 if record.source == "link" else 2
        # An ADR or a conversation that happens to share an id is never hidden.
        standing += record.source not in (*ELSEWHERE, "store")
        # Stamps are to the second. Within one, a withdrawal is the later, and so is what the team has merged.
        latest = (record.settled, record.status == "rejected", record.source == "default")
        nearest = (record.source not in ELSEWHERE, record.source == "branch", record.file)
        return [standing, *latest, signed.when(self._private, record), *nearest]

    def _is_news(self, copy: Record, local: list[Record]) -> bool:
        """A copy with our own verdict adds nothing, and none may bring back what was archived or forgotten here."""
        if any(_verdict(copy) == _verdict(each) for each in local):
            return False
        if copy.source == "link":
            return True
        name = copy.file_in_repository.removeprefix(".lore/").removeprefix(f"{ARCHIVE}/")
        forgotten = os.path.join(self._private or os.devnull, "forgotten", os.path.basename(name))
        return not any(map(os.path.exists, (os.path.join(self._place.lore, ARCHIVE, name), forgotten)))


def _verdict(record: Record) -> tuple[object, ...]:
    return record.status, record.accepted, record.settled
