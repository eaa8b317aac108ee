"""Which findings a team wants to hear. It silences the others in the file itself, or in the settings."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache

from teamlore.checkup.survey import is_excluded
from teamlore.records.finding import Finding
from teamlore.records.settings import Settings
from teamlore.text import globs
from teamlore.text.markdown import lines
from teamlore.text.secrets import mask

_COMMENT = re.compile(r"<!--\s*+teamlore:ignore(-file)?\s++([\w-]++(?:\s*+,\s*+[\w-]++)*+)")
_WHOLE_FILE = 0


def wanted(
    findings: Iterable[Finding], settings: Settings, select: Collection[str], read: Callable[[str], str] = lambda _: ""
) -> list[Finding]:
    """The findings that are selected and not silenced, in order, with secrets masked."""
    ignored = [entry.partition(":") for entry in settings.check_ignore]
    comments = cache(lambda file: silenced_in(read(file)))

    def is_wanted(finding: Finding) -> bool:
        if (select and finding.code not in select) or is_excluded(finding.file, settings):
            return False
        scopes = (glob.strip() for code, _, glob in ignored if code.strip() == finding.code)
        if any(not glob or globs.matches([glob], finding.file) for glob in scopes):
            return False
        return comments(finding.file).isdisjoint((line, finding.code) for line in (_WHOLE_FILE, finding.line))

    kept = set(map(_masked, filter(is_wanted, findings)))
    return sorted(kept, key=lambda finding: (finding.file, finding.line, finding.code, finding.message, finding.fix))


def _masked(finding: Finding) -> Finding:
    # A replacement is written back to the file, so one that holds a secret is withheld, not masked.
    if finding.replacement and mask(finding.replacement) != finding.replacement:
        finding = finding._replace(replacement=None)
    return finding._replace(message=mask(finding.message), evidence=mask(finding.evidence), fix=mask(finding.fix))


def silenced_in(text: str) -> set[tuple[int, str]]:
    """Each line number and code that a comment silences. Line 0 stands for the whole file."""
    if "teamlore:ignore" not in text:
        return set()
    fenced = {line.number: line.opened for line in lines(text) if line.is_code}
    found = set()
    for number, line in enumerate(text.split("\n"), 1):
        # A comment in a code span is only being described.
        for comment in _COMMENT.finditer(re.sub(r"`[^`]*+`", "", line)):
            if comment[1]:
                covered = [] if number in fenced else [_WHOLE_FILE]
            else:
                # Inside a fence a comment would show, so one above the fence speaks for all of it.
                below = [number + 1, *(each for each, opened in fenced.items() if opened == number + 1)]
                covered = [number, *below] if line.lstrip(" \t>#").startswith("<!--") else [number]
            found |= {(each, code.strip()) for each in covered for code in comment[2].split(",")}
    return found
