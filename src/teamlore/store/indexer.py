"""Read changed files, and bring the cache in line with them."""

import os
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from teamlore.hints import TYPE_CHECKING
from teamlore.records.record import Problem
from teamlore.store import elsewhere, files, scan
from teamlore.store.effort import Effort
from teamlore.store.elsewhere import Site
from teamlore.store.index import stored_record
from teamlore.store.place import Place
from teamlore.store.scan import EXISTING, Entry
from teamlore.store.tables import Tables
from teamlore.text.limits import RECORD_BYTES

if TYPE_CHECKING:
    from teamlore.store.parse import Parser

_SESSIONS = "private:session"
_LARGEST_EXISTING = 16 * RECORD_BYTES


def apply(
    db: sqlite3.Connection,
    place: Place,
    changed: Sequence[Entry],
    effort: Effort,
    candidates: Mapping[str, str] | None,
    sites: Sequence[Site] | None = None,
) -> tuple[bool, set[str]]:
    """Returns whether every file was reached in time, and the areas with a stamp that cannot be trusted yet."""
    tables = Tables(db)
    writer = _Writer(db, place, tables, candidates)
    # When time runs out, rules matter more than notes.
    ordered = sorted(changed, key=lambda entry: (entry.stamp is not None, entry.area.endswith(":note")))
    complete, unsettled = True, set()
    for entry in effort.progress(ordered, "Indexing") if effort.progress else ordered:
        if effort.deadline is not None and time.monotonic() > effort.deadline:
            complete = False
            break
        if not writer.update(entry):
            unsettled.add(entry.area)
    if tables.touched:
        for file in _published_drafts(db):
            writer.update(Entry(file, "private", None))
            if not effort.traceless:
                with suppress(OSError):
                    os.remove(file)
    reached_elsewhere = _from_elsewhere(db, place, tables, effort, sites)
    complete &= reached_elsewhere is not False
    if complete and candidates is not None:
        writer.follow_renames(files_changed=any(entry.area == EXISTING for entry in changed))
    if tables.touched:
        tables.save_counts()
        # These take no part in supersession and are not listed, and a hook writes them at every turn.
        matters = any(entry.area not in (_SESSIONS, "private:handoff") for entry in changed)
        if matters or reached_elsewhere is not None or candidates is not None:
            from teamlore.store import lineage

            lineage.derive(db, place)
            if not effort.traceless:
                write_index_file(db, place)
    return complete, unsettled


def write_index_file(db: sqlite3.Connection, place: Place) -> None:
    """INDEX.md: one line for each live record, for an agent that has only file tools."""
    (lines,) = db.execute(
        """SELECT group_concat(line, '') FROM (
            SELECT '- ' || kind || iif(status = 'active', '', ' (' || status || ')') || ': ' || title
                || ' [' || id || '] ' || file || char(10) AS line
            FROM records WHERE live AND source NOT IN ('private', 'branch') AND kind != 'digest' ORDER BY kind
        )"""
    ).fetchone()
    text = f"# Live records\n\nMade by teamlore from the files. Changes here are lost.\n\n{lines or ''}"
    path, data = place.local("INDEX.md"), text.encode()
    saved, _, _ = scan.read(path, len(data))
    if saved != data:  # Most edits change no line of it, and reading costs less than writing.
        files.replace_disposable(path, data)


def _published_drafts(db: sqlite3.Connection) -> list[str]:
    """The private files that a killed command left behind, after it had saved the same words in the store."""
    pairs = db.execute(
        """SELECT drafted.json, saved.json FROM records AS draft
        JOIN records AS rule ON rule.id = draft.id AND +rule.source = 'store'
        JOIN texts AS drafted ON drafted.row = draft.row JOIN texts AS saved ON saved.row = rule.row
        WHERE draft.kind IN ('decision', 'note') AND draft.source = 'private'"""
    ).fetchall()
    if not pairs:
        return []
    from teamlore.records.stamp import digest

    records = ((stored_record(draft), stored_record(rule)) for draft, rule in pairs)
    signed = ((draft, rule) for draft, rule in records if rule.accepted or rule.kind == "note")
    return [draft.file for draft, rule in signed if digest(rule) == digest(draft)]


def _from_elsewhere(
    db: sqlite3.Connection, place: Place, tables: Tables, effort: Effort, sites: Sequence[Site] | None
) -> bool | None:
    """Whether all that is held elsewhere was reached in time, or None when none of it matters to this change."""
    stale = sites is not None and any(elsewhere.changes(db, sites))
    if not stale and not (tables.touched and db.execute("SELECT 1 FROM elsewhere_files LIMIT 1").fetchone()):
        return None
    from teamlore.store import elsewhere_reader
    from teamlore.store.best_version import Versions

    versions = Versions(db, place, tables, traceless=effort.traceless)
    complete = sites is None or elsewhere_reader.update(db, place, versions, sites, effort.deadline)
    versions.choose()
    return complete


class _Writer:
    def __init__(
        self, db: sqlite3.Connection, place: Place, tables: Tables, candidates: Mapping[str, str] | None
    ) -> None:
        self._db, self._place, self._tables, self._candidates = db, place, tables, candidates

    @cached_property
    def _parser(self) -> "Parser":
        from teamlore.store.parse import Parser

        known = "SELECT file, context FROM files WHERE area = 'existing'"
        return Parser(self._place, self._candidates or dict(self._db.execute(known)))

    def update(self, entry: Entry) -> bool:
        """Index one file. Returns whether it has settled."""
        db, file = self._db, entry.file
        known = db.execute("SELECT checksum, context, held FROM files WHERE file = ?", (file,)).fetchone()
        if entry.stamp is None:
            self._remove(file)
            db.execute("DELETE FROM files WHERE file = ?", (file,))
            return True
        data, fault, settled = self._read(entry)
        is_long = entry.area == _SESSIONS and len(data or b"") == scan.PIECE_BYTES
        # Only the start of a long conversation has been read, so its stamp must stand for the rest.
        checksum = scan.checksum(f"{entry.stamp} {settled}".encode() if is_long else data or fault.encode())
        held = known[2] if known else 0
        if not known or known[:2] != (checksum, entry.context):
            if known:
                self._remove(file)
            if data is not None:
                held = self._add(entry, scan.pieces(file) if is_long else [data])
            elif fault:
                held = self._report([Problem(file, 1, fault)])
        row = (file, entry.area, entry.stamp if settled else None, checksum, entry.context, held)
        db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", row)
        return settled

    def _add(self, entry: Entry, pieces: Iterable[bytes]) -> bool:
        """Returns whether the file holds a record or a problem."""
        held, lines = False, 0
        for piece in pieces:
            records, problems, turns, overlay = self._parser.parse(entry.file, entry.area, piece)
            if lines and not records:  # A conversation with a damaged turn is left out whole.
                self._remove(entry.file)
                return self._report([each._replace(line=each.line + lines) for each in problems])
            if overlay:
                self._tables.add_overlay(entry.file, overlay)
            for record in () if lines else records:
                self._tables.add(record)
            if turns:
                self._tables.add_turns(entry.file, turns)
            held = self._report(problems) or bool(records)
            if not records:
                break
            lines += piece.count(b"\n")
        return held

    def _report(self, problems: Sequence[Problem]) -> bool:
        self._db.executemany("INSERT INTO problems VALUES (?, ?, ?, 0)", problems)
        return bool(problems)

    def follow_renames(self, *, files_changed: bool) -> None:
        from teamlore.store import renames

        for file in renames.follow(self._db, self._place.root, files_changed=files_changed):
            query = "UPDATE files SET checksum = NULL WHERE file = ? RETURNING context"
            for (context,) in self._db.execute(query, (file,)).fetchall():
                self.update(Entry(file, EXISTING, scan.stamp(self._place.path(file)) or 0, context))

    def _remove(self, file: str) -> None:
        self._db.execute("DELETE FROM problems WHERE file = ?", (file,))
        self._tables.remove(file)
        self._tables.forget_version(file)

    def _read(self, entry: Entry) -> tuple[bytes | None, str, bool]:
        """The file's bytes or why there are none, and whether it has settled."""
        path = os.path.join(self._place.root, entry.file)
        if entry.area != EXISTING:
            return scan.read(path, None if entry.area == _SESSIONS else RECORD_BYTES)
        # A link to a guide or an ADR repeats a file that is read in its own right, or leads outside.
        if not files.inside(self._place.root, path):
            return None, "", True
        data, fault, settled = scan.read(path, _LARGEST_EXISTING)
        return data, "" if fault in (scan.NOT_PLAIN, scan.MISNAMED) else fault, settled
