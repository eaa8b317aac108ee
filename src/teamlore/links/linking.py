"""Company scope: link other repositories' stores, and keep their copies up to date."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.links import fetch, git_urls, graph
from teamlore.links.graph import Link
from teamlore.memory import inputs
from teamlore.store import config, files, private
from teamlore.store.store import Store
from teamlore.system import clock

STALE_DAYS = 30


class Links(NamedTuple):
    links: list[Link]

    @property
    def ok(self) -> bool:
        return not any(link.problem for link in self.links)

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "links": [link.to_json() for link in self.links]}


def listed(store: Store) -> Links:
    """The linked stores, as the last sync left them."""
    return Links(graph.walk(store, store.settings.links_urls))


def link(store: Store, url: str, *, prompts: bool = False) -> Links:
    """Fetch a store and name it in the config. If it cannot be fetched, nothing changes."""
    url = url.strip()
    inputs.require_person(store, "link", git_urls.shown(url))
    if fault := git_urls.fault(url):
        raise BadUsage(f"Cannot link {git_urls.shown(url)!r}: {fault}. Give the URL or path of a git repository.")
    url = _as_committed(store, url)
    if graph.identity(store, url) in graph.own_identities(store):
        raise LoreError(f"{git_urls.shown(url)} is this repository, so the link would be a cycle. Link another one.")
    known = _same(store, url)
    url = known or url
    urls, folder = store.settings.links_urls, private.required(store.place, "Linked stores")

    def update(each: str) -> bool:
        wanted = each == url or (each not in urls and not graph.kept(folder, each))
        # A copy left by a link that was removed is no reason to refuse the store as it is now.
        return wanted and fetch.update(store, each, force=each == url and not known, prompts=prompts)

    report = Links(graph.walk(store, [*urls, url], update))
    for each in report.links:
        if each.url == url and each.problem:
            raise LoreError(f"{each.problem} {standing(each) if known else 'Nothing was linked.'}")
    _change(store, lambda urls: urls if url in urls else [*urls, url])
    return report


def unlink(store: Store, name: str) -> Link:
    """Remove a link by its URL or its name. Its copy stays, since another branch may still link it."""
    inputs.require_person(store, "link", f"--remove {git_urls.shown(name)}")
    url = named(store, name)
    _change(store, lambda urls: [each for each in urls if each != url])
    return Link(url, "removed")


def sync(store: Store, *, force: bool = False, prompts: bool = False) -> Links:
    """Fetch every linked store. One that fails keeps its last good copy, and does not stop the others."""
    if force:
        inputs.require_person(store, "sync", "--force")
    urls = store.settings.links_urls
    report = Links(graph.walk(store, urls, lambda url: fetch.update(store, url, force=force, prompts=prompts)))
    store.read(lambda _: None)  # So that the next hook has nothing to index.
    return report


def health(store: Store) -> list[str]:
    """What a person should know of the links. It never uses the network."""
    found = []
    for each in listed(store).links:
        if each.problem:
            found.append(f"{each.problem} {standing(each)}")
        elif each.state == "unfetched":
            found.append(f"The linked store {each.name} has not been fetched in this clone. Run `teamlore sync`.")
        elif each.synced and each.synced < clock.stamp(STALE_DAYS):
            found.append(f"The linked store {each.name} was last synced on {each.synced[:10]}. Run `teamlore sync`.")
        found += each.warnings
    return found


def standing(link: Link) -> str:
    """What a failure leaves of a link."""
    if not link.commit:
        return "None of its records apply yet."
    return f"The last good copy{f', from {link.synced[:10]},' if link.synced else ''} still applies."


def named(store: Store, name: str) -> str:
    """The URL in the config that a person means by a URL or a name."""
    urls, name = store.settings.links_urls, name.strip()
    if name in urls:
        return name
    alike = [url for url in dict.fromkeys(urls) if Link(url, "").name.lower() == name.lower()]
    if len(alike) > 1:
        raise BadUsage(f"Several links are named {name}. Give the URL: {', '.join(map(git_urls.shown, alike))}")
    if url := alike[0] if alike else not git_urls.fault(name) and _same(store, _as_committed(store, name)):
        return url
    others = f"It links {', '.join(map(git_urls.shown, urls))}." if urls else "Add one with `teamlore link URL`."
    raise LoreError(f"This store has no link {git_urls.shown(name)!r}. {others}")


def _same(store: Store, url: str) -> str:
    """How the config spells this repository, if it links it."""
    usable = (each for each in store.settings.links_urls if not git_urls.fault(each))
    return next((each for each in usable if graph.identity(store, each) == graph.identity(store, url)), "")


def _as_committed(store: Store, url: str) -> str:
    """A person types a relative path from where they stand, and the config holds it from the store's root."""
    if not git_urls.is_relative(url):
        return url
    path = os.path.normpath(os.path.join(store.folder, url.replace("\\", "/")))
    if not os.path.exists(path):
        return url
    relative = os.path.relpath(path, graph.main_root(store)).replace(os.sep, "/")
    return relative if relative.startswith("../") else f"./{relative}"


def _change(store: Store, change: Callable[[list[str]], list[str]]) -> None:
    # The store's own lock covers only the write, and two commands must not both start from the old list.
    with files.locked(store.place.local("links.lock")):
        config.change(store.place, "links", "urls", change(list(store.settings.links_urls)))
    store.read(lambda _: None)  # So that the next hook has nothing to index.
