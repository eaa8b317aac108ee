"""Days and quarters. They are the team's, never the machine's, so that every clone draws the same lines."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from teamlore.errors import LoreError
from teamlore.store import config
from teamlore.store.store import Store
from teamlore.system import clock


class Calendar(NamedTuple):
    now: datetime
    zone: tzinfo

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()

    def moment(self, stamp: str) -> datetime | None:
        """A date alone is the start of that day, and a time with no zone is in UTC. None when there is no date."""
        try:
            read = datetime.fromisoformat(stamp)
            zoned = read if read.tzinfo else read.replace(tzinfo=self.zone if len(stamp) <= 10 else UTC)
            # A date at the very edge of the calendar has no day in some zones.
            return zoned.astimezone(UTC).astimezone(self.zone).astimezone(UTC)
        except (ValueError, OverflowError):
            return None

    def day(self, stamp: str) -> date | None:
        moment = self.moment(stamp)
        return moment.astimezone(self.zone).date() if moment else None

    def is_older(self, days: int, *stamps: str) -> bool:
        """Whether that many times 24 hours have passed since the latest stamp. What has no date is never old."""
        latest = max(filter(None, map(self.moment, stamps)), default=None)
        return latest is not None and self.now - latest >= timedelta(days)


def calendar_of(store: Store) -> Calendar:
    name = store.settings.tidy_zone.strip()
    try:
        return Calendar(clock.now(), UTC if name.upper() in ("", "UTC") else ZoneInfo(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise LoreError(
            f"{config.FILE}: `tidy.zone` is {name!r}, and this machine knows no such time zone. "
            'Use a name such as "Europe/Berlin". On Windows, also install the package tzdata.'
        ) from None


def quarter(day: date) -> str:
    return f"{day.year:04}-Q{(day.month + 2) // 3}"
