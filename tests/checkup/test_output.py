"""What other programs read: GitHub's annotations and SARIF."""

import json
from urllib.parse import unquote

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CLIENTS, IN_CI

from teamlore.checkup import report_formats
from teamlore.records.finding import Finding

SCHEMA = CLIENTS.parent / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
SAMPLES = [
    Finding("stale-reference", "error", "docs/set up, é.md", 3, "100% gone", "a\nb", "Mend it."),
    Finding("duplicate", "warning", "/home/dev/MEMORY.md", 0, "Said twice"),
    Finding("governed-file", "note", "C:\\Users\\dev\\MEMORY.md", 1, "A rule applies"),
]


def test_an_annotation_is_escaped():
    assert report_formats.github(SAMPLES[0]) == (
        "::error file=docs/set up%2C é.md,line=3,title=teamlore (stale-reference)::100%25 gone%0Aa%0Ab%0AFix: Mend it."
    )
    assert report_formats.github(SAMPLES[2]).startswith("::notice file=C%3A")


@given(st.text(), st.text())
def test_no_text_can_start_a_workflow_command_of_its_own(file, message):
    line = report_formats.github(Finding("secret", "error", file, 1, f"{message}\n::stop-commands::x"))
    assert "\n" not in line and "\r" not in line
    assert line.split("::")[1].count(",") == 2


def test_sarif_names_each_file_as_a_uri():
    (run,) = report_formats.sarif(SAMPLES, {}, "shop/")["runs"]
    uris = [each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for each in run["results"]]
    assert " " not in uris[0] and unquote(uris[0]) == "shop/docs/set up, é.md"
    assert uris[1:] == ["file:///home/dev/MEMORY.md", "file:///C:/Users/dev/MEMORY.md"]
    rules = run["tool"]["driver"]["rules"]
    assert all(rules[each["ruleIndex"]]["id"] == each["ruleId"] for each in run["results"])


def test_sarif_fits_its_schema(bare):
    if not SCHEMA.exists():
        (pytest.fail if IN_CI else pytest.skip)("@microsoft/jest-sarif is not installed; .ci/run installs it")
    validator = jsonschema.Draft7Validator(json.loads(SCHEMA.read_text("utf-8-sig")))
    empty = json.loads(bare.lore("check", "--format", "sarif").stdout)
    bare.write("AGENTS.md", "See [the plan](docs/plan.md).")
    real = json.loads(bare.lore("check", "--format", "sarif").stdout)
    assert real["runs"][0]["results"]
    for log in (empty, real, report_formats.sarif(SAMPLES, {})):
        validator.validate(log)
    real["runs"][0]["results"][0]["level"] = "notice"
    assert not validator.is_valid(real)
