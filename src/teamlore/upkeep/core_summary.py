"""The core summary: a few lines on what the team has lately finished, for the session brief.

It is inside the repository's folder, so it is made from shared records alone.
"""

import os
from contextlib import suppress

from teamlore.store import files
from teamlore.upkeep import digest_text
from teamlore.upkeep.inventory import Inventory, finished_at

FILE = ".lore/local/core.md"
_DAYS = 14
_LINES = 5


def text(inventory: Inventory) -> str:
    calendar = inventory.calendar
    dated = (
        (calendar.moment(finished_at(each)), each) for each in inventory.of("task", "note") if each.source == "store"
    )
    past = sorted((at, each.id, each) for at, each in dated if at and at <= calendar.now and not each.is_muted)
    recent = [each for *_, each in reversed(past) if not calendar.is_older(_DAYS, finished_at(each))]
    # A finished task leaves a note that says the same.
    tasks = {each.id for each in recent if each.kind == "task"}
    shown = [each for each in recent if each.task not in tasks and each.status != "dismissed"][:_LINES]
    return "".join(f"{calendar.day(finished_at(each))} {digest_text.line(each)}\n" for each in shown)


def refresh(inventory: Inventory, *, dry_run: bool = False) -> bool:
    """Returns whether it changes."""
    path, data = inventory.store.place.path(FILE), text(inventory).encode()
    changes = data != (files.read(path) or b"")
    if changes and not dry_run:
        if data:
            files.replace_disposable(inventory.store.place.local(os.path.basename(FILE)), data)
        else:
            with suppress(OSError):
                os.remove(path)
    return changes
