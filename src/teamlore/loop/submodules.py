"""A worktree's submodules. Their repositories go when the worktree does, so work in them is kept in the person's."""

import os

from teamlore.errors import LoreError
from teamlore.loop.checkout import Checkout
from teamlore.system import git


def check_out(home: str, top: str) -> None:
    """Put each at the commit that HEAD names. The person's copy serves as the source, so no network is needed."""
    for name, path in _listed(top):
        theirs = os.path.join(home, path)
        local = ("-c", "protocol.file.allow=always", "-c", f"submodule.{name}.url={theirs}")
        source = local if _is_there(theirs) else ()
        Checkout.around(top).git(*source, "submodule", "update", "-q", "--init", "--force", "--checkout", "--", path)
        check_out(theirs, os.path.join(top, path))


def uncommitted(top: str) -> list[str]:
    """Those with changes that are in no commit."""
    paths = (path for _, path in _listed(top) if _is_there(os.path.join(top, path)))
    return [path for path in paths if git.run(os.path.join(top, path), "status", "--porcelain")]


def keep(home: str, top: str, branch: str, message: str) -> list[str]:
    """Commit the work in each, and put it on `branch` of the person's copy. Returns those that have any."""
    kept = []
    for _, path in _listed(top):
        ours, theirs = os.path.join(top, path), os.path.join(home, path)
        if not _is_there(ours):
            continue
        keep(theirs, ours, branch, message)
        inner = Checkout.around(ours)
        if inner.ask("status", "--porcelain"):
            inner.git("add", "-A")
            inner.git("commit", "-q", "--no-verify", "-m", message)
        if inner.tip() != Checkout.around(top).ask("rev-parse", "-q", "--verify", f"HEAD:{path}"):
            if not _is_there(theirs):
                raise LoreError(f"{ours} holds work, and you have no copy to keep it in: git submodule update --init")
            inner.git("push", "-q", "--no-verify", theirs, f"+HEAD:refs/heads/{branch}")
            kept.append(path)
    return kept


def _listed(top: str) -> list[tuple[str, str]]:
    """The name and path of each."""
    if not os.path.isfile(os.path.join(top, ".gitmodules")):
        return []
    entries = git.names(top, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    pairs = (entry.removeprefix("submodule.").split(".path\n", 1) for entry in entries)
    return [(name, path) for name, path in pairs if os.path.isdir(os.path.join(top, path))]


def _is_there(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))
