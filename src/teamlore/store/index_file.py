"""INDEX.md: one line for each live record, for an agent that has only file tools."""

import sqlite3

from teamlore.store import files
from teamlore.store.place import Place


def write_index_file(db: sqlite3.Connection, place: Place) -> None:
    lines = db.execute(
        """SELECT '- ' || kind || iif(status = 'active', '', ' (' || status || ')') || ': ' || title
            || ' [' || id || '] ' || file || char(10)
        FROM records WHERE live AND source NOT IN ('private', 'branch') AND kind != 'digest' ORDER BY kind"""
    )
    text = "# Live records\n\nMade by teamlore from the files. Changes here are lost.\n\n"
    files.replace_disposable(place.local("INDEX.md"), (text + "".join(line for (line,) in lines)).encode())
