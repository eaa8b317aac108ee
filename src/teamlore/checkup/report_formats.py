"""Findings as other programs read them: GitHub's workflow commands, and SARIF 2.1.0."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from teamlore.records.finding import Finding
from teamlore.text.plain import count, visible
from teamlore.version import __version__

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def summary(findings: Sequence[Finding]) -> str:
    if not findings:
        return "All checks passed."
    tally = ((sum(each.severity == name for each in findings), name) for name in ("error", "warning", "note"))
    counts = ", ".join(count(number, name) for number, name in tally if number)
    return f"Found {counts} in {count(len({each.file for each in findings}), 'file')}."


def github(finding: Finding, prefix: str = "") -> str:
    """One annotation. `prefix` leads from the top of the git repository to the folder that was checked."""
    level = "notice" if finding.severity == "note" else finding.severity
    file = _property(_placed(finding.file, prefix))
    title = _property(f"teamlore ({finding.code})")
    return f"::{level} file={file},line={max(finding.line, 1)},title={title}::{_data(_in_full(finding))}"


def sarif(findings: Sequence[Finding], summaries: Mapping[str, str], prefix: str = "") -> dict[str, Any]:
    codes = sorted({finding.code for finding in findings})
    rules = [{"id": code, "shortDescription": {"text": summaries.get(code, code)}} for code in codes]
    results = [_result(finding, codes, _placed(finding.file, prefix)) for finding in findings]
    driver = {"name": "teamlore", "version": __version__, "rules": rules}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}


def _result(finding: Finding, codes: list[str], file: str) -> dict[str, Any]:
    place = {"artifactLocation": {"uri": _uri(file)}, "region": {"startLine": max(finding.line, 1)}}
    rule = {"ruleId": finding.code, "ruleIndex": codes.index(finding.code), "level": finding.severity}
    return {**rule, "message": {"text": _in_full(finding)}, "locations": [{"physicalLocation": place}]}


def _in_full(finding: Finding) -> str:
    return visible("\n".join(filter(None, (finding.message, finding.evidence, finding.fix and f"Fix: {finding.fix}"))))


def _is_outside(file: str) -> bool:
    return file.startswith(("/", "\\\\")) or file[1:3] in (":\\", ":/")


def _placed(file: str, prefix: str) -> str:
    return file if _is_outside(file) else prefix + file


def _uri(file: str) -> str:
    if not _is_outside(file):
        return quote(file, errors="replace")
    return "file:///" + quote(file.replace("\\", "/").lstrip("/"), safe="/:", errors="replace")


def _data(text: str) -> str:
    return visible(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
