"""Finding the instruction files that a host loads by itself."""

import os
from collections.abc import Iterable

from teamlore import hosts
from teamlore.errors import Unreadable
from teamlore.hints import Any
from teamlore.text.plain import decode

_IMPORT_DEPTH = 5
_MOST_BYTES = 1 << 20


def agents_file(folder: str) -> str:
    """AGENTS.md as it is spelled here. A second spelling would collide with it on macOS and Windows."""
    spellings = sorted(name for name in os.listdir(folder) if name.lower() == "agents.md")
    return "AGENTS.md" if "AGENTS.md" in spellings or not spellings else spellings[0]


def folders_down_to(folder: str) -> list[str]:
    """Every folder from the top of the file system down to `folder`."""
    folders = [os.path.realpath(folder)]
    while (parent := os.path.dirname(folders[0])) != folders[0]:
        folders.insert(0, parent)
    return folders


def repository_folders(folder: str) -> list[str]:
    """Every folder from the top of the git repository down to `folder`."""
    folders = folders_down_to(folder)
    tops = [at for at, each in enumerate(folders) if os.path.exists(os.path.join(each, ".git"))]
    return folders[tops[-1] if tops else -1 :]


def split(file: str, root: str) -> tuple[str, str]:
    """The folder that an instruction file speaks for, in full, and the file's name from there."""
    names = file.split("/")
    at = next((at for at, name in enumerate(names) if _is_a_hosts(name)), len(names) - 1)
    return os.path.realpath(os.path.join(root, *names[:at])), "/".join(names[at:])


def _is_a_hosts(folder: str) -> bool:
    # All such folders are hidden, so for most paths a hook need not load the other hosts.
    return folder.startswith(".") and any(folder == host.RULES_FOLDER for host in hosts.every())


def in_line(one: str, other: str) -> bool:
    """Whether one folder holds the other. No host looks in a folder beside the one that it started in."""
    ones, others = folders_down_to(one), folders_down_to(other)
    return ones[-1] in others or others[-1] in ones


def existing(folders: Iterable[str], *names: str) -> list[str]:
    paths = (os.path.normpath(os.path.join(folder, name)) for folder in folders for name in names)
    return [path for path in paths if os.path.isfile(path)]


def below(folder: str, ending: str) -> list[str]:
    found = (os.path.join(at, name) for at, _, names in os.walk(os.path.normpath(folder)) for name in names)
    return sorted(path for path in found if path.endswith(ending) and os.path.isfile(path))


def matching(folders: Iterable[str], pattern: str) -> list[str]:
    import glob

    paths = (os.path.join(glob.escape(folder), os.path.expanduser(pattern)) for folder in folders)
    return [found for path in paths for found in sorted(glob.glob(path, recursive=True))]


def settings(path: str, key: str) -> dict[str, Any]:
    """A settings file, if it mentions `key`. Few do, which spares a hook the parser."""
    if key not in _text(path):
        return {}
    from teamlore.hosts import config

    return config.load(path)


def header(path: str, key: str) -> str | None:
    """What follows `key:` on its line of the file's front matter, or None if it is not there."""
    from teamlore.text import front_matter

    for line in front_matter.inside(front_matter.of(_text(path), opening="")):
        if line.startswith(f"{key}:"):
            return line[len(key) + 1 :].strip().strip("\"'")
    return None


def with_imports(paths: Iterable[str], host: Any = None) -> list[str]:
    """`paths`, each followed by the files that `host` imports from it. No file is listed twice."""
    found: dict[str, str] = {}

    def visit(path: str, depth: int) -> None:
        real = os.path.realpath(path)
        if real in found or not os.path.isfile(real):
            return
        found[real] = path
        for name in _imports(_text(real), host, depth):
            visit(os.path.normpath(os.path.join(os.path.dirname(real), os.path.expanduser(name))), depth + 1)

    for path in paths:
        visit(path, 0)
    return list(found.values())


def _imports(text: str, host: Any, depth: int) -> list[str]:
    """Where a host's own way of reading them is not known, whatever looks like an import is one."""
    if "@" not in text:
        return []
    if reader := host and host.part("imports"):
        return list(reader.names(text)) if depth < reader.DEPTH else []
    from teamlore.records.guides import imports

    return imports(text) if depth < _IMPORT_DEPTH else []


def once_each(paths: Iterable[str]) -> list[str]:
    found: dict[str, str] = {}
    for path in filter(os.path.isfile, paths):
        found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def among(file: str, root: str, paths: Iterable[str]) -> bool:
    return os.path.realpath(os.path.join(root, file)) in map(os.path.realpath, paths)


def _text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return decode(file.read(_MOST_BYTES), "replace").text
    except (OSError, Unreadable):
        return ""
