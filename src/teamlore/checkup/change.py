"""Check a change: all that differs from where this branch left another."""

import os
import shlex
from collections.abc import Sequence

from teamlore.bans import base_rules
from teamlore.bans.changed_lines import check_diff
from teamlore.checkup import silence
from teamlore.errors import BadUsage
from teamlore.links.graph import unchecked_bans
from teamlore.records.finding import Finding
from teamlore.store.store import Store
from teamlore.system import git


def findings(store: Store, ref: str, select: Sequence[str]) -> list[Finding]:
    if "forbidden-line" in select:  # Or a ban that could not be checked would pass.
        select = [*select, "unchecked-ban"]
    _require_history(store.place.root, ref)
    # Comments are not read here, or the change that breaks a ban could also lift it.
    found = silence.wanted([*check_diff(store, ref), *unchecked_bans(store)], store.settings, select)
    reported = {(each.file, each.line, each.severity) for each in found if each.code == "forbidden-line"}
    by_base = silence.wanted(*base_rules.forbidden(store, ref), select)
    found += [each for each in by_base if (each.file, each.line, each.severity) not in reported]
    return sorted(found, key=lambda each: (each.file, each.line))


def start(root: str, ref: str) -> str:
    """The commit that the change starts from. Nothing before the first commit."""
    tip = _commit(root, ref)
    return _ask(root, "merge-base", tip, "HEAD") or tip


def _require_history(root: str, ref: str) -> None:
    """Without the commit at which the two parted, the other branch's work would be taken for this one's."""
    top = git.top_level(root)
    if not top or ref == "HEAD":
        return
    cut_at = set(git.line(os.path.join(git.common_dir(top), "shallow")).split())
    tip = _commit(root, ref)
    if tip and (not cut_at or _parting_is_known(root, tip, cut_at)):
        return
    if not tip and ref.partition("/")[0] not in _ask(root, "remote").split() and not cut_at:
        raise BadUsage(f"Git knows no commit {ref!r} here. `git branch --all` lists the branches.")
    lack = f"This shallow clone does not show where HEAD left {ref}" if tip else f"Git knows no commit {ref!r} here"
    raise BadUsage(f"{lack}, so nothing was checked. Run: {_fetch_command(root, ref, is_shallow=bool(cut_at))}")


def _parting_is_known(root: str, tip: str, cut_at: set[str]) -> bool:
    base = _ask(root, "merge-base", tip, "HEAD")
    if not base:
        return False
    if base in (tip, _commit(root, "HEAD")):
        return True
    # Where either side's history is cut later than that commit, the cut may hide a nearer one.
    when = _ask(root, "log", "-1", "--format=%ct", base)
    return cut_at.isdisjoint(_ask(root, "rev-list", f"--max-age={when}", f"{tip}...HEAD").split())


def _fetch_command(root: str, ref: str, *, is_shallow: bool) -> str:
    remotes = _ask(root, "remote").split() or ["origin"]
    remote, _, branch = ref.removeprefix("refs/").removeprefix("remotes/").partition("/")
    # CI's clones follow one branch, so any other has to be named together with the place to keep it.
    if remote in remotes and _ask(root, "check-ref-format", "--branch", branch):
        what = [remote, f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}"]
    else:
        what = ["origin" if "origin" in remotes else remotes[0]]
        if not _commit(root, ref) and _ask(root, "check-ref-format", "--branch", ref):
            is_commit_id = len(ref) in (40, 64) and ref.isalnum()
            what.append(ref if is_commit_id else f"{ref}:{ref}")
    return shlex.join(["git", "fetch", *["--unshallow"] * is_shallow, *what])


def _commit(root: str, ref: str) -> str:
    return _ask(root, "rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")


def _ask(root: str, *args: str) -> str:
    return os.fsdecode(git.run(root, *args) or b"").strip()
