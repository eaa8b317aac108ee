"""Turn the memory files that people already keep into rows: observations and proposals, never rules."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from teamlore.errors import LoreError, Unreadable
from teamlore.hosts import memory
from teamlore.store import files, private
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.system.home import without_home
from teamlore.text import secrets
from teamlore.text.ids import derived_id
from teamlore.text.limits import head, size
from teamlore.text.plain import decode, one_line, unix_lines, visible
from teamlore.transfer.memories import detect
from teamlore.transfer.memories.entry import Entry, created, day_comes_first
from teamlore.transfer.sources import Warn, origin, read

_PART_BYTES = 32 * 1024
_TITLE_BYTES, _CUT_TITLE_BYTES, _CUE_BYTES, _CUES = 400, 120, 80, 20


class Source(NamedTuple):
    path: str
    name: str  # As the person gave it.
    entries: list[Entry]


def text_of(path: str, name: str) -> str:
    try:
        return decode(read(path, name)).text
    except Unreadable as error:
        raise LoreError(f"{error.at(name)}. {detect.READ}.") from None


def source(path: str, name: str, text: str, *, sure: bool = True) -> Source:
    """Only the folder's own name is read with the file's: one further up says nothing about it."""
    try:
        return Source(path, name, detect.read("/".join(path.split(os.sep)[-2:]), text, sure=sure))
    except detect.Foreign as error:
        raise LoreError(f"{name} {error.reason}") from None
    except Unreadable as error:
        raise LoreError(f"{error.at(name)}. No line was imported.") from None


def new_rows(store: Store, sources: Sequence[Source], warn: Warn) -> list[dict[str, Any]]:
    """The rows of the entries that have not been imported before."""
    if not sources:
        return []
    owner, found = git.person(store.place.root), dict[str, dict[str, Any]]()
    doubts: dict[str, list[str]] = {}
    for each, identities in _followed(sources, warn):
        day_first = day_comes_first([entry.date for entry in each.entries])
        host = memory.keeper(each.path)
        file = origin(store, each.path, host)
        for entry, identity in zip(each.entries, identities, strict=True):
            date, said = "", []
            try:
                date = created(entry, day_first)
            except Unreadable as error:
                said.append(f"{each.name}:{entry.line}: {error.reason}. The entry is dated today.")
                entry = entry._replace(body=f"{entry.body}\n\nDated {entry.date}".strip())
            if secret := next(secrets.find(visible("\n".join((entry.title, entry.body, *entry.cues)))), None):
                said.append(f"{each.name}:{entry.line}: this entry holds {secret.what}, which is masked in its record.")
            for number, row in enumerate(_rows(entry, shared=not host)):
                # Neither the line nor the file is part of the id, so an entry that has moved is not new.
                key = derived_id("memory", "private" * bool(host), *identity, date, str(number))
                details = {"id": key, "created": date, "origin": f"{file}:{entry.line}", "private": bool(host)}
                details |= entry.ties
                found.setdefault(key, {**row, **details, "author": "import", "owner": owner})
                doubts.setdefault(key, said if not number else [])
    held = {record.id for record in store.read(lambda index: index.with_ids(found))} | _forgotten(store)
    for key in (new := [key for key in found if key not in held]):
        for doubt in doubts[key]:
            warn(doubt)
    return [found[key] for key in new]


def _followed(sources: Sequence[Source], warn: Warn) -> Iterator[tuple[Source, list[tuple[str, ...]]]]:
    """Each file once, with what tells each of its entries from any other.

    An index's line joins the file that it points to. It stays an entry of its own when that file is missing.
    """
    known = {os.path.realpath(each.path): each for each in sources}
    lines: dict[str, list[Entry]] = {}
    for key in (waiting := list(known)):
        each, kept = known[key], []
        for entry in each.entries:
            target = _target(each, entry.link) if entry.link else None
            if target and target not in known:
                name = os.path.join(os.path.dirname(each.name), entry.link)
                try:
                    known[target] = source(target, name, text_of(target, name))
                    waiting.append(target)
                except LoreError as error:
                    warn(f"Only the index's line was taken: {error}")
            if target and target != key and target in known and any(not e.link for e in known[target].entries):
                lines.setdefault(target, []).append(entry)
            else:
                kept.append(entry)
        known[key] = each._replace(entries=kept)
    for key, each in known.items():
        identities = [(e.kind, secrets.mask(e.title), secrets.mask(e.body), *e.cues) for e in each.entries]
        entries = list(each.entries)
        for line in lines.get(key, ()):
            said = dict.fromkeys((line.body, entries[0].title, entries[0].body))
            entries[0] = entries[0]._replace(title=line.title, body="\n\n".join(filter(None, said)))
        yield each._replace(entries=entries), identities


def _target(index: Source, link: str) -> str | None:
    """A link is followed only within the index's own folder."""
    folder = os.path.dirname(index.path)
    path = os.path.join(folder, link)
    if "\0" in link or not files.inside(folder, path):
        return None
    if not os.path.isfile(path):
        # The link was written where letter case does not matter.
        path = next((os.path.join(folder, name) for name in os.listdir(folder) if name.lower() == link.lower()), "")
    return os.path.realpath(path) if os.path.isfile(path) and files.inside(folder, path) else None


def _rows(entry: Entry, *, shared: bool) -> Iterator[dict[str, Any]]:
    def clean(text: str) -> str:
        text = secrets.mask(visible(unix_lines(text)))
        return without_home(text) if shared else text

    title, body = clean(one_line(entry.title)), clean(entry.body).strip("\n")
    if not title or size(title) > _TITLE_BYTES:
        body = f"{title}\n\n{body}".strip()
        title = one_line(re.sub(r"(?m)^\s*(?:```|~~~).*", "", body[:2000]), _CUT_TITLE_BYTES)
    title = clean(title) or "Untitled"
    cues = [clean(one_line(clean(cue), _CUE_BYTES)) for cue in entry.cues[:_CUES]]
    parts = list(_parts(body))
    for number, part in enumerate(parts, 1):
        named = f"{title} (part {number} of {len(parts)})" if len(parts) > 1 else title
        kind = {"type": entry.type} if entry.kind == "note" else {"status": "proposed"}
        # A secret can span the title and the body, which are next to each other in the file.
        named, _, part = clean(f"{named}\n\n{part}").partition("\n\n")
        yield {"kind": entry.kind, "title": named, "body": part, "cues": cues, **kind}


def _parts(body: str) -> Iterator[str]:
    """Pieces that fit a record, cut between paragraphs, lines or words where that can be done."""
    while len(start := head(body, _PART_BYTES)) < len(body):
        cut = next((at for gap in ("\n\n", "\n", " ") if (at := start.rfind(gap)) > len(start) // 2), len(start))
        yield body[:cut]
        body = body[cut:].lstrip("\n")
    yield body


def _forgotten(store: Store) -> set[str]:
    """What a person has thrown out does not come back with the next import."""
    base = private.current(store.place)
    folders = filter(os.path.isdir, (os.path.join(base, name) for name in ("forgotten", private.ERASED)))
    return {name.removesuffix(".md").rpartition("-")[2] for folder in folders for name in os.listdir(folder)}
