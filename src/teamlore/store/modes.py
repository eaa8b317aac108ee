"""Private data is for its owner only: folders are 0700 and files 0600, whatever the umask.

Whether a file is private follows from where it is, so no writer has to remember.
"""

import os
import stat
import sys
from contextlib import suppress

_OTHERS = 0o077
_LOCAL = os.path.join(os.sep, ".lore", "local", "")
_IN_HOME = ("clones", "personal", "models")
CHECKOUTS = "worktrees"  # The loop's checkouts hold committed files, which keep ordinary modes.


def home() -> str:
    """The folder that holds this user's private folders."""
    if chosen := os.environ.get("TEAMLORE_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    elif sys.platform == "darwin":
        base = os.path.expanduser("~/Library/Application Support")
    else:
        base = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(base, "teamlore")


def is_private(path: str) -> bool:
    path, base = os.path.join(path, ""), os.path.join(home(), "")
    _, local, rest = path.rpartition(_LOCAL)
    if not local:
        rest = path.removeprefix(base)
        if not path.startswith(base) or rest.partition(os.sep)[0] not in ("", *_IN_HOME):
            return False
    return not rest.partition(f"{os.sep}{CHECKOUTS}{os.sep}")[2]


def allowed(path: str, mode: int) -> int:
    """As much of `mode` as a file or folder at `path` may have."""
    return mode & ~_OTHERS if is_private(path) else mode


def opener(path: str, flags: int) -> int:
    """For `open`, where it may make the file."""
    return os.open(path, flags, allowed(path, 0o666))


def make_folder(path: str) -> None:
    """As `os.makedirs`, which gives its mode to the last folder only."""
    if os.path.isdir(path):
        return
    if (parent := os.path.dirname(path)) not in ("", path) and not os.path.lexists(parent):
        make_folder(parent)
    os.makedirs(path, allowed(path, 0o777), exist_ok=True)


def make_database(path: str) -> None:
    """SQLite would let everyone read a file that it makes. Its journal and log take the mode of this one."""
    # An existing file is never opened here, since closing it would drop the locks that SQLite holds on it.
    with suppress(OSError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))


def tighten(folder: str, sign: str = "") -> None:
    """Close a folder that an earlier release left open, with all in it. Once done, this costs one stat.

    `sign` is a file whose mode tells, for a folder that was itself always closed.
    """
    if os.name == "posix" and _close(sign or folder):
        close_all(folder)


def close_all(folder: str) -> None:
    _close(folder)
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if is_private(os.path.join(parent, name))]
        for name in (*folders, *names):
            _close(os.path.join(parent, name))


def _close(path: str) -> bool:
    """Whether that changed anything. Some file systems keep no modes."""
    with suppress(OSError):
        mode = os.lstat(path).st_mode
        if mode & _OTHERS and not stat.S_ISLNK(mode):
            os.chmod(path, stat.S_IMODE(mode) & ~_OTHERS)
            return os.lstat(path).st_mode != mode
    return False
