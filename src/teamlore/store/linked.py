"""The local copies of linked stores. Hooks read them, and only `link` and `sync` write them."""

import json
import os
from collections.abc import Iterable, Mapping

from teamlore.errors import Unreadable
from teamlore.hints import Any
from teamlore.store import files, state_files
from teamlore.text.ids import derived_id
from teamlore.tuples import NamedTuple

KINDS = {"decisions": "decision", "notes": "note"}  # All that a linked store supplies, by folder.
_DAMAGED = "this copy of a linked store is damaged; run `teamlore sync`"


class Snapshot(NamedTuple):
    """A linked store as it stood at one commit."""

    name: str
    url: str
    commit: str
    files: Mapping[str, str]  # Text by path in that repository, such as `.lore/decisions/use-bun-k3f9x2m7qa.md`.
    links: tuple[str, ...] = ()  # The stores that it links in turn.
    damaged: tuple[str, ...] = ()  # The decisions there whose bans cannot be read.


def folder(private_folder: str, url: str) -> str:
    return os.path.join(private_folder, "links", derived_id(url))


def path_for(private_folder: str, url: str) -> str:
    return os.path.join(folder(private_folder, url), "snapshot.json")


def snapshots(private_folder: str | None, urls: Iterable[str]) -> list[str]:
    """The snapshot files in force: nearest first, links of links included, each once."""
    if not private_folder:
        return []
    found, wanted = [], list(dict.fromkeys(urls))
    for url in wanted:
        path = path_for(private_folder, url)
        if (onward := _links_in(path)) is not None:
            found.append(path)
            wanted += [each for each in onward if each not in wanted]
    return found


def read(path: str) -> Snapshot:
    """Raises `Unreadable` when the file is gone or damaged."""
    if snapshot := state_files.load(path, _snapshot):
        return snapshot
    raise Unreadable(_DAMAGED)


def _snapshot(saved: dict[str, Any]) -> Snapshot | None:
    snapshot = Snapshot(**saved)
    texts = (snapshot.name, snapshot.url, snapshot.commit, *snapshot.links, *snapshot.damaged, *snapshot.files.values())
    if not all(isinstance(text, str) for text in texts):
        return None
    return snapshot._replace(links=tuple(snapshot.links), damaged=tuple(snapshot.damaged))


def write(path: str, snapshot: Snapshot) -> None:
    """Replace a snapshot in one step. Its links stand alone on the first line, which is all that a hook reads."""
    rest = {key: value for key, value in snapshot._asdict().items() if key != "links"}
    data = f'{{"links": {json.dumps(snapshot.links)},\n{json.dumps(rest)[1:]}\n'.encode()
    if (before := files.read(path)) != data:
        files.replace(path, data, expect=before, scratch=os.path.dirname(path))


def kind_of(file: str) -> str:
    """The kind of record that a path in a linked repository holds, or nothing for a file that is not taken."""
    parts = file.split("/")
    name = parts[-1].lower()
    is_record = name.endswith((".md", ".markdown")) and name != "readme.md"
    in_view = len(parts) > 2 and parts[0] == ".lore" and not any(part.startswith(".") for part in parts[1:])
    return KINDS.get(parts[1], "") if is_record and in_view else ""


def _links_in(path: str) -> list[str] | None:
    try:
        with open(path, "rb") as file:
            return list(dict.fromkeys(map(str, json.loads(file.readline().rstrip(b",\r\n") + b"}")["links"])))
    except (OSError, ValueError, TypeError, KeyError):
        return None
