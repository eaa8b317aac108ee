"""A file before and after: as an edit that is about to be made would leave it, or as git finds it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from teamlore.errors import LoreError, Unreadable
from teamlore.hosts.events import Edit
from teamlore.store import files
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text.plain import decode, unix_lines
from teamlore.tuples import NamedTuple

_HEAD_BYTES = 8000
_NEVER_IN_TEXT = frozenset((*range(1, 8), *range(14, 26)))


class Change(NamedTuple):
    path: str
    before: str
    after: str
    source: str = ""  # The path that it had before a move.
    fault: str = ""  # Why its text is not known.

    @property
    def line(self) -> int:
        """The first that differs."""
        return alike(self.before.split("\n"), self.after.split("\n")) + 1 if self.after != self.before else 1


def alike(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines the two start with in common."""
    differing = (at for at, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
    return next(differing, min(len(one), len(other)))


def text_at(store: Store, path: str) -> str:
    """Nothing for a file that is absent, binary, or a link out of the repository."""
    full = store.place.path(path)
    if not os.path.isfile(full) or not files.inside(store.place.root, full):
        return ""
    head = files.read(full, _HEAD_BYTES) or b""
    return _text(path, head if len(head) < _HEAD_BYTES or not _text(path, head) else files.read(full) or b"")


def _text(path: str, data: bytes) -> str:
    """A zero byte alone does not make a file binary, or it could hide a file of code."""
    with suppress(Unreadable):
        return decode(data, "replace").text
    if not _NEVER_IN_TEXT.isdisjoint(data[:_HEAD_BYTES]):
        return ""
    from pygments.lexers import find_lexer_class_for_filename

    is_source = find_lexer_class_for_filename(os.path.basename(path))
    return unix_lines(data.replace(b"\0", b"").decode("utf-8", "replace")) if is_source else ""


def located(store: Store, path: str) -> tuple[Store, str | None]:
    """The store as seen from the worktree that holds a path, and the path there. An agent may work in any of them."""
    top, full = git.top_level(store.place.root), os.path.realpath(os.path.join(store.folder, path))
    other = git.top_level(full)
    if not top or not other or other == top or git.common_dir(other) != git.common_dir(top):
        return store, store.relative(path)
    there = store._replace(place=Place(other + store.place.root[len(top) :]))
    return there, there.relative(full)


def proposed(store: Store, edits: Iterable[Edit]) -> Iterator[Change]:
    """One change for each file. An edit whose place in its file cannot be found is a change by itself."""
    changes: dict[str, Change] = {}
    for edit in edits:
        there, path = located(store, edit.path)
        if not path:
            continue
        change = changes.get(path) or _untouched(there, path, edit)
        new, old = unix_lines(edit.new), unix_lines(edit.old or "")
        if edit.old is None:
            changes[path] = change._replace(after=new)
        elif path.endswith(".ipynb") and not old:
            from teamlore.bans import notebooks

            yield Change(path, *notebooks.with_cell(change.before, new, *edit.cell))
        elif not old:
            changes[path] = change._replace(after=f"{change.after}\n{new}" if change.after else new)
        elif old in change.after:
            changes[path] = change._replace(after=change.after.replace(old, new, -1 if edit.everywhere else 1))
        else:
            yield Change(path, old, new)
    yield from changes.values()


def _untouched(store: Store, path: str, edit: Edit) -> Change:
    try:
        text = text_at(store, (edit.source and store.relative(edit.source)) or path)
    except OSError:
        text = ""  # All that the edit writes then counts as new.
    return Change(path, text, text)


def since(store: Store, base: str, new_files: Iterable[str]) -> Iterator[Change]:
    """The working tree against the commit `base`, if there is one. No attribute or diff driver has a say."""
    from teamlore.store import branches

    root = store.place.root
    listed = {file: (file, "") for file in new_files} | (_tracked(root, base) if base else {})
    listed = {file: was for file, was in listed.items() if ".lore" not in file.split("/")}
    blobs = branches.contents(root, {blob for _, blob in listed.values() if blob}) | {"": b""}
    for file, (source, blob) in listed.items():
        # A partial clone fetches what it lacks only when it is asked by name.
        before = blobs[blob] if blob in blobs else git.run(root, "cat-file", "blob", blob)
        if before is None:
            yield Change(file, "", "", source, "git cannot give its earlier version")
            continue
        try:
            after = "" if os.path.islink(store.place.path(file)) else text_at(store, file)
        except OSError as error:
            yield Change(file, "", "", source, f"it cannot be read ({error.strerror})")
        else:
            yield Change(file, _text(file, before), after, source)


def _tracked(root: str, base: str) -> dict[str, tuple[str, str]]:
    """For each changed file, its earlier path, and its earlier blob if it was a plain file."""
    listing = git.run(root, "diff", "--raw", "-z", "-M", "--no-abbrev", "--relative", base, "--")
    if listing is None:
        raise LoreError(f"Git could not list the changes since {base[:12]}, so no ban was checked.")
    found, fields = {}, iter(os.fsdecode(listing).split("\0")[:-1])
    for facts in fields:
        mode, _, blob, _, status = facts.split()
        source = next(fields)
        found[next(fields) if status[0] in "RC" else source] = (source, blob if mode.startswith(":100") else "")
    return found
