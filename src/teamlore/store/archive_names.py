"""What a record's file is called in the archive, and out of it."""

import os

from teamlore.records.record import Record
from teamlore.store.place import ARCHIVE, FOLDERS, PRIVATE_FOLDERS


def archived_name(record: Record) -> str:
    base, rest = _split(record.file, record.kind, record.source)
    return f"{base}{ARCHIVE}{base[-1]}{rest}"


def live_name(file: str, kind: str, source: str) -> str:
    """Where a file was before it was archived. A live file's name is returned as it is."""
    if ARCHIVE not in file or source not in ("store", "private") or kind == "overlay":
        return file
    base, rest = _split(file, kind, source)
    archived = base[:-1].endswith((f"/{ARCHIVE}", f"{os.sep}{ARCHIVE}"))
    return base[: -len(ARCHIVE) - 1] + rest if archived else file


def _split(file: str, kind: str, source: str) -> tuple[str, str]:
    """A file's name in two: up to its kind's folder, and from there on."""
    if source == "store":
        at = file.index(f"/{FOLDERS[kind]}/") + 1
    else:
        at = file.rindex(f"{os.sep}{PRIVATE_FOLDERS[kind]}{os.sep}") + 1
    return file[:at], file[at:]
