"""What each running agent has been given and asked, so that nothing is said twice in one context window."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from zlib import adler32, crc32

from teamlore.errors import LoreError
from teamlore.hints import Any
from teamlore.records.record import Record
from teamlore.store import files, modes, state_files
from teamlore.store.place import Place
from teamlore.system import clock
from teamlore.text.limits import tokens

UNKNOWN = "mcp-"  # Starts the id of a session that no hook will ever name.
_FOLDER = "windows"  # One file for each context window.
_KEPT_SECONDS = 30 * 24 * 3600
_KEPT_LOG = 200
_MOST_RECENT = 200


class SessionState:
    """What one agent's context window holds. Losing this only means that something is said again."""

    def __init__(self, session: str, subagent: str = "") -> None:
        self.session, self.subagent = session, subagent
        self.host = self.author = self.folder = ""
        self.person = ""  # Who is at this checkout, once git has been asked.
        self.started = clock.stamp()
        self.ended = False
        self.loaded: dict[str, list[str]] = {}  # The working set: ids, under the words that loaded them.
        self.asked: list[Any] = []  # The questions that the last turn ended in.
        self.awaits_answer = False  # It ended in any question, also one that is not kept.
        self.decided = ""  # The rule that the person made last, in this chat.
        self.offered: dict[str, str] = {}  # Proposals that the person has just been shown, and their versions.
        self.ever_offered: list[str] = []
        self.awaits_accept = False  # The agent has asked whether the person accepts something of its own.
        self.prompted = ""  # When the current turn began.
        self.compacted = 0.0  # When it was briefed after a compaction, if nothing has happened since.
        self.capacity = 0
        self.base = ""  # The commit that was checked out when the session began.
        self.reported: list[str] = []  # Forbidden lines that were there then, or have been pointed out.
        self.touched: list[str] = []  # The files that it has read or edited last.
        self.unknown_settings: list[str] = []  # Those that the person has been told of.
        self.notices: list[str] = []  # Lines for the person, left by a command that cannot reach them.
        self.clear()

    def clear(self) -> None:
        """The agent has forgotten all that it was told."""
        self.given: dict[str, str] = {}  # Records given in full, and their versions.
        self.named: list[str] = []  # Records of the second tier, whose titles it has been told.
        self.rules: dict[str, str] = {}  # Rules given in full or by name, and their titles.
        self.first_given: dict[str, float] = {}  # When each of those was first given.
        self.withdrawn: list[str] = []  # Rules that it was told no longer hold.
        self.said: list[str] = []  # Keys of the remarks that are made only once.
        self.held = ""  # Text that waits for a moment at which the host takes it.
        self.log: list[Any] = []  # For each thing given: the moment, its tokens, and its records' ids.

    def note_given(self, moment: str, text: str, named: Iterable[Record], whole: Iterable[Record]) -> None:
        named = list(named)
        self.given |= {record.id: record.version for record in whole}
        self.rules |= {record.id: record.title[:120] for record in named if record.is_followed}
        self.first_given = {rule: self.first_given.get(rule, time.time()) for rule in self.rules}
        if text:
            self.log = [*self.log[-_KEPT_LOG:], (moment, tokens(text), [record.id for record in named])]

    def first_time(self, key: str) -> bool:
        if fresh := key not in self.said:
            self.said.append(key)
        return fresh


@contextmanager
def opened(place: Place, session: str, subagent: str = "") -> Iterator[SessionState]:
    """The session's state, saved on the way out. Hooks of one session can run at once, and take turns here."""
    if not session:
        yield SessionState("")
        return
    path = _path(place, session, subagent)
    with ExitStack() as stack:
        with suppress(OSError, LoreError):
            modes.make_folder(os.path.dirname(path))
            stack.enter_context(files.locked(f"{path}.lock", seconds=6))
        state = _read(path) or SessionState(session, subagent)
        before = json.dumps(vars(state)) if os.path.exists(path) else ""
        yield state
        if json.dumps(vars(state)) != before:
            state_files.save_disposable(path, vars(state))


def peek(place: Place, session: str) -> SessionState | None:
    return _read(_path(place, session, ""))


def known(place: Place, session: str) -> str:
    """`session`, unless it is known to be over. A server keeps the id that it started with after a /clear."""
    state = peek(place, session) if session else None
    return "" if session.startswith(UNKNOWN) or (state and state.ended) else session


def recent(place: Place) -> list[SessionState]:
    """The sessions' states, the one that was active last coming first."""
    with suppress(OSError):
        saved = (entry for entry in os.scandir(place.local(_FOLDER)) if "." not in entry.name)
        ordered = sorted(saved, key=lambda entry: entry.stat().st_mtime_ns, reverse=True)[:_MOST_RECENT]
        return [state for entry in ordered if (state := _read(entry.path)) and not state.subagent]
    return []


def prune(place: Place) -> None:
    """Forget old sessions. That looks at each of them, so it is done once a day."""
    today, last = clock.stamp()[:10].encode(), place.local("pruned")
    with suppress(OSError):
        if files.read(last) == today:
            return
        files.replace_disposable(last, today)
        for entry in os.scandir(place.local(_FOLDER)):
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.remove(entry.path)


def _path(place: Place, session: str, subagent: str) -> str:
    key = f"{session}\0{subagent}".encode("utf-8", "replace")
    return place.local(_FOLDER, f"{crc32(key):08x}{adler32(key):08x}")


def _read(path: str) -> SessionState | None:
    if not (saved := state_files.load_dict(path)):
        return None
    state = SessionState("")
    vars(state).update({key: saved[key] for key, blank in vars(state).items() if type(saved.get(key)) is type(blank)})
    return state
