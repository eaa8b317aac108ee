"""Check and tidy the bans that a caller gives."""

import re
from collections.abc import Iterable
from contextlib import suppress

from teamlore.errors import BadUsage
from teamlore.memory import inputs
from teamlore.records import body
from teamlore.records.fields import BannedFiles
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.system import timed_regex
from teamlore.text.ban_expressions import TAKE_EXPRESSIONS, expression, pattern

_TRIAL_SECONDS = 0.25
_CLAUSE_END = r"[,;:.] | [-–—(]"
_PACKAGE = r"@?\w[\w./:-]*"
_COMMENT = r"#(?:\s|$)|//|/\*|<!--"


def tidied(store: Store, kind: str, given: Iterable[str]) -> tuple[str, ...]:
    if kind not in BANS:
        raise BadUsage(f"A decision has no `{kind}`.")
    if isinstance(BANS[kind], BannedFiles):
        return inputs.within(inputs.relative_globs(store, given))
    bans = inputs.bans(given)
    for ban in bans:
        if expression(ban):
            _try_out(kind, ban)
        elif kind == "forbid_dependencies" and not re.fullmatch(_PACKAGE, ban):
            raise BadUsage(f"{ban} would match nothing. Give one package's name for each ban, with no version.")
        elif kind == "forbid_code" and re.match(_COMMENT, ban):
            raise BadUsage(f"--forbid-code skips comments, so {ban} would match nothing. Give it to --forbid.")
    return bans


def require_no_ban_on_choice(store: Store, rule: Record) -> None:
    """Stop a successor that keeps a ban of the rule that it replaces, and names that very thing as its choice."""
    if not (rule.supersedes and rule.bans):
        return
    ruled_out = body.parts(rule.body, title=rule.title).own.get("ruled_out", ())  # A draft has only its text.
    for old in store.read(lambda index: index.with_ids(rule.supersedes)):
        for ban in (ban for kind in BANS for ban in getattr(old, kind) if ban in getattr(rule, kind)):
            is_ruled_out = any(_lead(each.option, ban) is not None for each in ruled_out)
            # The same words before it, as in two wordings of "Never use pnpm", take the same side.
            if not is_ruled_out and _lead(rule.title, ban) not in (None, _lead(old.title, ban)):
                raise BadUsage(
                    f'This would ban its own choice: it keeps the ban on {ban} from "{old.title}". '
                    f"Take {ban} out of the bans. If you do mean to ban it, list it as ruled out too."
                )


def _lead(title: str, ban: str) -> str | None:
    """The words before the ban, if the first clause holds it. What follows that clause is comment on the choice."""
    clause = re.split(_CLAUSE_END, title)[0]
    with suppress(timed_regex.TooSlow, re.error, OverflowError, RecursionError):
        for start, _ in timed_regex.find_all(pattern(ban), clause, _TRIAL_SECONDS):
            return clause[:start].strip().casefold()
    return None


def _try_out(kind: str, ban: str) -> None:
    """An expression that backtracks without end does so on a long run of something that it repeats."""
    if kind not in TAKE_EXPRESSIONS:
        raise BadUsage(f"{BANS[kind].flag} takes no regular expression. Give {ban} to --forbid.")
    start = re.split(r"(?<!\\)[(\[]", ban[1:].lstrip("^"))[0].replace("\\", "")
    runs = (f"{start}{char * 40}\0\n" for char in sorted({*ban, *"aA0 "}))
    try:
        timed_regex.find_all(pattern(ban), "".join(runs), _TRIAL_SECONDS)
    except timed_regex.TooSlow:
        raise BadUsage(
            f"{ban} is too slow to enforce: some short lines would take it hours. "
            r"Take out the repeat inside a repeat: write `[\w\s]+` for `(\w+\s*)+`."
        ) from None
