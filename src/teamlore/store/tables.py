"""Put records into the cache's tables, and take them out."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from teamlore.hints import TYPE_CHECKING
from teamlore.records import gist
from teamlore.records.conversation import Turn
from teamlore.records.record import Record
from teamlore.store import schema
from teamlore.text import globs
from teamlore.text.limits import size
from teamlore.text.plain import one_line
from teamlore.text.terms import indexed

if TYPE_CHECKING:
    from teamlore.records.overlay import Overlay

_LONGEST_TITLE = 200
_MOST_UNSAVED_TERMS = 100_000
_MONTHS = "January February March April May June July August September October November December"


class Tables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._added = {shelf: Counter[str]() for shelf in (*schema.SHELVES, schema.TURNS)}
        # Into an empty cache, it is quicker to let FTS5 count the terms at the end.
        self._first = not db.execute("SELECT 1 FROM counts LIMIT 1").fetchone()
        self.touched: set[str] = set()  # The ids of the records that came, went or changed.

    def add(self, record: Record) -> None:
        db = self._db
        self.touched.add(record.id.lower())
        if record.is_existing or (record.kind, record.source) == ("decision", "store"):
            record = self._with_overlay(record)
        columns = {
            "id": record.id,
            "file": record.file,
            "kind": record.kind,
            "type": record.type,
            "source": record.source,
            "title": one_line(record.title, _LONGEST_TITLE),
            "created": record.created,
            "task": record.task,
            "session": record.session,
            "branch": record.branch,
            "settled": record.settled,
            "scoped": bool(record.paths),
            "pinned": record.is_pinned,
            "muted": record.is_muted,
            "cued": bool(record.cues or record.described),
            "gist": gist.key(gist.of_record(record)),
            "banning": bool(record.bans),
            "key": record.key.lower() if record.kind == "task" else "",
            "rank": record.rank,
            "size": size(record.title) + size(record.body),
            "revisit_on": record.revisit_on,
            "archived": record.archived,
            "heard": record.is_heard,
            "claimed": record.status,
            "flagged": record.attention,
            "status": record.status,
            "live": record.is_live,
            "attention": record.attention,
        }
        row = db.execute(_insertion(tuple(columns)), tuple(columns.values())).lastrowid
        db.execute("INSERT INTO texts VALUES (?, ?)", (row, json.dumps(record)))
        if record.kind == "session":
            return
        self._shelve(schema.shelf_of(record.kind), row, _searchable(record))
        links = [(record.id, old) for old in record.supersedes] + [(new, record.id) for new in record.superseded_by]
        if links:
            db.executemany("INSERT INTO links VALUES (?, ?, ?)", ((row, *link) for link in links))
        if record.paths:
            scope = ((row, globs.needle(glob), "\0".join(record.paths)) for glob in record.paths)
            db.executemany("REPLACE INTO scopes VALUES (?, ?, ?)", scope)

    def add_turns(self, file: str, turns: Sequence[Turn]) -> None:
        """Add these to the end of the conversation in `file`."""
        query = "SELECT row, (SELECT count(*) FROM said WHERE session = records.row) FROM records WHERE file = ?"
        session, earlier = self._db.execute(query, (file,)).fetchone()
        for number, turn in enumerate(turns, earlier + 1):
            key = gist.key(gist.of_turn(turn.name, turn.text))
            values = (session, number, turn.role, turn.name, turn.at, key, turn.text)
            row = self._db.execute("INSERT INTO said VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
            self._shelve(schema.TURNS, row, (indexed(turn.text), indexed(turn.name), _day(turn.at[:10])))

    def add_overlay(self, file: str, overlay: "Overlay") -> None:
        row = (file, overlay.id, json.dumps(overlay.cues), overlay.muted, json.dumps(overlay.paths), overlay.summary)
        self._db.execute("REPLACE INTO overlays VALUES (?, ?, ?, ?, ?, ?)", row)
        self._read_again(file)

    def remove(self, file: str) -> None:
        db = self._db
        if file.startswith(".lore/overlays/"):
            self._read_again(file)
            db.execute("DELETE FROM overlays WHERE file = ?", (file,))
        for row, kind, named in db.execute("SELECT row, kind, id FROM records WHERE file = ?", (file,)).fetchall():
            self.touched.add(named.lower())
            if kind == "session":
                for (said,) in db.execute("SELECT row FROM said WHERE session = ?", (row,)).fetchall():
                    self._unshelve(schema.TURNS, said)
                db.execute("DELETE FROM said WHERE session = ?", (row,))
            else:
                self._unshelve(schema.shelf_of(kind), row)
            for table in ("records", "texts", "links", "scopes"):
                db.execute(f"DELETE FROM {table} WHERE row = ?", (row,))

    def forget_version(self, file: str) -> None:
        gone = self._db.execute("DELETE FROM versions WHERE file = ? RETURNING id", (file,))
        self.touched.update(named.lower() for (named,) in gone)

    def save_counts(self) -> None:
        for shelf in self._added:
            if self._first:
                self._db.execute(f"CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab (main, {shelf}, row)")
                self._db.execute("INSERT INTO counts SELECT ?, term, doc FROM temp.vocabulary", (shelf,))
                self._db.execute(f"INSERT INTO counts SELECT ?, '', count(*) FROM {shelf}", (shelf,))
                self._db.execute("DROP TABLE temp.vocabulary")
            else:
                self._save_added(shelf)

    def _count(self, shelf: str, fields: Iterable[str], *, gone: bool = False) -> None:
        if not self._first:
            added = self._added[shelf]
            (added.subtract if gone else added.update)({"", *" ".join(fields).split()})
            if len(added) > _MOST_UNSAVED_TERMS:
                self._save_added(shelf)

    def _save_added(self, shelf: str) -> None:
        added = self._added[shelf]
        self._db.executemany(
            """INSERT INTO counts VALUES (?, ?, ?)
            ON CONFLICT (shelf, term) DO UPDATE SET records = records + excluded.records""",
            ((shelf, term, added[term]) for term in sorted(added) if added[term]),
        )
        added.clear()

    def _with_overlay(self, record: Record) -> Record:
        query = """SELECT file, cues, muted, paths, summary FROM overlays
            WHERE id = :id OR id IN (SELECT old FROM renamed WHERE new = :id) ORDER BY id = :id DESC, file"""
        overlay = self._db.execute(query, {"id": record.id}).fetchone()
        if not overlay:
            return record
        file, listed, muted, paths, summary = overlay
        cues = json.loads(listed)
        described = " , ".join(filter(None, (*cues, summary)))
        record = record.with_values(likely_paths=tuple(json.loads(paths)), described=described)
        if not record.is_existing:
            # What a rule's own file says is exported, edited and shown as its author's.
            return record
        extra = {**record.extra, "overlay": file}
        if muted:
            extra["muted"] = "yes"
        return record._replace(cues=tuple(dict.fromkeys((*record.cues, *cues))), extra=extra)

    def _read_again(self, overlay: str) -> None:
        """Mark the record under an overlay as changed."""
        self._db.execute(
            """UPDATE files SET stamp = NULL, checksum = NULL WHERE file IN (
                SELECT records.file FROM overlays JOIN records ON records.id = overlays.id WHERE overlays.file = :file
                UNION SELECT renamed.file FROM overlays JOIN renamed ON old = overlays.id WHERE overlays.file = :file
            ) AND area IN ('existing', 'store:decision')""",
            {"file": overlay},
        )

    def _shelve(self, shelf: str, row: int | None, fields: tuple[str, ...]) -> None:
        columns = "text, speaker, day" if shelf == schema.TURNS else "title, cues, options, body"
        self._db.execute(f"INSERT INTO {shelf} (rowid, {columns}) VALUES (?{', ?' * len(fields)})", (row, *fields))
        self._count(shelf, fields)

    def _unshelve(self, shelf: str, row: int) -> None:
        for fields in self._db.execute(f"SELECT * FROM {shelf} WHERE rowid = ?", (row,)).fetchall():
            self._count(shelf, fields, gone=True)
        self._db.execute(f"DELETE FROM {shelf} WHERE rowid = ?", (row,))


@cache
def _insertion(columns: tuple[str, ...]) -> str:
    return f"INSERT INTO records ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _searchable(record: Record) -> tuple[str, ...]:
    """A record's terms, field by field. A one-line note is all title, and is not counted twice."""
    title, body = record.title, record.body.removeprefix(record.title)
    if record.source == "adr":
        from teamlore.records.adr.words import own_words

        body = own_words(body)
    if len(title) > 2 * _LONGEST_TITLE:
        title, body = "", f"{title} {body}"
    where = (record.file.rpartition(".")[0], record.why) if record.is_existing else (*record.paths, record.key)
    return (
        indexed(title if record.question in title else f"{title} , {record.question}"),
        indexed(" , ".join(dict.fromkeys((*record.cues, *record.described.split(" , "))))),
        indexed(" , ".join((*(each.option for each in record.ruled_out), *record.bans))),
        indexed(" ".join((body, *where))),
    )


@cache
def _day(date: str) -> str:
    """A date as people say it in a question."""
    year, _, rest = date.partition("-")
    month, _, day = rest.partition("-")
    known = month.isdecimal() and day.isdecimal() and 1 <= int(month) <= 12
    return indexed(f"{int(day)} {_MONTHS.split()[int(month) - 1]} {year} {year}{month}{day}") if known else ""
