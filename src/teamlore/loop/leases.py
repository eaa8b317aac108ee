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

_CALL_SECONDS = 300


class Away(LoreError):
    """The remote gave no answer, or refused although nobody had been quicker."""


class Leases:
    def __init__(self, checkout: Checkout, remote: str, name: str, seconds: float) -> None:
        self.checkout, self.remote, self.seconds = checkout, remote, seconds
        self.branch, self._claims = f"refs/heads/teamlore/shared/{name}", f"refs/teamlore/claims/{name}/"
        self.held: set[str] = set()  # The tasks whose claims are renewed.
        self._me = f"Claimed by {crc32(os.fsencode(platform.node() + git.common_dir(checkout.top))):08x}"
        self._refs: dict[str, str] = {}
        self._since: dict[str, float] = {}  # When each ref was first seen where it is.
        self._looked = 0.0
        self._lock = threading.RLock()

    def look(self) -> str:
        """Read the claims, and fetch the shared branch. Returns its commit, if it has one."""
        with self._lock:
            listed = self._call("ls-remote", "--", self.remote, self.branch, f"{self._claims}*")
            refs = {ref: commit for commit, _, ref in (line.partition("\t") for line in listed.splitlines())}
            if refs.get(self.branch, "") not in ("", self._refs.get(self.branch)):
                only = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
                self._call("fetch", "-q", *only, "--", self.remote, self.branch)
            self._looked = time.monotonic()
            self._since = {ref: at for ref, at in self._since.items() if refs.get(ref) == self._refs.get(ref)}
            self._since, self._refs = dict.fromkeys(refs, self._looked) | self._since, refs
            return refs.get(self.branch, "")

    def claim(self, task: str) -> bool:
        """Take a task that was free at the last look: unclaimed, lapsed, or claimed by this clone before a kill."""
        with self._lock:
            ref = self._claims + task
            has_lapsed = self._looked - self._since.get(ref, self._looked) >= self.seconds
            if ref in self._refs and not has_lapsed and not self._is_mine(ref):
                return False
            if not self._push({ref: self._token()}, "--no-verify") and not self._is_mine(ref):
                return False
            self.held.add(task)
            return True

    def holds(self, task: str) -> bool:
        with self._lock:
            return self._is_mine(self._claims + task)

    def publish(self, task: str, commit: str) -> bool:
        """Move the branch forward and give up the claim, both or neither. So a holder that was replaced cannot land."""
        with self._lock:
            if self.holds(task):
                self._push({self._claims + task: "", self.branch: commit}, "--atomic")
            return self.branch in self._refs and self.checkout.holds(self._refs[self.branch], commit)

    def release(self, task: str) -> None:
        with self._lock, suppress(Away):  # Then it lapses.
            self.held.discard(task)
            if self.holds(task):
                self._push({self._claims + task: ""}, "--no-verify")

    @contextmanager
    def renewed(self) -> Iterator[None]:
        over = threading.Event()

        def renew() -> None:
            while not over.wait(self.seconds / 4):
                with self._lock, suppress(LoreError):
                    if refs := [self._claims + task for task in self.held if self.holds(task)]:
                        self._push(dict.fromkeys(refs, self._token()), "--no-verify")

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            over.set()
            for task in list(self.held):
                self.release(task)

    def _push(self, moves: Mapping[str, str], *options: str) -> bool:
        """Each claim moves only from where it was last seen, and the branch only forward. False for a lost race."""
        before = {ref: self._refs.get(ref, "") for ref in moves}
        guards = [f"--force-with-lease={ref}:{old}" for ref, old in before.items() if ref != self.branch]
        only = ("--no-follow-tags", "--recurse-submodules=no")
        try:
            self._call("push", "-q", *only, *options, *guards, "--", self.remote, *(f"{moves[r]}:{r}" for r in moves))
        except Away:
            self.look()  # It may also have gone through, with only the answer lost.
            if all(self._refs.get(ref, "") == old for ref, old in before.items()):
                raise
            return False
        self._refs = {ref: commit for ref, commit in {**self._refs, **moves}.items() if commit}
        return True

    def _token(self) -> str:
        """A commit that has no files, and is like no other."""
        empty = self.checkout.ask("mktree")
        message = f"{self._me}\n\n{uuid.uuid4()}".encode()
        made = git.call(self.checkout.top, "commit-tree", empty, feed=message, env=self.checkout.env)
        if made.code:
            raise LoreError(f"Git could not write a claim: {one_line(made.errors, 300)}")
        return made.output.decode().strip()

    def _is_mine(self, ref: str) -> bool:
        return ref in self._refs and self.checkout.ask("log", "-1", "--format=%s", self._refs[ref], "--") == self._me

    def _call(self, *args: str) -> str:
        env = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        ran = git.supervise(self.checkout.top, *args, env=env, seconds=_CALL_SECONDS)
        if ran.code:
            if args[0] != "push":
                self._since.clear()  # While the remote is away, no holder can renew.
            raise Away(one_line(mask(ran.errors), 300) or "it gave no answer")
        return ran.output
