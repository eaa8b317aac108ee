"""Take back a verdict: at once, by putting back every file that it changed, or later, by reopening the record."""

import os
from collections.abc import Sequence
from contextlib import ExitStack

from teamlore.errors import LoreError
from teamlore.memory import inputs
from teamlore.memory.unchanged import require_as_shown
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.store import files, private, worktrees, writes
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system.changes import Journal
from teamlore.tasks import task_states, task_views
from teamlore.text.plain import one_line

_UNSETTLED = {"decision": "proposed", "question": "open", "note": "active"}
_OTHER_LOCK_SECONDS = 3


def undo(store: Store, journal: Journal, left: Sequence[Record]) -> None:
    """All of it or none. `left` are the records that it was about, as it left them."""
    inputs.require_person(store, "inbox", "")
    places = [store.place, *(Place(each.root) for each in worktrees.others(store.place, None))]
    owners = {path: _owner(places, path) for path in journal}
    with task_states.locks(store), ExitStack() as locks:
        for place in set(filter(None, owners.values())) - {store.place}:
            locks.enter_context(place.lock(_OTHER_LOCK_SECONDS))
        _require_untouched(store, journal, left)
        with ExitStack() as on_failure:
            # A draft that comes back beside the rule that it became would be cleared away, so new files go first.
            for path, (before, after) in sorted(journal.items(), key=lambda each: each[1][0] is not None):
                if after is None:
                    store.read(lambda _: None)
                _write(store, owners[path], path, before, after)
                on_failure.callback(_write, store, owners[path], path, after, before)
            on_failure.pop_all()
    if any(record.kind == "task" for record in left):
        task_views.write_progress(store)


def can_reopen(record: Record) -> bool:
    """A rule that was once in force comes back by being accepted."""
    return record.status == "rejected" and record.kind in _UNSETTLED and not record.accepted


def reopen(store: Store, as_shown: Record) -> Record:
    """A rejected proposal waits for a verdict again, and a dismissed question for its answer."""
    inputs.require_person(store, "inbox", "")
    if not can_reopen(as_shown):
        raise LoreError(f"{as_shown.id} is {as_shown.status}, so there is nothing to reopen.")
    header = {"status": _UNSETTLED[as_shown.kind], "rejected": None}
    with store.place.lock():
        require_as_shown(store, as_shown)
        return writes.update(store, as_shown, lambda text, _: record_format.change(text, header))


def _require_untouched(store: Store, journal: Journal, left: Sequence[Record]) -> None:
    # A standing can change while the file does not, as when an agent takes a task or a run lands.
    found = {each.id: each for each in store.read(lambda index: index.with_ids(each.id for each in left))}
    for record in left:
        now = found.get(record.id, record)
        if (now.status, now.file) != (record.status, record.file):
            fate = f"has moved to {now.file}" if now.status == record.status else f"is now {now.status}"
            raise LoreError(f'Nothing was undone, because "{one_line(record.title, 80)}" {fate}.')
    for path, (_, after) in journal.items():
        if (held := files.read(path)) != after:
            fate = "been removed" if held is None else "changed"
            raise LoreError(f"Nothing was undone, because {store.relative(path) or path} has {fate} since.")


def _owner(places: Sequence[Place], path: str) -> Place | None:
    """The nearest checkout that holds a file. A private file has none."""
    holding = (place for place in places if files.inside(place.root, path))
    return max(holding, key=lambda place: len(place.root), default=None)


def _write(store: Store, place: Place | None, path: str, data: bytes | None, expect: bytes | None) -> None:
    if place:
        file = os.path.relpath(path, place.root).replace(os.sep, "/")
        place.write(file, data, expect=expect)
        if file.startswith(".lore/") and not file.startswith(".lore/local/"):
            worktrees.keep_copy(place, file, data)
    else:
        files.replace(path, data, expect=expect, scratch=private.writable(store.place))
