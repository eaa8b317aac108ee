"""Which digests are missing, and which have been folded into another.

A digest is never changed. When a day gains a member, it gets a new digest and the old one is archived. Its name
holds a hash of its text, so two clones that write one name write the same bytes.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from teamlore.records.record import Record
from teamlore.store import private
from teamlore.store.place import FOLDERS, PRIVATE_FOLDERS
from teamlore.store.store import Store
from teamlore.upkeep import digest_text
from teamlore.upkeep.days import quarter
from teamlore.upkeep.digest_text import Account
from teamlore.upkeep.grouping import grouped
from teamlore.upkeep.inventory import Inventory, Move, finished_at

FOLD_DAYS = 30  # A quarter is folded this long after its end, so the recent past is always there day by day.
_SUMMARISED_DAYS = 7  # An agent summarises the latest days only, so months away do not cost months of calls.
_PERIOD = re.compile(r"\d{4}-(?:Q[1-4]|\d\d-\d\d)")
Accounts = Mapping[tuple[str, ...], Account]  # What an agent has written of some days, by their keys.


class Day(NamedTuple):
    source: str  # store or private. The two never share a digest.
    date: date
    members: tuple[Record, ...]
    digest: Record | None  # One that lists them all already.

    @property
    def key(self) -> tuple[str, ...]:
        return (self.source, self.date.isoformat(), *(member.id for member in self.members))


def unsummarised(inventory: Inventory, sources: Sequence[str]) -> list[Day]:
    latest = (day for source in sources for day in _days(inventory, source)[-_SUMMARISED_DAYS:])
    return [day for day in latest if not (day.digest and digest_text.is_by_agent(day.digest))]


def plan(inventory: Inventory, source: str, accounts: Accounts) -> tuple[list[Record], list[Move]]:
    """The digests to write, and those to archive."""
    held, new, current = _by_period(inventory, source), [], {}
    due = quarter(inventory.calendar.today - timedelta(FOLD_DAYS))
    dailies: list[digest_text.Daily] = []
    for day in _days(inventory, source):
        digest = day.digest
        if not digest or day.key in accounts:
            digest = _placed(inventory.store, digest_text.of_day(day.date, day.members, accounts.get(day.key)), source)
            new.append(digest)
        current[day.date.isoformat()] = digest.id
        if quarter(day.date) < due:
            dailies.append((day.date, day.members, digest))
    for name, days in grouped(dailies, lambda daily: quarter(daily[0])).items():
        digest = _listing(inventory, held[name], [daily for _, _, daily in days])
        if not digest:
            new.append(digest := _placed(inventory.store, digest_text.of_quarter(name, days), source))
        current[name] = digest.id
    live = (*new, *(each for period in held.values() for each in period if not each.archived))
    return new, [Move(digest, why) for digest in live if (why := _why_spent(inventory, digest, current))]


def _why_spent(inventory: Inventory, digest: Record, current: Mapping[str, str]) -> str:
    """`current` holds the id of the digest that stands for each period."""
    period = _period(digest)
    if (day := inventory.calendar.day(period)) and quarter(day) in current:
        return f"folded into the digest of {quarter(day)}"
    if current.get(period, digest.id) != digest.id:
        return f"replaced by {current[period]}"
    return "it tells of a forgotten record" if digest_text.linked(digest) & inventory.forgotten else ""


def _days(inventory: Inventory, source: str) -> list[Day]:
    """Each day that is over and had finished work, oldest first."""
    calendar, held, days = inventory.calendar, _by_period(inventory, source), []
    told = (record for record in inventory.records if record.source == source and not record.is_muted)
    found = grouped(told, lambda record: calendar.day(finished_at(record)) or date.max)
    for day in sorted(day for day in found if day < calendar.today):
        members = digest_text.in_order(found[day], calendar)
        days.append(Day(source, day, members, _listing(inventory, held[day.isoformat()], members)))
    return days


def _by_period(inventory: Inventory, source: str) -> dict[str, list[Record]]:
    """The digests that tidy wrote, by their day or quarter. One that a person wrote names none."""
    ours = (each for each in inventory.of("digest", archived=None) if each.source == source)
    return grouped((each for each in ours if _PERIOD.fullmatch(_period(each))), _period)


def _period(digest: Record) -> str:
    return str(digest.extra.get("period"))


def _listing(inventory: Inventory, digests: Iterable[Record], members: Sequence[Record]) -> Record | None:
    """The digest that lists all these members. After a merge several may, and every clone picks the same."""
    wanted = {member.id for member in members}
    fitting = [
        each for each in digests if wanted <= (links := digest_text.linked(each)) and not links & inventory.forgotten
    ]
    return min(fitting, key=lambda each: (each.archived, not digest_text.is_by_agent(each), each.id), default=None)


def _placed(store: Store, digest: Record, source: str) -> Record:
    name = f"{_period(digest)}-{digest.id}.md"
    if source == "store":
        return digest._replace(file=f".lore/{FOLDERS['digest']}/{name}")
    folder = private.current(store.place)
    return digest._replace(file=os.path.join(folder, PRIVATE_FOLDERS["digest"], name), source=source)
