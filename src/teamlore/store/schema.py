"""The cache's tables. Nothing here is the truth: all of it can be built again from the files."""

from zlib import crc32

from teamlore.records.record import Record
from teamlore.version import __version__

# Each shelf has its own full-text table, so that thousands of notes cannot crowd out a decision.
SHELVES = ("decisions", "notes", "digests")
TURNS = "turns"

STATEMENTS = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value)",
    # `stamp` is null until the file has settled. `context` is what else its reading depends on.
    "CREATE TABLE files (file TEXT PRIMARY KEY, area, stamp, checksum, context, held) WITHOUT ROWID",
    "CREATE INDEX files_by_area ON files (area, held, stamp)",
    "CREATE TABLE problems (file, line, message, derived)",
    "CREATE INDEX problems_by_file ON problems (file)",
    # `claimed` and `flagged` are the file's own word; `status` and `attention` take the other records into
    # account. `heads` are the live records that a chain of successors ends in. `settled` is when a person signed it.
    """CREATE TABLE records (
        row INTEGER PRIMARY KEY, id TEXT COLLATE NOCASE, file, kind, type, source, title, created, task, session,
        branch, settled, scoped, pinned, muted, cued, gist, banning, key, rank, size, revisit_on, archived, heard,
        claimed, flagged, status, live, attention,
        successors DEFAULT '', heads DEFAULT '', overrides DEFAULT '', derived DEFAULT 0
    )""",
    "CREATE INDEX records_by_id ON records (id)",
    "CREATE INDEX records_by_file ON records (file)",
    "CREATE INDEX records_by_kind ON records (kind, status)",
    "CREATE INDEX records_waiting ON records (row) WHERE attention != ''",
    "CREATE INDEX records_banning ON records (row) WHERE banning",
    "CREATE INDEX records_heard ON records (row) WHERE heard",
    "CREATE INDEX records_derived ON records (row) WHERE derived",
    "CREATE INDEX records_revisited ON records (revisit_on) WHERE revisit_on != ''",
    "CREATE INDEX records_by_key ON records (key) WHERE key != ''",
    # Each version of a record that is held elsewhere, and this checkout's own while another is shown for it.
    "CREATE TABLE versions (file TEXT PRIMARY KEY, id TEXT COLLATE NOCASE, source, base, json)",
    "CREATE INDEX versions_by_id ON versions (id)",
    # The files that are held elsewhere. One that is the `same` as its `twin` in this checkout is not parsed.
    "CREATE TABLE elsewhere_files (file TEXT PRIMARY KEY, site, stamp, checksum, twin, same) WITHOUT ROWID",
    "CREATE INDEX elsewhere_files_by_site ON elsewhere_files (site)",
    "CREATE TABLE claims (id TEXT COLLATE NOCASE PRIMARY KEY)",
    "CREATE TABLE texts (row INTEGER PRIMARY KEY, json)",
    "CREATE TABLE overlays (file PRIMARY KEY, id, cues, muted, paths, summary)",
    "CREATE INDEX overlays_by_id ON overlays (id)",
    # The present id and file of an ADR or a guide that a link or an overlay still names by an earlier id.
    "CREATE TABLE renamed (old PRIMARY KEY COLLATE NOCASE, new, file)",
    "CREATE TABLE links (row, new, old)",
    "CREATE INDEX links_by_row ON links (row)",
    "CREATE TABLE scopes (row INTEGER, needle, globs, PRIMARY KEY (row, needle)) WITHOUT ROWID",
    # How many records on a shelf hold each term. The empty term counts the shelf's records.
    "CREATE TABLE counts (shelf, term, records, PRIMARY KEY (shelf, term)) WITHOUT ROWID",
    # A conversation's turns take consecutive rows, so a turn's neighbours are the rows beside it.
    "CREATE TABLE said (row INTEGER PRIMARY KEY, session, turn, role, name, at, gist, text)",
    "CREATE INDEX said_by_session ON said (session)",
    "CREATE VIRTUAL TABLE turns USING fts5 (text, speaker, day, tokenize = 'ascii')",
    *(f"CREATE VIRTUAL TABLE {shelf} USING fts5 (title, cues, options, body, tokenize = 'ascii')" for shelf in SHELVES),
)

# Another release may read the same files differently, so its cache is never trusted.
VERSION = crc32(repr((__version__, STATEMENTS, Record._fields)).encode()) >> 1


def shelf_of(kind: str) -> str:
    return f"{kind}s" if kind in ("decision", "digest") else "notes"
