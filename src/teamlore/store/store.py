"""A store, as one caller sees it."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress

from teamlore.hints import TypeVar
from teamlore.records.actor import PERSON, Actor
from teamlore.records.record import Problem, Record
from teamlore.records.settings import Settings, is_off
from teamlore.store import cache, config, place, private, usage, worktrees
from teamlore.store.effort import Effort
from teamlore.store.index import Index
from teamlore.store.last_look import LastLook
from teamlore.store.place import Place
from teamlore.store.refresh import refresh
from teamlore.system import git
from teamlore.tuples import NamedTuple

T = TypeVar("T")

_CACHES = ("cache.db", "archive.db")


class Store(NamedTuple):
    place: Place
    actor: Actor
    folder: str  # Where the caller works.
    effort: Effort = Effort()
    on_problems: Callable[[list[Problem]], None] | None = None  # Told of unreadable files at each read.
    on_notice: Callable[[str], None] | None = None  # Told what a person should know of what they have just saved.
    last_look: LastLook | None = None  # Without one, every read lists the files again.

    @classmethod
    def open(cls, folder: str, actor: Actor = PERSON, *, quickly: bool = False) -> "Store":
        """`quickly` is for a hook that also runs in repositories with no store, and must not start git there."""
        try:
            found = place.find(folder)
        except place.NoStore:
            if not (joined := _join_store(folder, ask_git=not quickly)):
                raise
            found = joined
        if not actor.agent and os.path.exists(os.path.join(found.lore, "local", "watched")):
            from teamlore.store import run_watch

            # Whatever a loop has started is an agent, even if it has cleared its environment.
            actor = Actor("agent") if run_watch.is_inside(found.root) else actor
        return cls(found, actor, os.path.realpath(folder))

    @property
    def settings(self) -> Settings:
        return config.load(self.place, keep=not self.effort.traceless)

    @property
    def task(self) -> str:
        """The job that the caller was started for, if any."""
        return os.environ.get("TEAMLORE_TASK", "").strip()

    @property
    def captures(self) -> bool:
        return not is_off(os.environ.get("TEAMLORE_CAPTURE")) and self.settings.capture_enabled

    def notify(self, notice: str) -> None:
        if self.on_notice:
            self.on_notice(notice)

    def for_one_call(self) -> "Store":
        """The store for a caller that ends soon, whose reads can share one look at the files."""
        return self._replace(last_look=LastLook())

    def with_conversations(self) -> "Store":
        return self._replace(effort=self.effort._replace(conversations=True))

    def with_archive(self) -> "Store":
        """The store with its archive. That takes a second cache, so that the hooks' own stays small."""
        bases = (self.place.lore, private.find(self.place), private.spool(self.place))
        exists = any(os.path.isdir(os.path.join(base, place.ARCHIVE)) for base in bases if base)
        return self._replace(effort=self.effort._replace(archive=exists))

    def count_use(self, what: str, records: Iterable[Record], tokens: int = 0) -> None:
        ids = [record.id for record in records if not record.is_existing or record.kind == "decision"]
        if (ids or tokens) and self.effort.counted and not self.effort.traceless:
            usage.note(self.place, what, dict.fromkeys(ids), session=self.actor.session, tokens=tokens)

    def discard_caches(self) -> None:
        for name in (*_CACHES, "ties.db"):
            cache.discard(self.place.local(name))

    def read(self, question: Callable[[Index], T]) -> T:
        """Ask the index, which is first brought up to date. `question` is asked again if the cache is damaged."""
        settings = self.settings

        def work(db: sqlite3.Connection) -> T:
            complete = self._refresh(db, settings)
            db.execute("BEGIN")
            index = Index(db, complete)
            if self.on_problems and (problems := index.problems()):
                self.on_problems(problems)
            return question(index)

        path = None if self.effort.traceless else self.place.local(_CACHES[self.effort.archive])
        if path and self.effort.archive:
            cache.seed(path, self.place.local(_CACHES[0]))
        return cache.using(path, work)

    def _refresh(self, db: sqlite3.Connection, settings: Settings) -> bool:
        if self.last_look and self.last_look.covers(db, self.effort):
            return True
        complete = refresh(db, self.place, settings, self.effort)
        if self.last_look and complete:
            self.last_look.note(db, self.effort)
        return complete

    def relative(self, path: str) -> str | None:
        """A path as scopes spell it, or None when it is outside the store's root.

        A relative path starts at the caller's folder if that finds something, and otherwise at the root.
        """
        path = path.replace("\\", "/")
        beside = "/" not in path or os.path.exists(os.path.join(self.folder, path.partition("/")[0]))
        full = os.path.join(self.folder if beside else self.place.root, path)
        top = os.path.join(self.place.root, "")
        for spelled in (os.path.normpath(full), os.path.realpath(full)):
            if os.path.normcase(os.path.join(spelled, "")).startswith(os.path.normcase(top)):
                return spelled[len(top) :].replace(os.sep, "/")
        return None


def _join_store(start: str, *, ask_git: bool) -> Place | None:
    """A place for a checkout whose commit is older than the store, or that was made before `init` was committed."""
    folder = os.path.realpath(start)
    top = git.top_level(folder) if os.path.isdir(folder) else None
    while top and len(folder) >= len(top):
        others = worktrees.others(Place(folder), None)
        is_known = any(os.path.isfile(os.path.join(each.root, config.FILE)) for each in others)
        if ask_git and not is_known:
            from teamlore.store import branches

            is_known = branches.brings_store(folder)
        if is_known:
            with suppress(OSError):
                os.makedirs(Place(folder).lore, exist_ok=True)
                return place.checked(Place(folder))
        folder = os.path.dirname(folder) if folder != top else ""
    return None
