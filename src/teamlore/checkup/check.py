"""The check-up: find memory that is stale, contradictory, misplaced or never loaded."""

import os
from collections.abc import Sequence

from teamlore.checkup import run_rules
from teamlore.checkup.codes import CODES
from teamlore.checkup.survey import open_store, survey
from teamlore.errors import BadUsage
from teamlore.records.finding import Finding
from teamlore.records.settings import Settings
from teamlore.store.store import Store
from teamlore.system import git


def check(
    folder: str, *, diff: str | None = None, host_memory: bool = False, select: Sequence[str] = ()
) -> list[Finding]:
    """It needs no store. With `diff`, only what the changes since that git reference bear on is reported."""
    for code in select:
        if code not in CODES:
            raise BadUsage(f"There is no check named {code!r}. The codes are: {', '.join(sorted(CODES))}.")
    if diff is None:
        return run_rules.run(survey(folder, host_memory=host_memory), select)
    return _check_change(open_store(folder), diff, select)


def _check_change(store: Store, ref: str, select: Sequence[str]) -> list[Finding]:
    from teamlore.bans import base_rules
    from teamlore.bans.changed_lines import check_diff

    def wanted(findings: list[Finding], settings: Settings) -> list[Finding]:
        # Comments are not read here, or the change that breaks a ban could also lift it.
        return run_rules.wanted(findings, settings, lambda _: None, select)

    found = wanted(check_diff(store, ref), store.settings)
    reported = {(each.file, each.line, each.severity) for each in found if each.code == "forbidden-line"}
    by_base = wanted(*base_rules.forbidden(store, ref))
    return sorted(
        [*found, *(each for each in by_base if (each.file, each.line, each.severity) not in reported)],
        key=lambda each: (each.file, each.line),
    )


def summaries() -> dict[str, str]:
    """What each code means, in a line."""
    return {name: code.summary for name, code in CODES.items()}


def prefix(folder: str) -> str:
    """The way from the top of the git repository to the folder that findings are relative to."""
    root = open_store(folder).place.root
    way = os.path.relpath(root, git.top_level(root) or root)
    return "" if way == "." else way.replace(os.sep, "/") + "/"
