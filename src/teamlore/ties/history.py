"""What git knows of the checkout: what has changed, what was removed or moved, and what each task's commits touched."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from teamlore.store import files, scan
from teamlore.store.place import Place
from teamlore.system import git

_REMOVALS = ("-z", "--relative", "-M", "--diff-filter=DR", "--name-status")
_MOST_PATHSPECS = 200
_MOST_COMMITS = 200
_LARGEST_MOVED = 1 << 20


class Checkout(NamedTuple):
    head: str
    uncommitted: dict[str, int | None]  # With each file's stamp, or None for one that is gone.


class Removal(NamedTuple):
    day: str  # Empty while it is not committed.
    moved_to: str


class Commit(NamedTuple):
    id: str
    message: str
    added: list[str]
    has_parent: bool


def names(root: str, *args: str) -> list[str]:
    """Like `git.names`, in text that can be stored."""
    return (git.run(root, *args) or b"").decode("utf-8", "replace").split("\0")[:-1]


def listed(root: str) -> list[str]:
    return names(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ".", ":!.lore")


def checkout(place: Place) -> Checkout:
    listed = ("status", "-z", "--porcelain=v2", "--branch", "--no-ahead-behind", "-uall", "--no-renames")
    above = len(place.root) - len(git.top_level(place.root) or place.root)
    head, uncommitted = "", {}
    for entry in names(place.root, *listed, "--ignore-submodules", "--", ".", ":!.lore"):
        if entry.startswith("# branch.oid ") and not entry.endswith("(initial)"):
            head = entry.rpartition(" ")[2]
        elif fields := {"1": 8, "u": 10, "?": 1}.get(entry[0]):
            file = entry.split(" ", fields)[-1][above:]
            uncommitted[file] = scan.stamp(place.path(file))
    return Checkout(head, uncommitted)


def changed(root: str, old: Checkout, new: Checkout) -> set[str] | None:
    """The files that differ between the two. None if git no longer knows the old one."""
    found = {file for file, _ in old.uncommitted.items() ^ new.uncommitted.items()}
    if old.head == new.head:
        return found
    between = git.run(root, "diff", "-z", "--relative", "--name-only", "--no-renames", old.head, new.head, "--")
    return None if between is None else found | set(between.decode("utf-8", "replace").split("\0")[:-1])


def removals(root: str, commits: str, paths: Sequence[str] = (".",)) -> dict[str, Removal]:
    """The last removal of each file, in those of `commits` that touch `paths`."""
    found: dict[str, Removal] = {}
    for at in range(0, len(paths), _MOST_PATHSPECS):
        log = ("log", "--format=/%cs", "--full-diff", "--reverse", *_REMOVALS, commits)
        found.update(_removals(names(root, "--literal-pathspecs", *log, "--", *paths[at : at + _MOST_PATHSPECS])))
    return found


def uncommitted_removals(place: Place, now: Checkout) -> dict[str, Removal]:
    """Git does not see a move until it is staged, so a new file of the same name or content counts as one."""
    if all(now.uncommitted.values()):
        return {}
    found = dict(_removals(names(place.root, "diff", *_REMOVALS, "HEAD", "--")))
    new = names(place.root, "ls-files", "-z", "--others", "--exclude-standard", "--", ".", ":!.lore")
    by_name = {file.rpartition("/")[2]: file for file in new}
    deleted = [file for file, removal in found.items() if not removal.moved_to] if new else []
    for file in deleted:
        found[file] = Removal("", by_name.get(file.rpartition("/")[2], ""))
    if 0 < len(deleted) * len(new) <= _MOST_PATHSPECS:
        plain = (file for file in new if not file.endswith("/") and files.inside(place.root, place.path(file)))
        contents = {files.read(place.path(file), _LARGEST_MOVED): file for file in plain}
        for file in deleted:
            if twin := contents.get(git.run(place.root, "show", f"HEAD:./{file}") or b"\0"):
                found[file] = Removal("", twin)
    return found


def _removals(entries: Sequence[str]) -> Iterator[tuple[str, Removal]]:
    day, fields = "", iter(entries)
    for entry in fields:
        if entry.startswith("/"):
            day = entry[1:]
        else:
            yield next(fields), Removal(day, next(fields) if entry.lstrip().startswith("R") else "")


def changed_by(root: str, task: str) -> Iterator[tuple[str, str]]:
    """Each file that a commit with the task's id in its message changed, and that commit. The latest come first."""
    log = ("log", "-z", "--format=/%h", "--no-merges", "--relative", "--name-only", "--no-renames", "-F")
    commit = ""
    for entry in names(root, *log, f"--grep={task}", "HEAD", "--", ".", ":!.lore"):
        if entry.startswith("/"):
            commit = entry[1:]
        else:
            yield entry.removeprefix("\n"), commit


def blame(root: str, file: str, lines: range) -> list[Commit]:
    """The commits that last changed more than the white space of these lines, the latest first."""
    span = f"-L{lines[0]},{lines[-1]}"
    blamed = git.run(root, "blame", "--incremental", "-w", "--ignore-revs-file=", span, "--", file) or b""
    ids = dict.fromkeys(re.findall(rb"(?m)^([0-9a-f]{40,64}) ", blamed))
    # A line that is not committed has an id of zeros.
    return [_commit(root, each.decode()) for each in ids if each.strip(b"0")]


def _commit(root: str, commit: str) -> Commit:
    short, parents, message, *_ = names(root, "log", "-1", "-z", "--format=%h%x00%p%x00%B", commit, "--")
    added = names(root, "show", "-z", "--format=", "--relative", "--name-only", "--diff-filter=A", commit, "--")
    return Commit(short, message, added, bool(parents))


def messages(root: str, path: str) -> list[tuple[str, str]]:
    """The id and message of the latest commits that changed a folder, or a file under any of its names."""
    follow = "--no-follow" if os.path.isdir(os.path.join(root, path)) else "--follow"
    log = ("log", "-z", f"-{_MOST_COMMITS}", "--no-merges", follow, "--format=%h%x00%B")
    entries = names(root, "--literal-pathspecs", *log, "--", path)
    return list(zip(entries[::2], entries[1::2], strict=False))
