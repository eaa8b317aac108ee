"""OpenCode's past sessions."""

import os
from collections.abc import Iterator

from teamlore.hosts.history import Belongs, Past
from teamlore.hosts.opencode import database


def sessions(belongs: Belongs, root: str) -> Iterator[Past]:
    if not os.path.exists(database.path()):
        return
    with database.opened() as db:
        found = db.execute("SELECT id, directory FROM session ORDER BY time_created").fetchall()
    yield from (Past(session, "") for session, folder in found if belongs(str(folder)))
