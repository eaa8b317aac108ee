"""A forgotten conversation takes with it all that upkeep made from it or put away."""

from teamlore.records.record import Record
from teamlore.store import files, private
from teamlore.store.place import PRIVATE_FOLDERS
from teamlore.store.store import Store
from teamlore.upkeep.inventory import files_in, read_record


def erase(store: Store, conversation: Record) -> None:
    """A deleted digest's other members get a new one at the next tidy."""
    folder = private.find(store.place)
    for kind, name in PRIVATE_FOLDERS.items():
        for file, archived in files_in(store, folder, name) if folder and kind != "session" else ():
            if _is_drawn(conversation, files.read(file) or b"", file, kind, archived):
                files.discard(file)


def _is_drawn(conversation: Record, data: bytes, file: str, kind: str, archived: bool) -> bool:
    named = conversation.id.encode() in data
    if kind == "digest":
        return named
    record = read_record(data, file, kind)
    if record and record.extra.get("conversation") == conversation.id:
        return True
    # A note of that session was saved on purpose, so it stays.
    of_session = bool(record and record.session and record.session == conversation.session)
    return archived and kind != "note" and (named or of_session)
