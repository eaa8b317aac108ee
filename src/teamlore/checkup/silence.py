"""Findings that a team has chosen not to hear: in the file itself, or in the settings."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from teamlore.records.finding import Finding
from teamlore.text import globs
from teamlore.text.markdown import lines

_COMMENT = re.compile(r"<!--\s*+teamlore:ignore(-file)?\s++([\w-]++(?:\s*+,\s*+[\w-]++)*+)")
_WHOLE_FILE = 0


def unsilenced(
    findings: Iterable[Finding], ignore: tuple[str, ...], read: Callable[[str], str | None]
) -> list[Finding]:
    """`ignore` holds entries of the form `code` or `code:glob`."""
    entries = [entry.partition(":") for entry in ignore]

    @cache
    def comments(file: str) -> set[tuple[int, str]]:
        return silenced_in(read(file) or "")

    def is_silenced(finding: Finding) -> bool:
        scopes = (glob.strip() for code, _, glob in entries if code.strip() == finding.code)
        if any(not glob or globs.matches([glob], finding.file) for glob in scopes):
            return True
        return any((line, finding.code) in comments(finding.file) for line in (_WHOLE_FILE, finding.line))

    return [finding for finding in findings if not is_silenced(finding)]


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
