"""Decide which of the scripts that a document runs are no longer defined."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cache

from teamlore.checkup.references import manifests, names, programs
from teamlore.checkup.references.history import History
from teamlore.checkup.references.manifests import Manifest
from teamlore.checkup.references.mention import Mention, Missing
from teamlore.checkup.references.tree import Tree, join
from teamlore.checkup.survey import Document, Survey, upwards

_FILES = {"make": ("Makefile", "GNUmakefile"), "just": ("justfile", ".justfile"), "npm": ("package.json",)}
_READERS = {"make": manifests.makefile, "just": manifests.justfile, "npm": manifests.package}
_WRITE_MAKEFILES = ("CMakeLists.txt", "Makefile.am", "Makefile.in", "Makefile.PL", "configure", "configure.ac")
_MODULE_FILES = ("mod.just", "justfile", "Justfile", ".justfile")
_PLACEHOLDERS = ("script", "script-name", "target", "recipe", "command", "task", "name")


class Scripts:
    def __init__(self, survey: Survey, tree: Tree, past: History) -> None:
        self._survey, self._tree, self._past = survey, tree, past
        self._manifests = cache(self._read_all)

    def missing(self, mention: Mention, document: Document, home: str) -> Missing | None:
        missing = self._missing(mention, document, home)
        if missing and missing.belief == "sure" and document.type == "skill":
            return missing._replace(belief="likely")  # Skills travel between repositories.
        return missing

    def _missing(self, mention: Mention, document: Document, home: str) -> Missing | None:
        program, _, run = mention.tool.partition(" ")
        family = program if program in _FILES else "npm"
        name = mention.name.partition("::")[0] if family == "just" else mention.name
        if not _is_real_name(name):
            return None
        if program == "turbo":
            return self._missing_task(mention)
        if family == "npm" and not programs.may_be_a_script(program, bool(run), name):
            return None
        is_unusual = family == "npm" and not run and not programs.USUAL.fullmatch(name)
        if is_unusual and self._is_a_program(name):
            return None
        is_defined = any(name in each.scripts for each in self._manifests(family).values())
        if not is_defined and (lost := self._lost_manifest(mention, family, document, home)):
            return lost
        missing = self._undefined(mention, name, family, document, home)
        # An unusual word may yet be a program that has another name than its package.
        return missing._replace(belief="likely") if missing and is_unusual else missing

    def _undefined(self, mention: Mention, name: str, family: str, document: Document, home: str) -> Missing | None:
        everywhere = self._manifests(family)
        defining = [file for file, manifest in everywhere.items() if self._runs(manifest, file, mention, name)]
        meant = self._meant(mention, home, everywhere)
        moved = self._meant(mention._replace(folder=mention.maybe_in), home, everywhere) if mention.maybe_in else []
        if not meant or not set(moved).isdisjoint(defining):
            return None
        if runs := [file for file in meant if file in defining]:
            return self._missing_in_module(mention, runs[0]) if family == "just" else None
        # Documents often leave it to a heading, or to the reader, to say in which folder a command is run.
        says_where = mention.package or (mention.folder and not mention.tool.startswith("yarn"))
        may_be_elsewhere = defining and not says_where
        if may_be_elsewhere and (not home or any(_is_spoken_of(file, home, document) for file in defining)):
            return None
        similar = _nearest(name, (script for file in meant for script in everywhere[file].scripts))
        return Missing(mention, tuple(meant), "likely" if may_be_elsewhere else "sure", similar)

    def _is_a_program(self, name: str) -> bool:
        dependencies = (each for manifest in self._manifests("npm").values() for each in manifest.dependencies)
        installed = os.path.join(self._tree.root, "node_modules", ".bin", name)
        return programs.is_brought_by(name, dependencies) or os.path.lexists(installed)

    def _lost_manifest(self, mention: Mention, family: str, document: Document, home: str) -> Missing | None:
        """The command has no file to look in: git saw it go, or a justfile stands in the makefile's place."""
        folders = [join(base, mention.folder) for base in upwards(home)]
        places = [join(folder, name) for folder in folders for name in _FILES[family]]
        held = {join(posixpath.dirname(file), "") for file in self._manifests(family)}
        if mention.package or not held.isdisjoint(folders):
            return None
        if family == "make" and any(map(self._tree.named, _WRITE_MAKEFILES)):
            return None
        justfiles = self._manifests("just") if family == "make" else {}
        heir = next((file for file in justfiles if join(posixpath.dirname(file), "") in folders), "")
        if was := next(filter(self._past.had, places), None):
            return Missing(mention, (was,), "sure", why=f"cannot run: {was} is gone")
        if heir and not held and document.type != "skill":
            return Missing(mention, (heir,), "likely", why=f"cannot run: there is no Makefile, only {heir}")
        return None

    def _missing_task(self, mention: Mention) -> Missing | None:
        """Turbo runs a task in whichever workspaces have a script of that name."""
        packages, name = self._manifests("npm"), mention.name
        settings = (
            self._survey.read(file) or "" for end in ("json", "jsonc") for file in self._tree.named(f"turbo.{end}")
        )
        if not packages or any(each.defines(name) for each in packages.values()):
            return None
        if any(re.search(rf'["#]{re.escape(name)}"\s*:', text) for text in settings):
            return None
        similar = _nearest(name, (script for each in packages.values() for script in each.scripts))
        return Missing(mention, tuple(packages), "sure", similar, "is not defined in turbo.json or any package.json")

    def _missing_in_module(self, mention: Mention, file: str) -> Missing | None:
        module, _, recipe = mention.name.partition("::")
        written = mention.written if recipe else f"{mention.written} {mention.then}"
        recipe = recipe.partition("::")[0] or mention.then
        path = dict(self._manifests("just")[file].modules).get(module)
        if path is None or not recipe or recipe in _PLACEHOLDERS:
            return None
        start = join(posixpath.dirname(file), path or module)
        places = (start if path else f"{start}.just", *(join(start, name) for name in _MODULE_FILES))
        source = next((each for each in places if each in self._tree.files and each not in self._tree.folders), None)
        if not source or (manifest := self._with_includes("just", source)).defines(recipe):
            return None
        named = mention._replace(name=recipe, written=written)
        return Missing(named, (source,), "sure", _nearest(recipe, manifest.scripts))

    def _meant(self, mention: Mention, home: str, everywhere: dict[str, Manifest]) -> list[str]:
        """The files in which the command would look, nearest first."""
        if mention.package:
            package = mention.package.removeprefix("./").strip(".")
            return [
                file
                for file, manifest in everywhere.items()
                if package in (manifest.name, manifest.name.rpartition("/")[2], posixpath.dirname(file))
            ]
        by_folder = {posixpath.dirname(file): file for file in everywhere}
        if mention.folder:
            folders = (join(base, mention.folder) for base in upwards(home))
            return [by_folder[folder] for folder in folders if folder in by_folder][:1]
        return [by_folder[folder] for folder in upwards(home) if folder in by_folder] or list(everywhere)

    def _runs(self, manifest: Manifest, file: str, mention: Mention, name: str) -> bool:
        if manifest.defines(name):
            return True
        if mention.tool == "make":
            return join(posixpath.dirname(file), name) in self._tree.files
        if name == "start" and join(posixpath.dirname(file), "server.js") in self._tree.files:
            return True
        packages = (part for each in manifest.dependencies for part in each.lstrip("@").split("/"))
        return mention.tool not in ("npm", "npm run", "pnpm run") and name in packages

    def _read_all(self, family: str) -> dict[str, Manifest]:
        files = sorted(file for name in _FILES[family] for file in self._tree.named(name))
        return {file: self._with_includes(family, file) for file in files}

    def _with_includes(self, family: str, first: str) -> Manifest:
        read, waiting = dict[str, Manifest](), [first]
        while waiting:
            if (file := waiting.pop()) in read:
                continue
            if (text := self._survey.read(file)) is None:
                return manifests.ANYTHING
            read[file] = _READERS[family](text)
            for include in read[file].includes:
                place = join(posixpath.dirname(first if family == "make" else file), include)
                tail = re.sub(r"^(?:\*?\.{0,2}/)+", "", include)
                found = [place] if place in self._tree.files else self._tree.ending_in(tail) if tail.strip("*") else []
                # What cannot be read may define anything. Settings and dependency lists define nothing.
                if not found and not re.search(r"env\b|local|\.d$|DEP", include):
                    return manifests.ANYTHING
                waiting += found
        return read[first]._replace(scripts=frozenset().union(*(each.scripts for each in read.values())))


def _is_real_name(name: str) -> bool:
    """Neither a placeholder nor a file."""
    return not (name in _PLACEHOLDERS or names.is_made_up(name) or "/" in name or names.ending(name))


def _nearest(name: str, defined: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(get_close_matches(name, sorted(set(defined)), 1, 0.7))


def _is_spoken_of(manifest: str, home: str, document: Document) -> bool:
    return manifest.startswith(f"{home}/") or posixpath.dirname(manifest) in document.text
