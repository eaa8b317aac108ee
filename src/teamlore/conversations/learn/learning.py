"""Have the person's own agent read their past conversations, and propose each rule whose quote is true."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from teamlore.conversations import heard, typed
from teamlore.conversations.learn import describing, prompt, unread
from teamlore.conversations.learn.describing import Subject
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
from teamlore.text.scrub import scrub

T = TypeVar("T")
_Tell = Callable[[str], object]

BUDGET = 1_000_000  # Tokens of conversations and decisions in one run.
_DESCRIBED_AT_ONCE = 30  # The answer grows with each, however short it is.
_SECONDS = 600
_REFUSALS_IN_A_ROW = 2  # After that, more batches would cost money to no purpose.
_CAUSES = {
    "unverified": "whose quote is not yours, or too short to carry it",
    "known": "that you had accepted or turned down",
    "outdated": "that a later rule has overtaken",
    "unusable": "that could not be saved as worded",
}


class Reading(NamedTuple):
    """What a run is about to read."""

    agent: headless.Agent | None  # None only when none is installed.
    batches: list[list[Exchange]]
    left: int  # The turns that are over the budget.
    problems: list[Problem]
    subjects: list[list[Subject]]  # The batches of ADRs and rules to describe.
    subjects_left: int

    @property
    def requests(self) -> int:
        return len(self.batches) + len(self.subjects)

    again: bool = False  # What earlier runs have read counts as unread.

    def to_json(self) -> dict[str, Any]:
        exchanges = [each for batch in self.batches for each in batch]
        subjects = [each for batch in self.subjects for each in batch]
        return {
            "agent": self.agent.name if self.agent else None,
            "conversations": len({each.conversation.id for each in exchanges}),
            "turns": len(exchanges),
            "to_describe": len(subjects),
            "tokens": -(-(sum(each.size for each in exchanges) + sum(each.size for each in subjects)) // TOKEN_BYTES),
            "batches": self.requests,
            "problems": [problem._asdict() for problem in self.problems],
        }

    def __str__(self) -> str:
        if not self.requests:
            return "There is no past conversation in this repository that has not been read."
        size = self.to_json()
        reader = "none is installed yet"
        if self.agent:
            name = one_line(scrub(self.agent.command), 120) if self.agent.name == "command" else self.agent.title
            reader = f"{name}, at its usual cost"
        talk = f"{count(size['turns'], 'message')} of yours in {count(size['conversations'], 'conversation')}"
        decisions = f"{count(size['to_describe'], 'decision')} to write cues for"
        wanted = [talk] * bool(self.batches) + [decisions] * bool(self.subjects)
        left = _left(self.left, self.subjects_left)
        return (
            f"To read: {' and '.join(wanted)}, "
            f"about {count(size['tokens'], 'token')} in {count(size['batches'], 'request')}, with secrets masked.\n"
            f"Agent: {reader}."
        ) + (f"\nOver the budget, and left for the next run: {left}." if left else "")


def _left(messages: int, decisions: int) -> str:
    return " and ".join(count(*each) for each in ((messages, "message"), (decisions, "decision")) if each[0])


@dataclass
class Learned:
    reading: Reading
    rules: dict[str, Record] = field(default_factory=dict)
    heard_in: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    dropped: Counter[str] = field(default_factory=Counter)  # By cause.
    unverified: list[Offer] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    counted: set[tuple[str, str]] = field(default_factory=set)  # Each rule and session with a repeat on file.
    turns_read: int = 0
    subjects_read: int = 0
    described: list[str] = field(default_factory=list)

    @property
    def proposed(self) -> list[Record]:
        return sorted(self.rules.values(), key=self.times, reverse=True)

    @property
    def left(self) -> int:
        return self.reading.left + sum(map(len, self.reading.batches)) - self.turns_read

    @property
    def subjects_left(self) -> int:
        return self.reading.subjects_left + sum(map(len, self.reading.subjects)) - self.subjects_read

    def times(self, rule: Record) -> int:
        """In how many of this run's conversations it was said."""
        return len(self.heard_in[rule.id])

    def to_json(self) -> dict[str, Any]:
        return {
            "proposed": [rule.to_json(body=True) | {"conversations": self.times(rule)} for rule in self.proposed],
            **self.reading.to_json(),
            **{cause: self.dropped[cause] for cause in _CAUSES},
            "left": self.left,
            "described": self.described,
            "left_to_describe": self.subjects_left,
            "failures": self.failures,
        }

    def __str__(self) -> str:
        lines = [f"Proposed {count(len(self.rules), 'rule')}. Accept or reject: teamlore inbox"]
        if not self.rules:
            lines = ["Found no new rule."]
        dropped = ", ".join(f"{number} {_CAUSES[cause]}" for cause, number in self.dropped.items())
        if dropped:
            lines.append(f"Left out: {dropped}.")
        lines += [
            f'  {one_line(each.text, 120)} (not verified: "{one_line(each.said, 120)}")' for each in self.unverified
        ]
        if self.unverified:
            lines.append("To read everything once more, perhaps with another agent: teamlore learn --again")
        if self.described:
            lines.append(
                f"Wrote cues for {count(len(self.described), 'decision')}. Commit .lore/overlays/ to share them."
            )
        if left := _left(self.left, self.subjects_left):
            lines.append(f"Not read yet: {left}. `teamlore learn` carries on.")
        return "\n".join(lines)


def prepare(
    store: Store,
    *,
    agent: str = "",
    agent_command: str = "",
    budget: int = BUDGET,
    dry_run: bool = False,
    again: bool = False,
    describe: bool = True,
) -> Reading:
    """Find what is unread, and who will read it. No agent is started."""
    store = store._replace(effort=store.effort._replace(traceless=dry_run))
    chosen = headless.choose(agent, agent_command) if agent or agent_command else None
    exchanges, left, problems = unread.find(store, budget * TOKEN_BYTES, again=again)
    if not chosen:
        try:
            chosen = headless.choose(store.settings.run_agent)
        except LoreError:
            if not dry_run and (exchanges or (describe and describing.find(store, None))):
                raise
    subjects = describing.find(store, chosen) if describe else []
    room = budget * TOKEN_BYTES - sum(each.size for each in exchanges)
    fitting = sum(total <= room for total in accumulate(each.size for each in subjects))
    # However small the budget, a run gets somewhere.
    taken = subjects[: max(fitting, not exchanges)]
    batches = prompt.batches(taken, _DESCRIBED_AT_ONCE)
    return Reading(chosen, prompt.batches(exchanges), left, problems, batches, len(subjects) - len(taken), again)


def learn(store: Store, reading: Reading, *, on_progress: Callable[[str], object] = lambda _: None) -> Learned:
    """A batch counts as read only once its rules are saved. Raises if not even one could be read."""
    learned = Learned(reading)
    if not reading.agent or not reading.requests:
        return learned
    with ExitStack() as held:
        try:
            held.enter_context(files.locked(unread.lock(store.place), 1))
        except LoreError:
            raise LoreError("Another `teamlore learn` is reading this clone's conversations. Let it finish.") from None
        if reading.again:
            unread.mark_all_unread(store.place)
        _read_all(
            store._replace(actor=Actor(reading.agent.author), on_notice=None), reading.agent, learned, on_progress
        )
    if learned.failures and not (learned.turns_read or learned.subjects_read):
        raise LoreError(f"{learned.failures[-1]} Nothing is lost: `teamlore learn` reads the same again.")
    return learned


def _read_all(store: Store, agent: headless.Agent, learned: Learned, on_progress: Callable[[str], object]) -> None:
    steps = [partial(_find_rules, batch) for batch in learned.reading.batches]
    steps += [partial(_describe, batch) for batch in learned.reading.subjects]
    refusals = 0
    learned.counted = {(each.note, each.session) for each in repeats.every(store.place)}
    for number, step in enumerate(steps, 1):
        on_progress(f"Reading {number} of {len(steps)}; {count(len(learned.rules), 'rule')} so far")
        try:
            step(store, agent, learned, on_progress)
            refusals = 0
        except headless.Refused as fault:
            start = one_line(fault.answer, 120)
            learned.failures.append(
                f'{agent.title} twice gave no usable answer to request {number}: {fault} ("{start}").'
            )
            if (refusals := refusals + 1) == _REFUSALS_IN_A_ROW:
                return
        except LoreError as error:
            learned.failures.append(str(error))
            return


def _find_rules(batch: Sequence[Exchange], store: Store, agent: headless.Agent, learned: Learned, tell: _Tell) -> None:
    for offer in _ask(store, agent, prompt.render(store.place, batch, _decisions(store)), prompt.read, tell):
        _take(store, offer, batch, learned)
    unread.mark_read(store.place, batch)
    learned.turns_read += len(batch)


def _describe(batch: Sequence[Subject], store: Store, agent: headless.Agent, learned: Learned, tell: _Tell) -> None:
    answers = _ask(store, agent, describing.render(store.place, batch), describing.read, tell)
    learned.described += describing.keep(store, agent, batch, answers)
    learned.subjects_read += len(batch)


def _ask(store: Store, agent: headless.Agent, text: str, read: Callable[[str], T], tell: _Tell) -> T:
    return headless.ask(
        agent,
        text,
        read,
        cwd=store.place.root,
        seconds=_SECONDS,
        tools=False,
        on_retry=lambda fault: tell(f"The answer was refused: {fault}. Asking once more."),
    )


def _decisions(store: Store) -> list[Record]:
    return store.with_archive().read(lambda index: index.select(Where(kinds=("decision",))))


def _take(store: Store, offer: Offer, batch: Sequence[Exchange], learned: Learned) -> None:
    sources = [each for each in batch if _is_quoted(offer, each)]
    if not sources:
        learned.dropped["unverified"] += 1
        learned.unverified.append(offer)
        return
    decisions = _decisions(store)
    same = [
        each for each in decisions if _is_same(offer, each) and set(each.superseded_by).isdisjoint(offer.supersedes)
    ]
    if any(each.status != "proposed" for each in same):
        learned.dropped["known"] += 1
        return
    said_at = max(each.at for each in sources)
    if any(said_at < _last_affirmed(store, old)[: len(said_at)] for old in _replaced(offer, decisions)):
        learned.dropped["outdated"] += 1
        return
    try:
        rule = next((each for each in same if each.is_live), None) or _keep(store, offer, sources[0], decisions)
    except LoreError:
        learned.dropped["unusable"] += 1
        return
    learned.rules[rule.id] = rule
    # The same "yes" in another conversation answered another question.
    for source in sources if typed.stands_alone(offer.said, offer.text) else sources[:1]:
        learned.heard_in[rule.id].add(source.conversation.id)
        _count_repeat(store, rule, source, learned.counted)


def _count_repeat(store: Store, rule: Record, source: Exchange, counted: set[tuple[str, str]]) -> None:
    """Once for each further conversation, unless an agent counted it at the time."""
    session = source.conversation.session or source.conversation.id
    if session not in (rule.session, rule.extra.get("conversation")) and (rule.id, session) not in counted:
        counted.add((rule.id, session))
        repeats.save(store.place, repeats.Repeat(rule.id, source.at, session, "", source.key, fate=said_again.KNOWN))


def _is_quoted(offer: Offer, exchange: Exchange) -> bool:
    if "[secret]" in offer.said or not any(map(str.isalnum, offer.said)):
        return False
    return any(
        typed.occurs(offer.said, part, exchange.question, offer.text) for part in exchange.text.split(unread.GAP)
    )


def _replaced(offer: Offer, decisions: Sequence[Record]) -> list[Record]:
    return [each for each in decisions if each.id in offer.supersedes and each.is_live and each.is_followed]


def _last_affirmed(store: Store, rule: Record) -> str:
    """A rule that was learned dates from its words, and not from its file."""
    times = [each.at for each in repeats.every(store.place) if each.note == rule.id]
    if rule.is_rule:
        times.append(rule.accepted.at if rule.accepted else rule.created)
    return max(times, default=rule.created)


def _is_same(offer: Offer, decision: Record) -> bool:
    """One message may state two rules, so the same quote is the same rule only once the person has judged it."""
    if offer.text.casefold().rstrip(".。") == decision.title.casefold().rstrip(".。"):
        return True
    quoted = typed.stands_alone(offer.said, offer.text) and typed.is_same(offer.said, decision.said)
    return quoted and decision.status != "proposed"


def _keep(store: Store, offer: Offer, source: Exchange, decisions: Sequence[Record]) -> Record:
    """An id that names no rule, or a path that is no scope, costs only itself."""
    question = "" if typed.stands_alone(offer.said) else source.question
    quote = typed.Quote(offer.said, question, source.conversation.session, source.conversation.id, at=source.at)
    replaced = [each.id for each in _replaced(offer, decisions)]
    paths: list[str] = []
    for path in offer.paths:
        with suppress(LoreError):
            paths += inputs.scope(store, [path])
    return heard.keep(store, offer.text, quote, why=offer.why, paths=paths, cues=offer.cues, supersedes=replaced)
