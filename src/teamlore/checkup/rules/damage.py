"""What must not be in any memory: secrets, hidden text, unfinished merges, and files that cannot be read."""

import re
from collections.abc import Iterator

from teamlore.checkup.document import Document, Spot
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding, Severity
from teamlore.records.succession import FORKED
from teamlore.text import secrets

# Documentation is full of made-up credentials, so one that is known only by the name beside it must look generated.
_GENERATED = r"(?=.*\d)(?=.*[A-Za-z])(?!.*(?i:pass|secret|token|key|test|dev|demo|sample|dummy|fake|your|123|xxx)).{8}"
_MADE_UP = r"(?i)example|x{8}|your[_-]|12345678|abcdefgh"
# Some of these are meant to be published.
_MAY_BE_PUBLIC = ("a JSON web token", "a Google API key")
# Joiners, direction marks and emoji selectors are left out: ordinary writing needs them.
_HIDDEN = (
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u180e\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}|(?<=[!-~])[\u200c\u200d]+(?=[ -~])"
)
_FLAG = "(\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)"
_HARMLESS = "\u200b\u200c\u200d\u2060\ufeff"
_MARKER = r"(?:<{7}|>{7})(?: |$)"


def damaged_text(survey: Survey) -> Iterator[Finding]:
    refused = {problem.file for problem in survey.problems if "conflict marker" in problem.message}
    for _, found in survey.sifted("damage", survey.documents, lambda document: list(_damage(document))):
        yield from (each for each in found if each.code != "conflict-marker" or each.file not in refused)


def refused_files(survey: Survey) -> Iterator[Finding]:
    for file, line, message in survey.problems:
        if "conflict marker" in message:
            yield _unfinished_merge(file, line)
        elif FORKED not in message and "remove the `id` line" not in message:  # Each has a code of its own.
            cause, _, remedy = message.partition("; ")
            fix = _sentence(remedy or "correct the file by hand")
            yield Finding("unreadable", "error", file, line, _sentence(cause), message, fix)


def repeated_ids(survey: Survey) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for record in sorted(survey.records, key=lambda record: record.file):
        if first.setdefault(record.id, record.file) != record.file:
            spot = survey.at(record, record.id)._replace(evidence=f"id: {record.id}")
            message = f"{first[record.id]} has the same id, so neither can be named."
            fix = "Delete the `id` line of the copy, or the whole copy."
            yield spot.finding("repeated-id", message, fix, severity="error")


def _damage(document: Document) -> Iterator[Finding]:
    yield from _leaked_secrets(document)
    yield from _invisible_characters(document)
    if "<<<<<<<" in document.text or ">>>>>>>" in document.text:
        # In a file that teaches merging or patching, a marker in a fence is an example.
        taught = re.search(r"(?i)conflict|\bSEARCH\b", document.text)
        lines = document.prose_lines if taught else enumerate(document.rows, 1)
        if first := next((number for number, line in lines if re.match(_MARKER, line)), 0):
            yield _unfinished_merge(document.file, first)


def _leaked_secrets(document: Document) -> Iterator[Finding]:
    text, reported = document.text, set()
    for secret in secrets.find(text):
        line, value = text.count("\n", 0, secret.start) + 1, text[secret.start : secret.end]
        is_real = secret.what not in secrets.BY_NAME or re.match(_GENERATED, value)
        if is_real and line not in reported and not re.search(_MADE_UP, value):
            reported.add(line)
            is_sure = secret.what not in (*secrets.BY_NAME, *_MAY_BE_PUBLIC)
            spot = document.at(line, f"[secret] at column {secret.start - text.rfind(chr(10), 0, secret.start)}")
            message = f"This line {'holds' if is_sure else 'seems to hold'} {secret.what}."
            fix = "Revoke it, since git and every agent's provider keep a copy. Then name the variable instead."
            yield spot.finding("secret", message, fix, severity="error" if is_sure else "warning")


def _invisible_characters(document: Document) -> Iterator[Finding]:
    for number, line in enumerate(document.rows, 1):
        if line.isascii() and line.isprintable():
            continue
        # The flags of Scotland and Wales are spelled with tag characters.
        pieces = re.split(_FLAG, line)
        if hidden := "".join(run for piece in pieces[::2] for run in re.findall(_HIDDEN, piece)):
            pieces[::2] = [re.sub(_HIDDEN, "", piece) for piece in pieces[::2]]
            points = list(dict.fromkeys(f"U+{ord(char):04X}" for char in hidden))
            # A few zero-width spaces come along with pasted text, and can hide nothing.
            severity: Severity = "warning" if len(hidden) < 4 and not hidden.strip(_HARMLESS) else "error"
            spot = document.at(number, " ".join(points[:8]))
            message = "This line holds characters that an agent reads and a person cannot see."
            yield spot.finding("invisible-character", message, "Delete them.", "".join(pieces), severity)


def _unfinished_merge(file: str, line: int) -> Finding:
    spot, fix = Spot(file, line, "a git conflict marker"), "Keep the side that is right, and delete the markers."
    return spot.finding("conflict-marker", "A merge was left unfinished here.", fix, severity="error")


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
