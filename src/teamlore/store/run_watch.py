"""While a run watches a store, note what is written to it from outside that run.

The loop undoes what its agent does to tasks, decisions and settings. This is how it tells that from a person who
answers or accepts in another terminal meanwhile: by where the process comes from, and not by what it says it is.
"""

import os
import sys
from contextlib import suppress

from teamlore.hints import Any
from teamlore.store import state_files
from teamlore.text.hashes import sha256
from teamlore.tuples import NamedTuple

MARK = "TEAMLORE_RUN"  # In the environment of a run's agent.
SIGN = os.path.join(".lore", "local", "watched")


class _Watcher(NamedTuple):
    pid: int
    journal: str


def watch(root: str, journal: str) -> None:
    state_files.save_disposable(os.path.join(root, SIGN), [os.getpid(), journal])


def stop(root: str) -> None:
    with suppress(OSError):
        os.remove(os.path.join(root, SIGN))


def note(root: str, file: str, data: bytes | None) -> None:
    """`file` now holds `data`, or is gone. The caller holds the store's lock."""
    run = _watcher(root)
    if run and os.path.isdir(os.path.dirname(run.journal)) and not _comes_from(run.pid):
        entry = [file, None if data is None else data.decode("latin-1")]
        state_files.save_disposable(os.path.join(run.journal, sha256(os.fsencode(file)).hexdigest()), entry)


def is_inside(root: str) -> bool:
    """Whether a run that watches this store started our process, however indirectly."""
    run = _watcher(root)
    return run is not None and _comes_from(run.pid)


def written(journal: str) -> dict[str, bytes | None]:
    """The last version of each file that was written from outside."""
    names = os.listdir(journal) if os.path.isdir(journal) else []
    return dict(filter(None, (state_files.load(os.path.join(journal, name), _entry) for name in names)))


def forget(journal: str) -> None:
    import shutil  # Each Stop hook loads this module.

    shutil.rmtree(journal, ignore_errors=True)


def _watcher(root: str) -> _Watcher | None:
    return state_files.load(os.path.join(root, SIGN), lambda saved: _Watcher(int(saved[0]), os.fspath(saved[1])))


def _entry(saved: list[Any]) -> tuple[str, bytes | None]:
    file, text = saved
    return file, None if text is None else text.encode("latin-1")


def _comes_from(pid: int) -> bool:
    if pid == os.getpid():  # The loop itself.
        return False
    if MARK in os.environ:
        return True
    if sys.platform != "win32":
        from teamlore.system import process_tree

        with suppress(OSError, ValueError):
            return any(each.pid == os.getpid() for each in process_tree.members(MARK, [pid], []))
    return False
