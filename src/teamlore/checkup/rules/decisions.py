"""Decisions that are due for another look, incomplete, or rivals for one place."""

import re
from collections.abc import Iterator

from teamlore.checkup.rules.prose import line_with, own, quote, title_line
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding
from teamlore.records.succession import resolve


def revisits_due(survey: Survey) -> Iterator[Finding]:
    for record in survey.records:
        if record.is_rule and record.revisit_on and record.revisit_on <= survey.today.isoformat():
            yield Finding(
                "revisit-due", "warning", record.file, line_with(survey, record.file, "revisit_on", record.revisit_on),
                f'"{quote(record.title)}" was to be looked at again on {record.revisit_on}.', quote(record.revisit),
                f"If it still holds, set a later day with `teamlore edit {record.id}`. Otherwise supersede it.",
            )  # fmt: skip


def incomplete(survey: Survey) -> Iterator[Finding]:
    """An ADR follows its team's own template, so only the store's decisions are held to ours."""
    for record in own(survey, "decision"):
        title, edit = quote(record.title), f"`teamlore edit {record.id}`"
        if not record.why.strip() and not re.search(r"(?i)\b(?:because|so that)\b", record.title):
            yield Finding(
                "no-reason", "warning", record.file, title_line(survey, record),
                "The decision gives no reason, so nobody can tell when it stops applying.", title,
                f"Say why with {edit}.",
            )  # fmt: skip
        # What it bans, replaces or answers also shows the other way.
        shown = record.ruled_out or record.bans or record.supersedes or record.question
        if not shown and not re.search(r"(?i)\b(?:not|never|no|over|instead of|rather than)\b|n't", record.title):
            yield Finding(
                "nothing-ruled-out", "note", record.file, title_line(survey, record),
                "The decision rules nothing out, so an agent may propose the other way again.", title,
                f"Add what was rejected under `## Ruled out` with {edit}.",
            )  # fmt: skip


def two_successors(survey: Survey) -> Iterator[Finding]:
    decisions = {record.id: record for record in survey.records if record.kind == "decision"}
    succession = resolve([(new, old.id) for old in decisions.values() for new in old.superseded_by])
    reported = set()
    for old, heads in sorted(succession.heads.items()):
        live = tuple(sorted(head for head in heads if head in decisions and decisions[head].is_rule))
        # One ADR is often split into several on purpose.
        ours = [decisions[head] for head in live if decisions[head].is_ours]
        for record in ours if len(live) > 1 and live not in reported else ():
            rival = decisions[live[live[0] == record.id]]
            yield Finding(
                "two-successors", "error", record.file, line_with(survey, record.file, "supersedes"),
                f'Both this and {rival.file} replace "{quote(decisions[old].title)}".', quote(rival.title),
                f"Run `teamlore reject {record.id}`, reject the other, or supersede both with one decision.",
            )  # fmt: skip
        reported.add(live)
