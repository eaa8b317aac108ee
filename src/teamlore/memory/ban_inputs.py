"""Check and tidy the bans that a caller gives."""

import re
from collections.abc import Iterable

from teamlore.errors import BadUsage
from teamlore.memory import inputs
from teamlore.records.fields import BannedFiles
from teamlore.records.kinds import BANS
from teamlore.store.store import Store
from teamlore.system import timed_regex
from teamlore.text.ban_expressions import TAKE_EXPRESSIONS, expression

_TRIAL_SECONDS = 0.25


def tidied(store: Store, kind: str, given: Iterable[str]) -> tuple[str, ...]:
    if kind not in BANS:
        raise BadUsage(f"A decision has no `{kind}`.")
    if isinstance(BANS[kind], BannedFiles):
        return inputs.within(inputs.relative_globs(store, given))
    bans = inputs.bans(given)
    for ban in bans:
        if pattern := expression(ban):
            _try_out(kind, ban, pattern)
    return bans


def _try_out(kind: str, ban: str, pattern: str) -> None:
    """An expression that backtracks without end does so on a long run of something that it repeats."""
    if kind not in TAKE_EXPRESSIONS:
        raise BadUsage(f"{BANS[kind].flag} takes no regular expression. Give {ban} to --forbid.")
    start = re.split(r"(?<!\\)[(\[]", ban[1:].lstrip("^"))[0].replace("\\", "")
    runs = (f"{start}{char * 40}\0\n" for char in sorted({*ban, *"aA0 "}))
    try:
        timed_regex.find_all(pattern, "".join(runs), _TRIAL_SECONDS)
    except timed_regex.TooSlow:
        raise BadUsage(
            f"{ban} is too slow to enforce: some short lines would take it hours. "
            r"Take out the repeat inside a repeat: write `[\w\s]+` for `(\w+\s*)+`."
        ) from None
