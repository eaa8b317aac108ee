"""Which stores this one links, directly or through another, and what is known of each without the network."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from teamlore.errors import Unreadable
from teamlore.links import git_urls
from teamlore.records import file as record_format
from teamlore.records.finding import Finding
from teamlore.records.record import Record
from teamlore.store import config, linked, private, state_files
from teamlore.store.linked import Snapshot
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text.plain import count, one_line

MOST_STORES = 32
_STATE = "state.json"


class Link(NamedTuple):
    url: str
    state: str  # updated, current, unfetched, failed or skipped
    via: str = ""  # The linked store that links it. Empty when this store does.
    commit: str = ""  # Of the copy in use. Empty when there is none.
    decisions: int = 0
    notes: int = 0
    synced: str = ""  # When the copy was last found to be up to date.
    problem: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return git_urls.name(git_urls.shown(self.url))

    @property
    def holds(self) -> str:
        return f"{count(self.decisions, 'decision')} and {count(self.notes, 'note')}"

    def to_json(self) -> dict[str, Any]:
        absent = {key: None for key in ("via", "commit", "synced", "problem") if not getattr(self, key)}
        shown = {"url": git_urls.shown(self.url), "warnings": list(self.warnings)}
        return {"name": self.name, **self._asdict(), **shown, **absent}


def walk(store: Store, urls: Sequence[str], update: Callable[[str], bool] | None = None) -> list[Link]:
    """Visit each store once, nearest first. `update` fetches one, and says whether its copy changed."""
    found: list[Link] = []
    seen: dict[str, str] = {}
    own = own_identities(store) if urls else set()
    waiting: list[tuple[str, tuple[str, ...]]] = [(url, ()) for url in dict.fromkeys(urls)]
    for url, trail in waiting:
        link = Link(url, "skipped", git_urls.name(trail[-1]) if trail else "")
        if problem := refusal(url):
            found.append(link._replace(state="failed", problem=problem))
            continue
        if (which := identity(store, url)) in seen and update:
            _keep_in_step(store, url, seen[which])
        if which in own or which in (identity(store, each) for each in trail):
            names = " -> ".join(["this store", *map(git_urls.name, trail), "this store" if which in own else link.name])
            found.append(link._replace(warnings=(f"The links form a cycle: {names}. Each store is read once.",)))
        elif which in seen:
            continue
        elif len(seen) == MOST_STORES:
            problem = f"{link.name} is left out, since {MOST_STORES} stores are linked already. Remove some links."
            found.append(link._replace(state="failed", problem=problem))
        else:
            seen[which] = url
            changed = bool(update and update(url))
            link, onward = _as_kept(store, link)
            found.append(link._replace(state="updated") if changed and not link.problem else link)
            waiting += [(each, (*trail, url)) for each in onward]
    return found


def refusal(url: str) -> str:
    """Why a URL in the config is not used, or nothing."""
    fault = git_urls.fault(url)
    return fault and f"Refused {git_urls.shown(url)}: {fault}. Correct it under [links] in .lore/config.toml."


def unchecked_bans(store: Store) -> Iterator[Finding]:
    """A fresh clone, as in CI, has no copy of a linked store, and must not pass for want of its bans."""
    for link in walk(store, store.settings.links_urls):
        if copy := kept(private.find(store.place), link.url):
            causes = [f"its {one_line(file, 200)} is damaged" for file in copy.damaged]
            fix = "Have its owners mend that file, then run `teamlore sync`."
        else:
            causes = [] if link.state == "skipped" else ["this clone has no copy of it"]
            fix = link.problem or "Run `teamlore sync` first."
        for cause in causes:
            message = f"Bans of the linked store {link.name} were not checked: {cause}."
            yield Finding("unchecked-ban", "error", config.FILE, 1, message, "", fix)


def address(store: Store, url: str) -> str:
    """What git is given. A relative path starts at the main checkout, so that every worktree finds the same place."""
    if not git_urls.is_path(url):
        return url
    url = os.path.expanduser(url.replace("\\", "/"))
    paths = [os.path.normpath(os.path.join(root, url)) for root in (main_root(store), store.place.root)]
    return next(filter(os.path.exists, paths), paths[0])


def main_root(store: Store) -> str:
    """Where this store is in the clone's first checkout, if it has one."""
    root = store.place.root
    top = git.top_level(root)
    main, name = os.path.split(git.common_dir(top)) if top else ("", "")
    return os.path.normpath(os.path.join(main, os.path.relpath(root, top))) if name == ".git" else root


def identity(store: Store, url: str) -> str:
    """The same for two spellings of one repository."""
    if path := git_urls.local_path(address(store, url)):
        return os.path.normcase(os.path.realpath(path)).removesuffix(f"{os.sep}.git")
    return git_urls.identity(url)


def own_identities(store: Store) -> set[str]:
    """A package's store may link the one at the top of its own repository, so only that one goes by `origin`."""
    root = store.place.root
    at_top = git.top_level(root) == root
    origin = os.fsdecode(git.run(root, "config", "remote.origin.url") or b"").strip() if at_top else ""
    return {identity(store, each) for each in (root, main_root(store), origin) if each}


def kept(folder: str | None, url: str) -> Snapshot | None:
    """The last good copy, given the private folder."""
    with suppress(Unreadable):
        return linked.read(linked.path_for(folder, url)) if folder else None
    return None


def records(copy: Snapshot) -> Iterator[Record]:
    for file, text in copy.files.items():
        with suppress(Unreadable):
            yield record_format.read(text, file, linked.kind_of(file))[0]


def note_state(folder: str, url: str, **changes: object) -> None:
    """Remember how a sync went, for `link` and `doctor`."""
    state_files.save_disposable(os.path.join(linked.folder(folder, url), _STATE), {**_state(folder, url), **changes})


def _keep_in_step(store: Store, url: str, fetched_as: str) -> None:
    """A copy once made under another spelling of the URL is still read, so it must not fall behind."""
    folder = private.find(store.place)
    if folder and url != fetched_as and kept(folder, url) and (fresh := kept(folder, fetched_as)):
        linked.write(linked.path_for(folder, url), fresh._replace(url=url))


def _as_kept(store: Store, link: Link) -> tuple[Link, tuple[str, ...]]:
    folder = private.find(store.place)
    copy, state = kept(folder, link.url), _state(folder, link.url) if folder else {}
    problem = str(state.get("problem", ""))
    link = link._replace(state="failed" if problem else "current" if copy else "unfetched", problem=problem)
    if not copy:
        return link, ()
    stood = [each for each in records(copy) if each.status in ("accepted", "active", "superseded")]
    replaced = {old for each in stood for old in each.supersedes}
    kinds = [each.kind for each in stood if each.is_live and each.id not in replaced]
    link = link._replace(
        commit=copy.commit,
        decisions=kinds.count("decision"),
        notes=kinds.count("note"),
        synced=str(state.get("synced", "")),
        warnings=tuple(map(str, state.get("warnings") or ())),
    )
    return link, copy.links


def _state(folder: str, url: str) -> dict[str, Any]:
    return state_files.load_dict(os.path.join(linked.folder(folder, url), _STATE))
