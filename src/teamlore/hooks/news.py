"""What has changed while an agent worked: rules withdrawn, questions answered, its context filling up."""

from teamlore.hooks.exchange import Exchange, cite
from teamlore.hosts.tails import context_use
from teamlore.recall import select
from teamlore.recall.wording import flat
from teamlore.records.record import Record
from teamlore.store.index import Index
from teamlore.system import clock
from teamlore.tuples import NamedTuple

_NEARLY_FULL = 0.8
_MOST_WITHDRAWN = 4
_WITHDRAWN_TOKENS = 45


class News(NamedTuple):
    withdrawn: dict[str, list[Record]]  # Each rule that no longer holds, and its live successors.
    answers: list[Record]
    restored: list[Record]
    changes: list[Record]  # What the person has since said in place of a rule that this agent was given.

    @property
    def tokens(self) -> int:
        """About what it takes to say which rules no longer hold."""
        return _WITHDRAWN_TOKENS * min(len(self.withdrawn), _MOST_WITHDRAWN)

    @property
    def records(self) -> list[Record]:
        successors = (new for each in self.withdrawn.values() for new in each)
        return [*self.answers, *self.restored, *self.changes, *successors]


def gather(exchange: Exchange, index: Index) -> News:
    state = exchange.state
    gone = set(state.rules) - index.in_force(state.rules) if state.rules and index.complete else set()
    withdrawn: dict[str, list[Record]] = {each: [] for each in sorted(gone)}
    if gone:
        withdrawn |= {old.id: index.heads_of(old) for old in index.with_ids(gone)}
    restored = index.with_ids(index.in_force(state.withdrawn)) if state.withdrawn else []
    answers = select.answers_for(index, state.session, exchange.store.task, clock.stamp(days_ago=select.ANSWER_DAYS))
    answers = [record for record in answers if state.given.get(record.id) != record.version]
    unknown = (each for each in index.heard() if each.id not in state.rules and not each.is_muted)
    return News(withdrawn, answers, restored, [each for each in unknown if state.rules.keys() & each.supersedes])


def tell(exchange: Exchange, news: News) -> None:
    state = exchange.state
    for back in news.restored:
        exchange.remark(f"The rule {flat(cite(back), 140)} is in force again.")
    state.withdrawn = sorted({*state.withdrawn, *news.withdrawn} - {back.id for back in news.restored})
    for number, (rule, successors) in enumerate(news.withdrawn.items()):
        title = state.rules.pop(rule)
        state.given.pop(rule, None)
        instead = f" It is replaced by {flat(cite(successors[0]), 140)}." if successors else ""
        if number < _MOST_WITHDRAWN:
            exchange.remark(f'The rule "{flat(title, 120)}" [{rule}] that you were given no longer holds.{instead}')
    if (others := len(news.withdrawn) - _MOST_WITHDRAWN) > 0:
        exchange.remark(
            f"{others} more rules that you were given no longer hold. `teamlore brief` lists the current ones."
        )
    if news.withdrawn:
        exchange.notify("told the agent that a rule it was given no longer holds")
    if exchange.event.transcript and not exchange.event.subagent and "full" not in state.said:
        used, capacity = context_use(exchange.host.NAME, exchange.event.transcript)
        capacity = state.capacity or capacity
        if capacity and used >= _NEARLY_FULL * capacity and state.first_time("full"):
            exchange.remark(
                "Your context is nearly full. At the next natural break, save a handoff (`remember` with kind handoff, "
                "or `teamlore handoff`), and suggest that the person starts a fresh session."
            )
            exchange.notify(f"the context is {used / capacity:.0%} full: time to hand off and start fresh")
