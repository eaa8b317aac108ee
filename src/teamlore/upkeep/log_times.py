"""Days and times as the user means them: in their own time zone, whatever its clocks did that night."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from teamlore.errors import BadUsage, Unreadable
from teamlore.system import clock
from teamlore.text.dates import parse_date

_DAYS = {"d": 1, "w": 7}


class Bound(NamedTuple):
    """A moment, and its day where the user is. The day is for records that have a date and no time."""

    instant: str
    day: str


def span(since: str, until: str) -> tuple[Bound | None, Bound | None]:
    """The first moment that counts, and the first that no longer does. Both named days count in full."""
    start = _bound(since, "since", past=False) if since.strip() else None
    end = _bound(until, "until", past=True) if until.strip() else None
    if start and end and start.instant >= end.instant:
        raise BadUsage(f"Nothing can be both since {since} and until {until}. Swap them.")
    return start, end


def today() -> date:
    return clock.now().astimezone().date()


def midnight(day: date) -> str:
    return _stamp(datetime.combine(day, time()))


def local(at: str) -> str:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(at).astimezone().strftime("%Y-%m-%d %H:%M") if len(at) > 10 else at
    return at


def _bound(text: str, name: str, *, past: bool) -> Bound:
    try:
        moment = _moment(text.strip())
        if not isinstance(moment, datetime):
            day = moment + timedelta(past)
            return Bound(midnight(day), day.isoformat())
        day = moment.astimezone().date() + timedelta(past)
        return Bound(_stamp(moment + timedelta(seconds=past)), day.isoformat())
    except (Unreadable, ValueError, OverflowError, OSError) as error:
        reason = error.reason if isinstance(error, Unreadable) else f"{text!r} is out of range"
        raise BadUsage(f"`{name}` cannot be read: {reason}. It also takes today, yesterday, 7d or 2w.") from None


def _moment(text: str) -> date:
    if text.lower() in ("today", "yesterday"):
        return today() - timedelta(text.lower() == "yesterday")
    if ago := re.fullmatch(r"(\d{1,5}) ?(d|w)(?:ays?|eeks?)?(?: ago)?", text.lower()):
        return today() - timedelta(int(ago[1]) * _DAYS[ago[2]])
    read = parse_date(text)
    if len(read) == 10:
        return date.fromisoformat(read)
    moment = datetime.fromisoformat(read)
    # A stored time with no zone is in UTC, but a typed one is the user's own. Only such a one can take a zone.
    with suppress(Unreadable):
        if parse_date(f"{text} +0100") != read:
            return moment.replace(tzinfo=None)
    return moment


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
