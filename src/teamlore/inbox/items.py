"""The inbox as a person goes through it: most urgent first, each item with what it takes to settle it."""

from typing import Any, NamedTuple

from teamlore.errors import BadUsage
from teamlore.inbox import consequences as effects
from teamlore.inbox import drift, edit, pages
from teamlore.inbox.pages import NEEDS, Outside, Page
from teamlore.memory import add, inputs, repeats, said_again
from teamlore.memory.said_again import SaidAgain
from teamlore.memory.unchanged import Changed, require_as_shown
from teamlore.records.record import Record
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.tasks import task_actions, task_list
from teamlore.ties import build
from teamlore.ties.saved import drift_remark

_NEXT_LOOK_DAYS = 90
_ALL = 10**9


class Item(NamedTuple):
    record: Record
    need: str  # One of NEEDS, or empty for a record that needs nobody.
    consequences: list[str]  # What accepting would change, beyond what the record itself says.
    rivals: list[Record]  # For a fork, the other rules that replace the same decision.
    linked: dict[str, Record]  # The records that it names.
    said_again: SaidAgain | None
    drift: str  # What has become of its code, if most of that is gone.
    awaited: list[Record]  # The open questions and unfinished tasks that a task waits for.
    attempt: Record | None  # The last handoff of a blocked task.


class Needs(NamedTuple):
    items: list[Item]
    counts: dict[str, int]
    page: Page
    unsound: int  # Files to mend.


def needs(store: Store, need: str = "", *, page: int = 1, size: int = 10) -> Needs:
    """The inbox and the rules that are due for another look, most urgent first."""
    if need and need not in NEEDS:
        raise BadUsage(f"There is no sort of item named {need!r}. The sorts are: {', '.join(NEEDS)}.")

    def look(index: Index) -> Needs:
        outside = _outside(store, index)
        counts = pages.count_needs(index, outside)
        shown = Page.of(page, size, counts[need] if need else sum(counts.values()))
        items = [_item(index, outside, *each) for each in pages.needing(index, outside, need, shown)]
        return Needs(items, counts, shown, pages.count_unsound(index))

    return store.read(look)


def everything(store: Store) -> list[Item]:
    build.current(store)
    return needs(store, size=_ALL).items


def as_json(store: Store) -> list[dict[str, Any]]:
    """What was said again, and then what waits, oldest first, and the rules that are due for another look."""

    def look(index: Index) -> list[dict[str, Any]]:
        outside, whole = _outside(store, index), Page(1, _ALL, _ALL)
        needs = ("repeat", "revisit", "drift")
        others = [record for need in needs for record, _ in pages.needing(index, outside, need, whole)]
        listed = [record.to_json() for record in (*index.waiting(), *others)]
        for each in listed:
            again = outside.repeated.get(each["id"])
            each["said_again"] = again.to_json() if again else None
            if gone := outside.drifted.get(each["id"]):
                each["attention"] = each["attention"] or drift_remark(gone)
        return sorted(listed, key=lambda each: -each["said_again"]["times"] if each["said_again"] else 0)

    build.current(store)
    return store.read(look)


def count(store: Store) -> int:
    return sum(store.read(lambda index: pages.count_needs(index, _outside(store, index))).values())


def item(store: Store, name: str) -> Item:
    def look(index: Index) -> Item:
        record, outside = index.named(name), _outside(store, index)
        return _item(index, outside, record, pages.need_of(index, outside, record))

    return store.read(look)


def cure(store: Store, as_shown: Record, offer: str) -> Record:
    """Add to a rule that is not holding what its latest wording had, if that is the `offer` that the person saw."""
    again = _not_holding(store, as_shown)
    if not offer or offer != again.offer:
        raise Changed(as_shown)
    changes = {part: (*getattr(as_shown, part), *values) for part, values in again.additions.items()}
    return edit.edit(store, as_shown.id, changes, as_shown=as_shown)


def leave(store: Store, as_shown: Record) -> Record:
    """A rule that is not holding stays as it is, and leaves the inbox until it is said again."""
    with store.place.lock():
        repeats.save(store.place, _not_holding(store, as_shown).last._replace(reach=""))
    return as_shown


def _not_holding(store: Store, rule: Record) -> SaidAgain:
    inputs.require_person(store, "inbox", "")
    again = item(store, rule.id).said_again
    if not again or not again.is_not_holding:
        raise Changed(rule)
    return again


def next_look() -> str:
    """The day that is offered for looking at a rule again."""
    return clock.stamp(days_ago=-_NEXT_LOOK_DAYS)[:10]


def keep(store: Store, as_shown: Record, until: str) -> Record:
    """A rule that was due for another look still holds. With no day, it is not brought up again."""
    return edit.edit(store, as_shown.id, edit.Changes(revisit_on=until), as_shown=as_shown)


def send_back(store: Store, as_shown: Record, advice: str = "") -> Record:
    """Put a task back on the list. The advice becomes a rule for that job first, in place of any older."""
    inputs.require_person(store, "task reopen", as_shown.id)
    require_as_shown(store, as_shown)
    if advice.strip():
        older = [
            each.id for each in task_list.advice_on(store, as_shown) if each.title != inputs.line(advice, "The advice")
        ]
        add.decide(store, advice, why=task_list.ADVISED, task=as_shown.id, supersedes=older)
    return task_actions.reopen(store, as_shown.id)


def consequences(store: Store, record: Record) -> list[str]:
    return store.read(lambda index: effects.of(index, record))


def _outside(store: Store, index: Index) -> Outside:
    return Outside(said_again.by_record(store.place, index), drift.waiting(store.place))


def _item(index: Index, outside: Outside, record: Record, need: str) -> Item:
    replaced = index.with_ids(record.supersedes) if need == "fork" else []
    rivals = {head.id: head for old in replaced for head in index.heads_of(old) if head.id != record.id}
    can_be_accepted = record.attention or record.status in ("proposed", "rejected")
    attempts = index.select(Where(kinds=("handoff",), tasks=(record.id,)), 1) if record.status == "blocked" else []
    return Item(
        record,
        need,
        consequences=effects.of(index, record) if can_be_accepted else [],
        rivals=list(rivals.values()),
        linked=pages.linked(index, [record]),
        said_again=outside.repeated.get(record.id),
        drift=drift_remark(outside.drifted[record.id]) if record.id in outside.drifted else "",
        awaited=pages.awaited(index, record),
        attempt=attempts[0] if attempts else None,
    )
