"""The scripts that a package.json, a makefile or a justfile defines, and those that none does."""

import fnmatch
import json
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from teamlore.checkup import names
from teamlore.checkup.references.history import History
from teamlore.checkup.references.mention import Mention, Missing
from teamlore.checkup.tree import Tree, join

_VARIABLE = re.compile(r"\$(?:\([^()]*+\)|\{[^{}]*+\})")
_RULE = re.compile(r"(?m)^ *+((?:[^\s:=#\\]|\\.)(?:[^\n:=#\\]|\\.)*+)&?::?(?![:=])(.*)")
_ASSIGNMENT = re.compile(r"(?m)^ *+(?:export +)?([\w.-]++) *+[:?+]{0,2}= *+(.*)")
_WRITE_MAKEFILES = ("CMakeLists.txt", "Makefile.am", "Makefile.in", "configure.ac")
# Without `run`, any other word may be one of the package manager's own commands, or a dependency's program.
_USUAL = r"build|coverage|dev|e2e|format|generate|lint|preview|test|type-?check|\w+:.+"
_PLACEHOLDERS = ("script", "script-name", "target", "recipe", "command", "task", "name", "env")
# A dependency's line looks like a script's, but for its version.
_JSON_SCRIPT = r'"([^"]+)"\s*:\s*"(?![~^>=*\d]|\w+:|latest")'


class Manifest(NamedTuple):
    scripts: frozenset[str] = frozenset()  # In a makefile, `%` stands for any text.
    includes: tuple[str, ...] = ()  # Other files whose scripts count. `*` stands for any text.
    programs: frozenset[str] = frozenset()  # What its dependencies may bring, going by their names.

    def defines(self, script: str) -> bool:
        patterns = (each.split("%") for each in self.scripts if "%" in each)
        return script in self.scripts or any(script.startswith(p[0]) and script.endswith(p[-1]) for p in patterns)


ANYTHING = Manifest(frozenset("%"))


def package(text: str) -> Manifest:
    with suppress(ValueError, RecursionError, AttributeError):
        tables = {name: table for name, table in json.loads(text).items() if isinstance(table, dict)}
        brought = (name for table in ("dependencies", "devDependencies", "bin") for name in tables.get(table, ()))
        programs = frozenset(part for name in brought for part in re.split("[@/]", name))
        return Manifest(frozenset(tables.get("scripts", ())), (), programs)
    return ANYTHING


def makefile(text: str) -> Manifest:
    text = text.replace("\\\n", " ")
    values: dict[str, str] = {}
    for name, value in _ASSIGNMENT.findall(text):
        values[name] = f"{values.get(name, '')} {value.partition('#')[0]}".strip()

    def known(variable: re.Match[str]) -> str:
        value = values.get(variable[0][2:-1], "%")
        return "%" if "$" in value else value

    def words(text: str) -> list[str]:
        for _ in range(4):  # Functions nest.
            text = _VARIABLE.sub(known, text)
        return text.replace("\\", "").split()

    targets = set[str]()
    for line in text.split("\n"):
        if ":" in line and line[0] != "\t" and (rule := _RULE.match(" ".join(words(line.replace("\\:", "\0"))))):
            # `%: ; @:` only swallows a command's arguments, but what it swallows cannot be told from a target.
            targets.update((rule[2] if rule[1].strip() == ".PHONY" else rule[1]).replace("\0", ":").split())
    if re.search(r"(?m)^\.DEFAULT *:", text):
        targets.add("%")
    included = re.findall(r"(?m)^ *+[-s]?include +([^#\n]*)", text)
    names = (word for line in included for word in words(re.sub(r"\$\(wildcard ([^()]*)\)", r"\1", line)))
    return Manifest(frozenset(targets), tuple(name.replace("%", "*") for name in names))


def justfile(text: str) -> Manifest:
    recipes = re.findall(r"(?m)^@?([A-Za-z_][\w-]*+)(?:[^\n:\"']|\"[^\"\n]*+\"|'[^'\n]*+')*+:(?!=)", text)
    others = re.findall(r"(?m)^(?:alias|mod\??) +([\w-]+)", text)
    imports = re.findall(r"(?m)^import\?? +['\"]([^'\"\n]+)", text)
    return Manifest(frozenset((*recipes, *others)), tuple(imports))


READERS = {"package.json": package, "Makefile": makefile, "GNUmakefile": makefile, "makefile": makefile}
READERS |= dict.fromkeys(("justfile", "Justfile", ".justfile"), justfile)
_READER_OF = {"make": makefile, "just": justfile}


class Scripts:
    def __init__(self, tree: Tree, past: History) -> None:
        self._tree, self._past = tree, past
        self._defined = cache(self._read_all)

    def missing(self, mention: Mention) -> Iterator[Missing]:
        tool, name = mention.tool, mention.name
        reader = _READER_OF.get(tool, package)
        defined = self._defined(reader)
        is_own = (tool == "npm" and name != "test") or (tool == "bun" and name in ("build", "test"))
        may_be_a_program = tool not in ("npm run", "pnpm run") and name in defined.programs
        if defined.defines(name) or is_own or may_be_a_program or (tool == "make" and name in self._tree.files):
            return
        if commit := self._removals.get((reader, name)):
            yield Missing(mention, commit=commit)
        elif defined.scripts and name not in _PLACEHOLDERS and not names.is_made_up(name):
            is_a_script = tool in ("npm run", "pnpm run", *_READER_OF) or re.fullmatch(_USUAL, name)
            yield from [Missing(mention)] if is_a_script else []

    @cached_property
    def _removals(self) -> dict[tuple[object, str], str]:
        """For each reader of manifests and each name whose definition was deleted, the last commit that had it."""
        found: dict[tuple[object, str], str] = {}
        for file, line, commit in self._past.deleted_lines(READERS):
            reader = READERS.get(file, package)
            for name in re.findall(_JSON_SCRIPT, line) if reader is package else reader(line).scripts:
                found.setdefault((reader, name), commit)
        return found

    def _read_all(self, reader: Callable[[str], Manifest]) -> Manifest:
        """All manifests of a kind as one, since documents leave it to the reader where a command is run."""
        if reader is makefile and any(map(self._tree.ending_in, _WRITE_MAKEFILES)):
            return ANYTHING
        waiting = [file for name in READERS if READERS[name] is reader for file in self._tree.ending_in(name)]
        read: dict[str, Manifest] = {}
        while waiting:
            if (file := waiting.pop()) in read:
                continue
            # What cannot be read may define anything. Settings and dependency lists define nothing.
            if (text := self._tree.read(file)) is None and not re.search(r"env\b|local|\.d$", file):
                return ANYTHING
            read[file] = reader(text or "")
            for include in (join(posixpath.dirname(file), each) for each in read[file].includes):
                waiting += ("*" in include and fnmatch.filter(self._tree.files, include)) or [include]
        scripts = frozenset(name for each in read.values() for name in each.scripts)
        return Manifest(scripts, (), frozenset(name for each in read.values() for name in each.programs))
