"""Stop a successor from inheriting a ban on the very thing that it chooses."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from teamlore.bans import matching
from teamlore.errors import BadUsage
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.system import timed_regex

_CLAUSE_END = r"[,;:.] | [-–—(]"
_SECONDS = 0.25


def require_no_ban_on_choice(choice: str, parts: Mapping[str, Sequence[str]], replaced: Sequence[Record]) -> None:
    """For a form that fills in the old bans by itself. A ban that someone types is meant, and is not judged."""
    for kind in BANS:
        for old in replaced:
            for ban in getattr(old, kind):
                is_kept = ban in map(str.strip, parts.get(kind, ()))
                is_ruled_out = any(_lead(each.partition(": ")[0], ban) is not None for each in parts["ruled_out"])
                # The same words before it, as in two wordings of "Never use pnpm", take the same side.
                if is_kept and not is_ruled_out and _lead(choice, ban) not in (None, _lead(old.title, ban)):
                    raise BadUsage(
                        f'This would ban its own choice: it inherits the ban on {ban} from "{old.title}". '
                        f"Take {ban} out of the bans. If you do mean to ban it, list it under Ruled out."
                    )


def _lead(title: str, ban: str) -> str | None:
    """The words before the ban, if the first clause holds it. What follows that clause is comment on the choice."""
    clause = re.split(_CLAUSE_END, title)[0]
    with suppress(timed_regex.TooSlow, re.error, OverflowError, RecursionError):
        for start, _ in timed_regex.find_all(matching.pattern(ban), clause, _SECONDS):
            return clause[:start].strip().casefold()
    return None
