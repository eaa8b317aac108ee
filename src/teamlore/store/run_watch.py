"""While a run watches a store, note what is written to it from outside that run.

The loop undoes what its agent does to tasks, decisions and settings. This is how it tells that from a person who
answers or accepts in another terminal meanwhile: by where the process comes from, and not by what it says it is.
"""

import hashlib
import json
import os
import shutil
import sys
from contextlib import suppress

from teamlore.store import files

MARK = "TEAMLORE_RUN"  # In the environment of a run's agent.
SIGN = os.path.join(".lore", "local", "watched")


def watch(root: str, journal: str) -> None:
    files.replace_disposable(os.path.join(root, SIGN), json.dumps([os.getpid(), journal]).encode())


def stop(root: str) -> None:
    with suppress(OSError):
        os.remove(os.path.join(root, SIGN))


def note(root: str, file: str, data: bytes | None) -> None:
    """`file` now holds `data`, or is gone. The caller holds the store's lock."""
    with suppress(OSError, ValueError, TypeError):
        pid, journal = json.loads(files.read(os.path.join(root, SIGN)) or b"")
        if os.path.isdir(os.path.dirname(journal)) and not _comes_from(pid):
            entry = json.dumps([file, None if data is None else data.decode("latin-1")]).encode()
            files.replace_disposable(os.path.join(journal, hashlib.sha256(os.fsencode(file)).hexdigest()), entry)


def is_inside(root: str) -> bool:
    """Whether a run that watches this store started our process, however indirectly."""
    with suppress(OSError, ValueError, TypeError):
        return _comes_from(json.loads(files.read(os.path.join(root, SIGN)) or b"")[0])
    return False


def written(journal: str) -> dict[str, bytes | None]:
    """The last version of each file that was written from outside."""
    found = {}
    for name in os.listdir(journal) if os.path.isdir(journal) else ():
        with suppress(OSError, ValueError):
            file, data = json.loads(files.read(os.path.join(journal, name)) or b"")
            found[file] = None if data is None else data.encode("latin-1")
    return found


def forget(journal: str) -> None:
    shutil.rmtree(journal, ignore_errors=True)


def _comes_from(pid: int) -> bool:
    if MARK in os.environ or pid == os.getpid():
        return True
    if sys.platform != "win32":
        from teamlore.system import process_tree

        return any(each.pid == os.getpid() for each in process_tree.members(MARK, [pid], []))
    return False
