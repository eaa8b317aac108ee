"""Records and rules whose paths match no file, so that no agent is ever given them."""

from collections.abc import Iterator

from teamlore.checkup.rules.prose import line_with, quote
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding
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
