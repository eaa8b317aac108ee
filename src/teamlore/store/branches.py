"""The records on fetched branches. Only what git has on disk is read: nothing here reaches the network."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import timedelta

from teamlore.store import worktrees
from teamlore.store.place import ARCHIVE, FOLDERS
from teamlore.system import clock, git
from teamlore.tuples import NamedTuple

ACTIVE_DAYS = 30
_MOST_BRANCHES = 100
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_CONFIG = ".lore/config.toml"
_LIVE = [f".lore/{FOLDERS[kind]}" for kind in worktrees.SHARED_KINDS]
_ARCHIVED = [f".lore/{ARCHIVE}/{FOLDERS[kind]}" for kind in worktrees.SHARED_KINDS]
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
# A partial clone would otherwise fetch a file that it lacks.
_OFFLINE = ("-c", "protocol.allow=never")
_PLAIN_FILE = ("100644", "100755")


class Blob(NamedTuple):
    branch: str
    file: str
    id: str
    base: str  # The id of the text that it replaced. Empty for a new file.


class _Ref(NamedTuple):
    name: str  # Such as `origin/main`.
    commit: str
    time: int
    target: str  # What a remote's HEAD names.


Readable = Callable[[bytes | None, str], bool]  # Whether a store with these settings can be read, given its name.


def on_default(root: str, is_readable: Readable) -> list[Blob]:
    """What the default branch has added or changed since this checkout left it, while it could still be read."""
    default = _default(root, _refs(root))
    commit = default.commit if default else ""
    while default and commit:
        if is_readable(git.run(root, *_OFFLINE, "cat-file", "blob", f"{commit}:./{_CONFIG}"), default.name):
            # An archived link in a chain of supersessions still replaces a decision that is live on an old branch.
            return _added(root, "HEAD", default._replace(commit=commit), [*_LIVE, *_ARCHIVED])
        changed = _text(root, "rev-list", "-1", "--first-parent", commit, "--", _CONFIG).strip()
        commit = changed and _text(root, "rev-parse", "--verify", f"{changed}^").strip()
    return []


def on_others(root: str, is_readable: Readable) -> list[Blob]:
    """The decisions that each branch that was active lately has, and the default branch lacks."""
    refs = _refs(root)
    default, since = _default(root, refs), (clock.now() - timedelta(ACTIVE_DAYS)).timestamp()
    refs = _refs(root, f"--no-merged={default.commit}") if default and len(refs) > 2 else refs
    active = [ref for ref in refs if not ref.target and ref != default and ref.time >= since][:_MOST_BRANCHES]
    base, paths = default.commit if default else "HEAD", (f".lore/{FOLDERS['decision']}", _CONFIG)
    blobs = [blob for ref in active for blob in _added(root, base, ref, paths)]
    held = contents(root, {blob.id for blob in blobs if blob.file == _CONFIG})
    newer = {each.branch for each in blobs if each.file == _CONFIG and not is_readable(held.get(each.id), each.branch)}
    return [blob for blob in blobs if blob.branch not in newer]


def brings_store(root: str) -> bool:
    """Whether the default branch has added a store in this folder since the checkout left it."""
    default = _default(root, _refs(root))
    return bool(default and any(not blob.base for blob in _added(root, "HEAD", default, [_CONFIG])))


def lacks_default(root: str) -> bool:
    """Whether branches were fetched, and none is known to be the default."""
    return bool(refs := _refs(root)) and not _default(root, refs)


def left_behind(root: str, other: str) -> dict[str, list[str]]:
    """For each record's file, the texts that were replaced or removed by commits that the worktree `other` lacks."""
    top = git.top_level(other) or other
    own = git.git_dir(top)
    theirs = "main-worktree/HEAD" if own == git.common_dir(top) else f"worktrees/{os.path.basename(own)}/HEAD"
    log = ("log", "-m", "--full-history", "--format=", "--diff-filter=MD", *_RAW)
    found: dict[str, list[str]] = {}
    for (_, _, before, _, _), file in _entries(git.run(root, *_OFFLINE, *log, "HEAD", "--not", theirs, "--", *_LIVE)):
        found.setdefault(file, []).append(before)
    return found


def contents(root: str, ids: Collection[str]) -> dict[str, bytes]:
    """The bytes of each blob that git has."""
    if not ids:
        return {}
    asked = "".join(f"{each}\n" for each in ids).encode()
    output = git.run(root, *_OFFLINE, "cat-file", "--batch", feed=asked) or b""
    found, at = {}, 0
    while (end := output.find(b"\n", at)) >= 0:
        name, kind, *size = output[at:end].decode().split()
        at = end + 1
        if kind == "blob":
            found[name] = output[at : at + int(size[0])]
            at += int(size[0]) + 1
    return found


def _refs(root: str, *filters: str) -> list[_Ref]:
    """The most recently changed first."""
    top = git.top_level(root)
    if not top or not (namespace := git.fetched_namespace(git.common_dir(top))):
        return []
    layout = "--format=%(refname:lstrip=2) %(objectname) %(committerdate:unix) %(symref:lstrip=2)"
    lines = _text(root, "for-each-ref", "--sort=-committerdate", layout, *filters, namespace)
    fields = (line.split(" ") for line in lines.split("\n") if line)
    return [_Ref(name, commit, int(time or 0), target) for name, commit, time, target in fields]


def _default(root: str, refs: list[_Ref]) -> _Ref | None:
    """Another remote may be a stranger's fork, so it counts only when it is the only one, or is `upstream`."""
    named, common = {ref.name: ref for ref in refs}, git.common_dir(git.top_level(root) or root)
    if git.fetched_namespace(common) == "refs/heads":
        return named.get(git.line(os.path.join(common, "HEAD")).removeprefix("ref: refs/heads/"))
    remotes, found = {name.partition("/")[0] for name in named}, list[_Ref]()
    for remote in remotes if len(remotes) == 1 else ("upstream", "origin"):
        head = named.get(f"{remote}/HEAD")
        names = (head.target if head else "", *(f"{remote}/{usual}" for usual in _USUAL_DEFAULTS))
        found += [named[name] for name in names if name in named][:1]
    # A team may keep its store in its own fork of a project that has none.
    if len(found) > 1 and git.run(root, *_OFFLINE, "cat-file", "-e", f"{found[0].commit}:./.lore") is None:
        return found[1]
    return next(iter(found), None)


def _added(root: str, base: str, ref: _Ref, paths: Sequence[str]) -> list[Blob]:
    output = git.run(root, *_OFFLINE, "diff", *_RAW, f"{base}...{ref.commit}", "--", *paths)
    # A shallow clone may hold no commit that the two share. Then git cannot say which text is the later.
    related = output is not None
    output = output if related else git.run(root, *_OFFLINE, "diff", *_RAW, base, ref.commit, "--", *paths)
    return [
        Blob(ref.name, file, blob, before if related and change != "A" else "")
        for (_, mode, before, blob, change), file in _entries(output)
        if mode in _PLAIN_FILE
    ]


def _entries(raw: bytes | None) -> Iterator[tuple[list[str], str]]:
    """Each file of a raw diff, after its two modes, its two ids and the letter for its change."""
    parts = [os.fsdecode(part) for part in (raw or b"").split(b"\0") if part]
    return ((about.split(), file) for about, file in zip(parts[::2], parts[1::2], strict=True))


def _text(root: str, *args: str) -> str:
    return os.fsdecode(git.run(root, *_OFFLINE, *args) or b"")
