"""A person's word applies to the version of a record that they saw."""

from teamlore.errors import LoreError
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.store.store import Store


class Changed(LoreError):
    def __init__(self, as_shown: Record) -> None:
        super().__init__(f"{as_shown.file} has changed since you saw it. Read it again: teamlore show {as_shown.id}")


def as_text(record: Record) -> str:
    """The record as a file, but for the sessions that wait on it, which come and go without changing what it says."""
    return record_format.write(record._replace(extra={k: v for k, v in record.extra.items() if k != "waiting"}))


def require_as_shown(store: Store, as_shown: Record | None) -> None:
    """Refuse if the record is no longer as it was seen, in its text or its standing. The caller holds the lock."""
    if as_shown and as_text(as_shown) not in map(as_text, store.read(lambda index: index.with_ids([as_shown.id]))):
        raise Changed(as_shown)
