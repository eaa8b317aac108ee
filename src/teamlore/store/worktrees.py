"""The other worktrees of this clone, found from git's own files, since hooks look too.

What is written in a linked worktree is also kept in the private folder. That copy is read only once the worktree
has gone, so that a person's decision does not go with it. Until then, every read keeps it as the worktree has it.
"""

import os
from contextlib import suppress

from teamlore.store import files, private
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.tuples import NamedTuple

SHARED_KINDS = ("decision", "question", "task")
_KEPT = "kept"


class Worktree(NamedTuple):
    root: str  # The folder that holds its `.lore`.
    branch: str


def others(place: Place, private_folder: str | None) -> list[Worktree]:
    top = git.top_level(place.root)
    if not top:
        return []
    present = git.checkouts(top)
    found = [
        Worktree(folder + place.root[len(top) :], git.branch(folder) or os.path.basename(folder))
        for folder in present.values()
        if folder != top
    ]
    if kept := _inside(os.path.join(private_folder, _KEPT)) if private_folder else []:
        # Git does not know where this worktree is, if it was moved by hand.
        alive = set(map(_identity, (*present, git.git_dir(top))))
        gone = (folder for folder in kept if os.path.basename(folder) not in alive)
        found += [Worktree(folder, git.line(os.path.join(folder, "branch"))) for folder in gone]
    return found


def keep_copy(place: Place, file: str, data: bytes | None) -> None:
    """Note what was just written to `file` in the worktree at `place`, if that is a linked one."""
    top = git.top_level(place.root)
    if not top or not os.path.isfile(os.path.join(admin := git.git_dir(top), "commondir")):
        return
    folder = os.path.join(private.writable(place), _KEPT, _identity(admin))
    if data is None:
        with suppress(OSError):
            os.remove(os.path.join(folder, file))
        return
    files.replace_disposable(os.path.join(folder, "branch"), os.fsencode(git.branch(top) or os.path.basename(top)))
    files.replace_disposable(os.path.join(folder, file), data)


def update_copies(place: Place, private_folder: str | None) -> None:
    """What is thrown away or undone in a worktree must not come back from its copy when the worktree is removed."""
    kept = _inside(os.path.join(private_folder, _KEPT)) if private_folder else []
    if not kept or not (top := git.top_level(place.root)):
        return
    roots = {_identity(admin): folder + place.root[len(top) :] for admin, folder in git.checkouts(top).items()}
    stash = os.path.join(git.common_dir(top), "logs", "refs", "stash")
    for folder in kept:
        root = roots.get(os.path.basename(folder))
        # Without its `.lore`, the worktree may be half way through its removal.
        if root and os.path.isdir(os.path.join(root, ".lore")):
            for copy in (os.path.join(at, name) for at, _, names in os.walk(f"{folder}/.lore") for name in names):
                with suppress(OSError):
                    _update_copy(copy, root + copy[len(folder) :], stash)


def _update_copy(copy: str, original: str, stash: str) -> None:
    """A copy bears its original's time. That of a missing file is empty, so that it is filled if the file returns."""
    held, changed = os.stat(copy), _modified(original)
    if changed == held.st_mtime_ns or not (changed or held.st_size) or copy.endswith(".tmp"):
        return
    if not changed and _modified(stash) >= held.st_mtime_ns:
        return  # It may only be stashed, and be brought back unseen.
    if not os.path.islink(original):
        files.replace_disposable(copy, files.read(original) or b"")
        os.utime(copy, ns=(changed, changed))


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except FileNotFoundError:
        return 0


def is_kept_copy(file: str) -> bool:
    return file.startswith(os.path.join(private.home(), "clones", "")) and f"{os.sep}{_KEPT}{os.sep}" in file


def _identity(admin: str) -> str:
    """Git uses a removed worktree's name again, but writes `commondir` only once."""
    try:
        return f"{os.path.basename(admin)}-{os.stat(os.path.join(admin, 'commondir')).st_mtime_ns:x}"
    except OSError:
        return ""


def _inside(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []
