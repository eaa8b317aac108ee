"""What the loop does to git. Files are named from the top of the work tree. Nothing here pushes or cleans."""

import os
import re
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.system import changes, git, processes
from teamlore.tasks.task_views import TRAILER
from teamlore.text.plain import one_line

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_NOBODY = {"NAME": "teamlore", "EMAIL": "teamlore@localhost"}
_NOT_STAGED = ("??", "!!", " M", " D", " T")
_LOCK_SECONDS = 2.0


class Status(NamedTuple):
    changed: dict[str, str]  # Each file that differs from HEAD, with git's two letters for how.
    ignored: list[str]
    has_staged: bool

    @property
    def untracked(self) -> list[str]:
        return [file for file, how in self.changed.items() if how == "??"]


class Checkout:
    def __init__(self, top: str, identity: Mapping[str, str]) -> None:
        self.top, self.identity = top, identity
        self._status: Status | None = None

    @classmethod
    def around(cls, root: str) -> "Checkout":
        top = git.top_level(root)
        if not top:
            raise LoreError(f"{root} is not in a git repository, and `run` commits each task. Run `git init` first.")
        unknown = [role for role in ("AUTHOR", "COMMITTER") if not git.run(top, "var", f"GIT_{role}_IDENT")]
        return cls(top, {f"GIT_{role}_{part}": value for role in unknown for part, value in _NOBODY.items()})

    @property
    def env(self) -> dict[str, str]:
        return {**os.environ, **self.identity}

    def git(self, *args: str, stdin: bytes = b"", index: str = "") -> bytes:
        """For a command that may change something."""
        self.look_again()
        return self._required(*args, stdin=stdin, index=index)

    def _required(self, *args: str, stdin: bytes = b"", index: str = "") -> bytes:
        done = git.call(self.top, *args, feed=stdin, env=self.env, index=index)
        if done.code:
            said = one_line(done.errors or done.output.decode(errors="replace"), 600).rstrip(".")
            raise LoreError(f"Git failed in {self.top}: {said}. Mend that, and run the command again.")
        return done.output

    def ask(self, *args: str) -> str:
        """Git's answer, or nothing when it says no."""
        return os.fsdecode(git.run(self.top, *args) or b"").strip()

    def tip(self, branch: str = "") -> str:
        """The commit of a branch, or of HEAD. One that has moved of late has a file to itself, which spares git."""
        name = branch or git.branch(self.top)
        with suppress(OSError):
            commit = git.line(os.path.join(git.common_dir(self.top), "refs", "heads", name)) if name else ""
            if re.fullmatch("[0-9a-f]{40,64}", commit):
                return commit
        return self.ask("rev-parse", "-q", "--verify", f"refs/heads/{branch}" if branch else "HEAD")

    def branch_name(self, name: str) -> str:
        """Git can have no branch `teamlore/…` beside one that is called `teamlore`."""
        return f"teamlore-{name}" if self.tip("teamlore") else f"teamlore/{name}"

    def tried(self, task: str) -> str:
        return self.branch_name(f"tried/{task}")

    def has_hook(self, name: str) -> bool:
        return os.path.isfile(os.path.join(self.top, self.ask("rev-parse", "--git-path", f"hooks/{name}")))

    def holds(self, commit: str, earlier: str) -> bool:
        """Whether `earlier` is in the history of `commit`."""
        return earlier in ("", commit) or git.run(self.top, "merge-base", "--is-ancestor", earlier, commit) is not None

    def own(self, name: str) -> str:
        return os.path.join(git.git_dir(self.top), name)

    def unfinished(self) -> str:
        return next((what for name, what in _UNFINISHED.items() if os.path.exists(self.own(name))), "")

    def status(self) -> Status:
        """Git is asked once, until `look_again` is called."""
        if not self._status:
            options = ("-uall", "--ignored=matching", "--ignore-submodules=dirty", "--no-renames")
            listed = self._required("status", "--porcelain", "-z", *options).split(b"\0")
            entries = [(os.fsdecode(entry[3:]), entry[:2].decode()) for entry in listed if entry]
            self._status = Status(
                changed={file: how for file, how in entries if how != "!!"},
                ignored=[file for file, how in entries if how == "!!"],
                has_staged=any(how not in _NOT_STAGED for _, how in entries),
            )
        return self._status

    def look_again(self) -> None:
        """Call this whenever something other than this class may have changed a file."""
        self._status = None
        changes.note()  # The store must look again too.

    def is_at(self, branch: str, base: str) -> bool:
        """Whether `return_to` would have nothing to do."""
        is_on_base = git.branch(self.top) == branch and self.tip() == base
        return is_on_base and not self.unfinished() and not self.status().has_staged

    def task_of(self, commit: str, file: str = "") -> str:
        """The task that `commit` was made for or, given a file, that last changed it."""
        shape = f"--format=%(trailers:key={TRAILER},valueonly)"
        return commit and self.ask("log", "-1", shape, commit, "--", *([f":(literal){file}"] if file else []))

    def return_to(self, branch: str, base: str) -> None:
        """Put HEAD, the branch and the index back at `base`. No file in the work tree changes."""
        if (what := self.unfinished()) in ("rebase", "cherry-pick", "revert"):
            self.ask(what, "--quit")
        if git.branch(self.top) != branch:
            self.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        if base:
            self.git("reset", "-q", base, "--")
        else:
            self.git("update-ref", "-d", f"refs/heads/{branch}")
            self.git("read-tree", "--empty")

    def drop_stale_locks(self, branch: str, before: float) -> None:
        """A git command that is killed leaves its lock. One that is alive lets go of it in a moment."""
        ref = os.path.join(git.common_dir(self.top), "refs", "heads", branch)
        deadline = time.monotonic() + _LOCK_SECONDS
        for lock in (self.own("index.lock"), self.own("HEAD.lock"), f"{ref}.lock"):
            while os.path.exists(lock) and time.monotonic() < deadline:
                time.sleep(0.02)
            with suppress(OSError):
                if os.stat(lock).st_mtime <= before:
                    os.remove(lock)

    def commit(self, files: Iterable[str], message: str, seconds: float) -> processes.Ran:
        """Commit as the user would, hooks included. The index must match HEAD."""
        self._stage(files)
        command = ("commit", "-q", "--allow-empty", "--cleanup=whitespace", "-F", "-")
        return git.supervise(self.top, *command, env=self.env, feed=message.encode(), seconds=seconds, merge=True)

    def amend(self, files: Iterable[str]) -> None:
        """Add these files to the commit that was just made. Its hooks have had their say."""
        self._stage(files)
        same_message = ("--allow-empty", "--no-edit", "--cleanup=whitespace")
        self.git("-c", f"core.hooksPath={os.devnull}", "commit", "-q", "--amend", *same_message)

    def keep(self, branch: str, base: str, files: Iterable[str], message: str) -> None:
        """Save these files as a commit on `branch`. What the branch held before stays in its history."""
        with tempfile.TemporaryDirectory() as folder:
            index = os.path.join(folder, "index")
            self.git("read-tree", base or "--empty", index=index)
            self._stage(files, index)
            tree = self.git("write-tree", index=index).decode().strip()
        parents = [word for parent in (base, self.tip(branch)) if parent for word in ("-p", parent)]
        commit = self.git("commit-tree", tree, *parents, stdin=message.encode()).decode().strip()
        self.git("update-ref", f"refs/heads/{branch}", commit)

    def bring_back(self, branch: str) -> bool:
        """Apply the work kept on `branch`, if all of it still fits."""
        ref = f"refs/heads/{branch}"
        try:
            patch = self.git("diff-tree", "-p", "--binary", "--root", "--no-commit-id", *self._span(ref))
            self.git("apply", "--whitespace=nowarn", stdin=patch)
        except LoreError:
            return False
        return True

    def revert(self, changed: Mapping[str, str]) -> None:
        """Make these files, from `status`, as HEAD has them. The index must match HEAD."""
        self.look_again()
        for file in (file for file, how in changed.items() if how == "??"):
            with suppress(OSError):
                os.remove(os.path.join(self.top, file))
                os.removedirs(os.path.dirname(os.path.join(self.top, file)))
        if tracked := [file for file, how in changed.items() if how != "??"]:
            self.git("checkout-index", "-f", "-z", "--stdin", stdin=_listed(tracked))

    def _span(self, ref: str) -> list[str]:
        return [f"{ref}^", ref] if self.ask("rev-parse", "-q", "--verify", f"{ref}^") else [ref]

    def _stage(self, files: Iterable[str], index: str = "") -> None:
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_listed(files), index=index)


def _listed(files: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(file) + b"\0" for file in files)
