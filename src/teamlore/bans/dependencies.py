"""Where a dependency is declared, imported or installed. The ecosystems are loaded only after a look at the text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from teamlore.bans.ecosystems import import_names
from teamlore.text.shell import commands, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from teamlore.bans.ecosystems.shapes import Ecosystem, Entry, Installer, Reader

_NAMING_FLAGS = ("-Dartifact", "-require", "--editable")
_SCRIPTS = r"(?i)(?:^|/)(?:dockerfile(?:\.(?!md)[\w-]+)?|makefile|\.github/workflows/.+\.ya?ml|.+\.(?:sh|dockerfile))$"


def may_name(name: str, text: str) -> bool:
    """A quick look. If it says no, the text does not declare, import or install the dependency."""
    name = name.lower().rpartition(":")[2]
    key = name.replace("_", "-").replace(".", "-")
    tables = (import_names.PYTHON, import_names.RUBY, import_names.JAVA)
    spellings = [name, *(each.lower() for table in tables for each in table.get(key, "").split())]
    text = _folded(text)
    return any(
        all(word in text for word in re.split(r"[\W_]", spelling) if word not in import_names.FILLERS)
        for spelling in spellings
    )


def uses(name: str, path: str, text: str) -> list[tuple[int, str]]:
    """The lines that declare or import a dependency, each with its name alone, so that a new version is no change."""
    if not may_name(name, text):
        return []
    from teamlore.bans import lexing
    from teamlore.bans.ecosystems import table

    places = [
        _position(entry, text) for ecosystem, entry in _entries(path, text) if ecosystem.is_same(name, entry.name)
    ]
    if language := table.of_source(path, text):
        places += {each.at for each in table.imports(path, text) if language.provides(name, each)}
    elif re.search(_SCRIPTS, path):
        steps = re.finditer(r"(?m)^[ \t]*(?:RUN |(?:- )?run: |@)?((?:\\\n|.)+)", text)
        starts = (step.start(1) for step in steps if any(installs(name, each.words) for each in commands(step[1])))
        places += (at for at in starts if lexing.read(path, text).code[at] != '"')
    return [(line, name) for line in lexing.line_numbers(text, sorted(places))]


def installs(name: str, words: Sequence[str]) -> bool:
    """Whether one simple command installs a dependency."""
    if not may_name(name, " ".join(words)) or {"--help", "-h", "--dry-run"} & set(words):
        return False
    from teamlore.bans.ecosystems import table

    extras = re.findall(r" --with[ =](\S+)", " ".join(words)) if _tool(words[0]) in ("uv", "uvx") else ()
    if extras and installs(name, ["pip", "install", *",".join(extras).split(",")]):
        return True
    return any(
        ecosystem.is_same(name, ecosystem.package(argument))
        for ecosystem in table.ALL
        for installer in ecosystem.INSTALLERS
        if _tool(words[0]) in installer.programs.split()
        for argument in _installed(installer, words[1:])
    )


def is_manifest(path: str) -> bool:
    return _reader(path) is not None


def declared(path: str, text: str) -> list[str]:
    return list(dict.fromkeys(entry.name for _, entry in _entries(path, text)))


def is_named(name: str, manifests: Iterable[tuple[str, str]]) -> bool:
    """Whether one of these files, each a path and its text, declares a dependency."""
    return any(ecosystem.is_same(name, entry.name) for each in manifests for ecosystem, entry in _entries(*each))


@lru_cache(maxsize=1)
def _folded(text: str) -> str:
    """Every ban looks at the same text in turn."""
    return text.lower().replace("_", "")


def _reader(path: str) -> tuple[Ecosystem, Reader] | None:
    from fnmatch import fnmatchcase

    from teamlore.bans.ecosystems import table

    parts = path.lower().split("/")
    for ecosystem in table.ALL:
        for glob, reader in ecosystem.MANIFESTS.items():
            # Comparing the ends first spares most globs from being compiled.
            tail = "/".join(parts[-1 - glob.count("/") :])
            if tail.endswith(glob.rpartition("*")[2]) and fnmatchcase(tail, glob):
                return ecosystem, reader
    return None


def _entries(path: str, text: str) -> list[tuple[Ecosystem, Entry]]:
    from teamlore.bans.ecosystems import python
    from teamlore.bans.ecosystems.shapes import matches

    if path.endswith(".py") and "# /// script" in text:
        return [(python, entry) for entry in python.inline_requirements(text)]
    if not (found := _reader(path)):
        return []
    ecosystem, reader = found
    try:
        entries = list(reader(text.replace("\ufeff", "\n")))
    except (ValueError, SyntaxError, RecursionError):
        # A manifest with a mistake in it must not pass unread, so each key and each string's first name counts.
        entries = list(matches(r"""(?:^[ \t]*|["'])([\w@][\w@/.:-]*+)(?=["'\[]|[ \t]*[=<>~!;])""", text))
    return [(ecosystem, entry) for entry in entries if entry.name]


def _position(entry: Entry, text: str) -> int:
    """Where the name first stands in its section, outside comments."""
    name = re.escape(entry.name.rpartition(":")[2])
    mentions = re.compile(rf"\s#.*|(?<![\w-])({name})(?![\w-])").finditer(text, entry.at)
    return next((found.start() for found in mentions if found[1]), entry.at)


def _tool(word: str) -> str:
    return program(word).rstrip("0123456789.")


def _installed(installer: Installer, words: Sequence[str]) -> list[str]:
    arguments = list(_arguments(words, installer.flags_with_values.split()))
    for subcommand in map(str.split, installer.subcommands.split(",")):
        if all(wanted in ("*", given) for wanted, given in zip(subcommand, arguments, strict=False)):
            return arguments[len(subcommand) :]
    return []


def _arguments(words: Sequence[str], flags_with_values: Sequence[str]) -> Iterator[str]:
    remaining = iter(words)
    for word in remaining:
        flag, _, value = word.partition("=")
        if word in flags_with_values:
            next(remaining, None)
        elif flag in _NAMING_FLAGS and value:
            yield value
        elif not word.startswith(("-", "+")):
            yield word
