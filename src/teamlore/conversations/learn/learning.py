"""Have the person's own agent read their past conversations, and propose each rule whose quote is true."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from teamlore.conversations import heard, typed
from teamlore.conversations.again import is_worded_alike
from teamlore.conversations.learn import describing, prompt, unread
from teamlore.conversations.learn.describing import Subject
from teamlore.conversations.learn.prompt import Offer
from teamlore.conversations.learn.unread import Exchange
from teamlore.errors import LoreError
from teamlore.hosts import headless
from teamlore.memory import inputs, repeats
from teamlore.memory.said_again import KNOWN
from teamlore.records.actor import Actor
from teamlore.records.record import Problem, Record
from teamlore.store import files
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.text.limits import TOKEN_BYTES
from teamlore.text.plain import count, one_line
from teamlore.text.scrub import scrub

T = TypeVar("T")
Item = TypeVar("Item", Exchange, Subject)

BUDGET = 1_000_000  # Tokens of conversations and decisions in one run.
_BATCH_BYTES = 60_000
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
    exchanges: list[Exchange]
    subjects: list[Subject]  # The ADRs and rules to describe.
    left: int  # The turns that are over the budget,
    subjects_left: int  # and the decisions.
    problems: list[Problem]
    again: bool  # What earlier runs have read counts as unread.

    @property
    def requests(self) -> int:
        return len(_batches(self.exchanges)) + len(_batches(self.subjects, _DESCRIBED_AT_ONCE))

    def to_json(self) -> dict[str, Any]:
        return {
            "agent": self.agent.name if self.agent else None,
            "conversations": len({each.conversation.id for each in self.exchanges}),
            "turns": len(self.exchanges),
            "to_describe": len(self.subjects),
            "tokens": -(-(_size(self.exchanges) + _size(self.subjects)) // TOKEN_BYTES),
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
        wanted = [talk] * bool(self.exchanges) + [decisions] * bool(self.subjects)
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
    turns_read: int = 0
    subjects_read: int = 0
    described: list[str] = field(default_factory=list)

    @property
    def proposed(self) -> list[Record]:
        return sorted(self.rules.values(), key=self.times, reverse=True)

    @property
    def left(self) -> int:
        return self.reading.left + len(self.reading.exchanges) - self.turns_read

    @property
    def subjects_left(self) -> int:
        return self.reading.subjects_left + len(self.reading.subjects) - self.subjects_read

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
    problems: list[Problem] = []
    exchanges, left = unread.find(store, budget * TOKEN_BYTES, problems, again=again)
    if not chosen:
        try:
            chosen = headless.choose(store.settings.run_agent)
        except LoreError:
            if not dry_run and (exchanges or (describe and describing.find(store, None))):
                raise
    subjects = describing.find(store, chosen) if describe else []
    room = budget * TOKEN_BYTES - _size(exchanges)
    fitting = sum(total <= room for total in accumulate(each.size for each in subjects))
    # However small the budget, a run gets somewhere.
    taken = subjects[: max(fitting, not exchanges)]
    return Reading(chosen, exchanges, taken, left, len(subjects) - len(taken), problems, again)


def _size(items: Sequence[Exchange | Subject]) -> int:
    return sum(each.size for each in items)


def _batches(items: Sequence[Item], most: int | None = None) -> list[list[Item]]:
    made, room = list[list[Item]](), 0
    for item in items:
        if not made or item.size > room or len(made[-1]) == most:
            made.append([])
            room = _BATCH_BYTES
        made[-1].append(item)
        room -= item.size
    return made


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
        store = store._replace(actor=Actor(reading.agent.author), on_notice=None)
        _Run(store, reading.agent, learned, on_progress).read_all()
    if learned.failures and not (learned.turns_read or learned.subjects_read):
        raise LoreError(f"{learned.failures[-1]} Nothing is lost: `teamlore learn` reads the same again.")
    return learned


class _Run(NamedTuple):
    store: Store
    agent: headless.Agent
    learned: Learned
    tell: Callable[[str], object]

    def read_all(self) -> None:
        reading, failures, refusals = self.learned.reading, self.learned.failures, 0
        steps = [partial(self._find_rules, batch) for batch in _batches(reading.exchanges)]
        steps += [partial(self._describe, batch) for batch in _batches(reading.subjects, _DESCRIBED_AT_ONCE)]
        for number, step in enumerate(steps, 1):
            self.tell(f"Reading {number} of {len(steps)}; {count(len(self.learned.rules), 'rule')} so far")
            try:
                step()
                refusals = 0
            except headless.Refused as fault:
                cause = f'{fault} ("{one_line(fault.answer, 120)}")'
                failures.append(f"{self.agent.title} twice gave no usable answer to request {number}: {cause}.")
                if (refusals := refusals + 1) == _REFUSALS_IN_A_ROW:
                    return
            except LoreError as error:
                failures.append(str(error))
                return

    def _find_rules(self, batch: Sequence[Exchange]) -> None:
        for offer in self._ask(prompt.render(self.store.place, batch, _decisions(self.store)), prompt.read):
            if cause := _take(self.store, offer, batch, self.learned):
                self.learned.dropped[cause] += 1
        unread.mark_done(self.store.place, unread.TURNS, (each.key for each in batch))
        self.learned.turns_read += len(batch)

    def _describe(self, batch: Sequence[Subject]) -> None:
        answers = self._ask(describing.render(self.store.place, batch), describing.read)
        self.learned.described += describing.keep(self.store, self.agent, batch, answers)
        self.learned.subjects_read += len(batch)

    def _ask(self, text: str, read: Callable[[str], T]) -> T:
        def retry(fault: object) -> None:
            self.tell(f"The answer was refused: {fault}. Asking once more.")

        root = self.store.place.root
        return headless.ask(self.agent, text, read, cwd=root, seconds=_SECONDS, tools=False, on_retry=retry)


def _decisions(store: Store) -> list[Record]:
    return store.with_archive().read(lambda index: index.select(Where(kinds=("decision",))))


def _take(store: Store, offer: Offer, batch: Sequence[Exchange], learned: Learned) -> str:
    """Propose the rule, or else return the cause for leaving it out."""
    alone = typed.stands_alone(offer.said, offer.text)
    sources = [each for each in batch if each.holds(offer.said, alone)]
    if not sources or not typed.can_be_quoted(offer.said):
        learned.unverified.append(offer)
        return "unverified"
    decisions = _decisions(store)
    same = [each for each in decisions if _is_same(offer, each)]
    if any(each.status != "proposed" for each in same):
        return "known"
    replaced = [each for each in decisions if each.id in offer.supersedes and each.is_live and each.is_followed]
    said_at = max(each.at for each in sources)
    if any(said_at < _last_affirmed(store, old)[: len(said_at)] for old in replaced):
        return "outdated"
    try:
        rule = next((each for each in same if each.is_live), None) or _keep(store, offer, sources[0], replaced)
    except LoreError:
        return "unusable"
    # The same "yes" in another conversation answered another question.
    sources = sources if alone else sources[:1]
    learned.rules[rule.id] = rule
    learned.heard_in[rule.id].update(each.conversation.id for each in sources)
    _count_repeats(store, rule, sources)
    return ""


def _count_repeats(store: Store, rule: Record, sources: Sequence[Exchange]) -> None:
    """Once for each further conversation, unless an agent counted it at the time."""
    counted = {each.session for each in repeats.every(store.place, rule.id)}
    for source in sources:
        session = source.conversation.session or source.conversation.id
        if session not in (rule.session, rule.extra.get("conversation"), *counted):
            counted.add(session)
            repeats.save(store.place, repeats.Repeat(rule.id, source.at, session, "", source.key, fate=KNOWN))


def _last_affirmed(store: Store, rule: Record) -> str:
    """A rule that was learned dates from its words, and not from its file."""
    times = [each.at for each in repeats.every(store.place, rule.id)]
    if rule.is_rule:
        times.append(rule.accepted.at if rule.accepted else rule.created)
    return max(times, default=rule.created)


def _is_same(offer: Offer, decision: Record) -> bool:
    """One message may state two rules, so the same quote is the same rule only once the person has judged it."""
    if not set(decision.superseded_by).isdisjoint(offer.supersedes):
        return False  # They have changed their mind back.
    is_quoted = typed.stands_alone(offer.said, offer.text) and typed.is_same(offer.said, decision.said)
    return is_worded_alike(offer.text, decision.title) or (is_quoted and decision.status != "proposed")


def _keep(store: Store, offer: Offer, source: Exchange, replaced: Sequence[Record]) -> Record:
    """An id that names no rule, or a path that is no scope, costs only itself."""
    question = "" if typed.stands_alone(offer.said) else source.question
    quote = typed.Quote(offer.said, question, source.conversation.session, source.conversation.id, at=source.at)
    paths: list[str] = []
    for path in offer.paths:
        with suppress(LoreError):
            paths += inputs.scope(store, [path])
    supersedes = [each.id for each in replaced]
    return heard.keep(store, offer.text, quote, why=offer.why, paths=paths, cues=offer.cues, supersedes=supersedes)
