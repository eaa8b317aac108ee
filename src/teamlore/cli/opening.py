"""Open the store for a command, and say what in it needs mending."""

import os
from contextlib import suppress

from teamlore.cli import output
from teamlore.errors import LoreError
from teamlore.hosts.environment import actor_in
from teamlore.records.record import Problem
from teamlore.store import config, place
from teamlore.store.effort import Effort
from teamlore.store.store import Store

_SHOWN_PROBLEMS = 10


def store_at(folder: str, *, warn: bool = False, lasting: bool = False) -> Store:
    """With `warn`, files that need mending are named on stderr, once. A `lasting` command runs for long."""
    told = False

    def tell(problems: list[Problem]) -> None:
        nonlocal told
        if not told:
            for problem in problems[:_SHOWN_PROBLEMS]:
                output.warn(str(problem))
            if len(problems) > _SHOWN_PROBLEMS:
                output.warn(f"and {len(problems) - _SHOWN_PROBLEMS} more; `teamlore doctor` lists them")
        told = True

    store = Store.open(folder, actor_in(os.environ))
    effort = Effort(progress=output.progress)
    store = store._replace(effort=effort, on_problems=tell if warn else None, on_notice=output.warn)
    return store if lasting else store.for_one_call()


def warn_of_unknown_settings(folder: str) -> None:
    # A command that needs the store or its settings says for itself what is wrong with them.
    with suppress(LoreError, OSError):
        for problem in config.unknown_keys(config.load(place.find(folder, may_change=False), keep=False)):
            output.warn(str(problem))
