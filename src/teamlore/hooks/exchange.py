"""One hook's dealings with one agent: what it knows, and the reply that it builds up."""

from collections.abc import Sequence

from teamlore.hints import TYPE_CHECKING
from teamlore.hosts.events import Event, Reply
from teamlore.hosts.protocol import Host
from teamlore.recall.wording import CLOSING, aside
from teamlore.records.record import Record
from teamlore.store.session_state import SessionState
from teamlore.store.store import Store
from teamlore.text.limits import INJECTED_BYTES, TOKEN_BYTES, size, tokens
from teamlore.text.plain import one_line

if TYPE_CHECKING:
    from teamlore.recall.pack import Brief

_MOST_REMARKS = 8
_LEAST_BUDGET = 120


class Exchange:
    def __init__(self, store: Store, host: Host, event: Event, state: SessionState) -> None:
        self.store, self.host, self.event, self.state = store, host, event, state
        self._remarks: list[str] = []
        self._briefs: list[str] = []
        self._notices: list[str] = []
        self._refusal = ""

    def remark(self, line: str) -> None:
        """A line of our own for the agent."""
        self._remarks.append(line)

    def notify(self, line: str, *, must_see: bool = False) -> None:
        """A line for the person. Where the host shows none, the agent passes on those that they must see."""
        self._notices.append(one_line(line))
        if must_see and not self.host.NOTIFIES:
            self.remark(f"Tell the person, in these words: teamlore: {one_line(line)}")

    def give(self, brief: "Brief") -> None:
        if brief.records or brief.text.endswith(CLOSING):
            self._briefs.append(brief.text)
            self.state.note_given(self.event.moment, brief.text, brief.records, brief.whole)
            self.state.named += [record.id for record in brief.also]
            self.store.count_use("given", brief.records, tokens(brief.text))

    def announce(self, records: Sequence[Record]) -> None:
        if rules := [record for record in records if record.is_followed]:
            others = f", and {len(rules) - 1} more" if len(rules) > 1 else ""
            what = "what you said:" if rules[0].is_heard else "the rule"
            self.notify(f"gave {what} {cite(rules[0])}{others}")

    def offer(self, proposals: Sequence[Record], lead: str) -> None:
        """Show proposals to the person, and note which, so that a bare `accept` can mean nothing else."""
        self.state.offered = {record.id: record.version for record in proposals}
        self.state.ever_offered = [*self.state.ever_offered[-100:], *self.state.offered]
        how = "accept" if len(proposals) == 1 else "accept ID"
        self.notify(f"{lead} {', '.join(map(cite, proposals[:4]))} Type: {how}", must_see=True)

    def refuse(self, text: str) -> None:
        self._refusal = text

    def room(self, budget: int) -> int:
        """The tokens of `budget` that are not yet spent."""
        spent = tokens(self._context())
        return min(max(budget - spent, min(budget, _LEAST_BUDGET)), INJECTED_BYTES // TOKEN_BYTES - spent - 1)

    def reply(self) -> Reply:
        state, context = self.state, self._context()
        state.note_given(self.event.moment, aside(self._remarks) + self._refusal, (), ())
        both = "\n".join(filter(None, (state.held, context)))
        fits = size(both) <= INJECTED_BYTES
        if self.event.moment not in self.host.INJECTS or self._refusal:
            context, state.held = "", both if fits else context
        else:
            context, state.held = (both, "") if fits else (context, state.held)
        return Reply(context, f"teamlore: {'; '.join(self._notices)}" if self._notices else "", self._refusal)

    def _context(self) -> str:
        return "\n".join(filter(None, (aside(self._remarks[:_MOST_REMARKS]), *self._briefs)))


def cite(record: Record) -> str:
    # In a title that opens with its question, the answer at the end is what matters.
    asked, mark, answer = record.title.rpartition("? ")
    return f'"{one_line(asked, 70)}{mark}{one_line(answer, 110)}" [{record.id}]'
