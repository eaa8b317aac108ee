"""What the rules share: the guides and records to look at, and the lines that a finding points to."""

from collections.abc import Iterator

from teamlore.checkup.survey import Document, Survey
from teamlore.records.record import Record
from teamlore.text import secrets
from teamlore.text.plain import one_line, visible

_EVIDENCE_BYTES = 200


def standing(survey: Survey) -> list[Document]:
    """The guides that give orders in every task that they apply to. A skill is for one kind of job."""
    return [document for document in survey.documents if document.type in ("instructions", "rule")]


def own(survey: Survey, kind: str) -> Iterator[Record]:
    """The live records of one kind in the store."""
    return (record for record in survey.records if record.kind == kind and record.is_live and record.is_ours)


def named(survey: Survey, *names: str) -> list[str]:
    """The files with one of these names, in any folder."""
    endings = tuple(f"/{name}" for name in names)
    return sorted(file for file in survey.files if file.endswith(endings) or file in names)


def quote(text: str) -> str:
    # Masked before it is cut, since half a secret is no longer recognised.
    return one_line(secrets.mask(visible(text)), _EVIDENCE_BYTES)


def corrected(document: Document, number: int, old: str, new: str) -> str | None:
    """A line with `old` changed to `new`. Rules see lines without their comments, and a fix must keep those."""
    line = document.rows[number - 1]
    return line.replace(old, new, 1) if old in line else None


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def line_with(survey: Survey, file: str, *needles: str) -> int:
    """The line that holds the first of `needles` to be found, or else line 1."""
    text = survey.texts.get(file, "")
    return next((line_at(text, text.find(needle)) for needle in needles if needle in text), 1)


def title_line(survey: Survey, record: Record) -> int:
    start = record.title[:40]
    return line_with(survey, record.file, f"# {start}", start)
