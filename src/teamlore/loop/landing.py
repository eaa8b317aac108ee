"""Bring a run's work into the current branch. The result is made and checked away from the checkout."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from teamlore.bans import changed_lines
from teamlore.errors import LoreError, Unreadable
from teamlore.inbox import items, verdicts
from teamlore.loop import built, places, prepare, progress, runs, state
from teamlore.loop.checkout import Checkout, listed
from teamlore.loop.run_context import few, is_litter, localised
from teamlore.memory import inputs
from teamlore.records import file as record_format
from teamlore.records.stamp import digest
from teamlore.store import claims, config, files
from teamlore.store.index import Index
from teamlore.store.place import FOLDERS
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.tasks import finishing, task_list, task_views
from teamlore.text.plain import count, decode

DROPPED = "refs/teamlore/dropped/"
_JOURNAL = "landing.json"
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "rerere.enabled=false")
_KINDS = {folder: kind for kind, folder in FOLDERS.items()}


class Landing(NamedTuple):
    """It is saved before the checkout changes, so that a killed `land` can go on."""

    branch: str
    commit: str  # The result.
    landed: list[str]
    dropped: list[str]
    checks: list[str]
    commits: dict[str, str]  # The run's own, each with its task.
    yours: list[str]  # Records that have uncommitted changes in the checkout.

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def land(store: Store, drop: Sequence[str] = ()) -> Landing:
    inputs.require_person(store, "land", "")
    home, folder = Checkout.around(store.place.root), built.folder(store)
    if not progress.report_in(folder):
        raise LoreError(
            "No run was started from this checkout, so there is nothing to land. For what other machines built with "
            "--share, merge the remote's teamlore/shared, or first join them with `teamlore run --share REMOTE`."
        )
    if files.is_held(lock := os.path.join(folder, progress.LOCK)):
        raise LoreError("A run or another `land` is still going. Wait for it or stop it, and run the command again.")
    with files.locked(lock):
        runs.recover(store, folder)
        journal, waiting = progress.load(folder, _JOURNAL), built.commits(store)
        landing = Landing(**journal) if journal else None
        if landing:
            # A lock that is much younger than the killed `land` is that of a git command of the person's.
            home.drop_stale_locks(landing.branch, before=os.path.getmtime(os.path.join(folder, _JOURNAL)) + 10)
        if not landing or not home.holds(home.tip(), landing.commit) or waiting.keys() - landing.commits.keys():
            _require_branch(home, state.load(folder).branch)
            _require_no_edits(store, folder)
            landing = _rehearse(store, home, waiting, built.left_out(store, waiting, drop))
            landing = _move_on(home, landing, folder, resumed=bool(journal))
        _clean_up(store, home, landing, folder)
        files.discard(os.path.join(folder, _JOURNAL))
    return landing


def _require_branch(home: Checkout, runs_branch: str) -> None:
    if what := home.unfinished():
        raise LoreError(f"A {what} is in progress in {home.top}. Finish or abort it, and run the command again.")
    if git.branch(home.top) in ("", runs_branch):
        raise LoreError("Switch to the branch that is to get the work, and run the command again.")


def _worktrees(store: Store, folder: str) -> list[Checkout]:
    """A run with --here has none, and those that exist are another run's."""
    tops = places.worktrees(store) if folder == places.folder(store) else []
    return [Checkout(top, places.store_in(store, top).place.root, {}) for top in tops]


def _changed(worktree: Checkout) -> list[str]:
    """Records count even if git ignores the store."""
    is_whole = git.top_level(worktree.top) == worktree.top and os.path.isfile(worktree.own("index"))
    return [*worktree.status().changed, *map(worktree.from_top, worktree.records())] if is_whole else []


def _require_no_edits(store: Store, folder: str) -> None:
    """A person may have touched the work up where it lies, and that folder is about to go."""
    ended, busy = os.path.getmtime(os.path.join(folder, progress.REPORT)), state.load(folder).jobs
    for worktree in _worktrees(store, folder):
        if any(places.top_of(store, slot) == worktree.top for slot in busy):
            continue  # All that it holds is put aside on a branch.
        work = (os.path.join(worktree.top, f) for f in _changed(worktree) if not _kind(f) and not is_litter(f))
        if edits := [path for path in work if os.path.isfile(path) and os.path.getmtime(path) > ended]:
            raise LoreError(f"Nothing was changed: {few(edits)} changed after the run. Commit or undo that first.")


def _rehearse(store: Store, home: Checkout, waiting: dict[str, str], dropped: list[str]) -> Landing:
    """Put the kept commits on top of the current branch in a worktree of their own, and run the checks there."""
    kept = {commit: task for commit, task in waiting.items() if task not in dropped}
    tasks = [task for task in dict.fromkeys(kept.values()) if task]
    landing = Landing(git.branch(home.top), home.tip(), tasks, dropped, [], waiting, [])
    _remove_worktree(home, top := f"{places.top_of(store)}.landing")
    if not kept:
        return landing
    try:
        home.git(*_NO_HOOKS, "worktree", "add", "-q", "-ff", "--detach", top, home.tip() or f"{next(iter(kept))}^")
        scratch = Checkout(top, places.store_in(store, top).place.root, home.identity)
        start = scratch.tip()
        for commit, task in kept.items():
            _pick(scratch, commit, task, state.load(built.folder(store)).branch)
        _require_no_breach(store, places.store_in(store, top), start)
        return landing._replace(commit=scratch.tip(), checks=_check(store, home, top, tasks))
    finally:
        _remove_worktree(home, top)


def _pick(scratch: Checkout, commit: str, task: str, branch: str) -> None:
    before = scratch.tip()
    try:
        scratch.git(*_NO_HOOKS, "cherry-pick", "--ff", "--keep-redundant-commits", "--cleanup=verbatim", commit)
    except LoreError:
        if not (clashes := git.names(scratch.top, "diff", "-z", "--name-only", "--diff-filter=U")):
            raise
        if work := [file for file in clashes if not _kind(file)]:
            raise LoreError(
                f"Nothing was changed: {task or commit[:7]} conflicts in {few(work)}, with your branch or for want of "
                f"a dropped task. Merge {branch} yourself{task and f', or add --drop {task}'}."
            ) from None
        for file in clashes:
            ours, theirs = (git.run(scratch.top, "cat-file", "blob", f":{side}:{file}") for side in (2, 3))
            winner = commit if ours and _gives_way(file, ours, theirs) else "HEAD"
            scratch.git("restore", "-SW", f"--source={winner}", "--ignore-unmerged", "--", f":(literal){file}")
        scratch.git(*_NO_HOOKS, "commit", "-q", "--allow-empty", "--cleanup=verbatim", "-C", commit)
    if not scratch.ask("diff-tree", before, "HEAD") and scratch.ask("diff-tree", f"{commit}^", commit):
        scratch.git("reset", "-q", before)  # The person has it already, by a squash or a cherry-pick.


def _require_no_breach(store: Store, result: Store, start: str) -> None:
    """A rule may have been accepted since the work was built."""
    changes = changed_lines.changes_since(result, start) if store.read(Index.has_bans) else []
    found = store.read(lambda index: list(changed_lines.forbidden(store, index, changes)))
    if errors := [f"{each.file}:{each.line}: {each.message}" for each in found if each.severity == "error"]:
        advice = "Nothing was changed: the work breaks a rule. To have its task built again, add --drop ID."
        raise LoreError("\n".join([advice, *errors[:10]]))


def _check(store: Store, home: Checkout, top: str, tasks: list[str]) -> list[str]:
    """Only commands that a person has accepted are run."""
    config.refuse_unknown_keys(store.settings, "Nothing was changed")
    in_order = sorted(store.read(lambda index: index.with_ids(tasks)), key=lambda each: tasks.index(each.id))
    accepted = [each for each in in_order if each.accepted and not each.edited]
    owners = dict.fromkeys(store.settings.run_checks, "") | {c: each.id for each in accepted for c in each.checks}
    there, seconds = places.store_in(store, top), store.settings.run_check_minutes * 60
    env = prepare.make_ready(home.top, top, there.place.root, store.settings) if owners else {}
    for check, task in owners.items():
        [ran] = finishing.run_checks(there, [localised(check, home.top, top)], task=task, seconds=seconds, env=env)
        if not ran.passed:
            advice = f" To leave its task out, add --drop {task}." if task else ""
            raise LoreError(
                f"Nothing was changed: on the result, `{check}` {ran.how}.{advice}\n{ran.output[-2000:]}".strip()
            )
    return list(owners)


def _move_on(home: Checkout, landing: Landing, folder: str, *, resumed: bool) -> Landing:
    """Fast-forward, which git does only if that overwrites nothing."""
    if git.branch(home.top) != landing.branch or not home.holds(landing.commit, home.tip()):
        raise LoreError("Nothing was changed: your branch moved while the checks ran. Run the command again.")
    start = home.tip() or home.ask("hash-object", "-t", "tree", "--stdin")
    raw = git.names(home.top, "diff-tree", "-r", "-z", start, landing.commit)
    blobs = {file: entry.split()[3] for entry, file in zip(raw[::2], raw[1::2], strict=True)}
    home.look_again()
    dirty = {file: os.path.join(home.top, file) for file in blobs if file in home.status().changed}
    # A git that was killed leaves some files written, and one missing or empty.
    written = [file for file, path in dirty.items() if resumed and _is_written(path, blobs[file])]
    yours = [file for file in dirty if _kind(file) and file not in written]
    if in_the_way := [file for file in dirty if file not in (*written, *yours)]:
        raise LoreError(
            f"Nothing was changed: the work changes {few(in_the_way)}, and so have you. Commit or stash yours first."
        )
    landing = landing._replace(yours=yours)
    state.write(folder, _JOURNAL, landing.to_json())
    # Git leaves a file alone if the index has the result's version of it already.
    home.on_files([*written, *yours], "reset", "-q", landing.commit)
    home.git("checkout-index", "-fq", "-z", "--stdin", stdin=listed(f for f in written if blobs[f].strip("0")))
    try:
        plain = ("--ff-only", "--no-autostash", "--no-squash", "--no-verify-signatures", "--no-overwrite-ignore")
        home.git("merge", "-q", *plain, landing.commit)
    except LoreError:
        home.on_files(yours, "reset", "-q", start)
        files.discard(os.path.join(folder, _JOURNAL))
        raise
    return landing


def _clean_up(store: Store, home: Checkout, landing: Landing, folder: str) -> None:
    """Each step can be done twice. The branch goes last."""
    runs.recover(store, folder, put_aside=True)
    for file in landing.yours:
        _offer(store, home, file, git.run(home.top, "cat-file", "--filters", f"{landing.commit}:{file}"))
    for worktree in _worktrees(store, folder):
        for file in filter(_kind, _changed(worktree)):
            base = git.run(worktree.top, "cat-file", "--filters", f"HEAD:{file}")
            _offer(store, home, file, files.read(os.path.join(worktree.top, file)), base)
        _remove_worktree(home, worktree.top)
    home.look_again()
    chosen = built.choices(store)
    last = {task: chosen.get(commit, built.Choice()) for commit, task in landing.commits.items()}
    for commit, name in landing.commits.items():
        if name in landing.dropped:  # Its log keeps what was dropped before.
            home.git("update-ref", "--create-reflog", DROPPED + name, commit)
    for task in store.read(lambda index: index.with_ids(last)):
        with claims.lock(store.place):
            claims.save(store.place, task.id, None)
        if task.id in landing.dropped and task.status != "dismissed":
            items.send_back(store, task, last[task.id].advice if last[task.id].verdict == "send-back" else "")
        elif last[task.id].verdict == "keep" and task.status == "review":
            verdicts.accept(store, task.id)
    task_views.write_progress(store)
    if (report := progress.report_in(folder)) and not report.landed:
        state.write(folder, progress.REPORT, _as_landed(store, report, landing).to_json())
    home.ask("branch", "-D", *map(home.tried, landing.landed), state.load(folder).branch)


def _as_landed(store: Store, report: progress.Report, landing: Landing) -> progress.Report:
    """Dropping and keeping have changed what is left to do."""
    unfinished = {each.id for each in task_list.ranked(store)}
    kept = [each for each in report.built if each.doubt and each.id in set(landing.landed) - unfinished]
    settled = {*landing.dropped, *(each.id for each in kept)}
    if settled and report.ended in ("done", "waiting"):
        why = f"That leaves {count(len(unfinished), 'task')} to do." if unfinished else "Every task is done."
        report = report._replace(ended="waiting" if unfinished else "done", why=why)
    done = (*report.done, *(progress.Item(each.id, each.title, "", each.commit) for each in kept))
    rest = (each._replace(doubt="") if each in kept else each for each in report.built)
    out = [progress.Item(each.id, each.title, "dropped") for each in report.built if each.id in landing.dropped]
    return report._replace(
        landed=landing.branch,
        built=tuple(each for each in rest if each.id not in landing.dropped),
        done=tuple(each for each in done if each.id not in landing.dropped),
        needs_you=tuple(each for each in report.needs_you if each.id not in settled),
        left=(*report.left, *out),
    )


def _offer(store: Store, home: Checkout, file: str, data: bytes | None, base: bytes | None = None) -> None:
    """Put the run's version of a record in the checkout, unless the person's own says something newer."""
    path = os.path.join(home.top, file)
    with store.place.lock():
        mine = files.read(path)
        if data and data != mine and (mine in (None, base) or _gives_way(file, mine or b"", data)):
            files.replace(path, data, expect=mine, scratch=store.place.local())


def _gives_way(file: str, mine: bytes, runs: bytes | None) -> bool:
    """Whether the person's version of a record is only an earlier state of the run's."""
    with suppress(Unreadable):
        old, new = (record_format.read(decode(data).text, file, _kind(file))[0] for data in (mine, runs or b""))
        is_restamped = bool(new.accepted and not old.edited and new.accepted.at > old.settled)
        return old.settled <= new.settled and (digest(old) == digest(new) or is_restamped)
    return False


def _kind(file: str) -> str:
    """The kind of record that a file holds, if any."""
    return _KINDS.get(f"/{file}".partition("/.lore/")[2].partition("/")[0], "")


def _is_written(path: str, blob: str) -> bool:
    data = os.fsencode(os.readlink(path)) if os.path.islink(path) else files.read(path)
    return not data or git.is_blob(data, blob)


def _remove_worktree(home: Checkout, top: str) -> None:
    """Its `.git` goes first, so that nobody reads one that is half gone."""
    files.discard(os.path.join(top, ".git"))
    shutil.rmtree(top, ignore_errors=True)
    home.ask("worktree", "remove", "-ff", top)
