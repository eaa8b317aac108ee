"""The check-up: find memory that is stale, contradictory, misplaced or never loaded."""

import os
from collections.abc import Sequence

from teamlore.checkup import change, codes
from teamlore.checkup.codes import CODES
from teamlore.checkup.rules import size
from teamlore.checkup.survey import Survey, open_store
from teamlore.errors import BadUsage
from teamlore.records.finding import Finding
from teamlore.system import git


def check(
    folder: str, *, diff: str | None = None, host_memory: bool = False, select: Sequence[str] = ()
) -> list[Finding]:
    """It needs no store. With `diff`, only what the changes since that git reference bear on is reported."""
    for code in select:
        if code not in CODES:
            raise BadUsage(f"There is no check named {code!r}. The codes are: {', '.join(sorted(CODES))}.")
    if diff is None:
        return codes.run(Survey(folder, host_memory=host_memory), select)
    return change.findings(open_store(folder), diff, select)


def tokens_at_start(folder: str) -> dict[str, int]:
    """For each host in use, about how many tokens of the repository's files it loads before any work."""
    return {host: sum(sizes.values()) for host, sizes in size.at_start(open_store(folder).place.root)}


def prefix(folder: str) -> str:
    """The way from the top of the git repository to the folder that findings are relative to."""
    root = open_store(folder).place.root
    way = os.path.relpath(root, git.top_level(root) or root)
    return "" if way == "." else way.replace(os.sep, "/") + "/"
