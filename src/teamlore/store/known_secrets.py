"""Secrets that no shape gives away: the values in env files, and what a person told an agent that asked."""

import os
from collections.abc import Iterable
from contextlib import suppress

from teamlore.store import files
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.text import env_files, secret_answers, secrets
from teamlore.text.env_files import Value

_LARGEST_FILE = 1 << 20
_TOLD = "told"
_MOST_TOLD = 20


def env_values(root: str) -> set[Value]:
    """From the env files that git does not track, in this checkout and, for a worktree, in the main one."""
    top = git.top_level(root)
    if not top:
        return env_values_beside(root)
    found: set[Value] = set()
    for folder in _with_main(top):
        listing = ("ls-files", "-z", "-o", "--exclude-standard")
        found |= env_values_in(
            folder, [*git.names(folder, *listing), *git.names(folder, *listing, "-i", "--directory")]
        )
    return found


def env_values_beside(root: str) -> set[Value]:
    """Only those of one folder, and of its twin in the main checkout, which starts no git."""
    top = git.top_level(root)
    folders = {each + root[len(top) :] for each in _with_main(top)} if top else {root}
    return {value for each in folders if os.path.isdir(each) for value in env_values_in(each, os.listdir(each))}


def _with_main(top: str) -> set[str]:
    """A new worktree has no env files, but its agent and its person can read the main checkout's."""
    return {top, next(iter(git.checkouts(top).values()), top)}


def uncommitted(root: str, texts: Iterable[str], commit: str) -> set[str]:
    """Those of `texts` that no file of `commit` holds. What is committed already, such as a default, is no secret."""
    wanted = set(texts)
    if not wanted or not commit:
        return wanted
    feed = "\n".join(wanted).encode(errors="replace")
    held = git.run(root, "grep", "-hIF", "-f", "-", commit, "--", ":/", feed=feed) or b""
    return {each for each in wanted if each.encode(errors="replace") not in held}


def mask(root: str, text: str, values: Iterable[Value], commit: str = "HEAD") -> str:
    """Mask these values, and all that has a credential's shape."""
    found = env_files.found_in(text, values)
    private = uncommitted(root, (each.text for each in found if not each.is_secret), commit)
    return secrets.mask(env_files.mask(text, (each for each in found if each.is_secret or each.text in private)))


def leaked(root: str, text: str, values: Iterable[Value], commit: str = "HEAD") -> list[str]:
    """The names of the secret values that `text` would be the first to commit."""
    found = env_files.found_in(text, (each for each in values if each.is_secret))
    new = uncommitted(root, (each.text for each in found), commit)
    return sorted({each.name for each in found if each.text in new})


def note_told(place: Place, marks: Iterable[secret_answers.Mark]) -> None:
    kept = [*told(place), *marks][-_MOST_TOLD:]
    files.replace_disposable(place.local(_TOLD), b"".join(b"%d %d\n" % tuple(mark) for mark in kept))


def told(place: Place) -> list[secret_answers.Mark]:
    with suppress(OSError, ValueError):
        lines = (files.read(os.path.join(place.lore, "local", _TOLD)) or b"").splitlines()
        return [(int(length), int(checksum)) for length, checksum in map(bytes.split, lines)]
    return []


def env_values_in(folder: str, names: Iterable[str]) -> set[Value]:
    found: set[Value] = set()
    for path in (os.path.join(folder, name) for name in names if env_files.is_env_file(name)):
        with suppress(OSError):
            data = (files.read(path, _LARGEST_FILE) or b"") if os.path.isfile(path) else b""
            found.update(env_files.values(searchable(data)))
    return found


def searchable(data: bytes) -> str:
    """Any file as text in which to look for a secret. Without its NUL bytes, UTF-16 reads as ASCII does."""
    return data.replace(b"\0", b"").decode("utf-8-sig", "ignore")
