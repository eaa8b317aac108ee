"""Set teamlore up in a repository, and take its wiring out again."""

import os
import shutil
from collections.abc import Sequence
from importlib.resources import files as package_files
from typing import Any, NamedTuple

from teamlore import hosts
from teamlore.errors import LoreError
from teamlore.memory import brief
from teamlore.recall.pack import Brief
from teamlore.records.actor import Actor
from teamlore.setup import diagnosis
from teamlore.setup.wiring import install, trial
from teamlore.setup.wiring.edit import Change
from teamlore.store import config, files, place, sparse
from teamlore.store.effort import Effort
from teamlore.store.place import FOLDERS, Place
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text.plain import count
from teamlore.ties import build

_IGNORE = ".lore/.gitignore"
_IGNORE_LOCAL = b"/local/\n"
_IGNORE_ALL = b"# A trial: git sees nothing here until `teamlore init` is run without --local.\n*\n"


class Report(NamedTuple):
    root: str
    agents: list[str]
    changes: list[Change]
    notices: list[str]
    found: dict[str, int]
    brief: Brief
    dry_run: bool
    to_commit: list[str]  # The changed files that git can carry to the team.
    adr_folders: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "changes": [each._asdict() for each in self.changes], "brief": self.brief.to_json()}


class Removal(NamedTuple):
    root: str
    changes: list[Change]
    dry_run: bool

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "changes": [each._asdict() for each in self.changes], "notices": []}


def init(
    folder: str,
    *,
    agents: Sequence[str] | None = None,
    local: bool = False,
    agents_md: bool = True,
    here: bool = False,
    dry_run: bool = False,
    effort: Effort | None = None,
) -> Report:
    """The store goes at the top of the git repository, unless one is found on the way up or `here` is given."""
    at = _with_its_settings(folder, here, dry_run)
    in_use = (host.NAME for host in hosts.every() if host.is_in_use(at.root))
    chosen = [hosts.host(name).NAME for name in dict.fromkeys(in_use if agents is None else agents)]
    if os.path.isdir(at.lore):
        config.load(at, keep=not dry_run)
    changes, notices = _scaffold(at, local, dry_run), []
    shares = not local and not dry_run
    if chosen:
        changes += install.wire(at, chosen, local=local, block=agents_md, dry_run=dry_run)
        notices += install.notices(at, chosen, changes, block=agents_md, shared=shares)
    if not git.top_level(at.root):
        notices.append("This folder is not in a git repository, so nothing carries its memory to the team yet.")
    elif shares and trial.is_ignored(at, config.FILE):
        notices.append("Git ignores .lore/, so your team will not get it. Take it out of your ignore files.")
    found, folders, opening = _survey(at, effort or Effort(), dry_run)
    if found["uncommitted_adrs"]:
        notices.append(f"Not yet committed, and so not yet in force: {count(found['uncommitted_adrs'], 'ADR')}.")
    to_commit = _to_commit(at, changes) if shares else []
    return Report(at.root, chosen, changes, notices, found, opening, dry_run, to_commit, folders)


def uninstall(folder: str, *, dry_run: bool = False) -> Removal:
    """Remove the wiring. The records stay."""
    at = _with_its_settings(folder, False, dry_run)
    # Someone may delete the store first. The lock still needs a folder for a moment.
    borrowed = not dry_run and not os.path.isdir(at.lore)
    if borrowed:
        os.mkdir(at.lore)
    try:
        return Removal(at.root, install.unwire(at, dry_run=dry_run), dry_run)
    finally:
        if borrowed:
            shutil.rmtree(at.lore)


def _with_its_settings(folder: str, here: bool, dry_run: bool) -> Place:
    """Settings that a sparse checkout leaves out would be written afresh over the team's, or be left wired."""
    at = place.find_or_choose(folder, here=here, may_change=not dry_run)
    if top := git.top_level(at.root):
        folders = (os.path.relpath(at.path(f".{name}"), top) for name in (*hosts.NAMES, "agents", "github"))
        sparse.bring_in(top, [each.replace(os.sep, "/") for each in folders], may_change=not dry_run)
    return at


def _to_commit(at: Place, changes: list[Change]) -> list[str]:
    changed = (change.file for change in changes if change.action in ("created", "updated", "removed"))
    # What changes is the file that a link leads to. Git's own exclude file can be outside the checkout.
    real = [path for file in changed if files.inside(at.root, path := os.path.realpath(at.path(file)))]
    listing = ("--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--")
    return sorted(git.names(at.root, *listing, *real)) if real else []


def _scaffold(at: Place, local: bool, dry_run: bool) -> list[Change]:
    templates = package_files("teamlore") / "templates"
    wanted = {
        _IGNORE: _IGNORE_ALL if local else _IGNORE_LOCAL,
        config.FILE: (templates / "config.toml").read_bytes(),
        ".lore/README.md": (templates / "store-readme.md").read_bytes(),
        **{f".lore/{name}/.gitkeep": b"" for name in FOLDERS.values()},
    }
    if local and at.read(config.FILE) is not None:
        return []
    now = {file: at.read(file) for file in wanted}
    ends_trial = now[_IGNORE] == _IGNORE_ALL and not local
    needed = [file for file in wanted if now[file] is None or (file == _IGNORE and ends_trial)]
    if needed and not dry_run:
        try:
            os.makedirs(at.lore, exist_ok=True)
        except OSError as error:
            raise LoreError(f"Could not make {at.lore}: {error.strerror}.") from None
        with at.lock():
            for file in needed:
                at.write(file, wanted[file], expect=now[file])
    return [Change(file, "created" if now[file] is None else "updated") for file in needed]


def _survey(at: Place, effort: Effort, dry_run: bool) -> tuple[dict[str, int], dict[str, int], Brief]:
    store = Store(at, Actor(), at.root, effort._replace(traceless=dry_run))
    if not dry_run:
        build.current(store)  # So that the first conversation has the ties from its first prompt.
    return store.read(
        lambda index: (diagnosis.counts(index), diagnosis.adr_folders(index), brief.opening(store, index))
    )
