"""Which record a file in a backup holds, and where that record lives."""

from contextlib import suppress

from teamlore.errors import Unreadable
from teamlore.records import conversation_file
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.store.place import ARCHIVE, FOLDERS, PRIVATE_FOLDERS
from teamlore.text.plain import decode
from teamlore.upkeep.backup.store_files import PRIVATE, SHARED

FORGOTTEN = f"{PRIVATE}/forgotten/"
_KINDS = {
    f"{top}/{folder}": kind
    for top, folders in ((SHARED, FOLDERS), (PRIVATE, PRIVATE_FOLDERS))
    for kind, folder in folders.items()
}


def live_name(name: str) -> str:
    """What a file is called when it is not in the archive."""
    top, _, rest = name.partition("/")
    return f"{top}/{rest.removeprefix(ARCHIVE + '/')}"


def kind_of(name: str) -> str:
    """The kind of record that a file of this name holds, or nothing. A forgotten one reads like a note."""
    if not name.lower().endswith((".md", ".markdown")) or name.lower().endswith("/readme.md"):
        return ""
    return "note" if name.startswith(FORGOTTEN) else _KINDS.get("/".join(live_name(name).split("/")[:2]), "")


def record_in(name: str, data: bytes) -> Record | None:
    kind, (top, _, rest) = kind_of(name), live_name(name).partition("/")
    with suppress(Unreadable):
        if kind == "session":
            return conversation_file.read(decode(data.partition(b"\n## ")[0]).text, rest)[0]
        if kind:
            # A file with no id has one made from this path.
            return record_format.read(decode(data).text, f".lore/{rest}" if top == SHARED else rest, kind)[0]
    return None
