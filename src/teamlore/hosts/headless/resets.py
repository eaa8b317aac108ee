"""When a rate limit lifts, from the words of its notice."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_JUST_NOW = timedelta(minutes=5)

_CUE = re.compile(r"(?:reset|retry|try again|wait|available|until|resume)[a-z_-]*|\|(?=\d{10})", re.I)
_JOINT = r"(?:\W|\b(?:again|at|in|on|after|for|about|time|is)\b){0,12}?"
_SPAN = r"(\d{1,9}(?:\.\d+)?) ?(ms|[smhd]|(?:millisecond|sec|second|min|minute|hr|hour|day)s?)(?![a-z])"
_SPANS = re.compile(rf"{_JOINT}((?:{_SPAN}(?:,? (?:and )?)?)+)", re.I)
_EPOCH = re.compile(rf"{_JOINT}(\d{{10}})(?:\d{{3}})?\b", re.I)
_ISO = re.compile(rf"{_JOINT}(\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?", re.I)
_CLOCK = re.compile(
    rf"{_JOINT}(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,?"
    r"(?: (?P<year>\d{4}),?)? (?:at )?)?"
    r"(?P<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)?\s?(?P<half>[ap]m)?"
    r"(?: \(?(?P<zone>UTC|GMT|[a-z]+(?:/[\w+-]+)+))?",
    re.I,
)
_HEADER = re.compile(r"retry[ _-]?after\W{1,4}(\d{1,9})\b", re.I)


def seconds_until_reset(notice: str, now: datetime) -> float | None:
    """None if `notice` names no time that is still to come. A time with no zone is this machine's."""
    notice = notice[:4000]
    for cue in _CUE.finditer(notice):
        with suppress(ValueError, OverflowError, OSError):
            if (seconds := _seconds(notice, cue, now)) > 0:
                return seconds
    return None


def _seconds(notice: str, cue: re.Match[str], now: datetime) -> float:
    if found := _EPOCH.match(notice, cue.end()):
        return int(found[1]) - now.timestamp()
    if found := _ISO.match(notice, cue.end()):
        zone = (found[2] or "").upper().replace("UTC", "Z")
        return datetime.fromisoformat(found[1] + zone).timestamp() - now.timestamp()
    if found := _CLOCK.match(notice, cue.end()):
        return _moment(found, now).timestamp() - now.timestamp()
    if found := _SPANS.match(notice, cue.end()):
        spans = re.findall(_SPAN, found[1].lower())
        return sum(float(n) * (_UNITS.get(unit[:3]) or _UNITS[unit[0]]) for n, unit in spans)
    found = _HEADER.match(notice, cue.start())
    return float(found[1]) if found else 0


def _moment(found: re.Match[str], now: datetime) -> datetime:
    zone = _zone(found["zone"] or "")
    # Without a zone the time stays naive, so that a change of daylight saving before the reset is counted.
    here = now.astimezone(zone).replace(tzinfo=zone)
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    moment = here.replace(hour=hour, minute=int(found["minute"] or 0), second=int(found["second"] or 0), microsecond=0)
    if not found["month"]:
        return moment + timedelta(days=1) if moment < here - _JUST_NOW else moment
    month = _MONTHS.index(found["month"].lower()) + 1
    year = int(found["year"] or here.year + (month < here.month - 6))
    return moment.replace(year=year, month=month, day=int(found["day"]))


def _zone(name: str) -> tzinfo | None:
    if name.upper() in ("UTC", "GMT"):
        return UTC
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):  # Windows has no zone files. A host names this machine's zone anyway.
        return None
