"""The time, which `TEAMLORE_NOW` can set."""

import os
from datetime import UTC, datetime, timedelta

from teamlore.errors import BadUsage


def now() -> datetime:
    chosen = os.environ.get("TEAMLORE_NOW", "").strip()
    if not chosen:
        return datetime.now(UTC)
    try:
        if not 1970 < (moment := datetime.fromisoformat(chosen)).year < 3000:
            raise ValueError
    except ValueError:
        raise BadUsage(f"TEAMLORE_NOW is {chosen!r}. Set it like 2026-03-02T09:14:00Z, or unset it.") from None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def stamp(days_ago: float = 0) -> str:
    return (now() - timedelta(days_ago)).strftime("%Y-%m-%dT%H:%M:%SZ")
