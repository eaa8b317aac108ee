"""A bare repository that mirrors a linked one. Nothing in it is ever checked out, so nothing in it runs."""

import os
import shutil
import stat
from collections.abc import Sequence
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.system import git
from teamlore.system.git import Done
from teamlore.text import secrets
from teamlore.text.plain import one_line

SECONDS = 120  # For one exchange with a remote, when nobody is there to press Ctrl-C.
_ACCESS = r"^(url\.|http\.|credential\.|protocol\.|ssh\.|user\.|core\.sshcommand$|core\.gitproxy$)"
_OURS = (("protocol.ext.allow", "never"), ("gc.autoDetach", "false"), ("maintenance.autoDetach", "false"))
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}


class GitFailed(LoreError):
    """The message is git's own reason."""


class Entry(NamedTuple):
    path: str
    blob: str
    size: int
    is_file: bool  # Not a symlink or a submodule.


class Heads(NamedTuple):
    default: str  # Empty when the remote has no branch, or several and no default.
    commits: dict[str, str]  # By branch.


class Mirror:
    def __init__(self, folder: str, url: str, checkout: str, *, prompts: bool = False) -> None:
        """Git reaches `url` with the settings of `checkout`. Only with `prompts` may it ask for a password."""
        self.folder, self.url, self._prompts = folder, url, prompts
        self._path = os.path.join(folder, "git")
        self._env = _environment(checkout, folder, prompts)

    def heads(self) -> Heads:
        listed = self._remote("ls-remote", "--symref", "--", self.url, "HEAD", "refs/heads/*")
        pairs = [line.split("\t", 1) for line in listed.splitlines() if "\t" in line]
        found = {name: value for value, name in pairs if value.isalnum()}
        commits = {name.removeprefix("refs/heads/"): found[name] for name in found if name.startswith("refs/heads/")}
        named = [value.removeprefix("ref: refs/heads/") for value, name in pairs if name == "HEAD"]
        at_head = [name for name in commits if commits[name] == found.get("HEAD")]
        # A bare repository's HEAD often names a branch that was never pushed.
        guesses = (*named, *at_head, "main", "master", *(commits if len(commits) == 1 else ()))
        return Heads(next((name for name in guesses if name in commits), ""), commits)

    def fetch(self, branch: str, tip: str, *, history: bool) -> str:
        """Fetch a branch that was listed at `tip`, and return its commit. A first fetch takes only that commit."""
        try:
            return self._fetch(branch, tip, shallow=not history and not os.path.isdir(self._path))
        except GitFailed:
            # A killed git leaves locks, a disk loses objects, and some transports cannot cut history short.
            self._discard()
            return self._fetch(branch, tip, shallow=False)

    def descends(self, commit: str, ancestor: str) -> bool:
        return not self._call("merge-base", "--is-ancestor", "--end-of-options", ancestor, commit).code

    def entries(self, commit: str, folder: str) -> list[Entry]:
        found = []
        for line in filter(None, self.git("ls-tree", "-r", "-l", "-z", commit, "--", folder).split(b"\0")):
            facts, _, path = line.decode("utf-8", "replace").partition("\t")
            mode, _, blob, size = facts.split()
            found.append(Entry(path, blob, int(size) if size.isdigit() else 0, mode.startswith("100")))
        return found

    def contents(self, entries: Sequence[Entry]) -> list[bytes]:
        data = self.git("cat-file", "--batch", stdin="".join(f"{each.blob}\n" for each in entries).encode())
        found, at = [], 0
        for entry in entries:
            heading = f"{entry.blob} blob {entry.size}\n".encode()
            if not data.startswith(heading, at):
                self._discard()
                raise GitFailed(f"the local mirror had lost {one_line(entry.path)}, and has been cleared")
            at += len(heading) + entry.size + 1
            found.append(data[at - entry.size - 1 : at - 1])
        return found

    def commit(self, parent: str, path: str, data: bytes, message: str) -> str:
        """A commit on `parent` that writes one file."""
        index = os.path.join(self._path, f"index-{os.urandom(4).hex()}")
        blob = self.git("hash-object", "-w", "--stdin", stdin=data).decode().strip()
        self.git("read-tree", parent, index=index)
        self.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}", index=index)
        tree = self.git("write-tree", index=index).decode().strip()
        os.remove(index)
        return self.git("commit-tree", tree, "-p", parent, stdin=message.encode()).decode().strip()

    def push(self, commit: str, branch: str) -> None:
        self._remote("push", "--quiet", "--no-follow-tags", "--", self.url, f"{commit}:refs/heads/{branch}")

    def git(self, *args: str, stdin: bytes = b"", index: str = "") -> bytes:
        done = self._call(*args, stdin=stdin, index=index)
        if done.code:
            raise GitFailed(_reason(done.errors))
        return done.output

    def _call(self, *args: str, stdin: bytes = b"", index: str = "") -> Done:
        return git.call(self.folder, f"--git-dir={self._path}", *args, feed=stdin, env=self._env, index=index)

    def _fetch(self, branch: str, tip: str, *, shallow: bool) -> str:
        if not os.path.isdir(self._path):
            self.git("init", "--quiet", "--bare", "--template=", f"--object-format=sha{256 if len(tip) == 64 else 1}")
        # The name is ours, since two of the remote's may clash on a disk that ignores case.
        ref = "refs/fetched"
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", *(["--depth=1"] if shallow else []))
        self._remote("fetch", *options, "--", self.url, f"+refs/heads/{branch}:{ref}")
        return self.git("rev-parse", "--verify", f"{ref}^{{commit}}").decode().strip()

    def _remote(self, *args: str) -> str:
        if self._prompts:
            return self.git(*args).decode("utf-8", "replace")
        # In a session of its own, SSH finds no terminal to ask on, and the time limit ends it too.
        command, lines = [f"--git-dir={self._path}", *args], list[str]()
        ran = git.supervise(self.folder, *command, env=self._env, seconds=SECONDS, on_line=lines.append)
        if ran.timed_out:
            raise TimeoutError(f"no answer within {SECONDS:g} s")
        if ran.code:
            raise GitFailed(_reason(ran.errors))
        return "\n".join(lines)

    def _discard(self) -> None:
        for folder, _, names in os.walk(self._path):
            for name in names:  # Windows will not remove git's read-only objects.
                os.chmod(os.path.join(folder, name), stat.S_IREAD | stat.S_IWRITE)
        shutil.rmtree(self._path, ignore_errors=True)


def _environment(checkout: str, folder: str, prompts: bool) -> dict[str, str]:
    env = {**os.environ, "LANGUAGE": "C"}  # `_reason` reads git's messages.
    # A work key or a mirror is often set for one clone or folder, which our own repository is outside of.
    everywhere = _access(folder, f"--git-dir={os.devnull}")
    settings = [*(pair for pair in _access(checkout) if pair not in everywhere), *_OURS]
    first = int(given) if (given := env.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    for number, (key, value) in enumerate(settings, first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return {**env, "GIT_CONFIG_COUNT": str(first + len(settings)), **({} if prompts else _NO_PROMPTS)}


def _access(folder: str, *options: str) -> list[tuple[str, str]]:
    entries = (entry.partition("\n") for entry in git.names(folder, *options, "config", "-z", "--get-regexp", _ACCESS))
    return [(key, value if has_value else "true") for key, has_value, value in entries]


def _reason(errors: str) -> str:
    """Git's first lines, which hold the cause. A remote can write there too, so they are made safe to show."""
    lines = [line for line in errors.partition("\n\n")[0].splitlines() if line and not line.startswith("hint:")]
    said = "; ".join(line.removeprefix("fatal: ").removeprefix("error: ").rstrip(".: ") for line in lines[:4])
    return one_line(secrets.mask(said), 300) or "git failed, and gave no reason"
