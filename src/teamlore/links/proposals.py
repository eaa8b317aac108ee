"""Offer one of this repository's decisions to a linked store, as a branch for its owners to review."""

import os
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.links import fetch, git_urls, graph, linking
from teamlore.links.mirror import GitFailed, Mirror
from teamlore.memory import find, inputs
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.records.stamp import digest
from teamlore.store import writes
from teamlore.store.store import Store
from teamlore.text import secrets
from teamlore.text.plain import decode, one_line


class Proposal(NamedTuple):
    id: str
    title: str
    url: str
    branch: str
    commit: str
    pushed: bool  # False when the branch held this text already.

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def propose(store: Store, name: str, *, to: str = "", prompts: bool = False) -> Proposal:
    """Push a branch that adds the decision, under its own id. The store's default branch is never touched."""
    inputs.require_person(store, "link", f"--propose {name}")
    record, url = _offerable(store, name), _target(store, to)
    branch = f"teamlore/propose-{record.id.replace('.', '-')}"
    with fetch.opened(store, url, prompts) as mirror:
        default, commits = fetch.heads(mirror)
        parent = mirror.fetch(default, commits[default], history=False)
        theirs, _ = fetch.contents(mirror, parent, url, None)
        known = {each.id: each for each in graph.records(theirs) if each.kind == "decision"}
        text = _text_for(store, record, known)
        path = known[record.id].file if record.id in known else f".lore/decisions/{os.path.basename(record.file)}"
        if theirs.files.get(path) == text:
            raise LoreError(f"{theirs.name} holds {record.id} already. Run `teamlore sync` to fetch it.")
        if path in theirs.files and record.id not in known:
            raise LoreError(f"{theirs.name} has another record at {path}. Rename {record.file}, and try again.")
        if branch in commits:
            # Reviewers may have added to the branch, so it is built on and never replaced.
            parent = mirror.fetch(branch, commits[branch], history=False)
            if fetch.contents(mirror, parent, url, None)[0].files.get(path) == text:
                return Proposal(record.id, record.title, url, branch, parent, pushed=False)
        message = f"Propose: {one_line(record.title, 200)}\n\nFrom {os.path.basename(store.place.root)}.\n"
        commit = _push(mirror, parent, path, text, message, branch)
    return Proposal(record.id, record.title, url, branch, commit, pushed=True)


def _offerable(store: Store, name: str) -> Record:
    record = find.show(store, name)
    if record.kind != "decision":
        raise LoreError(f"{record.id} is a {record.kind}, and only a decision can be proposed to a linked store.")
    if record.superseded_by:
        raise LoreError(f"{record.id} is superseded by {record.superseded_by[0]}. Propose that one instead.")
    if not record.is_rule or record.edited:
        raise LoreError(f"Nobody has accepted {record.id} as it stands. First run `teamlore accept {record.id}`.")
    if record.source != "store":
        raise LoreError(
            f"{record.id} is not in this checkout's .lore/decisions. Propose it from where it was made, "
            "or record it here with `teamlore decide`."
        )
    if record.task:
        raise LoreError(f"{record.id} holds for the task {record.task} alone, which a linked store does not have.")
    return record


def _target(store: Store, name: str) -> str:
    urls = tuple(dict.fromkeys(store.settings.links_urls))
    if not name and not urls:
        raise LoreError("No store is linked, so there is nowhere to propose it. Add one with `teamlore link URL`.")
    if not name and len(urls) > 1:
        names = ", ".join(git_urls.name(git_urls.shown(url)) for url in urls)
        raise BadUsage(f"Several stores are linked: {names}. Name one: teamlore link NAME --propose ID")
    url = linking.named(store, name) if name else urls[0]
    if problem := graph.refusal(url):
        raise LoreError(problem)
    return url


def _text_for(store: Store, record: Record, theirs: dict[str, Record]) -> str:
    """The file as it is, unless it supersedes a decision that the other store has never had."""
    data, record = writes.reread(store, record)
    text = decode(data).text
    if secret := next(secrets.find(text), None):
        raise LoreError(f"{record.file} looks like it holds {secret.what}, so nothing was sent. Take it out first.")
    known = tuple(each for each in record.supersedes if each in theirs)
    if known == record.supersedes or not record.accepted:
        return text
    text = record_format.change(text, {"supersedes": known or None})
    changed = record_format.read(text, record.file, "decision")[0]
    # The first stamp's name and time stay, so that proposing it again changes nothing.
    stamp = record.accepted._replace(digest=digest(changed))
    return record_format.change(text, {"accepted": stamp._asdict()})


def _push(mirror: Mirror, parent: str, path: str, text: str, message: str, branch: str) -> str:
    try:
        commit = mirror.commit(parent, path, text.encode(), message)
        mirror.push(commit, branch)
    except (GitFailed, TimeoutError) as error:
        raise LoreError(
            f"Could not push {branch} to {git_urls.shown(mirror.url)}: {error}. "
            f"Ask for the right to push, or copy the file to {path} in a fork."
        ) from None
    return commit
