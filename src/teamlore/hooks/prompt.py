"""A prompt arrives. Whoever sent it, the agent gets memory for it; only the person's decides anything."""

from teamlore.conversations.chat_commands import word_in
from teamlore.hooks import asking, news, speaker
from teamlore.hooks.exchange import Exchange, cite
from teamlore.hosts.speaker import HOST, PERSON
from teamlore.memory import brief
from teamlore.recall.pack import Brief
from teamlore.store.index import Index
from teamlore.system import clock


def handle(exchange: Exchange) -> None:
    store, prompt, state = exchange.store, exchange.event.prompt, exchange.state
    sender = speaker.sender(exchange)
    if sender != HOST:
        state.prompted = clock.stamp()
    reminds = False
    if sender == PERSON:
        prompt = _hear(exchange, prompt)
        reminds = asking.may_hold_a_rule(exchange, prompt, answers=state.awaits_answer)
        state.awaits_answer = False
    elif word_in(prompt) and not store.task:
        exchange.notify(f"nothing was saved: that prompt came from {sender}. If it was you, use `teamlore inbox`.")
        exchange.remark(f"That prompt came from {sender}, not from the person, so teamlore did not carry it out.")

    def look(index: Index) -> tuple[news.News, Brief]:
        fresh = news.gather(exchange, index)
        budget = exchange.room(store.settings.budget_prompt - fresh.tokens - asking.REMINDER_TOKENS * reminds)
        known = brief.Known(state.given, state.said, fresh.records, touched=state.touched, named=state.named)
        return fresh, brief.focused(store, index, prompt, task=store.task, budget=budget, known=known)

    fresh, given = store.read(look)
    news.tell(exchange, fresh)
    exchange.give(given)
    if reminds:
        asking.remind(exchange, given.on_subject)
    state.said += [brief.warning_key(rule, option) for rule, option in given.warnings]
    for rule, option in given.warnings[:1]:
        exchange.notify(f'"{option.option[:60]}" was ruled out by {cite(rule)}')
    if not given.warnings:
        exchange.announce(given.records)
    if any(record.kind == "question" for record in given.records):
        exchange.notify("passed on your answer")


def _hear(exchange: Exchange, prompt: str) -> str:
    """Act on what the person typed. Returns what of it was meant for the agent."""
    state = exchange.state
    asked, offered = state.asked, state.offered
    state.asked, state.offered = [], {}
    word = word_in(prompt)
    if not word or word.verb == "decide":
        speaker.note_words(exchange, " ".join(each[0] for each in asked))
    if word or asked:
        from teamlore.conversations.chat import Question
        from teamlore.hooks import deciding

        if word and deciding.carry_out(exchange, word, offered):
            return ""
        if asked:
            deciding.offer_drafts(exchange, [([Question(*each) for each in asked], prompt)])
    state.awaits_accept = False
    return prompt
