"""Work out what depends on several records at once: supersession, forks, cycles and repeated ids, tasks' states."""

import os
import sqlite3

from teamlore.records.record import ELSEWHERE, RETIRED, json_path
from teamlore.records.succession import CYCLIC, FORKED, RIVAL, resolve
from teamlore.store import config, dead_ends, scan
from teamlore.store.index import Index, Where
from teamlore.store.place import ARCHIVE, FOLDERS, Place

_IN_FORCE = ("accepted", "superseded", "deprecated")
_TEAMS = ("store", "worktree", "default")  # The sources of this repository's own records.


def derive(db: sqlite3.Connection, place: Place) -> None:
    db.execute("DELETE FROM problems WHERE derived")
    db.execute(
        f"""UPDATE records SET status = claimed, attention = flagged, successors = '', heads = '', derived = 0,
            overrides = '', live = claimed NOT IN {RETIRED} AND NOT archived WHERE derived"""
    )
    _supersessions(db, place)
    _rival_answers(db)
    _tasks(db)
    _stranded_tasks(db, place)
    for (repeated,) in db.execute("SELECT id FROM records GROUP BY id HAVING count(*) > 1").fetchall():
        files = [file for (file,) in db.execute("SELECT file FROM records WHERE id = ? ORDER BY 1", (repeated,))]
        message = f"the id {repeated} is used by {' and '.join(files)}; remove the `id` line from all but one"
        _report(db, repeated, message)


def _tasks(db: sqlite3.Connection) -> None:
    """A task that someone has claimed is being done. One with an open question is blocked."""
    if db.execute("SELECT 1 FROM records WHERE kind = 'task' AND status = 'todo' LIMIT 1").fetchone():
        asked = Index(db).select(Where(kinds=("question",), statuses=("open",), live=True))
        claimed = [task for (task,) in db.execute("SELECT id FROM claims")]
        for status, ids in (("blocked", [task for each in asked for task in each.jobs if task]), ("doing", claimed)):
            db.executemany(
                "UPDATE records SET status = ?, derived = 1 WHERE id = ? AND +kind = 'task' AND +status = 'todo'",
                ((status, task) for task in ids),
            )


def _stranded_tasks(db: sqlite3.Connection, place: Place) -> None:
    for task, ends in dead_ends.find(db, place).items():
        reason = f"waits for {', and '.join(ends.values())}; accept it to go on without that, or reject it"
        db.execute(
            """UPDATE records SET attention = ?, derived = 1
            WHERE id = ? AND +status = 'todo' AND source = 'store' AND attention = '' """,
            (reason, task),
        )


def _rival_answers(db: sqlite3.Connection) -> None:
    """Two people can answer one question in two clones, and git then merges both rules."""
    question, paths, said = (f"json_extract(json, '{json_path(key)}')" for key in ("question", "paths", "said"))
    # GLOB spares most records their parsing, and is several times quicker at that than `instr`.
    rivals = db.execute(
        f"""SELECT group_concat(id, ' ') FROM records JOIN texts USING (row)
        WHERE kind = 'decision' AND status = 'accepted' AND live AND source IN {_TEAMS}
        AND json GLOB '*"question"*' AND {question} != '' AND {said} IS NULL
        GROUP BY {question}, {paths}, task HAVING count(DISTINCT lower(title)) > 1"""
    )
    for ids in [sorted(ids.split()) for (ids,) in rivals]:
        for one in ids:
            reason = f"{RIVAL} {', '.join(other for other in ids if other != one)}; reject one, or supersede both"
            db.execute("UPDATE records SET attention = ?, derived = 1 WHERE id = ? AND attention = ''", (reason, one))


def _supersessions(db: sqlite3.Connection, place: Place) -> None:
    # The `+` keeps SQLite to the index of ids. By the index of kinds, each link would scan every decision.
    links = db.execute(
        """SELECT coalesce(newer.id, links.new), coalesce(older.id, links.old),
            newer.claimed, older.claimed, newer.row = links.row, newer.source, older.source,
            newer.heard AND older.heard
        FROM links LEFT JOIN records AS newer ON newer.id = links.new AND +newer.kind = 'decision'
        LEFT JOIN renamed ON renamed.old = links.old
        LEFT JOIN records AS older ON older.id = coalesce(renamed.new, links.old) AND +older.kind = 'decision'"""
    ).fetchall()
    dangling = [(new, old) for new, old, _, older, declared_by_new, *_ in links if older is None and declared_by_new]
    _report_dangling(db, place, dangling)
    binding, overreaching, accepted = set[tuple[str, str]](), set[tuple[str, str]](), set[str]()
    for new, old, newer, older, _, new_source, old_source, both_heard in links:
        # A repository can override the company, but the company cannot reach into a repository's own decisions.
        # What a person has said replaces only their own earlier words, until they accept it.
        if both_heard or (newer in _IN_FORCE and older):
            (overreaching if new_source == "link" != old_source else binding).add((new, old))
        if both_heard or newer == "accepted":
            accepted.add(new)
        if old_source == "link" and new_source != "link":
            db.execute("UPDATE records SET overrides = overrides || ' ' || ?, derived = 1 WHERE id = ?", (old, new))
    succession = resolve(binding)
    for old, successors in succession.successors.items():
        heads = sorted(succession.heads[old] & accepted)
        db.execute(
            """UPDATE records SET status = 'superseded', live = 0, attention = '', successors = ?, heads = ?,
                derived = 1 WHERE id = ? AND claimed != 'rejected'""",
            (" ".join(sorted(successors)), " ".join(heads), old),
        )
        for head in heads if len(heads) > 1 else ():
            rivals = ", ".join(other for other in heads if other != head)
            _flag(db, head, f"{FORKED} {rivals}; reject one, or supersede both")
    for member in sorted(succession.cyclic):
        _flag(db, member, f"{CYCLIC}; reject one")
    for new, old in overreaching:
        # Ours was taken up by the company, which has since moved on. It stays in force until a person decides.
        db.execute(
            """UPDATE records SET attention = ?, derived = 1 WHERE id = ? AND status = 'accepted' AND source = 'store'
            AND EXISTS (SELECT 1 FROM versions WHERE versions.id = records.id AND versions.source = 'link')
            AND EXISTS (SELECT 1 FROM records AS new WHERE new.id = ? AND new.status = 'accepted')""",
            (f"was replaced by {new} in a linked store; reject it, or supersede {new}", old, new),
        )


def _report_dangling(db: sqlite3.Connection, place: Place, dangling: list[tuple[str, str]]) -> None:
    """The missing decision may be archived, or in a linked store that is not fetched or has withdrawn it."""
    if not dangling or config.load(place, keep=False).links_urls:
        return
    archived = scan.listing(os.path.join(place.lore, ARCHIVE, FOLDERS["decision"])).names
    put_away = {name.rpartition(".")[0].rpartition("-")[2] for name in archived}
    for new, old in dangling:
        if old not in put_away:
            _report(db, new, f"it supersedes {old}, but no decision has that id")


def _flag(db: sqlite3.Connection, record_id: str, reason: str) -> None:
    flagged = db.execute(
        f"""UPDATE records SET attention = ?, derived = 1
        WHERE id = ? AND source IN {_TEAMS} AND attention != ? AND NOT archived""",
        (reason, record_id, reason),
    )
    if flagged.rowcount:
        _report(db, record_id, f"it {reason}")


def _report(db: sqlite3.Connection, record_id: str, message: str) -> None:
    db.execute(
        f"""INSERT INTO problems SELECT file, 1, ?, 1 FROM records
        WHERE id = ? AND source NOT IN {ELSEWHERE} AND NOT archived""",
        (message, record_id),
    )
