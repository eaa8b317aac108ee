"""A worktree's submodules. Their repositories go when the worktree does, so work in them is kept in the person's."""

import os
from collections.abc import Callable

from teamlore.errors import LoreError
from teamlore.loop.checkout import Checkout
from teamlore.loop.run_context import is_litter
from teamlore.system import git


def check_out(home: str, top: str) -> None:
    """Fill each that is empty. The person's copy serves as the source, so no network is needed."""
    for name, path in _listed(top):
        ours, theirs = os.path.join(top, path), os.path.join(home, path)
        local = ("-c", "protocol.file.allow=always", "-c", f"submodule.{name}.url={theirs}") * _is_there(theirs)
        if not _is_there(ours):
            Checkout.around(top).git(*local, "submodule", "update", "-q", "--init", "--checkout", "--", path)
        check_out(theirs, ours)


def keep(home: str, top: str, branch: str, message: str, is_safe: Callable[[str], bool]) -> list[str]:
    """Commit the work in each, and put it on `branch` of the person's copy. Returns those where it was uncommitted."""
    uncommitted = []
    for path in (path for _, path in _listed(top) if _is_there(os.path.join(top, path))):
        inner, theirs = Checkout.around(os.path.join(top, path)), os.path.join(home, path)
        keep(theirs, inner.top, branch, message, is_safe)
        if work := [file for file in inner.status().changed if not is_litter(file)]:
            safe = [file for file in work if is_safe(os.path.join(inner.top, file))]
            inner.git("reset", "-q", inner.snapshot(safe, message, inner.tip()))
            uncommitted.append(path)
        if inner.tip() != Checkout.around(top).ask("rev-parse", "-q", "--verify", f":{path}"):
            if not _is_there(theirs):
                raise LoreError(f"{inner.top} holds work. To give it a place, run: git submodule update --init {path}")
            inner.git("push", "-q", "--no-verify", theirs, f"+HEAD:refs/heads/{branch}")
    return uncommitted


def _listed(top: str) -> list[tuple[str, str]]:
    """The name and path of each."""
    if not os.path.isfile(os.path.join(top, ".gitmodules")):
        return []
    entries = git.names(top, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    pairs = (entry.removeprefix("submodule.").split(".path\n", 1) for entry in entries)
    return [(name, path) for name, path in pairs if os.path.isdir(os.path.join(top, path))]


def _is_there(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))
