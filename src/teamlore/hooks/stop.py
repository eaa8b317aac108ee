"""A turn ends, the context is about to be compacted, or the session is over."""

import re

from teamlore.conversations import chat, typed
from teamlore.errors import LoreError
from teamlore.hooks import shell_edits
from teamlore.hooks.exchange import Exchange, cite
from teamlore.records.conversation import Captured
from teamlore.records.record import Record
from teamlore.store import hook_log, session_state
from teamlore.store.index import Index, Where
from teamlore.system import git
from teamlore.text import secret_answers
from teamlore.text.scrub import scrub


def handle(exchange: Exchange) -> None:
    event, state = exchange.event, exchange.state
    if event.subagent:
        return
    captured = _capture(exchange)
    if event.moment == "compact":
        state.given = {}
        if exchange.host.SILENT_AFTER_COMPACTION:  # So the brief is made now, and held for the next tool call.
            from teamlore.hooks import start

            start.handle(exchange)
    if event.moment == "stop":
        _end_turn(exchange, scrub(event.message or (captured.reply if captured else "")))


def _end_turn(exchange: Exchange, message: str) -> None:
    event, state = exchange.event, exchange.state
    asked = chat.closing_questions(message)
    if asked:  # Otherwise an open question stays so: this turn may have been a notice's or a schedule's.
        state.asked, state.awaits_answer = [], True
        typed.note_question(exchange.store.place, event.session, " ".join(map(str, asked)))
    if exchange.host.NOTIFIES:
        _show_heard(exchange)
    if not event.continued and shell_edits.sends_back(exchange):
        return
    if asked and not event.continued:
        from teamlore.hooks.settle import sends_back

        if sends_back(exchange, asked):
            return
    if request := secret_answers.secret_request(message):
        state.asked = [chat.Question(request)]
    elif exchange.store.captures and asked:
        state.asked = list(asked)
    if any("accept" in each.text.lower() and not re.search("(?i)rule|teamlore|propos", each.text) for each in asked):
        state.offered, state.awaits_accept = {}, True
    if exchange.host.NOTIFIES:
        _show_new(exchange)


def _show_heard(exchange: Exchange) -> None:
    """Tell the person which of their words this agent has made a rule of."""
    state = exchange.state
    for record in exchange.store.read(Index.heard):
        is_ours = record.session == state.session or record.author == state.author
        if is_ours and record.created >= (state.prompted or state.started) and record.id not in state.ever_offered:
            state.ever_offered.append(record.id)
            state.note_given("stop", "", [record], ())
            line = f"your agents now follow {cite(record)}"
            if state.offered and not exchange.store.read(lambda index: index.with_ids(state.offered)):
                state.offered = {record.id: record.version}
                line += ", in place of the answer that was offered"
            said = f"{chat.their_words(record)}. " if record.question else ""
            exchange.notify(f"{line}. {said}To undo, type: reject {record.id}")


def _show_new(exchange: Exchange) -> None:
    """Tell the person what this agent has proposed or asked in this turn."""
    state = exchange.state
    where = Where(kinds=("decision", "question"), statuses=("proposed", "open"), source="store")
    new = [
        record
        for record in exchange.store.read(lambda index: index.select(where, 20))
        if record.id not in state.ever_offered
        and record.created >= state.prompted
        and (record.session == state.session or _is_unclaimed(exchange, record))
    ]
    if proposals := [record for record in new if record.kind == "decision"]:
        exchange.offer(proposals, f"{exchange.host.TITLE} proposes a rule:")
    for question in [record for record in new if record.kind == "question"][:2]:
        state.ever_offered.append(question.id)
        exchange.notify(f"a question waits: {cite(question)} Type: answer {question.id} TEXT")


def _capture(exchange: Exchange) -> Captured | None:
    store, event, host, state = exchange.store, exchange.event, exchange.host, exchange.state
    if not store.captures or not event.session or (host.HAS_TRANSCRIPT_FILES and not event.transcript):
        return None
    from teamlore.conversations.capture import capture
    from teamlore.memory import handoffs

    captured = None
    try:
        if captured := capture(store, host.NAME, event.session, event.transcript):
            unanswered = " ".join(map(str, chat.closing_questions(captured.reply)))
            state.person = state.person or git.person(store.place.root)
            handoffs.draft(store, captured, state.started, unanswered, state.person)
    except LoreError as error:
        if state.first_time("capture failed"):
            hook_log.note_fault(store.place, f"hook {host.NAME}: the conversation was not captured: {error}")
    return captured


def _is_unclaimed(exchange: Exchange, record: Record) -> bool:
    """Some hosts do not tell the MCP server which session is calling."""
    state = exchange.state
    may_be_ours = record.author == state.author and record.created >= state.started
    return may_be_ours and not session_state.known(exchange.store.place, record.session)
