"""What must not be in any memory: secrets, hidden text, unfinished merges, and files that cannot be read."""

import re
from collections import Counter
from collections.abc import Iterator

from teamlore.checkup.rules.prose import line_at, line_with
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding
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


def leaked_secrets(survey: Survey) -> Iterator[Finding]:
    for document in survey.documents:
        text, reported = document.text, set()
        for secret in secrets.find(text):
            line = line_at(text, secret.start)
            value = text[secret.start : secret.end]
            is_real = secret.what not in secrets.BY_NAME or re.match(_GENERATED, value)
            likely = secret.what in (*secrets.BY_NAME, *_MAY_BE_PUBLIC)
            if is_real and line not in reported and not re.search(_MADE_UP, value):
                reported.add(line)
                yield Finding(
                    "secret", "warning" if likely else "error", document.file, line,
                    f"This line {'seems to hold' if likely else 'holds'} {secret.what}.",
                    f"[secret] at column {secret.start - text.rfind(chr(10), 0, secret.start)}",
                    "Revoke it, since git and every agent's provider keep a copy. Then name the variable instead.",
                )  # fmt: skip


def invisible_characters(survey: Survey) -> Iterator[Finding]:
    for document in survey.documents:
        for number, line in enumerate(document.text.split("\n"), 1):
            if line.isascii() and line.isprintable():
                continue
            # The flags of Scotland and Wales are spelled with tag characters.
            pieces = re.split(_FLAG, line)
            if hidden := "".join(run for piece in pieces[::2] for run in re.findall(_HIDDEN, piece)):
                pieces[::2] = [re.sub(_HIDDEN, "", piece) for piece in pieces[::2]]
                points = list(dict.fromkeys(f"U+{ord(char):04X}" for char in hidden))
                # A few zero-width spaces come along with pasted text, and can hide nothing.
                stray = len(hidden) < 4 and not hidden.strip(_HARMLESS)
                yield Finding(
                    "invisible-character", "warning" if stray else "error", document.file, number,
                    "This line holds characters that an agent reads and a person cannot see.",
                    " ".join(points[:8]), "Delete them.", "".join(pieces),
                )  # fmt: skip


def conflict_markers(survey: Survey) -> Iterator[Finding]:
    refused = {problem.file: problem.line for problem in survey.problems if "conflict marker" in problem.message}
    for document in survey.documents:
        if document.file in refused or ("<<<<<<<" not in document.text and ">>>>>>>" not in document.text):
            continue
        # In a file that teaches merging or patching, a marker in a fence is an example.
        taught = re.search(r"(?i)conflict|\bSEARCH\b", document.text)
        lines = document.prose_lines if taught else enumerate(document.text.split("\n"), 1)
        if first := next((number for number, line in lines if re.match(_MARKER, line)), 0):
            refused[document.file] = first
    for file, line in refused.items():
        yield Finding(
            "conflict-marker", "error", file, line, "A merge was left unfinished here.", "a git conflict marker",
            "Keep the side that is right, and delete the markers.",
        )  # fmt: skip


def unreadable(survey: Survey) -> Iterator[Finding]:
    for problem in survey.problems:
        # Each of these has a code of its own.
        if not any(sign in problem.message for sign in ("conflict marker", FORKED, "remove the `id` line")):
            cause, _, remedy = problem.message.partition("; ")
            yield Finding(
                "unreadable", "error", problem.file, problem.line, _sentence(cause), problem.message,
                _sentence(remedy or "correct the file by hand"),
            )  # fmt: skip


def repeated_ids(survey: Survey) -> Iterator[Finding]:
    counts = Counter(record.id for record in survey.records)
    first: dict[str, str] = {}
    for record_id, file in sorted((record.id, record.file) for record in survey.records if counts[record.id] > 1):
        if first.setdefault(record_id, file) != file:
            yield Finding(
                "repeated-id", "error", file, line_with(survey, file, record_id),
                f"{first[record_id]} has the same id, so neither can be named.", f"id: {record_id}",
                "Delete the `id` line of the copy, or the whole copy.",
            )  # fmt: skip


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
