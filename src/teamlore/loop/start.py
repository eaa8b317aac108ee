"""Where a run works: its worktree and its branch, and what it refuses to start on."""

import itertools
import os
from collections.abc import Iterable
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.loop import scripts
from teamlore.loop.checkout import Checkout
from teamlore.loop.run_context import Run, is_litter
from teamlore.records.record import Record
from teamlore.store import config, private
from teamlore.store.index import Index
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.tasks import task_list
from teamlore.text.plain import count, one_line


def worktree_of(store: Store) -> Store | None:
    """The store in the run's own worktree, if that has been made."""
    root = os.path.join(_worktree(store), os.path.relpath(store.place.root, Checkout.around(store.place.root).top))
    root = os.path.realpath(root)
    return store._replace(place=Place(root), folder=root) if os.path.exists(f"{_worktree(store)}/.git") else None


def make_worktree(store: Store) -> Store:
    checkout = Checkout.around(store.place.root)
    if git.run(store.place.root, "cat-file", "-e", f"HEAD:./{config.FILE}") is None:
        raise LoreError(
            "A worktree holds only what is committed, and .lore/ is not. Commit it, or leave out --worktree."
        )
    private.writable(store.place)
    if worktree_of(store):
        checkout.ask("worktree", "repair", _worktree(store))  # The clone may have moved.
    else:
        # With --force, git forgets an earlier worktree whose folder was deleted.
        checkout.git("worktree", "add", "-q", "--force", "--detach", _worktree(store), "HEAD")
    made = worktree_of(store)
    assert made
    os.makedirs(made.place.lore, exist_ok=True)
    return made


def refuse_changes(run: Run, files: list[str]) -> None:
    if files:
        more = f" and {len(files) - 5} more" if len(files) > 5 else ""
        raise LoreError(
            f"You have uncommitted changes in {run.checkout.top}: {one_line(', '.join(sorted(files)[:5]))}{more}. "
            "The loop will not mix them with its own. Commit or stash them, or run with --worktree."
        )


def settle_in(run: Run, follow: str = "") -> None:
    """Tell the user's files from the run's, and get onto a branch of its own. `follow` is a commit to merge first."""
    checkout, state = run.checkout, run.state
    config.refuse_unknown_keys(run.settings, "The run did not start")
    if what := checkout.unfinished():
        raise LoreError(f"A {what} is in progress in {checkout.top}. Finish or abort it, or run with --worktree.")
    ours, untracked = _sort_out_files(run)

    if not _is_own(git.branch(checkout.top)):
        _return_to_last_branch(run)
    if follow and not ours and not checkout.holds(checkout.tip(), follow):
        _merge(run, follow)
    if not state.job and not task_list.next_task(run.store):
        return
    state.branch = here if _is_own(here := git.branch(checkout.top)) else _new_branch(checkout)
    if state.job:
        state.job.base = checkout.tip()
    checkout.return_to(state.branch, checkout.tip())  # Records may be staged.
    state.left = None
    run.save()
    run.save_report(run.report._replace(branch=state.branch))
    run.say("notice", f"Working on the branch {state.branch} in {checkout.top}. Agent: {run.agent.name}.")
    if follow:
        run.say("notice", "That worktree has only what is committed. Name any other file by its full path.")
    if untracked:
        shown = one_line(", ".join(untracked), 100)
        run.say("notice", f"Your {count(len(untracked), 'untracked file')} will be in no commit: {shown}")


def _sort_out_files(run: Run) -> tuple[set[str], list[str]]:
    """Note which files are the user's. Returns those that the last run left, and the user's untracked ones."""
    state, status = run.state, run.checkout.status()
    listed = status.changed | dict.fromkeys(status.ignored, "!!")
    records = set(filter(run.is_record, listed))
    left = {file: version for file, version in (state.left or {}).items() if file in status.changed}
    ours = {file for file, version in run.versions(left).items() if version == left[file]}
    foreign = {file: how for file, how in listed.items() if file not in ours and file not in records}
    refuse_changes(run, [file for file, how in foreign.items() if how not in ("??", "!!") or file in left])
    state.theirs = sorted([*foreign, *_persons_records(run, records)])
    untracked = [file for file in sorted(foreign) if foreign[file] == "??" and not is_litter(file)]
    state.untracked = [file for file in untracked if not scripts.is_output(file) and not scripts.is_log(file)]
    return ours, untracked


def _persons_records(run: Run, changed: Iterable[str]) -> list[str]:
    """Settings, and records that are no part of any task. In the run's commits, they would leave the user's branch."""

    def is_persons(record: Record) -> bool:
        general = record.kind not in ("task", "digest") and not any(record.jobs) and "of" not in record.extra
        return general and bool(record.accepted or not record.owner)

    def stays(index: Index, file: str) -> bool:
        is_setting = file.count("/") == 1 or file.startswith(".lore/prompts/")
        return is_setting or any(map(is_persons, index.in_file(file)))

    return run.store.read(lambda index: [file for file in changed if stays(index, run.from_root(file))])


def _is_own(branch: str) -> bool:
    return branch.startswith(("teamlore/", "teamlore-run-")) and not branch.startswith("teamlore/tried/")


def _return_to_last_branch(run: Run) -> None:
    """Someone who only went to look at another branch expects the run to go on where it was."""
    checkout, last = run.checkout, run.state.branch
    tip, here = last and checkout.tip(last), checkout.tip()
    if tip and (tip != here or run.state.job) and checkout.holds(tip, here):
        with suppress(LoreError):
            checkout.git("switch", "-q", last)
            run.say("notice", f"Switched back to {last}, which has the last run's work and is not merged yet.")


def _merge(run: Run, commit: str) -> None:
    try:
        run.checkout.git("merge", "-q", "--ff", "--no-edit", "--no-verify", commit)
    except LoreError:
        run.checkout.ask("merge", "--abort")
        run.notice(
            f"Your latest commits do not merge cleanly into {run.checkout.top}, so the run went on without them."
        )


def _new_branch(checkout: Checkout) -> str:
    stem = checkout.branch_name(f"run-{clock.stamp()[:10]}")
    for name in itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2))):
        try:
            checkout.git("switch", "-q", "-c", name)
            break
        except LoreError:
            # The name may have been taken this moment, by a run in another worktree.
            if git.branch(checkout.top) == name:
                break
            if not checkout.tip(name):
                raise
    return name


def _worktree(store: Store) -> str:
    return os.path.join(private.find(store.place) or private.spool(store.place), "worktrees", "build")
