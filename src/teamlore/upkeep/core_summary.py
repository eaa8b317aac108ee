"""The core summary: a few lines on what the team has lately finished, for the session brief.

It is inside the repository's folder, so it is made from shared records alone.
"""

from teamlore.store import files
from teamlore.upkeep import digest_text
from teamlore.upkeep.inventory import Inventory, finished_at

_DAYS = 14
_LINES = 5


def refresh(inventory: Inventory, *, dry_run: bool) -> bool:
    """Returns whether it changes."""
    path, data = inventory.store.place.local("core.md"), _text(inventory).encode()
    changes = data != (files.read(path) or b"")
    if changes and not dry_run:
        files.replace_disposable(path, data)
    return changes


def _text(inventory: Inventory) -> str:
    calendar, recent = inventory.calendar, []
    for each in inventory.of("task", "note"):
        at = calendar.moment(finished_at(each)) if each.source == "store" and not each.is_muted else None
        if at and 0 <= (calendar.now - at).days < _DAYS:
            recent.append((at, each.id, each))
    newest = [each for *_, each in sorted(recent, reverse=True)]
    # A finished task leaves a note that says the same.
    tasks = {each.id for each in newest if each.kind == "task"}
    shown = [each for each in newest if each.task not in tasks and each.status != "dismissed"][:_LINES]
    return "".join(f"{calendar.day(finished_at(each))} {digest_text.line(each)}\n" for each in shown)
