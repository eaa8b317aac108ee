"""Working memory: what an agent has loaded for a subtask, and all that its context holds."""

import os
from collections.abc import Sequence

from teamlore import hosts
from teamlore.errors import LoreError
from teamlore.hints import Any
from teamlore.memory import brief
from teamlore.recall.pack import Brief
from teamlore.store import session_state
from teamlore.store.store import Store
from teamlore.text.limits import TOKEN_BYTES
from teamlore.text.plain import one_line
from teamlore.tuples import NamedTuple


class Context(NamedTuple):
    session: str
    host: str
    files: list[dict[str, Any]]  # What the host loads by itself.
    given: list[dict[str, Any]]  # What teamlore has added, in order.
    loaded: list[dict[str, Any]]  # The working set, which returns after compaction.

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "tokens": sum(each["tokens"] for each in (*self.files, *self.given))}


def load(
    store: Store,
    topic: str | None = None,
    *,
    paths: Sequence[str] = (),
    task: str = "",
    budget: int | None = None,
    session: str = "",
) -> Brief:
    """A brief, which is also kept in the session's working set."""
    made = brief.brief(store, topic, paths=paths, task=task, budget=budget)
    with session_state.opened(store.place, _session(store, session)) as state:
        state.loaded[_label(topic, paths, task)] = [record.id for record in made.records]
        state.note_given("load", made.text, made.records, made.whole)
    return made


def unload(
    store: Store, topic: str | None = None, *, paths: Sequence[str] = (), task: str = "", session: str = ""
) -> list[str]:
    """Drop what was loaded under these words or, given none, everything. Returns what was dropped."""
    label = _label(topic, paths, task)
    with session_state.opened(store.place, _session(store, session)) as state:
        dropped = [each for each in state.loaded if each == label] or [each for each in state.loaded if label in each]
        if label and not dropped:
            raise LoreError(f"Nothing is loaded as {label!r}. Loaded now: {'; '.join(state.loaded) or 'nothing'}.")
        state.loaded = {each: ids for each, ids in state.loaded.items() if each not in dropped}
    return dropped


def context(store: Store, session: str = "") -> Context:
    with session_state.opened(store.place, _session(store, session)) as state:
        ids = {each for _, _, given in state.log for each in given}.union(*state.loaded.values())
        titles = {record.id: record.title for record in store.read(lambda index: index.with_ids(ids))}

    def named(ids: Sequence[str]) -> list[dict[str, str]]:
        return [{"id": each, "title": titles[each]} for each in ids if each in titles]

    root = store.place.root
    loaded = hosts.host(state.host).startup_files(state.folder or root) if state.host else []
    return Context(
        state.session,
        state.host,
        [{"file": store.relative(path) or path, "tokens": -(-os.path.getsize(path) // TOKEN_BYTES)} for path in loaded],
        [{"moment": moment, "tokens": spent, "records": named(ids)} for moment, spent, ids in state.log],
        [{"name": label, "records": named(ids)} for label, ids in state.loaded.items()],
    )


def _session(store: Store, named: str) -> str:
    """The session that was named, the caller's own, or else the one that was active last."""
    if not named and (own := session_state.known(store.place, store.actor.session)):
        return own
    recent = [state for state in session_state.recent(store.place) if state.session.startswith(named)]
    if not recent:
        which = f"No session with the id {named}" if named else "No agent session"
        raise LoreError(f"{which} has run in this checkout. `teamlore doctor` says whether the hooks are wired.")
    own_first = (each for each in recent if each.session == named or each.author == store.actor.agent)
    return next(own_first, recent[0]).session


def _label(topic: str | None, paths: Sequence[str], task: str) -> str:
    return one_line(" ".join((topic or "", *paths, task)), 120).lower()
