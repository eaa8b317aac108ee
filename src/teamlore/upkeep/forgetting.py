"""A forgotten conversation takes with it all that was drafted from it, and no backup brings that back."""

from itertools import product

from teamlore.conversations import storage, typed
from teamlore.records.record import Record
from teamlore.store import files, private
from teamlore.store.place import PRIVATE_FOLDERS
from teamlore.store.store import Store
from teamlore.upkeep.inventory import files_in, read_record

_DERIVED_KINDS = ("decision", "handoff", "digest", "note")


def forget_conversation(store: Store, conversation: Record) -> None:
    """The host's own transcript is not touched. A deleted digest's other members get a new one at the next tidy."""
    bases = private.folders(store.place)
    with store.place.lock():
        for base, kind in product(bases, _DERIVED_KINDS):
            for file, _ in files_in(store, base, PRIVATE_FOLDERS[kind]):
                data = files.read(file) or b""
                if is_drawn(conversation.id, conversation.session, kind, read_record(data, file, kind), data):
                    files.discard(file)
    typed.forget(store.place, conversation.session)
    with storage.opened(store.place, conversation.id, conversation.author) as opened:
        opened.forget(conversation.file)
    # A database keeps deleted words in its free pages.
    store.discard_caches()


def is_drawn(conversation: str, session: str, kind: str, record: Record | None, data: bytes) -> bool:
    """Whether a private file was made out of the conversation with this id. `record` is None if it is damaged."""
    if kind == "note":
        # Any other note of that session was saved on purpose, so it stays.
        return bool(record and record.extra.get("conversation") == conversation)
    return conversation.encode() in data or bool(record and session and record.session == session)
