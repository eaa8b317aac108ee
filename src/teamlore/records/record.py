"""A record: one thing that the team remembers."""

from collections.abc import Mapping
from zlib import crc32

from teamlore.hints import Any, Self
from teamlore.records.kinds import BANS, FIELDS, KindValues, fields_of
from teamlore.records.settings import is_yes
from teamlore.tuples import NamedTuple

KINDS = ("decision", "note", "question", "task", "handoff", "session", "digest", "guide")
NOTE_TYPES = ("fact", "gotcha", "preference", "done", "pending")
RETIRED = ("superseded", "rejected", "deprecated", "answered", "closed", "done", "dismissed")
FINISHED = ("done", "dismissed")
# Sources of a record that is not in this checkout: another worktree, the default branch, any other, a linked store.
ELSEWHERE = ("worktree", "default", "branch", "link")
UNMERGED = "unmerged"  # Accepted somewhere that gives it no force here.
EDITED_THERE = "was edited in its worktree, and holds here as it was accepted; settle it there"
DRAFT_DAYS = 14  # How long something drafted from a conversation waits for a person.


class Stamp(NamedTuple):
    """Who accepted a record, and the digest of what it said at the time."""

    by: str
    at: str
    digest: str


class _Shared(NamedTuple):
    id: str
    kind: str
    title: str
    status: str
    file: str = ""
    created: str = ""  # ISO 8601: a date, or an instant in UTC. Empty when unknown.
    author: str = ""
    body: str = ""
    type: str = ""  # The sort of note, or of guide.
    paths: tuple[str, ...] = ()
    task: str = ""
    cues: tuple[str, ...] = ()
    owner: str = ""  # The person whose agent wrote it. Empty when a person wrote it.
    session: str = ""
    accepted: Stamp | None = None
    edited: bool = False  # It has changed since it was accepted.
    source: str = "store"  # store, private, personal, adr, guide, or one of ELSEWHERE
    attention: str = ""  # Why it waits in the inbox.
    extra: Mapping[str, Any] = {}  # The header's other keys.
    archived: bool = False
    origin: str = ""  # The branch or the linked store that it comes from, when it is from elsewhere.
    own: Mapping[str, Any] = {}  # Its kind's values that are not empty, and not in `extra`. Set by `with_values`.


class Record(_Shared, KindValues):
    """What all kinds share. The values of each kind are declared in `kinds`, and read as attributes too."""

    __slots__ = ()

    def with_values(self, **values: Any) -> Self:
        """Like `_replace`, for the fields that a kind declares."""
        own, extra = dict(self.own), dict(self.extra)
        for name, value in values.items():
            field = FIELDS[name]
            if not value:
                (extra if field.in_extra else own).pop(name, None)
            elif field.in_extra:
                extra[name] = field.to_json(value)
            else:
                own[name] = value
        return self._replace(own=own, extra=extra)

    @classmethod
    def from_array(cls, array: list[Any]) -> Self:
        """The record that `json.dumps` made this array of."""
        values = [tuple(value) if isinstance(value, list) else value for value in array]
        values[_OWN] = {name: FIELDS[name].from_json(value) for name, value in array[_OWN].items()}
        if values[_ACCEPTED]:
            values[_ACCEPTED] = Stamp._make(values[_ACCEPTED])
        return cls._make(values)

    @property
    def is_rule(self) -> bool:
        return self.kind == "decision" and self.status == "accepted"

    @property
    def bans(self) -> list[str]:
        """All that it forbids, of every kind."""
        return [BANS[name].lead + ban for name in BANS if name in self.own for ban in self.own[name]]

    @property
    def is_heard(self) -> bool:
        """Whether the person said it, and has not yet made it the team's. Their own agents follow it."""
        return self.source == "private" and self.status == "proposed" and bool(self.said) and not self.archived

    @property
    def is_hint(self) -> bool:
        """Whether it is only a question from the chat with the person's reply, which nobody has made a rule of."""
        return (self.source, self.status) == ("private", "proposed") and bool(self.question) and not self.said

    @property
    def is_followed(self) -> bool:
        return self.is_rule or self.is_heard

    @property
    def is_live(self) -> bool:
        return self.status not in RETIRED and not self.archived

    @property
    def version(self) -> str:
        """Changes when the record says something else, so that an agent is given it again."""
        return f"{self.status}:{crc32(ascii((self.title, self.body, self.paths, self.edited)).encode()):x}"

    @property
    def jobs(self) -> tuple[str, ...]:
        """The task that first asked this question, and those that asked the same afterwards."""
        return (self.task, *self.also_for)

    @property
    def settled(self) -> str:
        """When it was last accepted, answered, rejected or moved on. Empty when it never was."""
        rejection = self.extra.get("rejected")
        if isinstance(rejection, Mapping):
            return str(rejection.get("at", ""))
        return max((event.at for event in (self.accepted, self.moved) if event), default="")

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
        for name, field in fields_of(self.kind).items():
            data[name] = field.to_json(getattr(self, name))
        if self.turn:
            data |= {"turn": self.turn, "text": self.body, **self.extra}
        if self.origin and self.source != "link":
            data["branch"] = self.origin
        if body:
            data["body"] = self.body
        return data


_OWN = Record._fields.index("own")
_ACCEPTED = Record._fields.index("accepted")


def json_path(name: str) -> str:
    """Where SQLite finds a field in the array that `json.dumps` makes of a record. An empty own value is absent."""
    if name not in FIELDS:
        return f"$[{Record._fields.index(name)}]"
    return json_path("extra" if FIELDS[name].in_extra else "own") + f".{name}"


class Problem(NamedTuple):
    """Something wrong in a file, which a person can mend."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"
