"""Load the settings. They are kept parsed, so that a hook never imports a TOML reader."""

import os
from collections.abc import Sequence
from functools import lru_cache

from teamlore.errors import LoreError, Unreadable
from teamlore.hints import Any
from teamlore.records.record import Problem
from teamlore.records.settings import FORMAT, Settings
from teamlore.store import state_files
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.version import __version__

FILE = ".lore/config.toml"


def load(place: Place, *, keep: bool = True) -> Settings:
    settings = _parsed(place, place.read(FILE) or _inherited(place), keep)
    if settings.format > FORMAT:
        raise LoreError(
            f"This store has format {settings.format}, and teamlore {__version__} reads format {FORMAT}. "
            "Upgrade teamlore."
        )
    return settings


def unknown_keys(settings: Settings) -> list[Problem]:
    return [Problem(FILE, line, message) for line, message in settings.unknown]


def refuse_unknown_keys(settings: Settings, outcome: str) -> None:
    """A misspelt key may be the checks, a protected file or a limit, so no work is judged without it."""
    if problems := unknown_keys(settings):
        raise LoreError(f"{outcome}. Mend or delete this first: {'. '.join(map(str, problems))}.")


def change(place: Place, table: str, key: str, value: str | Sequence[str]) -> None:
    """Set one setting, and keep the rest of the file as it is."""
    from teamlore.records import settings_file

    with place.lock():
        if getattr(load(place), f"{table}_{key}") != (value if isinstance(value, str) else tuple(value)):
            before = place.read(FILE)
            place.write(FILE, settings_file.changed(before or _inherited(place), table, key, value), expect=before)


def _inherited(place: Place) -> bytes:
    """A worktree with no settings has the main checkout's. Any other may hold a stranger's."""
    top = None if os.path.lexists(place.path(FILE)) else git.top_level(place.root)
    main = git.checkouts(top).get(git.common_dir(top)) if top else None
    return (top and main and Place(main + place.root[len(top) :]).read(FILE)) or b""


@lru_cache(maxsize=8)
def _parsed(place: Place, data: bytes, keep: bool) -> Settings:
    key = [__version__, *Settings._fields, data.decode("latin-1")]

    def if_current(saved: list[Any]) -> Settings | None:
        source, values = saved
        if source != key:
            return None
        return Settings._make(tuple(value) if isinstance(value, list) else value for value in values)

    if settings := state_files.load(place.path(".lore/local/config.json"), if_current):
        return settings

    from teamlore.records import settings_file

    try:
        settings = settings_file.read(data)
    except Unreadable as error:
        raise error.at(FILE) from None
    if keep:
        state_files.save_disposable(place.local("config.json"), [key, settings])
    return settings
