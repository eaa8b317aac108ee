"""A context window opens: at a session's start, after compaction, or for a sub-agent."""

import time

from teamlore.hooks import asking, shell_edits
from teamlore.hooks.exchange import Exchange
from teamlore.hosts.introduction import INSTRUCTIONS
from teamlore.memory import brief
from teamlore.recall.pack import Brief
from teamlore.store import hook_log, session_state
from teamlore.store.index import Index, Where
from teamlore.system import background
from teamlore.text.plain import count

_BURST_SECONDS = 20


def handle(exchange: Exchange) -> None:
    store, event, state = exchange.store, exchange.event, exchange.state
    compacted = event.source == "compact"
    if compacted and time.time() - state.compacted < _BURST_SECONDS:
        return
    state.compacted = time.time() if compacted else 0.0
    if event.source != "resume":
        state.clear()
    if event.source in ("startup", "clear"):
        state.loaded, state.asked, state.offered = {}, [], {}
    loaded = _loaded(exchange)
    if exchange.host.DROPS_SERVER_INSTRUCTIONS and event.moment != "subagent" and event.source != "resume":
        exchange.remark(f"The teamlore tools: {INSTRUCTIONS}")
    asking.explain(exchange)
    budget = exchange.room(store.settings.budget_session)

    def look(index: Index) -> tuple[Brief, str]:
        return brief.opening(store, index, task=store.task, budget=budget, loaded=loaded), _greeting(index)

    opening, greeting = store.read(look)
    if not (event.source == "resume" and state.held):
        exchange.give(opening)
    if event.moment == "start":
        if any(record.kind == "handoff" for record in opening.records):
            greeting += ", a handoff was passed on"
        exchange.notify(greeting)
        if not store.task and (word := hook_log.take_word(store.place)):
            exchange.notify(word)
        session_state.prune(store.place)
        shell_edits.note_start(exchange)
        if store.read(lambda index: index.count(Where(kinds=("decision", "note"), live=True))):
            background.start("teamlore.ties.build", store.place.root)


def _loaded(exchange: Exchange) -> list[str]:
    """A sub-agent does part of its parent's work, so it gets what the parent has been given for that work."""
    event = exchange.event
    parent = session_state.peek(exchange.store.place, event.session) if event.moment == "subagent" else None
    loaded = [each for ids in (parent or exchange.state).loaded.values() for each in ids]
    return [*loaded, *list(parent.given)[::-1][:6]] if parent else loaded


def _greeting(index: Index) -> str:
    rules = index.count(Where(kinds=("decision",), statuses=("accepted",)))
    waiting, unsound = index.count_waiting(), len({problem.file for problem in index.problems()})
    parts = [f"{count(rules, 'rule')} in force"]
    if heard := len(index.heard()):
        parts[0] += f" and {heard} that you said"
    if waiting:
        parts.append(f"{count(waiting, 'thing')} {'needs' if waiting == 1 else 'need'} you (teamlore inbox)")
    if unsound:
        parts.append(f"{count(unsound, 'file')} to mend (teamlore doctor)")
    if not waiting and not unsound:
        parts.append("nothing needs you")
    if not index.complete:
        parts.append("still indexing")
    return ", ".join(parts)
