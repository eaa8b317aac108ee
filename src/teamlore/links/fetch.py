"""Bring the copy of one linked store up to date. Whatever goes wrong, the last good copy stays as it is."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from teamlore.errors import LoreError, Unreadable
from teamlore.links import git_urls, graph
from teamlore.links.mirror import SECONDS, Entry, GitFailed, Heads, Mirror
from teamlore.records import file as record_format
from teamlore.records import settings_file as config_format
from teamlore.records.record import Problem, Record
from teamlore.records.settings import FORMAT
from teamlore.store import config, files, linked, modes, private
from teamlore.store.linked import Snapshot
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text.limits import RECORD_BYTES
from teamlore.text.plain import count, decode, one_line
from teamlore.version import __version__

STORE_BYTES = 64 * 1024 * 1024
_SHOWN_WARNINGS = 10


def update(store: Store, url: str, *, force: bool = False, prompts: bool = False) -> bool:
    """Returns whether the copy changed. A failure is noted for the report, and not raised."""
    folder = private.required(store.place, "Linked stores")
    try:
        with opened(store, url, prompts) as mirror:
            return _update(mirror, folder, url, force)
    except LoreError as error:
        graph.note_state(folder, url, problem=str(error))
        return False


@contextmanager
def opened(store: Store, url: str, prompts: bool) -> Iterator[Mirror]:
    """The mirror of a link, for this process alone."""
    folder = linked.folder(private.required(store.place, "Linked stores"), url)
    modes.make_folder(folder)
    with files.locked(os.path.join(folder, "lock"), SECONDS):
        try:
            yield Mirror(folder, graph.address(store, url), store.place.root, prompts=prompts)
        except (GitFailed, TimeoutError) as error:
            raise LoreError(
                f"Could not fetch {git_urls.shown(url)}: {error}. Check the URL, the network and your access to it."
            ) from None
        finally:
            modes.close_all(folder)  # Git made these files.


def heads(mirror: Mirror) -> Heads:
    found = mirror.heads()
    if not found.default:
        lacks, cure = ("default branch", "Set one") if found.commits else ("commits", "Push its store")
        raise LoreError(f"{git_urls.shown(mirror.url)} has no {lacks}. {cure} there first.")
    return found


def contents(mirror: Mirror, commit: str, url: str, before: Snapshot | None) -> tuple[Snapshot, list[str]]:
    """The store at a commit, and a warning for each thing in it that is not taken."""
    name = git_urls.name(url)
    entries = mirror.entries(commit, ".lore/")
    if not entries:
        raise LoreError(
            f"{git_urls.shown(url)} has no .lore folder at the top of its default branch. "
            "A store in a subfolder cannot be linked. Run `teamlore init` at the top, then commit and push."
        )
    onward, warnings = _onward(mirror.url, _links_named(mirror, entries, name))
    wanted = [entry for entry in entries if linked.kind_of(entry.path)]
    fit = [entry for entry in wanted if entry.is_file and entry.size <= RECORD_BYTES]
    if sum(entry.size for entry in fit) > STORE_BYTES:
        raise LoreError(f"{name} holds over {STORE_BYTES >> 20} MiB of records. Archive some there, or split it.")
    data, texts, damaged = dict(zip(fit, mirror.contents(fit), strict=True)), {}, []
    for entry in wanted:
        try:
            text, record, problems = _read(entry, data.get(entry))
            has_lost_bans = any(each.message.startswith(record_format.BANS_LOST) for each in problems)
            if not record.task:  # Any other belongs to one of that repository's own jobs.
                texts[entry.path] = text
        except Unreadable as error:
            has_lost_bans = entry not in data or b"forb" in data[entry].replace(b"\0", b"")
            # A bad merge there must not lift a rule here.
            if earlier := before.files.get(entry.path) if before else None:
                texts[entry.path] = earlier
            fate = "Its last good text is kept" if earlier else "It is left out"
            fault = Unreadable(one_line(error.reason, 200), error.line).at(one_line(entry.path, 200))
            warnings.append(f"{fault}. {fate}.")
        if has_lost_bans and linked.kind_of(entry.path) == "decision":
            damaged.append(entry.path)
    if len(warnings) > _SHOWN_WARNINGS:
        warnings[_SHOWN_WARNINGS:] = [f"{count(len(warnings) - _SHOWN_WARNINGS, 'more fault')} like these."]
    return Snapshot(name, url, commit, texts, onward, tuple(damaged)), [f"In {name}: {each}" for each in warnings]


def _update(mirror: Mirror, folder: str, url: str, force: bool) -> bool:
    before = graph.kept(folder, url)
    branch, commits = heads(mirror)
    changed = not before or before.commit != commits[branch]
    if changed or force:
        commit = mirror.fetch(branch, commits[branch], history=bool(before))
        if before and not force and not mirror.descends(commit, before.commit):
            raise LoreError(
                f"The history of {before.name} was rewritten: {one_line(branch)} no longer holds "
                f"{before.commit[:10]}. If its owners meant that, a person takes it with `teamlore sync --force`."
            )
        snapshot, warnings = contents(mirror, commit, url, before)
        linked.write(linked.path_for(folder, url), snapshot)
        graph.note_state(folder, url, warnings=warnings)
    graph.note_state(folder, url, synced=clock.stamp(), problem="")
    return changed


def _links_named(mirror: Mirror, entries: list[Entry], name: str) -> tuple[str, ...]:
    """Of another store's settings, only its format and its links are read."""
    found = [each for each in entries if each.path == config.FILE and each.is_file and each.size <= RECORD_BYTES]
    data = b"".join(mirror.contents(found))
    try:
        settings = config_format.read(data, only=("format",))
        if settings.format > FORMAT:
            raise LoreError(
                f"{name} is a store of the newer format {settings.format}, and teamlore {__version__} reads "
                f"format {FORMAT}. Upgrade teamlore."
            )
        return config_format.read(data, only=("links_urls",)).links_urls
    except Unreadable as error:
        raise LoreError(f"In {name}: {one_line(str(error.at(config.FILE)), 300)}. Ask its owners to mend it.") from None


def _onward(base: str, urls: tuple[str, ...]) -> tuple[tuple[str, ...], list[str]]:
    taken, warnings = [], []
    for written in urls:
        url = git_urls.joined(base, written) if git_urls.is_relative(written) else written
        fault = git_urls.fault(written) or git_urls.fault(url) or git_urls.overreach(base, url)
        if fault:
            warnings.append(f"its link to {git_urls.shown(written)} is not followed, since {fault}.")
        else:
            taken.append(url)
    return tuple(dict.fromkeys(taken))[: graph.MOST_STORES], warnings


def _read(entry: Entry, data: bytes | None) -> tuple[str, Record, Sequence[Problem]]:
    if data is None:
        raise Unreadable(f"it is over {RECORD_BYTES // 1024} KiB" if entry.is_file else "it is a link, not a file")
    text = decode(data).text
    return text, *record_format.read(text, entry.path, linked.kind_of(entry.path))
