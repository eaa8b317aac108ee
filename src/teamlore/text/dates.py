"""Dates as people and tools spell them. A spelling with two readings is refused, never guessed."""

import re
from datetime import UTC, date, datetime, timedelta

from teamlore.errors import Unreadable

# What looks like a date in running text. Search for it in any letter case.
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = (
    r"(?<![\w./-])(?:\d{4}[-/._]\d\d?[-/._]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|20\d\d[01]\d[0-3]\d"
    rf"|{_MONTH} {_DAY},? \d{{4}}|{_DAY}\.?[ -]{_MONTH},?[ -]\d{{4}})"
    r"(?:(?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?(?:Z| ?[+-]\d\d:?\d\d| UTC)?)?(?!\d)"
)
_LONGEST = 100
# Each month's names in English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTHS = (
    "january januar janvier enero janeiro gennaio januari",
    "february februar février fevrier febrero fevereiro febbraio februari",
    "march märz maerz mars marzo março maart",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dezembro dicembre",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FILLERS = "st nd rd th er the of on at de t 年 月 日 년 월 일"
_LETTERS = {1: "n", 2: "n", 4: "y"}  # By its digits, a number is a day or month, or a year. `m` is a month's name.
# Hours east of UTC. CST, IST and BST are left out: each names several zones.
_ZONES = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
    "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "hst": -10, "msk": 3,
    "sgt": 8, "hkt": 8, "jst": 9, "kst": 9, "awst": 8, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
}  # fmt: skip
# Patterns stay strings, so that ISO input never pays to compile them.
_CLOCK = (
    r"(?<![\d:+])(?P<hour>\d\d?)(?=:\d\d| ?[ap]\.?m\b)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?:gmt|utc)? ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?!\d)"
    r"(?: \([^()]*\)|\[[^\[\]]*\]| [a-z]{3,4}$)?"
    r"| ?\(?(?P<zone>z|ut|utc|gmt|[a-z]{1,3}t|msk)\b\)?)?"
)


def parse_date(text: str, day_first: bool | None = None) -> str:
    """`YYYY-MM-DD` for a date alone, or `YYYY-MM-DDTHH:MM:SSZ` for an instant. No zone means UTC.

    `day_first` settles a date such as 05/02/2018. It is not consulted when only one reading is possible.
    """
    value = text.strip()
    try:
        if len(value) > _LONGEST:
            raise ValueError
        return _iso(value) or _epoch(value) or _spelled(value, day_first)
    except (ValueError, OverflowError):
        shown = value if len(value) <= _LONGEST else value[:40] + "…"
        raise Unreadable(
            f"{shown!r} is not a date; write it as 2026-03-01, or as 2026-03-01T09:30:00Z with a time"
        ) from None


def _iso(value: str) -> str:
    # Python takes any character between the date and the time, and would read "2026-03-01+02:00" as 2 am.
    length = 10 if value[4:5] == "-" else 8
    if not value[:length].replace("-", "").isdigit() or value[length : length + 1] not in ("", "T", "t", " "):
        return ""
    try:
        if len(value) == length:
            return date.fromisoformat(value).isoformat()
        return _instant(datetime.fromisoformat(value.upper()))
    except ValueError:
        return ""


def _epoch(value: str) -> str:
    whole, _, fraction = value.removeprefix("@").partition(".")
    if not (whole + fraction).isdecimal() or len(whole) not in (9, 10, 13, 14):
        return ""
    if len(whole) == 14:
        return _iso(f"{whole[:8]}T{whole[8:]}")
    return _instant(datetime(1970, 1, 1) + timedelta(seconds=int(whole[:10])))


def _instant(moment: datetime) -> str:
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(timespec="seconds") + "Z"


def _spelled(value: str, day_first: bool | None) -> str:
    text = " ".join(value.lower().split())
    # git puts the year between the time and its offset.
    text = re.sub(r"(:\d\d) (\d{4}) ([+-]\d{4})$", r"\1 \3 \2", text)
    clock = re.search(_CLOCK, text)
    if not clock:
        return _day(value, text, day_first).isoformat()
    day = _day(value, f"{text[: clock.start()]} {text[clock.end() :]}", day_first)
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"]:
        if hour > 12:
            raise ValueError
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    # Python has no leap second.
    local = datetime(day.year, day.month, day.day, hour, minute, 59 if second == 60 else second)
    return _instant(local - _offset(value, clock))


def _offset(value: str, clock: re.Match[str]) -> timedelta:
    if clock["sign"]:
        hours, minutes = int(clock["hours"]), int(clock["minutes"] or 0)
        if hours > 23 or minutes > 59:
            raise ValueError
        return timedelta(hours=hours, minutes=minutes) * (-1 if clock["sign"] == "-" else 1)
    zone = clock["zone"] or "utc"
    if zone in _ZONES:
        return timedelta(hours=_ZONES[zone])
    raise Unreadable(f"{value!r} has an unknown or ambiguous time zone; write an offset, such as +01:00")


def _day(value: str, text: str, day_first: bool | None) -> date:
    text = re.sub(r"(?<!\d)(\d{4})(\d\d)(\d\d)(?!\d)", r"\1 \2 \3", text)
    parts = [part for part in re.findall(r"\d+|[^\W\d_]+|[^\w\s,./()-]", text) if not _is_filler(part)]
    numbers = [int(part) if part.isdecimal() else _month(part) for part in parts]
    shape = "".join(_LETTERS.get(len(part), "?") if part.isdecimal() else "m" for part in parts)
    if sorted(shape) == ["m", "n", "y"]:
        return date(*(numbers[shape.index(letter)] for letter in "ymn"))
    if shape == "ynn":
        return date(*numbers)
    if sorted(shape) in (["n", "n", "n"], ["m", "n", "n"]):
        raise Unreadable(f"{value!r} has no four-digit year; write it as 2026-03-01")
    if shape != "nny":
        raise ValueError
    first, second, year = numbers
    if max(first, second) > 12 or first == second:
        return date(year, min(first, second), max(first, second))
    day_month, month_day = date(year, second, first), date(year, first, second)
    if day_first is None:
        raise Unreadable(f"{value!r} could be {day_month} or {month_day}; write the one that you mean")
    return day_month if day_first else month_day


def _is_filler(word: str) -> bool:
    return word in _FILLERS.split() or (len(word) >= 3 and any(day.startswith(word) for day in _WEEKDAYS))


def _month(word: str) -> int:
    found = [number for number, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    if len(word) < 3 or len(found) != 1:
        raise ValueError
    return found[0]
