"""Hand an event to the module for its moment, which is imported only then."""

import os
import sys

from teamlore.errors import LoreError
from teamlore.hooks.exchange import Exchange
from teamlore.hosts.events import Event, Reply
from teamlore.hosts.protocol import Host
from teamlore.records.actor import Actor
from teamlore.store import config, hook_log, private, session_state
from teamlore.store.effort import Effort
from teamlore.store.place import NoStore
from teamlore.store.store import Store
from teamlore.text.plain import one_line

_INDEX_SECONDS = 5.0
_EMBED_SECONDS = 0.5
_MOST_SETTINGS = 3
_SHARED_MODULES = {"subagent": "start", "before_tool": "tool", "after_tool": "tool", "compact": "stop", "end": "stop"}


def answer(host: Host, name: str, event: Event, folder: str | None, started: float) -> str:
    """All that the hook prints for the host's event `name`."""
    folder, is_start = folder or (event.folder if os.path.isdir(event.folder) else "."), event.moment == "start"
    try:
        store = Store.open(folder, Actor(host.AUTHOR, event.session), quickly=not is_start)
    except NoStore:
        return ""
    effort = Effort(discover=is_start, deadline=started + _INDEX_SECONDS, embed_seconds=_EMBED_SECONDS)
    try:
        reply = respond(store.for_one_call()._replace(effort=effort), host, event)
        hook_log.note_run(store.place, host.NAME, name if name.isalnum() else event.moment)
    except LoreError as error:
        # Memory that has stopped in silence is the worst case, so the person hears of it once in a session.
        hook_log.note_error(store.place, f"hook {host.NAME} {name}", error)
        reply = Reply(notice=f"teamlore is giving no memory: {one_line(str(error), 300)}" if is_start else "")
    return host.write_reply(name, reply)


def respond(store: Store, host: Host, event: Event) -> Reply:
    if private.has_spool(store.place):
        from teamlore.conversations import spool

        spool.drain(store.place)
    __import__(module := f"teamlore.hooks.{_SHARED_MODULES.get(event.moment, event.moment)}")
    with session_state.opened(store.place, event.session, event.subagent) as state:
        state.host, state.author, state.folder = host.NAME, host.AUTHOR, state.folder or store.folder
        state.ended, state.capacity = event.moment == "end", event.capacity or state.capacity
        if event.moment != "start":
            state.compacted = 0.0
        exchange = Exchange(store, host, event, state)
        if event.sends or event.scheduled or event.moment == "stop":
            _expect_prompts(store, event)
        sys.modules[module].handle(exchange)
        if event.moment in ("start", "prompt") and not event.subagent:
            _tell_of_unknown_settings(exchange)
        while state.notices and event.moment in ("prompt", "stop"):
            exchange.notify(state.notices.pop(0), must_see=True)
        return exchange.reply()


def _expect_prompts(store: Store, event: Event) -> None:
    """Note the prompts that are on their way. A one-off schedule is listed nowhere by the time that it fires."""
    from teamlore.hosts import relayed

    if event.sends and event.moment == "before_tool":
        relayed.expect(store.place, event.session, event.sends)
    relayed.note_schedules(store.place, event.session, event.scheduled, turn_ended=event.moment == "stop")


def _tell_of_unknown_settings(exchange: Exchange) -> None:
    problems, state = config.unknown_keys(exchange.store.settings), exchange.state
    fresh = [problem for problem in problems if problem.message not in state.unknown_settings]
    for problem in fresh[:_MOST_SETTINGS]:
        exchange.notify(str(problem), must_see=True)
    state.unknown_settings = [problem.message for problem in problems]
