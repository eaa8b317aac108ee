"""Which files of a backup may go back. Whatever has happened to a file since is newer work, and stands."""

import hashlib
import os
from functools import cached_property
from importlib.resources import files as package_files

from teamlore.errors import LoreError
from teamlore.store import files, private
from teamlore.store.place import Place
from teamlore.upkeep import forgetting
from teamlore.upkeep.backup import store_files
from teamlore.upkeep.backup.store_files import FORGOTTEN, PRIVATE, SHARED, file_of, kind_of, live_name, record_in
from teamlore.upkeep.backup.zip_file import Contents


def obstacles(place: Place, contents: Contents) -> dict[str, str]:
    """For each file that is not here with the same bytes, why it does not go back, or nothing if it does."""
    base = private.current(place)
    targets = {name: place.path(file_of(name, base)) for name in contents.hashes}
    for name, path in targets.items():
        if not files.inside(place.root if name.startswith(SHARED) else base, path):
            raise LoreError(f"{path} leads out of the store through a link, so nothing was restored. Remove the link.")
    here = _Here(place, contents)
    return {name: here.obstacle(name, path) for name, path in targets.items() if name not in here.same}


def replaceable(place: Place, name: str) -> bytes | None:
    """What a backup's file may take the place of: the settings as `init` wrote them, which hold no work."""
    if name != f"{SHARED}/config.toml":
        return None
    template = (package_files("teamlore") / "templates/config.toml").read_bytes()
    return template if place.read(f".{name}") == template else None


def drawn_from_forgotten(place: Place, contents: Contents) -> set[str]:
    """The names of the conversations that a person has forgotten since, and of all that was drafted from them."""
    bases = private.folders(place)
    names = [name for name in contents.hashes if name.startswith(PRIVATE)]
    gone = {
        _id_in(name): record_in(name, contents.read(name).data)
        for name in names
        if kind_of(name) == "session"
        and any(os.path.exists(os.path.join(base, "capture", f"{_id_in(name)}.forgotten")) for base in bases)
    }
    sessions = {each: record.session if record else "" for each, record in gone.items()}

    def is_drawn(name: str) -> bool:
        if (kind := kind_of(name)) in ("", "session"):
            return _id_in(name) in gone
        record = record_in(name, data := contents.read(name).data)
        return any(forgetting.is_drawn(each, session, kind, record, data) for each, session in sessions.items())

    return set(filter(is_drawn, names)) if gone else set()


class _Here:
    """The store as it is now, beside a backup."""

    def __init__(self, place: Place, contents: Contents) -> None:
        self.place, self.contents = place, contents
        self.paths = store_files.find(place)[0]
        self.same = {
            name
            for name, path in self.paths.items()
            if name in contents.hashes and hashlib.sha256(files.read(path) or b"").hexdigest() == contents.hashes[name]
        }
        self.unwanted = drawn_from_forgotten(place, contents)
        self.live_names = {live_name(name): name for name in self.paths if name not in contents.hashes}
        self.grown = {_id_in(name) for name in self.paths if kind_of(name) == "session" and name not in self.same}

    @cached_property
    def moved(self) -> dict[str, str]:
        """The records in files that the backup does not know, by id. Among them are those that it knows elsewhere."""
        names = (name for name in self.paths if name not in self.contents.hashes and kind_of(name))
        records = ((record_in(name, files.read(self.paths[name]) or b""), name) for name in names)
        return {record.id: name for record, name in records if record}

    def obstacle(self, name: str, path: str) -> str:
        if name in self.paths or os.path.lexists(path):
            return "" if replaceable(self.place, name) else "it differs here"
        folder = os.path.dirname(path)
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        if not os.path.isdir(folder):
            return f"{folder} is not a folder"
        if name in self.unwanted:
            return "its conversation was forgotten"
        if name.startswith(f"{PRIVATE}/capture/"):
            # These count a conversation's turns, and would mislead capture about any other version of it.
            return "its conversation differs here" if _id_in(name) in self.grown else ""
        record = record_in(name, self.contents.read(name).data)
        now = self.live_names.get(live_name(name)) or (self.moved.get(record.id) if record else None)
        if not now:
            return ""
        again = f": `teamlore restore {record.id}` brings it back" if record else ""
        if now.startswith(FORGOTTEN):
            return f"it was forgotten{again}"
        return f"it was archived{again}" if now != live_name(now) else f"it is now {self.paths[now]}"


def _id_in(name: str) -> str:
    """A conversation's id, from the name of its file or of one of capture's notes on it."""
    return name.rpartition("/")[2].rpartition(".")[0].rpartition("-")[2]
