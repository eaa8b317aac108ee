"""One record can be in many places. Decide what each copy counts for here, and show one of them."""

import json
import os
import sqlite3
from contextlib import suppress
from functools import cache, cached_property

from teamlore.errors import Unreadable
from teamlore.records.record import EDITED_THERE, ELSEWHERE, FINISHED, UNMERGED, Record
from teamlore.store import branches, elsewhere, files, local_verdicts, private, worktrees
from teamlore.store.cache import loads, meta, set_meta
from teamlore.store.index import stored_record
from teamlore.store.place import ARCHIVE, Place
from teamlore.store.tables import Tables
from teamlore.system import git
from teamlore.text.plain import decode

# How much a copy counts, least first. Only between copies that count the same does the later verdict win.
_UNMERGED, _UNVOUCHED, _LINKED, _TRUSTED, _NO_COPY = range(5)


class Versions:
    def __init__(self, db: sqlite3.Connection, place: Place, tables: Tables, *, traceless: bool) -> None:
        self._db, self._place, self.tables, self._traceless = db, place, tables, traceless
        self._doubted: set[str] = set()
        self._left_behind = cache(self._recall_left_behind)

    @cached_property
    def _private(self) -> str | None:
        return private.find(self._place)

    def holds(self, file: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM versions WHERE file = ?", (file,)).fetchone())

    def drop(self, file: str) -> None:
        self.tables.remove(file)
        self.tables.forget_version(file)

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
        from teamlore.records import file as record_format

        self.drop(file)
        name = file[file.rfind(".lore/") :].replace(f".lore/{ARCHIVE}/", ".lore/", 1)
        if data is None or name.lower().endswith("/readme.md"):
            return
        with suppress(Unreadable):
            read = record_format.read(decode(data).text, name, kind)[0]
            if self._private and os.path.exists(private.erased_mark(self._private, read.id)):
                return
            if record := _offered(read._replace(file=file, source=source, origin=origin)):
                self._keep(record, base)
                self.tables.touched.add(record.id.lower())

    def doubt_all(self) -> None:
        """No copy has changed, but any may now count for more or less."""
        self._doubted = {
            named.lower() for (named,) in self._db.execute("SELECT id FROM versions WHERE source != 'link'")
        }

    def choose(self) -> None:
        """For each record that has changed anywhere, show the copy with the latest verdict that counts."""
        contested = {named.lower() for (named,) in self._db.execute("SELECT DISTINCT id FROM versions")}
        for named in sorted(contested & (self.tables.touched | self._doubted)):
            shown = self._stored("SELECT json FROM records JOIN texts USING (row) WHERE id = ?", named)
            held = self._stored("SELECT json FROM versions WHERE id = ?", named)
            local = [each for each in (*shown, *held) if each.source not in ELSEWHERE]
            # Two files here with one id are a fault to report, and not a contest.
            wanted = local if len(local) > 1 else self._best(local, [each for each in held if each.source in ELSEWHERE])
            self._show(shown, wanted)
            for each in held if wanted and wanted[0].source == "store" else ():
                if worktrees.is_kept_copy(each.file) and each.settled <= wanted[0].settled:
                    self.arrived(each.file)

    def _stored(self, query: str, named: str) -> list[Record]:
        return [stored_record(text) for (text,) in self._db.execute(query, (named,))]

    def _best(self, local: list[Record], versions: list[Record]) -> list[Record]:
        if local and all(_is_outdated(each, local[0]) for each in versions):
            return local
        rivals = [*local, *(each for each in map(self._as_seen_here, versions) if each and self._is_news(each, local))]
        if all(each.source == "default" and each.kind != "decision" for each in rivals):
            return []  # The default branch only closes the questions and tasks that are known here.
        while rivals:
            best = self._latest(rivals) if len(rivals) > 1 else rivals[0]
            if not self._is_left_behind(best):
                if best.source == "store":
                    best = self._overtaken(best) or best
                return [_with_askers(best, local)]
            rivals.remove(best)
        return []

    def _latest(self, rivals: list[Record]) -> Record:
        # Stamps are to the second, but the order of this clone's own verdicts is known exactly.
        accepted = (local_verdicts.before_edit(self._private, each) or each for each in rivals)
        marks = {each.file: (each.settled, at) for each in accepted if (at := local_verdicts.when(self._private, each))}
        last = max(marks.values(), default=None)
        current = (each for each in rivals if marks.get(each.file, last) == last)
        return max(current, key=lambda each: _precedence(each, each.file in marks))

    def _show(self, shown: list[Record], wanted: list[Record]) -> None:
        for record in shown:
            if record not in wanted:
                self.tables.remove(record.file)
                if record.source not in ELSEWHERE:
                    self._keep(record)
        for record in wanted:
            if record not in shown:
                self.tables.add(record)
                if record.source not in ELSEWHERE:
                    self.tables.forget_version(record.file)

    def _keep(self, record: Record, base: str = "") -> None:
        row = (record.file, record.id, record.source, base, json.dumps(record))
        self._db.execute("REPLACE INTO versions VALUES (?, ?, ?, ?, ?)", row)

    def _is_left_behind(self, copy: Record) -> bool:
        """Whether git shows that this checkout once had another worktree's text, and has moved on from it."""
        if copy.source != "worktree" or worktrees.is_kept_copy(copy.file):
            return False
        file = copy.file_in_repository
        blobs = self._left_behind(copy.file.removesuffix(f"/{file}")).get(file, ())
        return any(git.is_blob(files.read(copy.file) or b"", blob) for blob in blobs)

    def _recall_left_behind(self, other: str) -> dict[str, list[str]]:
        """Git is asked again only when one of the two checkouts has moved."""
        key, now = f"left behind {os.fsencode(other)!r}", elsewhere.at_commits([self._place.root, other])
        then, found = loads(meta(self._db, key) or '["", {}]')
        if now != then or now == elsewhere.UNSURE:
            found = branches.left_behind(self._place.root, other)
            set_meta(self._db, key, json.dumps([now, found]))
        return dict(found)

    def _overtaken(self, ours: Record) -> Record | None:
        """The default branch's copy, if git shows that it was made from ours. Then no clock need be believed."""
        query = "SELECT base, json FROM versions WHERE id = ? AND source = 'default' AND base != ''"
        for base, text in self._db.execute(query, (ours.id,)):
            copy, data = stored_record(text), files.read(self._place.path(ours.file)) or b""
            differs = (_verdict(copy), copy.edited) != (_verdict(ours), ours.edited)
            if differs and git.is_blob(data, base):
                return copy
        return None

    def _as_seen_here(self, copy: Record) -> Record | None:
        """What another worktree holds steers agents here only if this clone has marked it."""
        if copy.source != "worktree":
            return copy
        if local_verdicts.when(self._private, copy):
            return copy._replace(attention="") if copy.is_rule else copy
        if accepted := local_verdicts.before_edit(self._private, copy):
            return accepted._replace(attention=EDITED_THERE)
        if local_verdicts.is_decided(copy):
            return _unmerged(copy)
        if copy.kind == "question":
            return copy._replace(task="", extra={**copy.extra, "also_for": []})
        return None if copy.task else copy

    def _is_news(self, copy: Record, local: list[Record]) -> bool:
        """A copy with our own verdict adds nothing, and none may bring back what was archived or forgotten here."""
        if any(_verdict(copy) == _verdict(each) for each in local):
            return False
        if copy.source == "link":
            return True
        name = copy.file_in_repository.removeprefix(".lore/").removeprefix(f"{ARCHIVE}/")
        forgotten = os.path.join(self._private or os.devnull, "forgotten", os.path.basename(name))
        return not any(map(os.path.exists, (os.path.join(self._place.lore, ARCHIVE, name), forgotten)))


def _is_outdated(copy: Record, ours: Record) -> bool:
    """Whether it loses whatever is marked. A run leaves such a copy in the person's checkout for each built task."""
    return (ours.kind, ours.source, copy.source) == ("task", "store", "worktree") and copy.settled < ours.settled


def _offered(copy: Record) -> Record | None:
    """A copy as its source offers it, or None when that source has no say in such a record."""
    if copy.source == "worktree":
        return copy if local_verdicts.is_shared(copy) or worktrees.is_kept_copy(copy.file) else None
    if copy.source == "branch":
        return _unmerged(copy)
    if copy.source == "link":
        counts = copy.is_live and copy.status != "proposed"
    else:
        counts = copy.status in FINISHED if copy.kind == "task" else local_verdicts.is_decided(copy)
    return copy._replace(attention="") if counts else None


def _unmerged(copy: Record) -> Record | None:
    return copy._replace(status=UNMERGED) if copy.is_rule and not copy.attention else None


def _precedence(record: Record, marked: bool) -> tuple[int | str, ...]:
    if record.status == UNMERGED:
        standing = _UNMERGED
    elif record.source == "worktree":
        standing = _TRUSTED if marked else _UNVOUCHED
    else:
        # An ADR or a conversation that happens to share an id is never hidden.
        standing = {"link": _LINKED, "store": _TRUSTED, "default": _TRUSTED}.get(record.source, _NO_COPY)
    # Within one second, a withdrawal is the later, and so are what the team has merged and a task that has moved.
    latest = (record.settled, record.status == "rejected", record.source == "default", marked, bool(record.moved))
    nearest = (record.source not in ELSEWHERE, record.source == "branch", not worktrees.is_kept_copy(record.file))
    return standing, *latest, *nearest, record.file


def _with_askers(best: Record, local: list[Record]) -> Record:
    """An agent that joined this checkout's copy of a question hears the answer that was given in another."""
    for ours in local if best.kind == "question" and best.source in ELSEWHERE else ():
        askers = {"waiting": [*best.waiting, *ours.waiting], "also_for": [*best.jobs[1:], *ours.jobs[1:]]}
        best = best._replace(extra={**best.extra, **{key: list(dict.fromkeys(named)) for key, named in askers.items()}})
    return best


def _verdict(record: Record) -> tuple[object, ...]:
    return record.status, record.accepted, record.settled, bool(record.moved)
