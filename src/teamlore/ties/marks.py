"""What a file says that could tie it to a record: citations, and the names that it defines.

No record is looked at here, so a new record costs no search, and a changed file costs only its own.
"""

import re
from collections.abc import Collection

from teamlore.records.adr.names import ENDINGS
from teamlore.system import git
from teamlore.text.ids import LENGTH

_DEFINERS = "class|def|enum|fn|fun|func|function|interface|module|struct|trait|type|export const"
# Each is written in what Perl's and POSIX's expressions have in common.
NUMBERS = "(ADR|adr|Adr)s?[-_ :#[]{0,3}[0-9]{1,5}([/,] ?[0-9]{3,5})*"
_DOCUMENT = rf"[A-Za-z0-9_][A-Za-z0-9_./-]{{0,250}}\.({'|'.join(ending[1:] for ending in ENDINGS)})"
_ID = f"[0-9a-hjkmnp-tv-z]{{{LENGTH}}}"
_DEFINITION = f"({_DEFINERS}) [A-Za-z_][A-Za-z0-9_]*([a-z][A-Z]|[A-Za-z]_[A-Za-z])[A-Za-z0-9_]*"
_ANY = "|".join((_DOCUMENT, NUMBERS, _DEFINITION, _ID))
_WORDS = rf"\b(?:{_ANY})\b"
_LONGEST_TEXT = 20_000
_MOST_NAMED = 200  # More files than this would not fit on every system's command line.
_NO_MATCH = 1


def read(root: str, files: Collection[str] | None) -> dict[str, list[str]] | None:
    """The marks in these files, or in all. None if git could not search."""
    if files is not None and not files:
        return {}
    named = [f":(literal){file}" for file in files] if files and len(files) <= _MOST_NAMED else ["."]
    # Perl's expressions are many times faster, but git can be built without them.
    for dialect, pattern in (("-P", _WORDS), ("-Ew", _ANY)):
        search = ("grep", "--untracked", "--no-recurse-submodules", "-Ioz", dialect, "-e", pattern)
        done = git.call(root, *search, "--", *named, ":!.lore", seconds=120)
        if done.code in (0, _NO_MATCH):
            return _by_file(done.output.decode("utf-8", "replace"))
    return None


def _by_file(output: str) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for line in output.split("\n")[:-1]:
        file, _, mark = line.partition("\0")
        found.setdefault(file, {})[mark] = None
    return {file: list(marks) for file, marks in found.items()}


def in_text(text: str) -> list[str]:
    return [found[0] for found in re.finditer(_WORDS, text[:_LONGEST_TEXT], re.ASCII)]


def numbers_in(mark: str) -> list[int]:
    """`ADR 0012/0013` cites two."""
    if mark[:3].lower() != "adr" or not re.match(NUMBERS, mark):
        return []
    return [int(number) for number in re.findall(r"\d+", mark)]
