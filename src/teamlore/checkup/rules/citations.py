"""Notes that cite a name which the code no longer has."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from teamlore.checkup.rules.prose import line_with, own, quote
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding
from teamlore.system import git

_CITATION = r"`(?:[A-Za-z_]\w*(?:\.|::|#))*([A-Za-z_]\w{3,80})(\([^`()]*\))?`"
_GONE = r"(?i)\b(?:removed|renamed|deleted|replaced|no longer|used to|formerly|gone)\b"
_PROSE = (".md", ".mdc", ".rst", ".txt")
_LARGEST = 2 * 1024 * 1024
_MOST_SEARCHED = 150
_WORDS_ONLY = bytes(byte if (chr(byte).isalnum() and byte < 128) or byte == 95 else 32 for byte in range(256))


def missing_code(survey: Survey) -> Iterator[Finding]:
    cited = [
        (note, match)
        for note in own(survey, "note")
        if "`" in note.body and note.type not in ("done", "pending") and not re.search(_GONE, note.body)
        for match in re.finditer(_CITATION, note.body, re.ASCII)
        if match[2] or re.search(r"[a-z][A-Z]|[^_]_[^_]", match[1])
    ]
    absent = _absent(survey, {match[1] for _, match in cited})
    cited = [(note, match) for note, match in cited if match[1] in absent]
    # A name that the code never had may be another system's, so only one that git saw leave counts.
    removed = _removed(survey.root, sorted(absent), min((note.created for note, _ in cited), default=""))
    for note, match in cited:
        if match[1] in removed:
            yield Finding(
                "missing-code", "warning", note.file, line_with(survey, note.file, match[0]),
                f"It cites {match[1]}, which has been removed from the code.", quote(note.title),
                f"Correct it with `teamlore edit {note.id}`, or run `teamlore forget {note.id}`.",
            )  # fmt: skip


def _absent(survey: Survey, names: set[str]) -> set[str]:
    """The names that no file of code holds. One pass serves any number of them."""
    left = {name.encode() for name in names}
    for file in survey.files - survey.folders if left else ():
        path = os.path.join(survey.root, file)
        if file.endswith(_PROSE) or file.startswith(".lore/") or os.path.islink(path) or not os.path.isfile(path):
            continue
        with suppress(OSError), open(path, "rb") as opened:
            left.difference_update(opened.read(_LARGEST).translate(_WORDS_ONLY).split())
        if not left:
            break
    return {name.decode() for name in left}


def _removed(root: str, names: list[str], since: str) -> set[str]:
    """The names in lines that were deleted, in a commit since that day or in the work tree."""
    found: set[bytes] = set()
    code = ("--", ".", ":!.lore", *(f":!*{ending}" for ending in _PROSE))
    history = ("log", "--format=", *([f"--since={since[:10]}T00:00:00+1400"] if since else []))
    # For many names, one pass over every change costs less than a search.
    search = ["-G" + "|".join(names)] if len(names) <= _MOST_SEARCHED else []
    for command in (history, ("diff", "HEAD")) if names else ():
        patch = git.run(root, *command, "-p", "-U0", "--text", *search, *code)
        for line in re.findall(rb"(?m)^-(?!-- ).*", patch or b""):
            found.update(line.translate(_WORDS_ONLY).split())
    return {name for name in names if name.encode() in found}
