"""What a hook knows of who sent a prompt, and what it must note now to know that later."""

import os
from contextlib import suppress

from teamlore.hooks.exchange import Exchange
from teamlore.hosts import relayed, speaker
from teamlore.hosts.environment import started_by_agent


def sender(exchange: Exchange) -> str:
    """Who sent this event's prompt. Ask once: a scheduled prompt is counted as having arrived."""
    place, event = exchange.store.place, exchange.event
    found = speaker.sender(event.prompt, by_agent=unattended(exchange), scheduled=relayed.arrives(place, event.prompt))
    if found not in (speaker.PERSON, speaker.HOST):
        with suppress(OSError):
            relayed.mark(place, event.session, event.prompt)
    return found


def note_words(exchange: Exchange, asked: str, answer: str = "") -> None:
    """Note what the person typed, so that a quote of it can be verified, or a password in it is never saved."""
    from teamlore.conversations import typed  # Tool hooks load this module too, and must start fast.

    place, event = exchange.store.place, exchange.event
    words = answer or event.prompt
    if asked:
        from teamlore.store import known_secrets
        from teamlore.text import secret_answers

        if secret_answers.asks_for_secret(asked):
            known_secrets.note_told(place, secret_answers.marks(asked, words))
            typed.note_question(place, event.session, "")
            return
    typed.note(place, event.session, words)


def unattended(exchange: Exchange) -> bool:
    """Whether a program, and no person, is on the other side of this turn."""
    event = exchange.event
    return event.automatic or bool(event.subagent) or started_by_agent(os.environ, event.session)
