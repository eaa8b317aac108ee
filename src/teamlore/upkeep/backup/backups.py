"""Back the store up, and list the backups."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from teamlore.hosts.environment import actor_in
from teamlore.store.place import find_or_choose
from teamlore.store.store import Store
from teamlore.upkeep.backup import write as backups
from teamlore.upkeep.backup.write import Backup


def backup(store: Store) -> Backup:
    return backups.write(store)


def listed(store: Store) -> list[Backup]:
    return backups.listed(store)


@contextmanager
def even_if_deleted(folder: str) -> Iterator[Store]:
    """The store at `folder`, or the place for one, which is left without `.lore` unless something is put there."""
    place = find_or_choose(folder)
    existed = os.path.lexists(place.lore)
    try:
        yield Store(place, actor_in(os.environ), os.path.realpath(folder))
    finally:
        # Looking for the private folder leaves a pointer in .lore/local.
        if not existed and os.path.isdir(place.lore) and set(os.listdir(place.lore)) <= {"local"}:
            shutil.rmtree(place.lore)
