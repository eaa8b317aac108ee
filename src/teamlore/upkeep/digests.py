"""Which digests are missing, and which have been folded into another.

A digest is never changed. When a day gains a member, it gets a new digest and the old one is archived. Its name
holds a hash of its text, so two clones that write one name write the same bytes.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.store import private, writes
from teamlore.store.place import FOLDERS, PRIVATE_FOLDERS
from teamlore.store.store import Store
from teamlore.upkeep import digest_text
from teamlore.upkeep.days import quarter
from teamlore.upkeep.digest_text import Account
from teamlore.upkeep.inventory import Inventory, finished_at

FOLD_DAYS = 30  # A quarter is folded this long after its end, so the recent past is always there day by day.
_PERIOD = re.compile(r"\d{4}-(?:Q[1-4]|\d\d-\d\d)")


class Day(NamedTuple):
    source: str  # store or private. The two never share a digest.
    date: date
    members: tuple[Record, ...]
    digest: Record | None  # One that lists them all already.

    @property
    def key(self) -> tuple[str, ...]:
        return (self.source, self.date.isoformat(), *(member.id for member in self.members))


class Plan(NamedTuple):
    new: list[Record]
    folded: list[tuple[Record, str]]  # Each digest to archive, and why.


def days_of(inventory: Inventory, source: str) -> list[Day]:
    """Each day that is over and had finished work, oldest first."""
    found = defaultdict[date, list[Record]](list)
    for record in inventory.records:
        day = inventory.calendar.day(finished_at(record)) if record.source == source else None
        if day and day < inventory.calendar.today and not record.is_muted:
            found[day].append(record)
    held = _by_period(inventory, source)
    days = []
    for day in sorted(found):
        members = digest_text.in_order(found[day], inventory.calendar)
        days.append(Day(source, day, members, _listing(inventory, held[day.isoformat()], members)))
    return days


def plan(inventory: Inventory, source: str, accounts: Mapping[tuple[str, ...], Account] = {}) -> Plan:
    """`accounts` holds what an agent has written of some days, by their keys."""
    held, new, current = _by_period(inventory, source), [], {}
    due = quarter(inventory.calendar.today - timedelta(FOLD_DAYS))
    quarters = defaultdict[str, list[tuple[Day, Record]]](list)
    for day in days_of(inventory, source):
        digest = day.digest
        if not digest or day.key in accounts:
            digest = _placed(inventory.store, digest_text.of_day(day.date, day.members, accounts.get(day.key)), source)
            new.append(digest)
        current[day.date.isoformat()] = digest.id
        quarters[quarter(day.date)].append((day, digest))
    for name, days in quarters.items():
        if name < due:
            digest = _listing(inventory, held[name], [daily for _, daily in days])
            if not digest:
                made = digest_text.of_quarter(name, [(day.date, day.members, daily) for day, daily in days])
                new.append(digest := _placed(inventory.store, made, source))
            current[name] = digest.id
    folded = []
    for digest in (*new, *(each for period in held.values() for each in period if not each.archived)):
        period = period_of(digest)
        dated = inventory.calendar.day(period)
        if dated and quarter(dated) in current:
            folded.append((digest, f"folded into the digest of {quarter(dated)}"))
        elif current.get(period, digest.id) != digest.id:
            folded.append((digest, f"replaced by {current[period]}"))
        elif digest_text.linked(digest) & inventory.forgotten:
            folded.append((digest, "it tells of a forgotten record"))
    return Plan(new, folded)


def write(store: Store, digest: Record) -> Record:
    with store.place.lock():
        if os.path.lexists(store.place.path(digest.file)):
            raise LoreError(f"{digest.file} is damaged or has lost links. Delete it, and tidy will write it again.")
        writes.put(store, digest, record_format.write(digest).encode(), expect=None)
    return digest


def period_of(digest: Record) -> str:
    """The day or quarter of a digest that tidy wrote. Nothing, for one that a person wrote."""
    period = str(digest.extra.get("period", ""))
    return period if _PERIOD.fullmatch(period) else ""


def _by_period(inventory: Inventory, source: str) -> dict[str, list[Record]]:
    held = defaultdict[str, list[Record]](list)
    for digest in inventory.of("digest", archived=None):
        if digest.source == source and (period := period_of(digest)):
            held[period].append(digest)
    return held


def _listing(inventory: Inventory, digests: Iterable[Record], members: Sequence[Record]) -> Record | None:
    """The digest that lists all these members. After a merge several may, and every clone picks the same."""
    wanted = {member.id for member in members}
    fitting = [
        each for each in digests if wanted <= (links := digest_text.linked(each)) and not links & inventory.forgotten
    ]
    return min(fitting, key=lambda each: (each.archived, not digest_text.is_by_agent(each), each.id), default=None)


def _placed(store: Store, digest: Record, source: str) -> Record:
    name = f"{digest.extra['period']}-{digest.id}.md"
    if source == "store":
        return digest._replace(file=f".lore/{FOLDERS['digest']}/{name}")
    folder = private.find(store.place) or private.spool(store.place)
    return digest._replace(file=os.path.join(folder, PRIVATE_FOLDERS["digest"], name), source=source)
