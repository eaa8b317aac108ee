"""The tasks that can never become ready, since what they wait for will never be done."""

import os
import re
import sqlite3
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from teamlore.store import files, scan
from teamlore.store.index import Index
from teamlore.store.place import ARCHIVE, FOLDERS, Place


def find(db: sqlite3.Connection, place: Place) -> dict[str, dict[str, str]]:
    """By a task's id: each name in its `after` that leads nowhere, with why, in words."""
    index = Index(db)
    query = """SELECT row FROM records JOIN texts USING (row) WHERE kind = 'task' AND live AND instr(json, '"after"')"""
    live = {task.id: task for task in index.at_rows([row for (row,) in db.execute(query)]).values()}
    found, waits = dict[str, dict[str, str]](), dict[str, dict[str, str]]()
    for task in live.values():
        for name in task.after:
            before = live.get(name) or next(iter(index.tasks_named(name)), None)
            status = before.status if before else _archived_status(place, name)
            if before and before.is_live:
                waits.setdefault(task.id, {})[before.id] = name
            elif status != "done":
                fate = "was dismissed" if status else "is no task here"
                found.setdefault(task.id, {})[name] = f"{(before and before.key) or name}, which {fate}"
    while ring := _ring(waits):
        for before_id, task_id in pairwise(ring):
            name = waits[task_id].pop(before_id)
            found.setdefault(task_id, {})[name] = f"{live[before_id].key or name}, which waits for it in turn"
    return found


def _ring(waits: dict[str, dict[str, str]]) -> list[str]:
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _archived_status(place: Place, task_id: str) -> str:
    """The archive is not in this index, and is too large to parse for one task."""
    folder = os.path.join(place.lore, ARCHIVE, FOLDERS["task"])
    for name in scan.listing(folder).names:
        if name.removesuffix(".md").endswith(task_id):
            is_dismissed = re.search(rb"(?m)^status:\W*dismissed", files.read(os.path.join(folder, name)) or b"")
            return "dismissed" if is_dismissed else "done"
    return ""
