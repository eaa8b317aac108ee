"""Fill in a template. Every value is escaped, and loses the characters that hide or reorder text."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from teamlore.recall.wording import whence
from teamlore.records.kinds import BANS
from teamlore.system import clock
from teamlore.text.plain import count, one_line, visible
from teamlore.web import prose


def render(template: str, context: Mapping[str, Any]) -> str:
    return _TEMPLATES.get_template(template).render(context)


def _day(stamp: str, time: bool = False) -> str:
    """An instant falls on the day that it is where the user is, as in the log. A bare date is that day everywhere."""
    if not (moment := _moment(stamp)):
        return stamp
    is_instant = len(stamp) > len("2026-03-02")
    with suppress(ValueError, OverflowError, OSError):
        moment = moment.astimezone() if is_instant else moment
    return f"{moment.day} {moment:%b %Y}" + (f", {moment:%H:%M}" if time and is_instant else "")


def _ago(stamp: str) -> str:
    moment = _moment(stamp) if "T" in stamp else None
    minutes = int((clock.now() - moment).total_seconds() // 60) if moment else -1
    if not 0 <= minutes < 7 * 24 * 60:
        return _day(stamp)
    units = (("day", 24 * 60), ("hour", 60), ("minute", 1))
    return next((f"{count(minutes // size, unit)} ago" for unit, size in units if minutes >= size), "just now")


def _moment(stamp: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


_TEMPLATES = Environment(
    loader=PackageLoader("teamlore.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals["ban_kinds"] = list(BANS.values())
_TEMPLATES.filters.update(
    ago=_ago,
    blocks=prose.blocks,
    cells=prose.cells,
    counted=count,
    day=_day,
    inline=prose.inline,
    number="{:,}".format,
    one_line=one_line,
    sentence=_sentence,
    whence=whence,
)
