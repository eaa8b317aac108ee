"""Records and rules that have lost their code, or whose paths match no file."""

from collections.abc import Iterator

from teamlore.checkup.rules.prose import line_with, quote
from teamlore.checkup.survey import Survey, open_store
from teamlore.records.finding import Finding
from teamlore.ties import build
from teamlore.ties.saved import drift_remark
from teamlore.ties.scopes import finder


def empty_scopes(survey: Survey) -> Iterator[Finding]:
    scoped = [
        record
        for record in survey.records
        if record.paths
        and record.is_live
        and (record.type == "rule" if record.kind == "guide" else record.kind in ("decision", "note"))
    ]
    is_met = finder(survey.root, survey.files if scoped else ())
    for record in scoped:
        wanted = [glob for glob in record.paths if not glob.startswith("!")]
        if wanted and not any(map(is_met, wanted)):
            yield Finding(
                "empty-scope", "warning", record.file, line_with(survey, record.file, wanted[0], "paths:", "globs:"),
                f"No file matches {quote(', '.join(wanted))}, so no edit brings this up.", quote(record.title),
                "Point it at where the code is now, or retire it if the code is gone.",
            )  # fmt: skip


def drifted(survey: Survey) -> Iterator[Finding]:
    records = [record for record in survey.records if record.kind in build.KINDS and not record.is_muted]
    gone = build.current(open_store(survey.root)).drifted() if records else {}
    for record in records:
        if record.id in gone:
            retire = "change its status" if record.source == "adr" else f"run `teamlore reject {record.id}`"
            yield Finding(
                "drift", "warning", record.file, line_with(survey, record.file, gone[record.id][0]),
                drift_remark(gone[record.id]), quote(record.title),
                f"If it went with its code, {retire}. If not, name the code that it is about now.",
            )  # fmt: skip
