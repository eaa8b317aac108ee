"""Which files are taken for ADRs, and how one reads to an agent."""

import pytest
from support import context

from teamlore.recall import wording
from teamlore.records.adr.folders import standings
from teamlore.records.adr.read import read_adrs
from teamlore.text.plain import sentences

FILE = "docs/adr/0002-queue-jobs.md"


def adr(title="Queue jobs in Postgres", decision="We will queue background jobs in Postgres."):
    return f"# {title}\n\n## Status\n\nAccepted\n\n## Context\n\nJobs were lost.\n\n## Decision\n\n{decision}\n"


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ("## Amendment 1\n\n### Status\n\nProposed", "accepted"),
        ("## Amendment 1\n\n**Status**: Superseded", "accepted"),
        ("## 2025 addendum: retries\n\n### Status\n\nRejected", "accepted"),
        ("## Phase 2\n\nStatus: Draft", "accepted"),
        ("## Update\n\nStatus: Deprecated", "deprecated"),
    ],
)
def test_a_later_part_has_a_status_of_its_own(later, status):
    assert read_adrs(FILE, f"{adr()}\n{later}\n", dict)[0].status == status


def test_talk_about_adrs_is_no_decision_and_settings_correct_both_ways(repo, lore):
    real = {FILE, "docs/adr/0003-require-code-review.md", "services/pay/ADR-002-cents.md"}
    for file in (*real, "reviews/ADR-002-debate-log.md", "docs/adr/0002-review.md", "docs/research/0004-queues.md"):
        repo.write(file, adr())
    repo.write("qa/ADR-003-checks.md", "# ADR-003 checks\n\n**Status**: Approved\n\nAll pass.\n")
    repo.write("rfcs/logging.md", "# Log as JSON\n\nIt can be searched.\n")
    repo.commit()
    assert {each.file for each in lore.list()} == real
    assert "ADRs are read from docs/adr/ (2), services/pay/ (1)." in repo.lore("init", "--agents", "none").stdout
    repo.write(".lore/config.toml", '[existing]\nexclude = ["services/"]\ninclude = ["rfcs/"]\n')
    assert "ADRs are read from docs/adr/ (2), rfcs/ (1)." in repo.lore("doctor").stdout


def test_the_longest_series_is_the_adr_folder_whatever_its_name():
    real = ["design/ADR-001-a.md", "design/ADR-002-b.md"]
    talk = [f"critique/ADR-00{number}-x.md" for number in range(1, 6)] + ["design/ADR-002-debate-log.md"]
    assert standings(real + talk) == dict.fromkeys(real, "")
    assert standings(["reviews/docs/adr/0001-a.md"]) == {"reviews/docs/adr/0001-a.md": ""}


def test_paths_in_front_matter_are_the_scope_once_committed(repo, lore):
    repo.write(FILE, "---\npaths:\n  - src/jobs/**\n---\n" + adr())
    repo.commit()
    assert [each.file for each in lore.brief(paths=["src/jobs/a.py"]).records] == [FILE]
    repo.write(FILE, "---\npaths: [nowhere/**]\n---\n" + adr())
    assert [(each.paths, each.edited) for each in lore.list()] == [(["src/jobs/**"], True)]


@pytest.mark.parametrize("seen_uncommitted", [False, True])
def test_an_adr_committed_in_a_conversation_reaches_the_next_prompt(repo, lore, seen_uncommitted):
    repo.write("docs/adr/0001-utc.md", adr("Store times in UTC", "We will store UTC."))
    repo.commit()
    repo.hook("SessionStart")
    repo.write(FILE, adr())
    if seen_uncommitted:
        lore.list()
    repo.commit()
    assert "Why: We will queue" in context(repo.hook("UserPromptSubmit", prompt="Queue background jobs in Postgres"))


def test_every_wording_of_an_adr_ends_its_sentences():
    first = "We will queue every background job in Postgres, e.g. mail, in the same transaction as the data it is for."
    record = read_adrs(FILE, adr(decision=f"{first} {'Workers poll the table for more work. ' * 20}"), dict)[0]
    whys = [text.split("Why: ")[1].split("\n")[0] for text in wording.entry(record).wordings[1:]]
    assert whys[0] == first
    assert all(why.endswith("more work. Context: Jobs were lost.") for why in whys[1:])


def test_a_sentence_does_not_end_inside_brackets_or_at_an_abbreviation():
    assert sentences("Use A vs. B (it is old. Very old) today. More.", 5) == "Use A vs. B (it is old. Very old) today."
