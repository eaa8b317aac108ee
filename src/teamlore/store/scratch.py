"""A store made of given files, such as those of another commit, which is gone after use."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from teamlore.store import branches
from teamlore.store.effort import Effort
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import git


@contextmanager
def store_of(files: Mapping[str, bytes], like: Store) -> Iterator[Store]:
    with tempfile.TemporaryDirectory(prefix="teamlore-scratch-") as folder:
        place = Place(os.path.realpath(folder))
        for file, data in files.items():
            os.makedirs(os.path.dirname(place.path(file)), exist_ok=True)
            with open(place.path(file), "wb") as copy:
                copy.write(data)
        yield Store(place, like.actor, place.root, Effort(traceless=True))


def committed(root: str, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """The plain files of a commit, by their paths from `root`."""
    blobs = {}
    for entry in git.names(root, "ls-tree", "-r", "-z", commit):
        facts, _, file = entry.partition("\t")
        mode, _, blob = facts.split()
        if is_wanted(file) and mode.startswith("100") and ".." not in file.replace("\\", "/").split("/"):
            blobs[file] = blob
    texts = branches.contents(root, set(blobs.values()))
    return {file: texts[blob] for file, blob in blobs.items() if blob in texts}
