"""Records and rules that have lost their code: their files, or the names that they cite."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from teamlore.checkup.document import quote
from teamlore.checkup.survey import Survey
from teamlore.checkup.tree import Tree
from teamlore.records.finding import Finding
from teamlore.store import files
from teamlore.system import git
from teamlore.ties.saved import drift_remark
from teamlore.ties.scopes import finder

_CITATION = re.compile(r"`(?:[A-Za-z_]\w*+(?:\.|::|#))*([A-Za-z_]\w{3,80})(\([^`()]*\))?`", re.ASCII)
_COMPOUND = re.compile(r"[a-z][A-Z]|[^_]_[^_]")
_GONE = r"(?i)\b(?:removed|renamed|deleted|replaced|no longer|used to|formerly|gone)\b"
_PROSE = (".md", ".mdc", ".rst", ".txt")
_LARGEST = 2 * 1024 * 1024
_MOST_SEARCHED = 150
_WORDS_ONLY = bytes(byte if (chr(byte).isalnum() and byte < 128) or byte == 95 else 32 for byte in range(256))


def empty_scopes(survey: Survey) -> Iterator[Finding]:
    scoped = [each for each in survey.records if each.paths and each.is_live]
    is_met = finder(survey.root, survey.tree.files if scoped else ())
    for record in (each for each in scoped if each.kind in ("decision", "note") or each.type == "rule"):
        wanted = [glob for glob in record.paths if not glob.startswith("!")]
        if wanted and not any(map(is_met, wanted)):
            message = f"No file matches {quote(', '.join(wanted))}, so no edit brings this up."
            fix = "Point it at where the code is now, or retire it if the code is gone."
            yield survey.at(record, wanted[0], "paths:", "globs:").finding("empty-scope", message, fix)


def drifted(survey: Survey) -> Iterator[Finding]:
    gone = survey.ties().drifted() if any(each.kind != "guide" for each in survey.records) else {}
    for record in (each for each in survey.records if each.id in gone and not each.is_muted):
        retire = "change its status" if record.source == "adr" else f"run `teamlore reject {record.id}`"
        fix = f"If it went with its code, {retire}. If not, name the code that it is about now."
        yield survey.at(record, gone[record.id][0]).finding("drift", drift_remark(gone[record.id]), fix)


def missing_code(survey: Survey) -> Iterator[Finding]:
    notes = [note for note in survey.own("note") if note.type not in ("done", "pending")]
    spans = ((note, span) for note in notes for span in _CITATION.finditer(note.body))
    cited = [(note, span) for note, span in spans if span[2] or _COMPOUND.search(span[1])]
    # A name that the code never had may be another system's, so only one that git saw leave counts.
    since = min((note.created for note, _ in cited), default="")
    gone = _absent(survey.tree, _removed(survey.root, {span[1] for _, span in cited}, since))
    for note, span in cited:
        if span[1] in gone and not re.search(_GONE, note.body):
            message = f"It cites {span[1]}, which has been removed from the code."
            fix = f"Correct it with `teamlore edit {note.id}`, or run `teamlore forget {note.id}`."
            yield survey.at(note, span[0]).finding("missing-code", message, fix)


def _removed(root: str, names: Collection[str], since: str) -> set[bytes]:
    """The names in lines that were deleted, in a commit since that day or in the work tree."""
    found: set[bytes] = set()
    code = ("--", ".", ":!.lore", *(f":!*{ending}" for ending in _PROSE))
    history = ("-c", "log.showRoot=false", "log", "--format=", f"--since={since[:10] or '1971-01-01'}T00:00:00+1400")
    # For many names, one pass over every change costs less than a search.
    search = ["-G" + "|".join(names)] if len(names) <= _MOST_SEARCHED else []
    for command in (history, ("diff", "HEAD")) if names else ():
        patch = git.run(root, *command, "-p", "-U0", "--text", "--diff-filter=a", *search, *code)
        for line in re.findall(rb"(?m)^-(?!-- ).*", patch or b""):
            found.update(line.translate(_WORDS_ONLY).split())
    return found.intersection(map(str.encode, names))


def _absent(tree: Tree, names: set[bytes]) -> set[str]:
    """The names that no file of code holds. One pass serves any number of them."""
    for file in tree.files:
        if not names:
            break
        path = os.path.join(tree.root, file)
        if not (file.endswith(_PROSE) or file.startswith(".lore/") or os.path.islink(path)) and os.path.isfile(path):
            with suppress(OSError):
                names.difference_update((files.read(path, _LARGEST) or b"").translate(_WORDS_ONLY).split())
    return set(map(bytes.decode, names))
