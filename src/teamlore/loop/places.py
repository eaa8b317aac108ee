"""Where a run works: its worktrees and its branch. The person's checkout is `home`, and is only read."""

import glob
import itertools
import os
from contextlib import suppress
from dataclasses import replace
from zlib import crc32

from teamlore.errors import LoreError
from teamlore.loop import progress
from teamlore.loop.checkout import Checkout
from teamlore.loop.guard import Guard
from teamlore.loop.run_context import Run, few, is_litter
from teamlore.store import modes, private
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.tasks.task_views import TRAILER


def top_of(home: Store, slot: int = 0, *, here: bool = False) -> str:
    """The run's own worktree or, with several jobs, that of one of them. Each checkout of a clone has its set."""
    top = git.top_level(home.place.root) or ""
    name = "build" if git.git_dir(top) == git.common_dir(top) else f"build.{crc32(os.fsencode(top)):08x}"
    name += ".here" if here else ""  # Its jobs must not meet another run's unfinished work.
    base = os.path.realpath(private.current(home.place))
    return os.path.join(base, "worktrees", f"{name}-{slot}" if slot else name)


def worktrees(home: Store, *, here: bool = False) -> list[str]:
    """Those that exist, the run's own first."""
    return [*glob.glob(own := glob.escape(top_of(home, here=here))), *sorted(glob.glob(f"{own}-*"))]


def store_in(home: Store, top: str) -> Store:
    root = os.path.normpath(os.path.join(top, os.path.relpath(home.place.root, git.top_level(home.place.root))))
    return home._replace(place=Place(root), folder=root)


def folder(home: Store, *, here: bool = False) -> str:
    """Where the run keeps its state, whether or not its worktree exists."""
    name = os.path.basename(progress.folder_for(home if here else store_in(home, top_of(home))))
    return os.path.join(os.path.dirname(progress.folder_for(home)), name)


def job_in(run: Run, slot: int) -> Run:
    """The run, as the job in one worktree sees it."""
    top = top_of(run.home, slot, here=run.whole.options.here)
    checkout = Checkout(top, store_in(run.home, top).place.root, run.whole.persons.identity)
    return replace(run, slot=slot, side=Guard(checkout, run.folder, slot) if slot else None)


def make(home: Store, top: str, commit: str = "") -> None:
    """Have a worktree at `top`. A new one starts at `commit`, or where the person is."""
    if top == git.top_level(home.place.root):
        return
    checkout = Checkout.around(home.place.root)
    if os.path.isdir(top):
        checkout.ask("worktree", "repair", top)  # The clone may have moved.
    own = git.git_dir(top)
    is_half_made = os.path.exists(f"{own}/locked") and not os.path.exists(f"{own}/index")
    if is_half_made or not os.path.isfile(f"{own}/HEAD"):
        modes.make_folder(os.path.dirname(top))
        with suppress(FileNotFoundError):
            os.rename(top, os.path.join(os.path.dirname(top), f"broken-{os.urandom(4).hex()}"))
        # With --force, git forgets an earlier worktree whose folder is gone.
        checkout.git("worktree", "add", "-q", "--force", "--force", "--detach", top, commit or checkout.start())
    os.makedirs(store_in(home, top).place.lore, exist_ok=True)


def take_branch(run: Run, *, follow: bool) -> None:
    """Go on with the last branch while it holds tasks that the person has not landed, or else start from theirs."""
    checkout, state, home = run.whole.main.checkout, run.state, run.whole.persons
    if run.whole.options.here:
        _require_clean(run)
    else:
        checkout.ask("merge", "--abort")
    start, origin = home.start(), git.branch(home.top)
    if not (state.branch and checkout.tip(state.branch) and checkout.manages("switch", "-q", state.branch)):
        state.branch, state.origin = _new_branch(checkout, start), origin
        run.save()
    if follow and checkout.tip() != start:
        if not checkout.ask("rev-list", "-1", "-F", f"--grep={TRAILER}: ", f"{start}..HEAD"):
            checkout.manages("switch", "-q", "-C", state.branch, start)
            state.origin = origin
        elif origin == (state.origin or origin) and not checkout.holds(checkout.tip(), start):
            _merge(run, start)
    state.tip = checkout.tip()
    if job := state.jobs.get(0):
        job.base = state.tip
    checkout.return_to(state.branch, state.tip)  # Records may be staged.


def _require_clean(run: Run) -> None:
    checkout = run.whole.main.checkout
    changed = [file for file in checkout.status().changed if not checkout.is_record(file) and not is_litter(file)]
    if what := checkout.unfinished():
        raise LoreError(f"A {what} is in progress in {checkout.top}. Finish or abort it, or leave out --here.")
    if changed and not (0 in run.state.jobs and git.branch(checkout.top) == run.state.branch):
        raise LoreError(f"--here needs a clean checkout. Commit or stash {few(changed)}, or leave out --here.")


def _merge(run: Run, commit: str) -> None:
    checkout = run.whole.main.checkout
    if not checkout.manages("merge", "-q", "--ff", "--no-edit", "--no-verify", commit):
        checkout.ask("merge", "--abort")
        run.notice(
            f"Your latest commits do not merge cleanly into {run.state.branch}, so the run went on without them."
        )


def _new_branch(checkout: Checkout, start: str) -> str:
    stem = checkout.branch_name(f"run-{clock.stamp()[:10]}")
    numbered = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    # Of two runs that want one name at the same moment, git lets only one make the branch.
    name = next(each for each in numbered if checkout.manages("branch", each, start) or not checkout.tip(each))
    checkout.git("-c", f"core.hooksPath={os.devnull}", "switch", "-q", name)
    return name
