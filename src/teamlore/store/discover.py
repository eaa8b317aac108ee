"""Find the ADRs and guides that a repository already has. Hooks reuse the last answer."""

import os
from contextlib import suppress
from zlib import crc32

from teamlore.records.settings import Settings
from teamlore.store import scan
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.text import globs
from teamlore.tuples import NamedTuple

_OUR_SKILL = "teamlore-save-ask-handoff"
# Other people's code, whose decisions are not this team's.
_FOREIGN = frozenset((".git", ".lore", ".venv", "node_modules", "site-packages", "third_party", "vendor", _OUR_SKILL))
# Hosts load rules and skills from these even where git ignores them.
_HOST_FOLDERS = frozenset((".agents", ".claude", ".cursor"))
_OTHER_PROJECT = frozenset((".git", "pyvenv.cfg"))
_MARKERS = _OTHER_PROJECT | {".gitignore"}
_MOST_PATHSPECS = 100
NO_GIT = "-"


class Found(NamedTuple):
    files: dict[str, str]  # For each candidate, its blob in HEAD if it is committed, and after a space its standing.
    watched: list[str]  # The answer holds for as long as none of these files and folders changes.
    stamps: list[int | None]
    contents: dict[str, int]  # For each folder, a checksum of the names in it that matter here.
    settings: list[list[str]]  # What was excluded, and what included.

    def is_current(self, place: Place, settings: Settings) -> bool:
        # Saving any file changes its folder's stamp, so a changed folder is first only listed again.
        now = scan.stamps(place.root, self.watched)
        changed = (path for path, old, new in zip(self.watched, self.stamps, now, strict=True) if old != new)
        return self.settings == _chosen(settings) and all(
            path in self.contents and self.contents[path] == _checksum(_notable(place, path, settings))
            for path in changed
        )

    def for_hooks(self) -> list[dict[str, int | None]]:
        """The few stamps from which a hook can tell that an ADR may have been committed: git's, and the folders'."""
        stamps = dict(zip(self.watched, self.stamps, strict=True))
        folders = {file[: file.rfind("/") + 1] for file, context in self.files.items() if context.endswith(" ")}
        head = {path: stamp for path, stamp in stamps.items() if os.path.isabs(path) and not path.endswith("exclude")}
        return [head, {folder: stamps[folder] for folder in sorted(folders) if folder}]


def discover(place: Place, settings: Settings) -> Found:
    from teamlore.records import guides
    from teamlore.records.adr import folders

    top = git.top_level(place.root)
    stamps = {path: scan.stamp(path) for path in (_git_state(top) if top else ())}
    ignored = git.names(place.root, "ls-files", "-z", "-oi", "--directory", "--exclude-standard") if top else []
    walked, contents = _walk(place, settings, {name.rstrip("/") for name in ignored} - _HOST_FOLDERS, stamps)
    found = [file for file in sorted(walked) if is_the_teams(file, settings.existing_exclude)]
    adrs = [file for file in found if not guides.classify(file)]
    standings = folders.standings(adrs) | {file: folders.INCLUDED for file in adrs if _is_included(file, settings)}
    blobs = _committed(place, list(standings)) if top and standings else dict.fromkeys(standings, NO_GIT)
    files = {file: "" for file in found if guides.classify(file)}
    files |= {file: f"{blobs.get(file, '')} {standing}" for file, standing in standings.items()}
    return Found(files, list(stamps), list(stamps.values()), contents, _chosen(settings))


def _walk(
    place: Place, settings: Settings, skipped: set[str], stamps: dict[str, int | None]
) -> tuple[list[str], dict[str, int]]:
    """The notable files, and each folder's checksum. `stamps` gains all that the answer depends on."""
    found, waiting, contents = list[str](), [""], {}
    while waiting:
        folder = waiting.pop()
        stamps[folder] = scan.settled_stamp(os.path.join(place.root, folder))
        names = _notable(place, folder, settings)
        contents[folder] = _checksum(names)
        if folder and not _OTHER_PROJECT.isdisjoint(name.rstrip("/") for name in names):
            continue
        for name in names:
            if (file := folder + name).rstrip("/") in skipped or name.rstrip("/") in _FOREIGN | _OTHER_PROJECT:
                continue
            if name == ".gitignore":
                stamps[file] = scan.settled_stamp(place.path(file))
            elif file.encode("utf-8", "replace").decode() == file:  # Any other name cannot be stored or shown.
                (waiting if name.endswith("/") else found).append(file)
    return found, contents


def _chosen(settings: Settings) -> list[list[str]]:
    return [list(settings.existing_exclude), list(settings.existing_include)]


def _is_included(file: str, settings: Settings) -> bool:
    if not settings.existing_include:
        return False
    from teamlore.records.adr.names import ENDINGS

    return file.lower().endswith(ENDINGS) and globs.matches(settings.existing_include, file)


def is_the_teams(file: str, exclude: tuple[str, ...]) -> bool:
    return _FOREIGN.isdisjoint(file.split("/")) and not (exclude and globs.matches(exclude, file))


def _notable(place: Place, folder: str, settings: Settings) -> list[str]:
    """The names in a folder that discovery acts on. A subfolder's ends in a slash."""
    from teamlore.records import guides
    from teamlore.records.adr import names

    tests = (guides.classify, names.classify, lambda file: _is_included(file, settings))
    found = []
    with suppress(OSError):
        for entry in os.scandir(os.path.join(place.root, folder)):
            if entry.is_dir(follow_symlinks=False):
                found.append(entry.name + "/")
            elif entry.name in _MARKERS or any(wanted(folder + entry.name) for wanted in tests):
                found.append(entry.name)
    return sorted(found)


def _checksum(names: list[str]) -> int:
    return crc32(os.fsencode("\0".join(names)))


def _git_state(top: str) -> list[str]:
    """The files that change when HEAD does, or the rules for ignoring."""
    own = git.git_dir(top)
    moves = "logs/HEAD" if os.path.exists(os.path.join(own, "logs", "HEAD")) else "index"
    return [os.path.join(own, "HEAD"), os.path.join(own, moves), os.path.join(git.common_dir(top), "info", "exclude")]


def _committed(place: Place, files: list[str]) -> dict[str, str]:
    folders = {file.rpartition("/")[0] or file for file in files}
    wanted = sorted(folders) if len(folders) <= _MOST_PATHSPECS else []
    entries = git.names(place.root, "--literal-pathspecs", "ls-tree", "-rz", "HEAD", "--", *wanted)
    return {file: about.rpartition(" ")[2] for about, _, file in (entry.partition("\t") for entry in entries)}
