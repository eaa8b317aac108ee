"""What the loop does to git. Files are named from the top of the work tree. Nothing here pushes or cleans."""

import glob
import os
import re
import tempfile
import time
from collections.abc import Collection, Container, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.store import scan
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
# Git's housekeeping would be ended with the hooks, so it is left to the person's next commit.
_COMMIT = ("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "--cleanup=whitespace")


class Size(NamedTuple):
    """How much a commit changes one file."""

    file: str
    earlier: str  # Its name before.
    added: int
    removed: int


class Status(NamedTuple):
    changed: dict[str, str]  # Each file that differs from HEAD, with git's two letters for how.
    ignored: list[str]
    has_staged: bool

    @property
    def untracked(self) -> list[str]:
        return [file for file, how in self.changed.items() if how == "??"]

    def among(self, files: Container[str]) -> dict[str, str]:
        return {file: how for file, how in self.changed.items() if file in files}


class Checkout:
    def __init__(self, top: str, root: str, identity: Mapping[str, str]) -> None:
        self.top, self.root, self.identity = top, root, identity  # `root` holds the store.
        self._status: Status | None = None
        self._index_seen: int | None = None
        self._commit_settings: tuple[int | None, str] = (0, "")  # With the stamp of the clone's configuration.

    @classmethod
    def around(cls, root: str) -> "Checkout":
        top = git.top_level(root)
        if not top:
            raise LoreError(f"{root} is not in a git repository, and `run` commits each task. Run `git init` first.")
        unknown = [role for role in ("AUTHOR", "COMMITTER") if not git.run(top, "var", f"GIT_{role}_IDENT")]
        return cls(top, root, {f"GIT_{role}_{part}": value for role in unknown for part, value in _NOBODY.items()})

    def from_root(self, file: str) -> str:
        """Git's name for a file, as the store spells it. They differ when the store is in a subfolder."""
        return _relative(file, self.top, self.root)

    def from_top(self, file: str) -> str:
        return _relative(file, self.root, self.top)

    def is_record(self, file: str) -> bool:
        return self.from_root(file).startswith(".lore/")

    @property
    def env(self) -> dict[str, str]:
        return {**os.environ, **self.identity}

    def git(self, *args: str, stdin: bytes = b"", index: str = "") -> str:
        """For a command that may change something."""
        self.look_again()
        return self._required(*args, stdin=stdin, index=index).strip()

    def _required(self, *args: str, stdin: bytes = b"", index: str = "") -> str:
        if not os.path.lexists(os.path.join(self.top, ".git")):  # Git would turn to some repository above it.
            raise LoreError(f"The worktree at {self.top} was removed or damaged. Run the command again.")
        done = git.call(self.top, *args, feed=stdin, env=self.env, index=index)
        if done.code:
            said = one_line(done.errors or done.output.decode(errors="replace"), 600).rstrip(".")
            raise LoreError(f"Git failed in {self.top}: {said}. Mend that, and run the command again.")
        return os.fsdecode(done.output)

    def manages(self, *args: str) -> bool:
        """For a change that git may well refuse."""
        with suppress(LoreError):
            self.git(*args)
            return True
        return False

    def ask(self, *args: str) -> str:
        """Git's answer, or nothing when it says no."""
        return os.fsdecode(git.run(self.top, *args) or b"").strip()

    def committed(self, file: str) -> bytes | None:
        """What HEAD has for a file that is named from the store's root."""
        return git.run(self.top, "cat-file", "blob", f"HEAD:{self.from_top(file)}")

    def start(self) -> str:
        """The commit of HEAD. A repository that has none gets an empty one, on no branch."""
        return self.tip() or self.git("commit-tree", "-m", "Start", self.git("mktree"))

    def tip(self, branch: str = "") -> str:
        """The commit of a branch, or of HEAD. One that has moved of late has a file to itself, which spares git."""
        name = branch or git.branch(self.top)
        with suppress(OSError):
            commit = git.line(
                os.path.join(git.common_dir(self.top), "refs", "heads", name) if name else self.own("HEAD")
            )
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

    def may_refuse(self) -> bool:
        """Whether a commit would run a hook or a signing program."""
        common = git.common_dir(self.top)
        if self._commit_settings[0] != (stamp := scan.stamp(os.path.join(common, "config"))):
            self._commit_settings = (
                stamp,
                self.ask("config", "--get-regexp", r"^(core\.hookspath|commit\.gpgsign|hook\.)"),
            )
        hooks = glob.glob("*", root_dir=os.path.join(common, "hooks"))
        return bool(self._commit_settings[1]) or not all(name.endswith(".sample") for name in hooks)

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
            listed = self._required("status", "--porcelain", "-z", *options).split("\0")
            entries = [(entry[3:], entry[:2]) for entry in listed if entry]
            self._status = Status(
                changed={file: how for file, how in entries if how != "!!"},
                ignored=[file for file, how in entries if how == "!!"],
                has_staged=any(how not in _NOT_STAGED for _, how in entries),
            )
        return self._status

    def records(self) -> dict[str, str]:
        """The store's files that are not as HEAD has them, named from its root. Git may ignore the whole store."""
        status, lore = self.status(), self.from_top(".lore") + "/"
        changed = {name: how for file, how in status.changed.items() if in_store(name := self.from_root(file))}
        ignored = (each for each in status.ignored if not each.startswith(f"{lore}local/"))
        if any(each.startswith(lore) or lore.startswith(each) for each in ignored):
            changed |= self.ignored_among(store_files(self.root))
        return changed

    def ignored_among(self, files: Iterable[str]) -> dict[str, str]:
        ignored = set(self.status().ignored)
        folders = tuple(each for each in ignored if each.endswith("/"))
        hidden = (file for file in files if self.from_top(file) in ignored or self.from_top(file).startswith(folders))
        return {file: "??" for file in hidden if os.path.lexists(os.path.join(self.root, file))}

    def uncover(self) -> None:
        """Git can be told to overlook the changes to a file, which takes a write to the index."""
        if self.is_index_trusted:
            return
        marked = [
            entry[2:] for entry in git.names(self.top, "ls-files", "-z", "-v") if entry[0] == "S" or entry[0].islower()
        ]
        if hidden := [file for file in marked if os.path.lexists(os.path.join(self.top, file))]:
            for option in ("--no-assume-unchanged", "--no-skip-worktree"):
                self.git("update-index", option, "-z", "--stdin", stdin=listed(hidden))
        self.trust_index()

    @property
    def is_index_trusted(self) -> bool:
        return scan.stamp(self.own("index")) == self._index_seen

    def trust_index(self) -> None:
        self._index_seen = scan.stamp(self.own("index"))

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
        """Put HEAD, the branch and the index back at `base`, detached if no branch is named. No file changes."""
        if (what := self.unfinished()) in ("rebase", "cherry-pick", "revert"):
            self.ask(what, "--quit")
        if git.branch(self.top) != branch:
            self.git("update-ref", "--no-deref", "HEAD", base)
            if branch:
                self.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        self.git("reset", "-q", base, "--")

    def drop_stale_locks(self, branch: str, before: float = float("inf")) -> None:
        """A git command that is killed leaves its lock. One that is alive lets go of it in a moment."""
        self.look_again()
        ref = os.path.join(git.common_dir(self.top), "refs", "heads", branch)
        deadline = time.monotonic() + _LOCK_SECONDS
        for lock in (self.own("index.lock"), self.own("HEAD.lock"), f"{ref}.lock"):
            while os.path.exists(lock) and time.monotonic() < deadline:
                time.sleep(0.02)
            with suppress(OSError):
                if os.path.getmtime(lock) <= before:
                    os.remove(lock)

    def commit(self, files: Iterable[str], message: str, seconds: float) -> processes.Ran:
        """Commit as the user would, hooks included. The index must match HEAD."""
        self._stage(files)
        command = (*_COMMIT, "-F", "-")
        return git.supervise(self.top, *command, env=self.env, feed=message.encode(), seconds=seconds, merge=True)

    def seal(self, files: Collection[str], message: str = "") -> None:
        """Commit these files without hooks. With no message, they join the commit that was just made."""
        before = self.status()
        self._stage(files)
        how = ("-F", "-") if message else ("--amend", "--no-edit")
        self.git("-c", f"core.hooksPath={os.devnull}", *_COMMIT, *how, stdin=message.encode())
        if not before.has_staged:  # Nothing else has changed, so git need not be asked again.
            self._status = before._replace(
                changed={file: how for file, how in before.changed.items() if file not in files}
            )

    def sizes(self, commit: str) -> list[Size]:
        shown = self._required("show", "--format=", "--numstat", "-z", commit)
        found = re.findall(r"(\d*)-?\t(\d*)-?\t(?:\0([^\0]+)\0)?([^\0]+)\0", shown)
        return [Size(file, earlier or file, int(added or 0), int(gone or 0)) for added, gone, earlier, file in found]

    def snapshot(self, files: Iterable[str], message: str, *parents: str) -> str:
        """A commit on no branch: its first parent, with these files as they are now."""
        with tempfile.TemporaryDirectory() as folder:
            index = os.path.join(folder, "index")
            self.git("read-tree", parents[0], index=index)
            self._stage(files, index)
            tree = self.git("write-tree", index=index)
        options = [word for parent in parents if parent for word in ("-p", parent)]
        return self.git("commit-tree", tree, *options, stdin=message.encode())

    def keep(self, branch: str, base: str, files: Iterable[str], message: str) -> None:
        """Save these files as a commit on `branch`. What the branch held before stays in its history."""
        self.git("update-ref", f"refs/heads/{branch}", self.snapshot(files, message, base, self.tip(branch)))

    def apply(self, commit: str) -> list[str]:
        """Make a commit's changes, uncommitted. Returns the files where they conflict, which stay as HEAD has them."""
        conflicts = []
        if not self.manages("-c", "rerere.enabled=false", "cherry-pick", "-n", "-m", "1", commit):
            conflicts = git.names(self.top, "diff", "-z", "--name-only", "--diff-filter=U")
            conflicts = conflicts or git.names(self.top, "diff", "-z", "--name-only", f"{commit}^", commit)
        self.follow_submodules()
        self.git("reset", "-q")
        if conflicts:
            self.revert(self.status().among(conflicts))
        return conflicts

    def follow_submodules(self) -> None:
        """Put each at the commit that the index names. Its source is the person's copy, which is a folder."""
        if os.path.isfile(os.path.join(self.top, ".gitmodules")):
            self.git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--recursive", "--checkout")

    def revert(self, changed: Mapping[str, str]) -> None:
        """Make these files, from `status`, as HEAD has them. The index must match HEAD."""
        if changed:
            self.look_again()
        for file in (file for file, how in changed.items() if how == "??"):
            with suppress(OSError):
                os.remove(os.path.join(self.top, file))
                os.removedirs(os.path.dirname(os.path.join(self.top, file)))
        if tracked := [file for file, how in changed.items() if how != "??"]:
            self.git("checkout-index", "-f", "-z", "--stdin", stdin=listed(tracked))

    def revert_records(self, only: Container[str] | None = None) -> None:
        self.revert({self.from_top(file): how for file, how in self.records().items() if only is None or file in only})

    def on_files(self, files: Collection[str], *command: str) -> None:
        """Run a command that takes paths on just these, however many they are and whatever their names hold."""
        if files:
            self.git(
                "--literal-pathspecs", *command, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listed(files)
            )

    def _stage(self, files: Iterable[str], index: str = "") -> None:
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed(files), index=index)


def in_store(file: str) -> bool:
    return file.startswith(".lore/") and not file.startswith(".lore/local/")


def store_files(root: str) -> list[str]:
    found, lore = [], os.path.join(root, ".lore")
    for folder, inner, names in os.walk(lore):
        if folder == lore:
            inner[:] = [name for name in inner if name != "local"]
        found += [_relative(name, folder, root) for name in names]
    return found


def _relative(file: str, start: str, other: str) -> str:
    return file if start == other else os.path.relpath(os.path.join(start, file), other).replace(os.sep, "/")


def listed(files: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(file) + b"\0" for file in files)
