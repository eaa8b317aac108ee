"""Check changed lines against the decisions, however the change was made."""

import time
from collections.abc import Collection, Iterable, Iterator

from teamlore.bans.changes import Change, since
from teamlore.bans.enforce import Breach, Judge, banning, unreadable
from teamlore.errors import BadUsage
from teamlore.records.finding import Finding
from teamlore.records.record import Problem, Record
from teamlore.store.index import Index
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text import secrets
from teamlore.text.plain import one_line

UNCHECKED = "unchecked-ban"
_NO_TIME = "time ran out before this file and those after it; run `teamlore check --diff HEAD`"

Changes = list[Change]


def check_diff(store: Store, ref: str) -> list[Finding]:
    """What has changed since this branch left `ref`, uncommitted work and new files included."""
    changes = changes_since(store, ref)
    return [*store.read(lambda index: _judged(store, index, changes)), *_governed(store, changes)]


def forbidden_since(store: Store, ref: str) -> list[Finding]:
    changes = changes_since(store, ref)
    return store.read(lambda index: [each for each in _judged(store, index, changes) if each.severity == "error"])


def breaches(store: Store, task: str, base: str, new_files: Iterable[str]) -> list[Finding]:
    """The lines since the commit `base`, if there is one, that break or waive a rule, that task's own included."""
    changes = _changes(store, base, new_files) if store.read(Index.has_bans) else []
    return store.read(lambda index: _judged(store, index, changes, task))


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
    changes: Changes = []
    for change in since(store, base, new_files):
        if _is_late(store):
            return [*changes, change._replace(fault=_NO_TIME)]
        changes.append(change)
    return changes


def _judged(store: Store, index: Index, changes: Changes, task: str = "") -> list[Finding]:
    return [*map(_unchecked, unreadable(store, index)), *forbidden(store, index, changes, task)]


def forbidden(
    store: Store, index: Index, changes: Changes, task: str = "", lifted: Collection[str] = ()
) -> Iterator[Finding]:
    """`lifted` are the ids of rules to leave out."""
    skipped = index.rows_of(lifted)
    rules = [each for each in banning(store, index, task) if each[0] not in skipped and each[1] != "forbid_commands"]
    judge = Judge(store, index, rules, store.effort.deadline)
    for change in changes if rules else ():
        if fault := _NO_TIME if _is_late(store) else change.fault:
            yield _unchecked(Problem(change.path, 1, f"no ban was checked in {change.path}: {fault}"))
        if fault == _NO_TIME:
            break
        yield from map(_finding, {(each.rule.id, each.line): each for each in judge.file(change)}.values())
    yield from map(_unchecked, judge.skipped.values())


def _unchecked(problem: Problem) -> Finding:
    message = f"{problem.message[0].upper()}{problem.message[1:]}."
    return Finding(UNCHECKED, "error", problem.file, problem.line, message, "", "Mend it, and check again.")


def _finding(breach: Breach) -> Finding:
    """A waived line is only a note, so that a reviewer sees it."""
    rule, evidence = breach.rule, one_line(secrets.mask(breach.text), 160)
    what = f"`{one_line(secrets.mask(breach.found), 60)}`" if breach.found else "edits to this file"
    message = f'"{one_line(rule.title, 120)}" [{rule.id}] forbids {what}.'
    if breach.waived:
        message, fix = f"{message} This line waives it.", "Make sure that a person allowed it."
        return Finding("forbidden-line", "note", breach.path, breach.line, message, evidence, fix)
    cure = "Change the line" if breach.found else "Undo the change"
    fix = f"{cure}. A person can allow it with a comment that says `teamlore:allow {rule.id}`."
    return Finding("forbidden-line", "error", breach.path, breach.line, message + _why(rule), evidence, fix)


def _why(rule: Record) -> str:
    return f" Why: {one_line(rule.why, 200)}" if rule.why else ""


def _is_late(store: Store) -> bool:
    """A hook must answer in time, however much has changed. A command has no deadline."""
    return store.effort.deadline is not None and time.monotonic() > store.effort.deadline


def _governed(store: Store, changes: Changes) -> Iterator[Finding]:
    from teamlore.memory.why import rules_for  # Hooks load this module, and need no ties from it.

    by_path = {change.path: change for change in changes}
    for tied in rules_for(store, list(by_path)):
        rule, (first, *others) = tied.record, dict.fromkeys(tie.path for tie in tied.ties)
        also = f" and {len(others)} more" if others else ""
        message = f'"{one_line(rule.title, 120)}" [{rule.id}] governs this file{also}.'
        yield Finding(
            "governed-file", "note", first, by_path[first].line, message + _why(rule), "", f"Read {rule.file}."
        )
