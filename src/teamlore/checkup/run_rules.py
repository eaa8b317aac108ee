"""Run every rule over a survey, and keep the findings that the team wants to hear."""

from collections.abc import Callable, Collection, Iterable

from teamlore.checkup.codes import rules_for
from teamlore.checkup.silence import unsilenced
from teamlore.checkup.survey import Survey, is_excluded
from teamlore.records.finding import Finding
from teamlore.records.settings import Settings
from teamlore.text.secrets import mask


def run(survey: Survey, select: Collection[str] = ()) -> list[Finding]:
    """With `select`, only those codes."""
    findings = (finding for rule in rules_for(select) for finding in rule(survey))
    found = wanted(findings, survey.settings, lambda file: survey.texts.get(file) or survey.read(file), select)
    drifted = {each.file for each in found if each.code == "drift"}  # Which is why its paths match nothing.
    return [each for each in found if each.code != "empty-scope" or each.file not in drifted]


def wanted(
    findings: Iterable[Finding], settings: Settings, read: Callable[[str], str | None], select: Collection[str] = ()
) -> list[Finding]:
    """The findings that are selected and not silenced, in order, with secrets masked."""
    chosen = (
        finding
        for finding in findings
        if (not select or finding.code in select) and not is_excluded(finding.file, settings)
    )
    kept = {_masked(finding) for finding in unsilenced(chosen, settings.check_ignore, read)}
    return sorted(kept, key=lambda finding: (finding.file, finding.line, finding.code, finding.message, finding.fix))


def _masked(finding: Finding) -> Finding:
    # A replacement is written back to the file, so one that holds a secret is withheld, not masked.
    safe = finding.replacement is None or mask(finding.replacement) == finding.replacement
    return finding._replace(
        message=mask(finding.message),
        evidence=mask(finding.evidence),
        fix=mask(finding.fix),
        replacement=finding.replacement if safe else None,
    )
