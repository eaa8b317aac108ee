"""Check changed lines against the decisions, however the change was made."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from teamlore.bans.enforce import Breach, banning, judge
from teamlore.errors import BadUsage, Unreadable
from teamlore.hosts.events import Edit
from teamlore.records.finding import Finding
from teamlore.records.record import Record
from teamlore.store import files
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text import diff, secrets
from teamlore.text.diff import Hunk
from teamlore.text.plain import decode, one_line

_LARGEST_NEW_FILE = 1024 * 1024

Changes = dict[str, list[Hunk]]


def check_diff(store: Store, ref: str) -> list[Finding]:
    """What has changed since this branch left `ref`, uncommitted work and new files included."""
    changes = changes_since(store, ref)
    return store.read(lambda index: [*forbidden(store, index, changes), *_governed(index, changes)])


def forbidden_since(store: Store, ref: str) -> list[Finding]:
    changes = changes_since(store, ref)
    return store.read(lambda index: [each for each in forbidden(store, index, changes) if each.severity == "error"])


def breaches(store: Store, task: str, base: str, new_files: Iterable[str]) -> list[Finding]:
    """The lines since the commit `base`, if there is one, that break or waive a rule, that task's own included."""
    changes = _changes(store, base, new_files) if store.read(Index.has_bans) else {}
    return store.read(lambda index: list(forbidden(store, index, changes, task)))


def changes_since(store: Store, ref: str) -> Changes:
    root = store.place.root
    commit = git.run(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if not commit and (ref != "HEAD" or not git.top_level(root)):
        raise BadUsage(f"Git knows no commit {ref!r} here. In CI, fetch it first, as with `git fetch origin main`.")
    if not commit:
        return _changes(store, "", git.names(root, "ls-files", "-z", "-co", "--exclude-standard"))
    base = (git.run(root, "merge-base", commit.decode().strip(), "HEAD") or commit).decode().strip()
    return _changes(store, base, git.names(root, "ls-files", "-z", "-o", "--exclude-standard"))


def _changes(store: Store, base: str, new_files: Iterable[str]) -> Changes:
    root = store.place.root
    changes = _tracked_changes(root, base) if base else {}
    for file in new_files:
        with suppress(OSError, Unreadable):
            if not _is_late(store) and files.inside(root, path := store.place.path(file)):
                changes[file] = [
                    Hunk(1, decode(files.read(path, _LARGEST_NEW_FILE) or b"", "replace").text.split("\n"), [])
                ]
    return {file: hunks for file, hunks in changes.items() if ".lore" not in file.split("/")}


def _tracked_changes(root: str, base: str) -> Changes:
    # With `--text`, no attribute or diff driver can pass a file of code off as binary.
    text = git.run(root, "diff", "-U0", "-M", "--relative", "--no-prefix", "--text", base, "--") or b""
    changes = diff.read(text.decode("utf-8", "replace"))
    return {file: [] if _is_binary(hunks) else hunks for file, hunks in changes.items()}


def _is_binary(hunks: list[Hunk]) -> bool:
    return any("\0" in line for hunk in hunks for line in hunk.added)


def forbidden(
    store: Store, index: Index, changes: Changes, task: str = "", lifted: Collection[str] = ()
) -> Iterator[Finding]:
    """`lifted` are the ids of rules to leave out."""
    skipped = index.rows_of(lifted)
    rules = [each for each in banning(store, index, task) if each[0] not in skipped]
    for file, hunks in changes.items() if rules else ():
        if _is_late(store):
            return
        path = store.place.path(file)
        added = [(hunk.line + at, line) for hunk in hunks for at, line in enumerate(hunk.added)]
        removed = [line for hunk in hunks for line in hunk.removed]
        whole = Edit(path, "\n".join(line for _, line in added), "\n".join(removed))
        kept = set(map(str.strip, removed))
        new = [(number, line) for number, line in added if line.strip() not in kept]
        for breach in {each.rule.id: each for each in judge(store, index, rules, [whole]).breaches}.values():
            # The file as a whole breaks the rule. Its lines are then judged one by one, to say where.
            rows = index.rows_of([breach.rule.id])
            own = [each for each in rules if each[0] in rows]
            places = [
                _finding(each, number, line)
                for number, line in new
                if not _is_late(store)
                for each in judge(store, index, own, [Edit(path, line, "")]).breaches[:1]
            ]
            yield from places or [_finding(breach, added[0][0], breach.found)]


def _finding(breach: Breach, number: int, line: str) -> Finding:
    """A waived line is only a note, so that a reviewer sees it."""
    rule, evidence = breach.rule, one_line(secrets.mask(line), 160)
    message = f'"{one_line(rule.title, 120)}" [{rule.id}] forbids `{one_line(secrets.mask(breach.found), 60)}`.'
    if breach.waived:
        fix = "Make sure that a person allowed it."
        return Finding("forbidden-line", "note", breach.path, number, f"{message} This line waives it.", evidence, fix)
    fix = f"Change the line. A person can allow it with a comment that says `teamlore:allow {rule.id}`."
    return Finding("forbidden-line", "error", breach.path, number, message + _why(rule), evidence, fix)


def _why(rule: Record) -> str:
    return f" Why: {one_line(rule.why, 200)}" if rule.why else ""


def _is_late(store: Store) -> bool:
    """A hook must answer in time, however much has changed. A command has no deadline."""
    return store.effort.deadline is not None and time.monotonic() > store.effort.deadline


def _governed(index: Index, changes: Changes) -> Iterator[Finding]:
    governs: dict[int, list[str]] = {}
    for file in changes:
        for row in index.scoped_to([file]):
            governs.setdefault(row, []).append(file)
    rules = index.select(Where(kinds=("decision",), statuses=("accepted",), tasks=("",), rows=governs))
    for rule in rules:
        (first, *others) = next(governs[row] for row in index.rows_of([rule.id]) if row in governs)
        also = f" and {len(others)} more" if others else ""
        message = f'"{one_line(rule.title, 120)}" [{rule.id}] governs this file{also}.'
        line = max(1, changes[first][0].line) if changes[first] else 1
        yield Finding("governed-file", "note", first, line, message + _why(rule), "", f"Read {rule.file}.")
