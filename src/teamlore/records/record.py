"""A record: one thing that the team remembers."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from zlib import crc32

from teamlore.records.settings import is_yes

KINDS = ("decision", "note", "question", "task", "handoff", "session", "digest", "guide")
NOTE_TYPES = ("fact", "gotcha", "preference", "done", "pending")
RETIRED = ("superseded", "rejected", "deprecated", "answered", "closed", "done", "dismissed")
FINISHED = ("done", "dismissed")
# Sources of a record that is not in this checkout: another worktree, the default branch, any other, a linked store.
ELSEWHERE = ("worktree", "default", "branch", "link")
UNMERGED = "unmerged"  # Accepted somewhere that gives it no force here.
EDITED_THERE = "was edited in its worktree, and holds here as it was accepted; settle it there"
DRAFT_DAYS = 14  # How long something drafted from a conversation waits for a person.


class RuledOut(NamedTuple):
    option: str
    why: str = ""


class Stamp(NamedTuple):
    """Who accepted a record, and the digest of what it said at the time."""

    by: str
    at: str
    digest: str


class Move(NamedTuple):
    """The last change of a task's state."""

    by: str
    at: str
    branch: str = ""
    why: str = ""


class Record(NamedTuple):
    id: str
    kind: str
    title: str
    status: str
    file: str = ""
    created: str = ""  # ISO 8601: a date, or an instant in UTC. Empty when unknown.
    author: str = ""
    body: str = ""
    why: str = ""
    ruled_out: tuple[RuledOut, ...] = ()
    revisit: str = ""
    revisit_on: str = ""
    question: str = ""  # What a decision answers.
    answer: str = ""  # A person's answer to a question.
    next: tuple[str, ...] = ()  # What a handoff leaves to do.
    turn: int = 0  # For a search hit in a conversation: which turn `body` is, counted from 1.
    type: str = ""
    paths: tuple[str, ...] = ()
    task: str = ""
    cues: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    forbid_commands: tuple[str, ...] = ()
    owner: str = ""  # The person whose agent wrote it. Empty when a person wrote it.
    session: str = ""
    accepted: Stamp | None = None
    edited: bool = False  # It has changed since it was accepted.
    source: str = "store"  # store, private, personal, adr, guide, or one of ELSEWHERE
    attention: str = ""  # Why it waits in the inbox.
    extra: Mapping[str, Any] = {}  # The header's other keys.
    done_when: tuple[str, ...] = ()
    evidence: str = ""
    outcome: str = ""
    archived: bool = False
    origin: str = ""  # The branch or the linked store that it comes from, when it is from elsewhere.
    overrides: tuple[str, ...] = ()  # Those of `supersedes` that are a linked store's.

    @property
    def is_rule(self) -> bool:
        return self.kind == "decision" and self.status == "accepted"

    @property
    def is_live(self) -> bool:
        return self.status not in RETIRED and not self.archived

    @property
    def version(self) -> str:
        """Changes when the record says something else, so that an agent is given it again."""
        return f"{self.status}:{crc32(ascii((self.title, self.body, self.paths, self.edited)).encode()):x}"

    @property
    def branch(self) -> str:
        return str(self.extra.get("branch", ""))

    @property
    def waiting(self) -> tuple[str, ...]:
        """The sessions that have asked this question."""
        return self._listed("waiting")

    @property
    def jobs(self) -> tuple[str, ...]:
        """The task that first asked this question, and those that asked the same afterwards."""
        return (self.task, *self._listed("also_for"))

    @property
    def key(self) -> str:
        """A task's id in the plan that it was imported from."""
        return str(self.extra.get("key", ""))

    @property
    def plan(self) -> str:
        return str(self.extra.get("plan", ""))

    @property
    def rank(self) -> str:
        return str(self.extra.get("rank", ""))

    @property
    def issue(self) -> str:
        return str(self.extra.get("issue", ""))

    @property
    def checks(self) -> tuple[str, ...]:
        return self._listed("checks")

    @property
    def after(self) -> tuple[str, ...]:
        """The tasks that must be done first."""
        return self._listed("after")

    @property
    def moved(self) -> Move | None:
        given = self.extra.get("moved")
        return Move._make(str(given.get(key, "")) for key in Move._fields) if isinstance(given, Mapping) else None

    @property
    def settled(self) -> str:
        """When it was last accepted, answered, rejected or moved on. Empty when it never was."""
        rejection = self.extra.get("rejected")
        if isinstance(rejection, Mapping):
            return str(rejection.get("at", ""))
        return max(self.accepted.at if self.accepted else "", moved.at if (moved := self.moved) else "")

    @property
    def is_pinned(self) -> bool:
        return is_yes(self.extra.get("pinned"))

    @property
    def is_muted(self) -> bool:
        return is_yes(self.extra.get("muted"))

    @property
    def is_ours(self) -> bool:
        """Whether teamlore may write to its file."""
        return self.source in ("store", "private", "personal", "worktree")

    @property
    def is_here(self) -> bool:
        """Whether it is in this checkout's store or this clone's private folder."""
        return self.source in ("store", "private")

    @property
    def is_existing(self) -> bool:
        """Whether it is one of the user's own ADRs or guides, which are only ever read."""
        return self.source in ("adr", "guide")

    @property
    def file_in_repository(self) -> str:
        """`file` without the worktree, branch or linked store that holds it."""
        return self.file[max(self.file.rfind(".lore/"), 0) :] if self.source in ELSEWHERE else self.file

    def to_json(self, *, body: bool = False) -> dict[str, Any]:
        """The public shape. Keys are only ever added."""
        data: dict[str, Any] = {
            "id": self.id,
            "kind": self.kind,
            "title": self.title,
            "status": self.status,
            "created": self.created,
            "author": self.author,
            "owner": self.owner,
            "file": self.file_in_repository,
            "source": self.source,
            "paths": list(self.paths),
            "task": self.task or None,
            "cues": list(self.cues),
            "accepted": self.accepted._asdict() if self.accepted else None,
            "edited": self.edited,
            "muted": self.is_muted,
            "attention": self.attention or None,
            "archived": self.archived,
            "origin": self.origin or None,
        }
        if self.type:
            data["type"] = self.type
        if self.kind == "decision":
            data |= {
                "why": self.why,
                "ruled_out": [option._asdict() for option in self.ruled_out],
                "revisit": self.revisit or None,
                "revisit_on": self.revisit_on or None,
                "supersedes": list(self.supersedes),
                "superseded_by": list(self.superseded_by),
                "forbid": list(self.forbid),
                "forbid_commands": list(self.forbid_commands),
                "question": self.question or None,
                "evidence": self.evidence or None,
                "overrides": list(self.overrides),
            }
        elif self.kind == "task":
            data |= {
                "key": self.key or None,
                "plan": self.plan or None,
                "rank": self.rank,
                "why": self.why,
                "evidence": self.evidence or None,
                "done_when": list(self.done_when),
                "checks": list(self.checks),
                "after": list(self.after),
                "issue": self.issue or None,
                "outcome": self.outcome or None,
                "ruled_out": [option._asdict() for option in self.ruled_out],
                "moved": self.moved._asdict() if self.moved else None,
            }
        elif self.kind == "question":
            data |= {"answer": self.answer or None, "branch": self.branch}
        elif self.kind == "handoff":
            ruled_out = [option._asdict() for option in self.ruled_out]
            data |= {"next": list(self.next), "ruled_out": ruled_out, "branch": self.branch}
        elif self.turn:
            data |= {"turn": self.turn, "text": self.body, **self.extra}
        if self.origin and self.source != "link":
            data["branch"] = self.origin
        if body:
            data["body"] = self.body
        return data

    def _listed(self, key: str) -> tuple[str, ...]:
        items = self.extra.get(key) or ()
        return (items,) if isinstance(items, str) else tuple(map(str, items))


class Problem(NamedTuple):
    """Something wrong in a file, which a person can mend."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"
