"""Export the store's records, and import them."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, NamedTuple

from teamlore.errors import LoreError, Unreadable
from teamlore.memory import inputs, signing
from teamlore.records import kinds
from teamlore.records.body import spec
from teamlore.records.fields import BannedFiles
from teamlore.records.record import ELSEWHERE, FINISHED, Record
from teamlore.records.stamp import digest
from teamlore.store import archive, files, writes
from teamlore.store.index import Where
from teamlore.store.place import FOLDERS
from teamlore.store.private import writable
from teamlore.store.store import Store
from teamlore.tasks import plans, rank_keys, task_list
from teamlore.text import jsonc
from teamlore.text.ids import derived_id
from teamlore.text.json_output import dump
from teamlore.text.plain import decode
from teamlore.transfer import json_lines
from teamlore.transfer.plans import plan_import, prd

_RECORDS = Where(kinds=tuple(FOLDERS))
_HERE: dict[str, Any] = {"source": "store", "origin": "", "status": ""}
_DOCUMENT = "plan_document"
_WRITERS = 8

Line = tuple[str, int, Record]  # A file's name, a line's number, and what it says.


class Ready(NamedTuple):
    record: Record
    data: bytes
    document: Any  # The prd.json of a plan's note, or None.


def export(store: Store, *, private: bool = False) -> list[dict[str, Any]]:
    """Every record of this checkout, with its archive, oldest first. ADRs and guides are the user's own files."""
    sources = ("store", "private") if private else ("store",)
    records = [record for record in _own(store) if record.source in sources]
    return [_row(store, record) for record in sorted(records, key=lambda record: (record.created, record.id))]


def _row(store: Store, record: Record) -> dict[str, Any]:
    """A plan's note carries the prd.json that the plan came from, as text, so that its numbers stay numbers."""
    document = plans.document(store, name) if (name := _plan_of(record)) else None
    return json_lines.to_row(record) | ({} if document is None else {_DOCUMENT: dump(document)})


def _plan_of(record: Record) -> str:
    name = record.task.removeprefix("plan:")
    return name if record.id == plans.spec_id(name) else ""


def read_lines(store: Store, name: str, data: bytes) -> list[Line]:
    try:
        return [(name, line, _record(store, row, line)) for line, row in json_lines.objects(decode(data).text)]
    except Unreadable as error:
        raise LoreError(f"{error.at(name)}. No line was imported.") from None


def _record(store: Store, row: Mapping[str, Any], line: int) -> Record:
    try:
        return json_lines.from_row(inputs.shareable(store, row))
    except Unreadable as error:
        raise Unreadable(error.reason, line) from None


def read_rows(store: Store, given: Sequence[Mapping[str, Any]]) -> list[Line]:
    return read_lines(store, "row", "\n".join(json.dumps(row, default=str) for row in given).encode())


def stage(store: Store, incoming: Sequence[Line]) -> list[Ready]:
    """Every line is checked before any is saved. The caller holds the lock until it has saved them."""
    if not incoming:
        return []
    blank, own, ready = inputs.new_record(store, "", "", ""), _own(store), []
    held = _Held(own)
    last = max(
        (each.rank for each in (*own, *(line[2] for line in incoming)) if rank_keys.is_rank(each.rank)), default=""
    )
    for name, line, record in (store.effort.progress or (lambda items, _: items))(incoming, "Checking"):
        try:
            record, document = _without_document(record)
            if not (new := held.admit(record)):
                continue
            if new.kind == "task" and (store.actor.agent or not rank_keys.is_rank(new.rank)):
                new = new._replace(extra={**new.extra, "rank": (last := rank_keys.between(last, ""))})
            saved, data = _prepared(store, new, blank)
            ready.append(Ready(saved._replace(archived=new.archived and not store.actor.agent), data, document))
        except LoreError as error:
            raise LoreError(f"{name}:{line}: {error} No line was imported.") from None
    inputs.tell_of_unmet(store, (glob for each in ready if each.record.is_live for glob in each.record.paths))
    return ready


def save(store: Store, ready: Sequence[Ready]) -> list[Record]:
    """Importing again finishes an interrupted import."""
    if not ready:
        return []
    put_away = {}
    for record, data, document in ready:
        if document is not None and (name := _plan_of(record)):
            plans.keep_document(store, name, document)
        if record.archived:
            writes.put(store, record, data, expect=None)
            put_away[record.id] = record._replace(file=archive.put_away(store, record._replace(archived=False)))
    _put_all(store, [each for each in ready if not each.record.archived])
    live = iter(writes.indexed(store, [record for record, *_ in ready if not record.archived]))
    saved = [put_away[record.id] if record.archived else next(live) for record, *_ in ready]
    signing.mend_hints(store, tuple(old for record in saved for old in record.supersedes))
    return saved


def _put_all(store: Store, ready: Sequence[Ready]) -> None:
    """Most of a write is the wait for the disk, which can sync several files at once."""
    put = partial(writes.put, store, expect=None)
    writable(store.place)  # The private folder, which several writers would otherwise each make.
    with files.in_bulk(), ThreadPoolExecutor(_WRITERS) as pool:
        try:
            jobs = [pool.submit(copy_context().run, put, record, data) for record, data, _ in ready]
            for job in (store.effort.progress or (lambda items, _: items))(jobs, "Importing"):
                job.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _without_document(record: Record) -> tuple[Record, Any]:
    extra = dict(record.extra)
    if (text := extra.pop(_DOCUMENT, None)) is None:
        return record, None
    try:
        document = jsonc.loads(str(text))
        prd.read(document)
    except Unreadable as error:
        raise LoreError(f"`{_DOCUMENT}` is not the text of a prd.json: {error.reason}.") from None
    return record._replace(extra=extra), plan_import.masked(document)


def _own(store: Store) -> list[Record]:
    """The records whose files are here. A task's is read again, since a claim or another worktree can mask it."""
    found = store.with_conversations().with_archive().read(lambda index: index.select(_RECORDS))
    records = [each for each in found if each.is_here or each.source == "personal"]
    masked = {each.id for each in records if each.kind == "task" and each.status in ("doing", "blocked")}
    records = [writes.reread(store, each)[1] if each.id in masked else each for each in records]
    for each in (each for each in found if each.source in ELSEWHERE and each.source != "link"):
        with suppress(LoreError):
            records.append(writes.reread(store, each._replace(**_HERE, file=each.file_in_repository))[1])
    return records


class _Held:
    """What the store holds, and what has been admitted from this import so far."""

    def __init__(self, records: list[Record]) -> None:
        self._by_id = {record.id.lower(): _content(record) for record in records}
        self._said = {(_content(r), when, by) for r in records for when in (r.created, "") for by in (r.session, "")}
        self._sessions = {record.id.lower(): record.session for record in records}

    def admit(self, record: Record) -> Record | None:
        """`record` with a free id, or None when it is an exact repeat."""
        content = _content(record)
        by_content = derived_id(content, record.created, repr(record.extra), *record.cues)
        if record.session and self._sessions.setdefault(by_content, record.session) != record.session:
            by_content = derived_id(by_content, record.session)  # The same words from another session are no repeat.
        wanted = record.id or (
            derived_id(record.kind, *filter(None, [record.plan]), record.key) if record.key else by_content
        )
        if self._by_id.get(wanted.lower()) == content or (wanted == by_content and by_content in self._by_id):
            return None
        is_said = (content, record.created, record.session) in self._said
        if wanted == by_content and is_said and not (record.cues or record.extra):
            return None
        if wanted.lower() in self._by_id:
            if by_content in self._by_id:
                return None
            # Two texts claim one id. Both are kept, and a person says whether the newcomer holds.
            wanted, record = by_content, record._replace(status="proposed", accepted=None)
        self._by_id[wanted.lower()] = content
        return record._replace(id=wanted)


def _content(record: Record) -> str:
    # What doing a task adds to it does not make it another task.
    exact = " ".join(f"{record.title} {spec(record.body) if record.kind == 'task' else record.body}".split())
    return derived_id(record.kind, record.type, record.revisit_on, exact, digest(record._replace(id="", body="")))


def _prepared(store: Store, record: Record, blank: Record) -> tuple[Record, bytes]:
    record = record._replace(
        created=record.created or ("" if record.accepted else blank.created),
        author=record.author or blank.author,
        owner=record.owner or blank.owner,
        type=inputs.note_type(record.type) if record.kind == "note" else record.type,
        paths=inputs.within(record.paths),
    )
    bans = (name for name, field in kinds.BANS.items() if not isinstance(field, BannedFiles))
    tidy = inputs.valid_bans if record.accepted else inputs.bans  # A stamp covers the bans as they are spelled.
    record = record.with_values(**{name: tidy(getattr(record, name)) for name in bans})
    if record.kind == "task":
        return writes.prepare(store, _task(store, record, blank.author))
    unsigned = {"decision": "proposed", "note": "active", "digest": "active"}.get(record.kind, "open")
    if record.status == "superseded" and (store.actor.agent or not record.accepted):
        # With no stamp to show that it ever held, it must not come back as a rule or as a proposal.
        record = record._replace(status="rejected", accepted=None)
    if (store.actor.agent and record.status not in ("closed", "rejected", "deprecated")) or record.status == "proposed":
        return writes.prepare(store, record._replace(status=unsigned, accepted=None))
    # A person who imports a decision says it in their own name, as with `decide`.
    record = record._replace(status=record.status or ("accepted" if record.kind == "decision" else unsigned))
    if record.status in ("accepted", "answered") and not record.accepted:
        return _signed(store, record, blank)
    return writes.prepare(store, record)


def _signed(store: Store, record: Record, blank: Record) -> tuple[Record, bytes]:
    """The stamp covers the record as it reads back, which nearly always is as it was given."""

    def stamped(like: Record) -> tuple[Record, bytes]:
        # It was settled on its own date, and only arrives today.
        settled = min(like.created or blank.created, blank.created)
        stamp = signing.stamp_for(like, blank.author)._replace(at=settled)
        return writes.prepare(store, record._replace(accepted=stamp))

    saved, data = stamped(record)
    return stamped(saved) if saved.edited or saved.status != record.status else (saved, data)


def _task(store: Store, task: Record, person: str) -> Record:
    """A person who imports a task approves it, unless it brings commands that no person has approved."""
    status = "todo" if task.status in ("", "doing") else task.status
    if store.actor.agent or (task.checks and not task.accepted and status not in FINISHED):
        return task._replace(status="dismissed" if status == "dismissed" else "proposed", accepted=None)
    is_new_word = not task.accepted and status not in ("proposed", *FINISHED)
    return task_list.stamped(store, task, person, status) if is_new_word else task._replace(status=status)
