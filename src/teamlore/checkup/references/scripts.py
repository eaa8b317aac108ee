"""Which of the scripts that a document runs are defined nowhere in the repository."""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache

from teamlore.checkup.references import manifests, names
from teamlore.checkup.references.history import History
from teamlore.checkup.references.manifests import READERS, Manifest
from teamlore.checkup.references.mention import Mention
from teamlore.checkup.references.paths import Missing
from teamlore.checkup.references.tree import Tree, join
from teamlore.checkup.survey import Survey

_READER_OF = {"make": manifests.makefile, "just": manifests.justfile}
_WRITE_MAKEFILES = ("CMakeLists.txt", "Makefile.am", "Makefile.in", "configure.ac")
# Without `run`, any other word may be one of the package manager's own commands, or a dependency's program.
_USUAL = r"build|coverage|dev|e2e|format|generate|lint|preview|test|type-?check|\w+:.+"
_PLACEHOLDERS = ("script", "script-name", "target", "recipe", "command", "task", "name", "env")


class Scripts:
    def __init__(self, survey: Survey, tree: Tree, past: History) -> None:
        self._survey, self._tree, self._past = survey, tree, past
        self._defined = cache(self._read_all)

    def missing(self, mention: Mention) -> Iterator[Missing]:
        tool, name = mention.tool, mention.name
        reader = _READER_OF.get(tool, manifests.package)
        defined = self._defined(reader)
        is_own = (tool == "npm" and name != "test") or (tool == "bun" and name in ("build", "test"))
        may_be_a_program = tool not in ("npm run", "pnpm run") and name in defined.programs
        if defined.defines(name) or is_own or may_be_a_program or (tool == "make" and name in self._tree.files):
            return
        if commit := self._past.script_removals.get((reader, name)):
            yield Missing(mention, commit=commit)
        elif defined.scripts and name not in _PLACEHOLDERS and not names.is_made_up(name):
            is_a_script = tool in ("npm run", "pnpm run", *_READER_OF) or re.fullmatch(_USUAL, name)
            yield from [Missing(mention)] if is_a_script else []

    def _read_all(self, reader: Callable[[str], Manifest]) -> Manifest:
        """All manifests of a kind as one, since documents leave it to the reader where a command is run."""
        if reader is manifests.makefile and any(map(self._tree.ending_in, _WRITE_MAKEFILES)):
            return manifests.ANYTHING
        waiting = [file for name in READERS if READERS[name] is reader for file in self._tree.ending_in(name)]
        read: dict[str, Manifest] = {}
        while waiting:
            if (file := waiting.pop()) in read:
                continue
            # What cannot be read may define anything. Settings and dependency lists define nothing.
            if (text := self._survey.read(file)) is None and not re.search(r"env\b|local|\.d$", file):
                return manifests.ANYTHING
            read[file] = reader(text or "")
            for include in (join(posixpath.dirname(file), each) for each in read[file].includes):
                waiting += ("*" in include and fnmatch.filter(self._tree.files, include)) or [include]
        scripts = frozenset(name for each in read.values() for name in each.scripts)
        return Manifest(scripts, (), frozenset(name for each in read.values() for name in each.programs))
