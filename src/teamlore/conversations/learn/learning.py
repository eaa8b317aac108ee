"""Have the person's own agent read their past conversations, and propose each rule whose quote is true."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from teamlore.conversations import heard, typed
from teamlore.conversations.learn import prompt, unread
from teamlore.conversations.learn.prompt import Offer
from teamlore.conversations.learn.unread import Exchange
from teamlore.errors import LoreError
from teamlore.hosts import headless
from teamlore.memory import inputs, repeats, said_again
from teamlore.records.actor import Actor
from teamlore.records.record import Problem, Record
from teamlore.store import files
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.text.limits import TOKEN_BYTES
from teamlore.text.plain import count, one_line

BUDGET = 1_000_000  # Tokens of conversation in one run.
_SECONDS = 600
_REFUSALS_IN_A_ROW = 2  # After that, more batches would cost money to no purpose.
_CAUSES = {
    "unverified": "whose quote you did not type",
    "known": "that you had accepted or turned down",
    "unusable": "that could not be saved as worded",
}


class Reading(NamedTuple):
    """What a run is about to read."""

    agent: headless.Agent | None  # None only when none will be started.
    batches: list[list[Exchange]]
    left: int  # The turns that are over the budget.
    problems: list[Problem]

    def to_json(self) -> dict[str, Any]:
        exchanges = [each for batch in self.batches for each in batch]
        return {
            "agent": self.agent.name if self.agent else None,
            "conversations": len({each.conversation.id for each in exchanges}),
            "turns": len(exchanges),
            "tokens": -(-sum(each.size for each in exchanges) // TOKEN_BYTES),
            "batches": len(self.batches),
            "problems": [problem._asdict() for problem in self.problems],
        }

    def __str__(self) -> str:
        if not self.batches:
            return "There is no past conversation in this repository that has not been read."
        size = self.to_json()
        reader = f"{self.agent.title}, at its usual cost" if self.agent else "none is installed yet"
        return (
            f"To read: {count(size['turns'], 'message')} of yours in {count(size['conversations'], 'conversation')}, "
            f"about {count(size['tokens'], 'token')} in {count(size['batches'], 'request')}, with secrets masked.\n"
            f"Agent: {reader}."
        ) + (f"\nOver the budget, and left for the next run: {count(self.left, 'message')}." if self.left else "")


@dataclass
class Learned:
    reading: Reading
    rules: dict[str, Record] = field(default_factory=dict)
    heard_in: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    dropped: Counter[str] = field(default_factory=Counter)  # By cause: unverified, known or unusable.
    failures: list[str] = field(default_factory=list)
    counted: set[tuple[str, str]] = field(default_factory=set)  # Each rule and session with a repeat on file.
    turns_read: int = 0

    @property
    def proposed(self) -> list[Record]:
        return sorted(self.rules.values(), key=self.times, reverse=True)

    @property
    def left(self) -> int:
        return self.reading.left + sum(map(len, self.reading.batches)) - self.turns_read

    def times(self, rule: Record) -> int:
        """In how many of this run's conversations it was said."""
        return len(self.heard_in[rule.id])

    def to_json(self) -> dict[str, Any]:
        return {
            "proposed": [rule.to_json(body=True) | {"conversations": self.times(rule)} for rule in self.proposed],
            **self.reading.to_json(),
            **{cause: self.dropped[cause] for cause in _CAUSES},
            "left": self.left,
            "failures": self.failures,
        }

    def __str__(self) -> str:
        lines = [f"Proposed {count(len(self.rules), 'rule')}. Accept or reject: teamlore inbox"]
        if not self.rules:
            lines = ["Found no new rule."]
        dropped = ", ".join(f"{number} {_CAUSES[cause]}" for cause, number in self.dropped.items())
        if dropped:
            lines.append(f"Left out: {dropped}.")
        if self.left:
            lines.append(f"Not read yet: {count(self.left, 'message')}. `teamlore learn` carries on.")
        return "\n".join(lines)


def prepare(
    store: Store, *, agent: str = "", agent_command: str = "", budget: int = BUDGET, dry_run: bool = False
) -> Reading:
    """Find what is unread, and who will read it. No agent is started."""
    store = store._replace(effort=store.effort._replace(traceless=dry_run))
    chosen = headless.choose(agent, agent_command) if agent or agent_command else None
    exchanges, left, problems = unread.find(store, budget * TOKEN_BYTES)
    if exchanges and not chosen:
        try:
            chosen = headless.choose(store.settings.run_agent)
        except LoreError:
            if not dry_run:
                raise
    return Reading(chosen, prompt.batches(exchanges), left, problems)


def learn(store: Store, reading: Reading, *, on_progress: Callable[[str], object] = lambda _: None) -> Learned:
    """A batch counts as read only once its rules are saved. Raises if not even one could be read."""
    learned = Learned(reading)
    if not reading.agent or not reading.batches:
        return learned
    with ExitStack() as held:
        try:
            held.enter_context(files.locked(unread.lock(store.place), 1))
        except LoreError:
            raise LoreError("Another `teamlore learn` is reading this clone's conversations. Let it finish.") from None
        _read_all(
            store._replace(actor=Actor(reading.agent.author), on_notice=None), reading.agent, learned, on_progress
        )
    if learned.failures and not learned.turns_read:
        raise LoreError(f"{learned.failures[-1]} Nothing is lost: `teamlore learn` reads the same again.")
    return learned


def _read_all(store: Store, agent: headless.Agent, learned: Learned, on_progress: Callable[[str], object]) -> None:
    batches, refusals = learned.reading.batches, 0
    learned.counted = {(each.note, each.session) for each in repeats.every(store.place)}
    for number, batch in enumerate(batches, 1):
        on_progress(f"Reading {number} of {len(batches)}; {count(len(learned.rules), 'rule')} so far")
        try:
            offers = _ask(store, agent, batch, on_progress)
        except headless.Refused as fault:
            start = one_line(fault.answer, 120)
            learned.failures.append(
                f'{agent.title} twice gave no usable answer to request {number}: {fault} ("{start}").'
            )
            if (refusals := refusals + 1) == _REFUSALS_IN_A_ROW:
                return
            continue
        except LoreError as error:
            learned.failures.append(str(error))
            return
        for offer in offers:
            _take(store, offer, batch, learned)
        unread.mark_read(store.place, batch)
        learned.turns_read, refusals = learned.turns_read + len(batch), 0


def _ask(store: Store, agent: headless.Agent, batch: Sequence[Exchange], tell: Callable[[str], object]) -> list[Offer]:
    return headless.ask(
        agent,
        prompt.render(store.place, batch, _decisions(store)),
        prompt.read,
        cwd=store.place.root,
        seconds=_SECONDS,
        tools=False,
        on_retry=lambda fault: tell(f"The answer was refused: {fault}. Asking once more."),
    )


def _decisions(store: Store) -> list[Record]:
    return store.with_archive().read(lambda index: index.select(Where(kinds=("decision",))))


def _take(store: Store, offer: Offer, batch: Sequence[Exchange], learned: Learned) -> None:
    sources = [each for each in batch if _is_quoted(offer.said, each)]
    if not sources:
        learned.dropped["unverified"] += 1
        return
    decisions = _decisions(store)
    same = [each for each in decisions if _is_same(offer, each)]
    if any(each.status != "proposed" for each in same):
        learned.dropped["known"] += 1
        return
    try:
        rule = next((each for each in same if each.is_live), None) or _keep(store, offer, sources[0], decisions)
    except LoreError:
        learned.dropped["unusable"] += 1
        return
    learned.rules[rule.id] = rule
    # The same "yes" in another conversation answered another question.
    for source in sources if typed.stands_alone(offer.said) else sources[:1]:
        learned.heard_in[rule.id].add(source.conversation.id)
        _count_repeat(store, rule, source, learned.counted)


def _count_repeat(store: Store, rule: Record, source: Exchange, counted: set[tuple[str, str]]) -> None:
    """Once for each further conversation, unless an agent counted it at the time."""
    session = source.conversation.session or source.conversation.id
    if session not in (rule.session, rule.extra.get("conversation")) and (rule.id, session) not in counted:
        counted.add((rule.id, session))
        repeats.save(store.place, repeats.Repeat(rule.id, source.at, session, "", source.key, fate=said_again.KNOWN))


def _is_quoted(said: str, exchange: Exchange) -> bool:
    if "[secret]" in said or not any(map(str.isalnum, said)):
        return False
    return any(typed.occurs(said, part, exchange.question) for part in exchange.text.split(unread.GAP))


def _is_same(offer: Offer, decision: Record) -> bool:
    """One message may state two rules, so the same quote is the same rule only once the person has judged it."""
    if offer.text.casefold().rstrip(".。") == decision.title.casefold().rstrip(".。"):
        return True
    quoted = typed.occurs(offer.said, decision.said) and typed.occurs(decision.said, offer.said)
    return quoted and decision.status != "proposed"


def _keep(store: Store, offer: Offer, source: Exchange, decisions: Sequence[Record]) -> Record:
    """An id that names no rule, or a path that is no scope, costs only itself."""
    question = "" if typed.stands_alone(offer.said) else source.question
    quote = typed.Quote(offer.said, question, source.conversation.session, source.conversation.id)
    replaced = [
        each.id
        for each in decisions
        if each.id in offer.supersedes and each.is_live and (each.is_rule or each.is_heard)
    ]
    paths: list[str] = []
    for path in offer.paths:
        with suppress(LoreError):
            paths += inputs.scope(store, [path])
    return heard.keep(store, offer.text, quote, why=offer.why, paths=paths, cues=offer.cues, supersedes=replaced)
