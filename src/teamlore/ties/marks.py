"""What a file says that could tie it to a record: citations, and the names that it defines."""

import io
import re
from collections.abc import Collection

from teamlore.records.adr.names import ENDINGS
from teamlore.system import git
from teamlore.text.ids import LENGTH

_DEFINERS = "class|def|enum|fn|fun|func|function|interface|module|struct|trait|type|export const"
_MODIFIERS = "abstract|async|data|default|export|final|internal|private|protected|pub|pub[(]crate[)]|public|static"
# Each is written in what Perl's and POSIX's expressions have in common.
_NUMBER = "([-_ :#/.[]|\u2011|\u2013|\u00a0|[Nn]o){0,4}[0-9]{1,5}"
_AND = "(,? (and|or|&)|[/,]) ?#?[0-9]{1,5}"
# After one ADR, a short number is more likely to count something else.
NUMBERS = f"(ADR|adr|Adr)([sS]{_NUMBER}({_AND})*|{_NUMBER}((/[0-9]{{1,5}})|(,| and| &) ?[0-9]{{3,5}})*)"
_DOCUMENT = rf"[A-Za-z0-9_][A-Za-z0-9_./-]{{0,250}}\.({'|'.join(ending[1:] for ending in ENDINGS)})"
STEM = "(adrs?/)?([0-9]{3}[0-9-]{0,7}[-_][A-Za-z][A-Za-z0-9_-]{1,200})"  # A numbered file's name, with no ending.
_ID = f"[0-9a-hjkmnp-tv-z]{{{LENGTH}}}"
_CITATION = "|".join((_DOCUMENT, STEM, f"{NUMBERS}(_[A-Za-z0-9_]*)?", _ID))
_NAME = "[A-Za-z_][A-Za-z0-9_]*([a-z][A-Z]|[A-Za-z]_[A-Za-z])[A-Za-z0-9_]*"
# It opens its line, which a comment's words do not. A comma stays on the name, so a list of imports defines nothing.
_DEFINITION = f"^(\ufeff)?[ \t]*(({_MODIFIERS}) )*({_DEFINERS}) {_NAME},?"
_LONGEST_TEXT = 20_000
_MOST_NAMED = 200  # More files than this would not fit on every system's command line.
_NO_MATCH = 1


def read(root: str, files: Collection[str] | None, wanted: Collection[str]) -> dict[str, list[str]] | None:
    """The marks in these files, or in all. None if git could not search.

    Definitions, and plain words that could be ids, are far too many to keep. Only the `wanted` ones are.
    """
    if files is not None and not files:
        return {}
    named = [f":(literal){file}" for file in files] if files and len(files) <= _MOST_NAMED else ["."]
    output = _search(root, "-o", _CITATION, named, f"{_DEFINITION}|")
    if output is None:
        return None
    found: dict[str, dict[str, None]] = {}
    for line in io.TextIOWrapper(io.BytesIO(output), "utf-8", "replace", "\n"):
        file, _, mark = line[:-1].partition("\0")
        if mark.rpartition(" ")[2] in wanted or mark[:3].lower() == "adr" or not (" " in mark or mark.isalpha()):
            found.setdefault(file, {})[mark] = None
    return {file: list(marks) for file, marks in found.items()}


def holders(root: str, words: Collection[str]) -> set[str] | None:
    """The files that hold any of these words. None where it is better to read them all."""
    if not words:
        return set()
    output = _search(root, "-l", "|".join(words), ["."]) if len(words) <= _MOST_NAMED else None
    return None if output is None else set(output.decode("utf-8", "replace").split("\0")[:-1])


def _search(root: str, option: str, pattern: str, paths: Collection[str], besides: str = "") -> bytes | None:
    # Perl's expressions are many times faster, but git can be built without them.
    for dialect, whole_words in (("-P", rf"{besides}\b(?:{pattern})\b"), ("-Ew", besides + pattern)):
        search = ("grep", "--untracked", "--no-recurse-submodules", "-Iz", option, dialect, "-e", whole_words)
        done = git.call(root, *search, "--", *paths, ":!.lore", seconds=120)
        if done.code in (0, _NO_MATCH):
            return done.output
    return None


def in_text(text: str) -> list[str]:
    return [found[0] for found in re.finditer(rf"\b(?:{_CITATION})\b", text[:_LONGEST_TEXT], re.ASCII)]


def numbers_in(mark: str) -> list[int]:
    """`ADR 0012/0013` cites two."""
    found = re.match(NUMBERS, mark)
    return [int(number) for number in re.findall(r"\d+", found[0])] if found else []


def is_method(definition: str) -> bool:
    """Whether it is a function inside something else."""
    return definition[0] in " \t" and definition.split()[-2] in ("def", "fn", "fun", "func", "function")
