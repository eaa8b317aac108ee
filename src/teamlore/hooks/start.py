"""A context window opens: at a session's start, after compaction, or for a sub-agent."""

import time

from teamlore.hooks import shell_edits
from teamlore.hooks.exchange import Exchange
from teamlore.memory import brief
from teamlore.recall.pack import Brief
from teamlore.store import hook_log, session_state
from teamlore.store.index import Index, Where
from teamlore.text.plain import count

_BURST_SECONDS = 20


def handle(exchange: Exchange) -> None:
    store, event, window = exchange.store, exchange.event, exchange.window
    compacted = event.source == "compact"
    if compacted and time.time() - window.compacted < _BURST_SECONDS:
        return
    window.compacted = time.time() if compacted else 0.0
    if event.source != "resume":
        window.clear()
    if event.source in ("startup", "clear"):
        window.loaded, window.asked, window.offered = {}, [], {}
    loaded = [each for ids in window.loaded.values() for each in ids]
    if event.moment == "subagent" and (parent := session_state.peek(store.place, event.session)):
        # It does part of its parent's work, so it gets what the parent has been given for that work.
        loaded = [*(each for ids in parent.loaded.values() for each in ids), *list(parent.given)[::-1][:6]]
    budget = exchange.room(store.settings.budget_session)

    def look(index: Index) -> tuple[Brief, str]:
        return brief.opening(store, index, task=store.task, budget=budget, loaded=loaded), _greeting(index)

    opening, greeting = store.read(look)
    if not (event.source == "resume" and window.held):
        exchange.give(opening)
    if event.moment == "start":
        handed = ", a handoff was passed on" * any(record.kind == "handoff" for record in opening.records)
        exchange.notify(greeting + handed)
        if not store.task and (word := hook_log.take_word(store.place)):
            exchange.notify(word)
        session_state.prune(store.place)
        shell_edits.note_start(exchange)


def _greeting(index: Index) -> str:
    rules = index.count(Where(kinds=("decision",), statuses=("accepted",)))
    waiting, unsound = index.count_waiting(), len({problem.file for problem in index.problems()})
    needs = f"{count(waiting, 'thing')} {'needs' if waiting == 1 else 'need'} you (teamlore inbox)"
    parts = [
        f"{count(rules, 'rule')} in force",
        needs if waiting else "" if unsound else "nothing needs you",
        f"{count(unsound, 'file')} to mend (teamlore doctor)" if unsound else "",
        "" if index.complete else "still indexing",
    ]
    return ", ".join(filter(None, parts))
