"""Claims on tasks across machines, with a git remote as the only coordinator.

The remote has one branch for the work, and a ref for each task that is being built. A holder keeps moving its refs, and
one that stands still for a lease may be taken over. Each clone times that itself, so clocks need not agree.
"""

import os
import platform
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from zlib import crc32

from teamlore.errors import LoreError
from teamlore.loop.checkout import Checkout
from teamlore.system import git
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask

BRANCH, _CLAIMS = "refs/heads/teamlore/shared", "refs/teamlore/claims/"
_CALL_SECONDS = 300


class Away(LoreError):
    """The remote gave no answer, or refused although nobody had been quicker."""


class Leases:
    def __init__(self, checkout: Checkout, remote: str, seconds: float) -> None:
        self.checkout = Checkout(checkout.top, checkout.root, checkout.identity)  # Another thread uses it too.
        self.remote, self.seconds = remote, seconds
        self.held: set[str] = set()  # The tasks whose claims are renewed.
        self._me = f"Claimed by {crc32(os.fsencode(platform.node() + git.common_dir(checkout.top))):08x}"
        self._refs: dict[str, str] = {}
        self._since: dict[str, float] = {}  # When each ref was first seen where it is.
        self._looked = 0.0
        self._lock = threading.RLock()

    @property
    def tip(self) -> str:
        return self._refs.get(BRANCH, "")

    def look(self) -> None:
        """Read the claims, and fetch the shared branch."""
        with self._lock:
            listed = self._call("ls-remote", "--", self.remote, BRANCH, f"{_CLAIMS}*")
            refs = {ref: commit for commit, _, ref in (line.partition("\t") for line in listed.splitlines())}
            if refs.get(BRANCH, "") not in ("", self.tip):
                only = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
                self._call("fetch", "-q", *only, "--", self.remote, BRANCH)
            self._looked = time.monotonic()
            self._since = {ref: at for ref, at in self._since.items() if refs.get(ref) == self._refs.get(ref)}
            self._since, self._refs = dict.fromkeys(refs, self._looked) | self._since, refs

    def is_free(self, task: str) -> bool:
        """At the last look it was unclaimed, lapsed, or claimed by this clone, as before a kill."""
        has_lapsed = self._looked - self._since.get(_CLAIMS + task, self._looked) >= self.seconds
        return _CLAIMS + task not in self._refs or has_lapsed or self.holds(task)

    def holds(self, task: str) -> bool:
        token = self._refs.get(_CLAIMS + task)
        return bool(token) and self.checkout.ask("log", "-1", "--format=%s", f"{token}", "--") == self._me

    def claim(self, task: str) -> bool:
        with self._lock:
            if self.is_free(task):
                self._push({_CLAIMS + task: self._token()}, "--no-verify")
            if is_ours := self.holds(task):
                self.held.add(task)
            return is_ours

    def publish(self, task: str, commit: str) -> bool:
        """Move the branch forward and give up the claim, both or neither. So a holder that was replaced cannot land."""
        with self._lock:
            if self.checkout.holds(commit, self.tip) and commit != self.tip and (self.holds(task) or self.claim(task)):
                self._push({_CLAIMS + task: "", BRANCH: commit}, "--atomic")
            return bool(self.tip) and self.checkout.holds(self.tip, commit)

    def release(self, task: str) -> None:
        with self._lock, suppress(Away):  # Then it lapses.
            self.held.discard(task)
            if self.holds(task):
                self._push({_CLAIMS + task: ""}, "--no-verify")

    @contextmanager
    def renewed(self) -> Iterator["Leases"]:
        over = threading.Event()

        def renew() -> None:
            while not over.wait(self.seconds / 4):
                with self._lock, suppress(LoreError):
                    if refs := [_CLAIMS + task for task in self.held if self.holds(task)]:
                        self._push(dict.fromkeys(refs, self._token()), "--no-verify")

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield self
        finally:
            over.set()
            for task in list(self.held):
                self.release(task)

    def _push(self, moves: Mapping[str, str], *options: str) -> None:
        """Each claim moves only from where it was last seen, and the branch only forward. A lost race is no error."""
        before = {ref: self._refs.get(ref, "") for ref in moves}
        guards = [f"--force-with-lease={ref}:{old}" for ref, old in before.items() if ref != BRANCH]
        only = ("--no-follow-tags", "--recurse-submodules=no")
        try:
            self._call("push", "-q", *only, *options, *guards, "--", self.remote, *(f"{moves[r]}:{r}" for r in moves))
        except Away:
            self.look()  # It may also have gone through, with only the answer lost.
            if all(self._refs.get(ref, "") == old for ref, old in before.items()):
                raise
        else:
            self._refs = {ref: commit for ref, commit in {**self._refs, **moves}.items() if commit}

    def _token(self) -> str:
        """A commit that has no files, and is like no other."""
        message = f"{self._me}\n\n{uuid.uuid4()}"
        return self.checkout.git("commit-tree", self.checkout.ask("mktree"), "-m", message)

    def _call(self, *args: str) -> str:
        env = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        ran = git.supervise(self.checkout.top, *args, env=env, seconds=_CALL_SECONDS)
        if ran.code:
            if args[0] != "push":
                self._since.clear()  # While the remote is away, no holder can renew.
            raise Away(f"Git could not use the remote: {one_line(mask(ran.errors), 300) or 'it gave no answer'}")
        return ran.output
