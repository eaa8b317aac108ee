"""A record that is wrongly read as accepted becomes a rule for every agent."""

import pytest

from teamlore.records.adr.read import read_adrs

PARTS = "## Context\n\nJobs get lost.\n\n## Decision\n\nWe will use Kafka.\n"
FIELDS = {
    "proposed": [
        "Will be accepted once legal signs off", "Should be approved on Friday", "Accepted if the trial goes well",
        "Accepted, pending security review", "Conditionally accepted", "Hasn't been accepted", "Nicht akzeptiert",
        "Accepted?", "Accepted, but on hold", "Accepted / Rejected", "Proposed, Accepted, Rejected", "🚧", "N/A",
        "<!-- pick one -->", "- [ ] Proposed\n- [ ] Accepted", "☑ Proposed ☐ Accepted", "Accepted → Proposed",
        "- 2026-01-01 Accepted\n- 2026-02-01 Reopened", "- Accepted\n- Draft", "Proposed\n\nApproved by: nobody",
        "Proposed\n\nCurrent clients are not affected.", "Draft\n\nAccepted: no",
        "Proposed (to be accepted 2027-01-01)",
    ],
    "rejected": [
        "❌", ":x:", "Not accepted", "Never adopted", "<del>Accepted</del> Withdrawn", "[ ] Accepted [X] Rejected",
        "### Rejected", "![](https://badges.example/status-not%20accepted-red)", "Approved in May, then cancelled",
        '<img src="https://badges.example/status-rejected-red">',
    ],
    "deprecated": [
        "Accepted, then reverted 2024-05-01", "Accepted — no longer in force", "~~Accepted~~", "<s>Accepted</s>",
        "Accepted on 1 May 2023 but we rolled back in June", "Accepted (obsolete)", "Formerly accepted",
        "Accepted. Do not follow.", "Accepted\n\nThis decision was reversed in 2025.", "Accepted -> Retired",
        "- 2026-02-01: Retired\n- 2026-01-01: Accepted", "Deprecated\n\n- 2026-01-01 Accepted",
        "| Date | Who | Status |\n|-|-|-|\n| 2026-01-01 | Ana | Accepted |\n| 2026-02-01 | Bo | Revoked |",
    ],
    "accepted": [
        "✅", "Accepted, not yet implemented", "Accepted (implementation pending)", "Accepted (replaced ADR-3)",
        "Accepted (bugs #11/#12 retired)", "superseded-in-part by [14](0014-next.md)",
        "Accepted; we no longer run cron", "Accepted, rejected option B", "~~Proposed~~ Accepted",
        "Proposed 2026-01-01, accepted 2026-02-01", "Accepted (proposed 2026-01-01)", "Accepted\n\nProposed by Ana",
        "Accepted\n\nReview: 2027-01-01", "- [ ] Proposed\n- [X] Accepted", "Accepted / Implemented",
        "- 2026-01-01 Rejected\n- 2026-02-01 Accepted", "Accepted\n\nProposed on 2026-01-01",
    ],
}  # fmt: skip
TOPS = {
    "proposed": [
        "# DRAFT: Use gRPC", "# 7. [WIP] Use gRPC", "# DRAFT Use gRPC", "---\ndraft: true\n---\n# Q",
        "+++\ndraft = true\n+++\n# Q", "---\ndraft: true\nstatus: accepted\n---\n# Q", "# Q\n\n*This is a draft.*",
        "---\nstatus: accepted\n---\n# Q\n\nStatus: proposed", "# Q\n\n> This ADR has not been approved yet.",
    ],
    "rejected": [
        "# Use gRPC - Withdrawn", "# Q\n<table><tr><td>Status</td><td>Rejected</td></tr></table>",
        "# Q\n\n<table>\n\n    <tr><th>Date</th><th>Status</th></tr>\n\n"
        "<tr><td>x</td><td><b>Rejected</b></td></tr>\n</table>",
        "# Q\n\n| Status | Rejected |\n|-|-|", "# Q\n\n![](https://badges.example/status-rejected-red)",
        "# Q\n\n<p><b>Status:</b> Rejected</p>", "# Q\n\nOutcome: Rejected",
    ],
    "deprecated": [
        "# Q\n\n> **Warning:** This ADR is deprecated. Do not follow.", "# ~~Use gRPC~~", "> **OBSOLETE**\n\n# Q",
        "# Q\n\n> [!CAUTION]\n> This decision no longer applies.\n\nStatus: accepted", "# Q\n\n## ⚠️ Deprecated",
        '# Q\n\n!!! warning "Deprecated"', "# Q\n\n:::danger\nThis record is outdated.\n:::",
        '# Q\n\n<div class="alert">Do not follow this ADR.</div>', "---\ndeprecated: true\n---\n# Q",
        "# Use gRPC (deprecated)\n\nStatus: accepted",
    ],
    "accepted": [
        "# Draft invoices expire", "# Remove deprecated endpoints", "---\ndraft: false\n---\n# Q",
        "# Q\n\nThe old API is deprecated.", "# Q\n\nDeprecated endpoints slow us down.", "# Q\n\nDeprecated: no",
        "# Q\n\nDo not use cron for jobs.", "# Q\n\n> This ADR is partly superseded.",
        "# Q\n\n![Build status](https://ci.example/badge.svg)", "# Q\n\nProposed: 2026-01-01\n\nStatus: accepted",
        "# Q\n\n<!-- <table><tr><td>Status</td><td>Rejected</td></tr></table> -->",
    ],
}  # fmt: skip


def cases(table):
    return [(text, status) for status, texts in table.items() for text in texts]


def status_of(top):
    [record] = read_adrs("docs/adr/0007-queue.md", f"{top}\n\n{PARTS}", dict)
    return record.status


@pytest.mark.parametrize(("text", "status"), cases(FIELDS))
def test_a_status_field(text, status):
    assert status_of(f"# Q\n\n## Status\n\n{text}") == status


@pytest.mark.parametrize(("top", "status"), cases(TOPS))
def test_a_status_outside_the_field(top, status):
    assert status_of(top) == status


def test_the_entries_of_a_log():
    text = (
        "# Log\n## D-1: DRAFT: Use Go\nFast.\n## D-2: Use Kafka\nThis decision was reverted.\n"
        "## D-3: Keep cron\nRejected: a queue, as too much work.\n"
    )
    assert [entry.status for entry in read_adrs("DECISIONS.md", text, dict)] == ["proposed", "deprecated", "accepted"]
