"""What teamlore asks of git. Finding the repository needs no subprocess, since hooks do it."""

import os

from teamlore.store import files


def top_level(start: str) -> str | None:
    """The nearest folder at or above `start` that holds `.git`."""
    folder = start
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return None
    return folder


def git_dir(top: str) -> str:
    """The checkout's own git folder. In a linked worktree or a submodule, `.git` only names it."""
    dot_git = os.path.join(top, ".git")
    if os.path.isdir(dot_git):
        return dot_git
    return os.path.realpath(os.path.join(top, line(dot_git).removeprefix("gitdir:").strip()))


def common_dir(top: str) -> str:
    """The git folder that all worktrees of a clone share."""
    own = git_dir(top)
    return os.path.realpath(os.path.join(own, line(os.path.join(own, "commondir"))))


def checkouts(top: str) -> dict[str, str]:
    """The folder of each worktree by its git folder, the main one first. Nothing for a clone that has only one."""
    common = common_dir(top)
    try:
        names = sorted(os.listdir(os.path.join(common, "worktrees")))
    except OSError:
        return {}
    found = {common: os.path.dirname(common)}
    for own in (os.path.join(common, "worktrees", name) for name in names):
        found[own] = os.path.dirname(os.path.realpath(os.path.join(own, line(os.path.join(own, "gitdir")))))
    # The way back must lead here too: a copy of a clone still names the worktrees of the original.
    return {
        own: folder
        for own, folder in found.items()
        if os.path.exists(os.path.join(folder, ".git")) and os.path.realpath(git_dir(folder)) == own
    }


def fetched_namespace(common: str) -> str:
    """Where a clone keeps the branches that it fetches. Nothing, if it has no remote."""
    settings = files.read(os.path.join(common, "config")) or b""
    if b"[remote " not in settings:
        return ""
    return "refs/heads" if b"bare = true" in settings and b":refs/remotes/" not in settings else "refs/remotes"


def branch(start: str) -> str:
    """The branch that is checked out, or nothing on a detached HEAD or outside a repository."""
    top = top_level(start)
    head = line(os.path.join(git_dir(top), "HEAD")) if top else ""
    if head.endswith("/.invalid"):  # A repository whose references are in a reftable.
        head = "ref: " + os.fsdecode(run(start, "symbolic-ref", "-q", "HEAD") or b"").strip()
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""


def run(folder: str, *args: str, feed: bytes = b"") -> bytes | None:
    """Git's output, or None when git is missing or says no. It never sees our own stdin or stdout."""
    import subprocess

    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *args],
            cwd=folder,
            input=feed,
            capture_output=True,
            timeout=60,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout


def names(folder: str, *args: str) -> list[str]:
    """The entries that a git command given `-z` prints."""
    return [os.fsdecode(name) for name in (run(folder, *args) or b"").split(b"\0") if name]


def is_blob(data: bytes, blob_id: str) -> bool:
    """Whether git gives these bytes that id, as they are or once it has turned their line endings."""
    import hashlib

    name = "sha256" if len(blob_id) == 64 else "sha1"
    blobs = (b"blob %d\0%b" % (len(each), each) for each in (data, data.replace(b"\r\n", b"\n")))
    return any(hashlib.new(name, blob, usedforsecurity=False).hexdigest() == blob_id for blob in blobs)


def person(folder: str) -> str:
    """The person at this checkout, as git's configuration names them."""
    pairs = (entry.partition("\n") for entry in names(folder, "config", "-z", "--get-regexp", r"^user\."))
    known = {key: value for key, _, value in pairs}
    found = (
        known.get("user.email"),
        known.get("user.name"),
        *map(os.environ.get, ("GIT_AUTHOR_EMAIL", "USER", "USERNAME")),
    )
    return next(filter(None, found), "unknown")


def line(path: str) -> str:
    return os.fsdecode(files.read(path) or b"").strip()
