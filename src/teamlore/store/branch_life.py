"""Which branch a handoff or an answer belongs to. A name does not say: a branch is renamed, and a name is used again.

A branch's reflog follows it through a rename and is deleted with it, so its first line tells it from every other.
Hooks come here, so the reflog is read as a file. Where there is none, the name is all that counts.
"""

import os
import time
from zlib import crc32

from teamlore.records.record import Record
from teamlore.store import files
from teamlore.system import git
from teamlore.tuples import NamedTuple

KEY = "branch_id"
_HEADS = "refs/heads/"
_CREATED, _COPIED, _RENAMED = "branch: Created from ", "Branch: copied ", "Branch: renamed "
_TAKES_IN = ("branch", "fetch", "merge", "pull", "reset")
_TICK_SECONDS = 0.02  # Git's clock may lag ours by this much.


class _Entry(NamedTuple):
    head: str  # The old and new commits, the person and the time.
    message: str


class Branch(NamedTuple):
    name: str  # Empty on a detached HEAD.
    common: str  # The clone's git folder.
    log: tuple[_Entry, ...]

    @property
    def id(self) -> str:
        return f"{crc32(os.fsencode(' '.join(self.log[0]))):08x}" if self.log else ""

    @property
    def names(self) -> list[str]:
        """Every name that it has had, the first one first."""
        renames = (each.message for each in self.log if each.message.startswith(_RENAMED))
        former = (message.removeprefix(_RENAMED + _HEADS).partition(" ")[0] for message in renames)
        return list(dict.fromkeys((*former, self.name)))

    def owns(self, record: Record) -> bool:
        if record.branch not in self.names:
            return False
        written_on = record.extra.get(KEY)
        if not written_on or written_on == self.id:
            return True
        if record.branch != self.name and written_on == named(self.common, record.branch).id:
            return False
        return self._continues(record.branch)

    def header(self) -> dict[str, str]:
        """The keys that tie a new record to this branch."""
        if self._is_started_here():
            # A reflog counts in seconds. Within that of this one's start, another could start with the same line.
            started = self.log[0].head.split(" ")[-2:][0]
            wait = int(started) + 1 + _TICK_SECONDS - time.time() if started.isdecimal() else 0
            time.sleep(wait if 0 < wait <= 1 + _TICK_SECONDS else 0)
        return {"branch": self.name, KEY: self.id}

    def _is_started_here(self) -> bool:
        """Not so for a clone's first branch, or for one whose start git has since forgotten."""
        return bool(self.log) and self.log[0].message.startswith((_CREATED, _COPIED))

    def _continues(self, name: str) -> bool:
        """Whether it may carry on the work of another branch of that name: a teammate's, or one that was deleted."""
        if not self._is_started_here():
            return True
        start = self.log[0].message.removeprefix(_CREATED)
        is_restored = len(start) >= 7 and self.log[0].head.partition(" ")[2].startswith(start)
        return is_restored or any(self._takes_in(name, each.message) for each in self.log)

    def _takes_in(self, name: str, message: str) -> bool:
        command, _, result = message.partition(": ")
        verb, *given = [word for word in command.split(" ") if not word.startswith(("-", "("))] or [""]
        if verb not in _TAKES_IN:
            return False
        if verb == "pull" and len(given) < 2:
            return os.fsencode(f"merge = {_HEADS}{name}") in _settings(self.common)
        sources = result.split(" ")[-1:] if verb in ("branch", "reset") else given
        refs = (source.partition(":")[0] for source in sources)
        return any(ref in (name, "FETCH_HEAD") or ref.endswith(f"/{name}") for ref in refs)


def checked_out(root: str) -> Branch:
    top = git.top_level(root)
    return named(git.common_dir(top), git.branch(root)) if top else Branch("", "", ())


def named(common: str, name: str) -> Branch:
    path = os.path.join(common, "logs", _HEADS, name)
    text = os.fsdecode(files.read(path) or b"") if os.path.isfile(path) else ""
    log = [_Entry(*line.partition("\t")[::2]) for line in text.split("\n") if line]
    # A copy takes its original's log along, but its own life begins with the copying.
    start = max((number for number, each in enumerate(log) if each.message.startswith(_COPIED)), default=0)
    return Branch(name, common, tuple(log[start:]))


def _settings(common: str) -> list[bytes]:
    return [line.strip() for line in (files.read(os.path.join(common, "config")) or b"").splitlines()]
