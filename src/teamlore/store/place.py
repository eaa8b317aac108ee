"""Where a store is. One rule serves the command line, the hooks and the server."""

import os
from contextlib import AbstractContextManager, suppress

from teamlore.errors import LoreError
from teamlore.store import files, modes
from teamlore.tuples import NamedTuple

FOLDERS = {kind: f"{kind}s" for kind in ("decision", "note", "question", "handoff", "task", "digest")}
PRIVATE_FOLDERS = {"decision": "drafts", **{kind: f"{kind}s" for kind in ("note", "handoff", "session", "digest")}}
ARCHIVE = "archive"  # Beside those folders, with one of the same name inside it for each.


class NoStore(LoreError):
    pass


class Place(NamedTuple):
    root: str  # The folder that holds `.lore`, with links resolved.

    @property
    def lore(self) -> str:
        return os.path.join(self.root, ".lore")

    def path(self, file: str) -> str:
        """The full path of a file named relative to the root. Private files are named in full already."""
        return os.path.normpath(os.path.join(self.root, file))

    def local(self, *names: str) -> str:
        """A path in the disposable folder, which is made if it can be."""
        folder = os.path.join(self.lore, "local")
        ignore = os.path.join(folder, ".gitignore")
        if not os.path.exists(ignore):
            # The folder hides itself, whatever has become of the committed ignore file.
            with suppress(OSError):
                os.mkdir(folder, 0o700)
            if os.path.isdir(folder):
                files.replace_disposable(ignore, b"*\n")
        modes.tighten(folder)
        return os.path.join(folder, *names)

    def lock(self, seconds: float = files.LOCK_SECONDS) -> AbstractContextManager[None]:
        return files.locked(self.local("lock"), seconds)

    def read(self, file: str) -> bytes | None:
        """The bytes of a file in the repository, or None when there is no such file."""
        path = self.path(file)
        if os.path.islink(path) and not files.inside(self.root, path):
            raise LoreError(f"{file} is a link that leads out of the repository, so teamlore will not read it.")
        return files.read(path)

    def write(self, file: str, data: bytes | None, *, expect: bytes | None) -> None:
        """Replace or remove a file in the repository. A link stays a link. The caller holds the lock."""
        path = self.path(file)
        if not files.inside(self.root, path):
            raise LoreError(f"{file} leads out of the repository through a link, so teamlore will not write it.")
        files.replace(os.path.realpath(path), data, expect=expect, scratch=self.local())
        self.tell_loop(file, data)

    def tell_loop(self, file: str, data: bytes | None) -> None:
        """A loop undoes what its agent does to the store, so it must know who wrote what."""
        if os.path.exists(os.path.join(self.lore, "local", "watched")):
            from teamlore.store import run_watch

            run_watch.note(self.root, file, data)


def find(start: str, *, may_change: bool = True) -> Place:
    """The nearest folder with `.lore`, at or above `start`, looking no higher than the git repository.

    A store that a sparse checkout leaves out is added to it. Without `may_change`, that is an error.
    """
    if not os.path.isdir(start):
        raise NoStore(f"There is no folder {start}.")
    folders = _upwards(os.path.realpath(start))
    found = _nearest(folders)
    if not (found and os.path.exists(os.path.join(found, ".lore", "config.toml"))):
        from teamlore.store import sparse

        top = folders[-1]
        stores = [os.path.relpath(os.path.join(each, ".lore"), top).replace(os.sep, "/") for each in folders]
        if sparse.bring_in(top, stores, may_change=may_change):
            found = _nearest(folders)
    if not found:
        raise NoStore(f"No teamlore store at or above {os.path.abspath(start)}. Run `teamlore init` first.")
    return checked(Place(found))


def _upwards(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    is_last = parent == folder or os.path.lexists(os.path.join(folder, ".git"))
    return [folder] if is_last else [folder, *_upwards(parent)]


def _nearest(folders: list[str]) -> str | None:
    return next((folder for folder in folders if os.path.isdir(os.path.join(folder, ".lore"))), None)


def find_or_choose(folder: str, *, here: bool = False, may_change: bool = True) -> Place:
    """The store at or above `folder`, or else where a new one goes: the top of the git repository."""
    from teamlore.system import git

    if not os.path.isdir(folder):
        raise LoreError(f"There is no folder {folder}.")
    start = os.path.realpath(folder)
    try:
        found = find(start, may_change=may_change)
    except NoStore:
        found = Place(git.top_level(start) or start)
    return checked(Place(start) if here else found)


def checked(place: Place) -> Place:
    for folder in (place.lore, os.path.join(place.lore, "local")):
        if os.path.islink(folder) and not files.inside(place.root, folder):
            raise LoreError(f"{folder} is a link that leads out of the repository. Replace it with a folder.")
    return place
