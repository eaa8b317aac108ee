"""The private folder: one for each clone, outside the repository, shared by its worktrees."""

import os
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.store import files, modes, state_files
from teamlore.store.modes import home as home
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.text.ids import new_id

_CARD = "clone.json"
ERASED = "erased"
SIGNED = "signed"


def personal() -> str:
    """What holds for this user in every repository."""
    return os.path.join(home(), "personal")


def spool(place: Place) -> str:
    """Where private files wait when a sandbox keeps us out of the private folder."""
    return os.path.join(place.lore, "local", "spool")


def has_spool(place: Place) -> bool:
    return os.path.isdir(spool(place)) and not os.path.islink(spool(place))


def erased_mark(folder: str, record_id: str) -> str:
    """An empty file, which keeps an erased record from coming back from a branch or an import."""
    return os.path.join(folder, ERASED, record_id.lower())


def known_roots() -> list[str]:
    """The main checkout of every clone that has a private folder."""
    clones = os.path.join(home(), "clones")
    cards = (_read_card(os.path.join(clones, name)) for name in sorted(os.listdir(clones)))
    return [
        os.path.normpath(os.path.join(card["git"].removesuffix(f"{os.sep}.git"), card["store"]))
        for card in cards
        if card.keys() >= {"git", "store"}
    ]


def find(place: Place) -> str | None:
    """This clone's private folder, if it has one yet. What an earlier release left open to others is closed."""
    modes.tighten(os.path.join(place.lore, "local"))
    modes.tighten(personal())
    if folder := _located(place):
        modes.tighten(folder, sign=os.path.join(folder, _CARD))
    return folder


def current(place: Place) -> str:
    """Where this clone's private files are: its folder, or the spool while it has none. Nothing is made."""
    return find(place) or spool(place)


def folders(place: Place) -> list[str]:
    """Everywhere that this clone's private files may be."""
    return [folder for folder in (find(place), spool(place)) if folder]


def _located(place: Place) -> str | None:
    clones, card = os.path.join(home(), "clones"), _card_for(place)
    pointer = os.path.join(place.lore, "local", "private")
    remembered = os.path.basename(os.fsdecode(files.read(pointer) or b""))
    if remembered and _read_card(os.path.join(clones, remembered)) == card:
        return os.path.join(clones, remembered)
    try:
        cards = {name: _read_card(os.path.join(clones, name)) for name in sorted(os.listdir(clones))}
    except OSError:
        return None
    for name in sorted(cards, key=lambda name: cards[name] != card):
        other = cards[name]
        same_clone = other.get("born") == card["born"] or name == remembered
        # While the old place still exists, this checkout is a copy of it and not the same clone moved.
        moved_or_here = other.get("git") == card["git"] or not os.path.exists(other.get("git", clones))
        if same_clone and moved_or_here and other.get("store") == card["store"]:
            if other != card:
                modes.close_all(os.path.join(clones, name))  # A new card no longer shows that this is due.
                state_files.save_disposable(os.path.join(clones, name, _CARD), card)
            files.replace_disposable(place.local("private"), os.fsencode(name))
            return os.path.join(clones, name)
    return None


def writable(place: Place) -> str:
    """A folder that takes private files now: the private folder, made on first use, or else the spool."""
    with suppress(OSError):
        folder = find(place) or _create(place)
        if os.access(folder, os.W_OK):
            return folder
    modes.make_folder(place.local("spool"))
    return spool(place)


def required(place: Place, what: str) -> str:
    """The private folder itself, for `what` cannot wait in the spool."""
    if (folder := writable(place)) == spool(place):
        raise LoreError(
            f"{what} are kept under {home()}, which cannot be written from here, so nothing was changed. "
            "Run this outside the sandbox, or set TEAMLORE_HOME."
        )
    return folder


def _create(place: Place) -> str:
    clones = os.path.join(home(), "clones")
    modes.make_folder(clones)
    with files.locked(os.path.join(home(), "lock")):
        if found := find(place):
            return found
        folder = os.path.join(clones, f"{os.path.basename(place.root)[:40]}-{new_id()}")
        os.mkdir(folder, 0o700)
        state_files.save(os.path.join(folder, _CARD), _card_for(place))
    return folder


def _card_for(place: Place) -> dict[str, str]:
    """What tells this clone from every other. Git writes `description` once, and a move keeps its time."""
    top = git.top_level(place.root)
    shared = git.common_dir(top) if top else place.root
    born = shared
    with suppress(OSError):
        born = str(os.stat(os.path.join(shared, "description")).st_mtime_ns)
    return {"git": shared, "store": os.path.relpath(place.root, top or place.root), "born": born}


def _read_card(folder: str) -> dict[str, str]:
    return state_files.load_dict(os.path.join(folder, _CARD))
