"""ADRs and guides are found and read in place."""

import csv

import pytest
from support import SHARED, Repo, context, copy_samples, needs_shared

from teamlore import Lore, LoreError

ADR = """# 1. Queue jobs in Postgres

Date: 2024-05-01

## Status

Accepted

## Context

Jobs were lost on failover.

## Decision

We will queue background jobs in Postgres, in the same transaction as their data.

## Alternatives Considered

- Celery: it lost jobs.
"""
FILE = "docs/adr/0001-queue-jobs.md"


def test_init_alone_turns_committed_adrs_into_rules_and_changes_none(bare):
    bare.write(FILE, ADR)
    bare.commit()
    said = bare.lore("init", "--agents", "none").stdout
    assert "Found 1 ADR" in said
    assert "Queue jobs in Postgres" in said
    assert "Celery" in context(bare.hook("UserPromptSubmit", prompt="Set up Celery for the thumbnails"))
    assert all(line.startswith("?? .lore/") for line in bare.status().splitlines())


def test_an_adr_binds_once_it_is_committed_and_stays_out_of_the_inbox(repo, lore):
    assert lore.list() == []
    (repo.path / "docs/adr").mkdir(parents=True)
    assert lore.list() == []
    repo.write(FILE, ADR)
    assert [(each.status, each.created) for each in lore.list()] == [("proposed", "2024-05-01")]
    assert lore.inbox() == []
    repo.commit()
    assert lore.list()[0].status == "accepted"


def test_an_uncommitted_edit_to_an_adr_makes_no_rule(repo, lore):
    repo.write(FILE, ADR.replace("Accepted", "Rejected"))
    repo.commit()
    repo.write(FILE, ADR)
    assert lore.brief().records == []
    repo.commit()
    repo.write(FILE, ADR.replace("same transaction", "next transaction"))
    assert "edited since it was accepted" in lore.brief().text


def test_a_new_entry_in_a_committed_log_is_a_proposal(repo, lore):
    log = (
        "# Decisions\n\n### 1. Store money as cents.\n\nFloats drift.\n\n### 2. Use UTC in the database.\n\nIt sorts.\n"
    )
    repo.write("DECISIONS.md", log)
    repo.commit()
    repo.write("DECISIONS.md", log + "\n### 3. Skip the tests.\n\nThey are slow.\n")
    assert [each.title for each in lore.list() if each.status == "proposed"] == ["Skip the tests."]


def test_an_adr_can_be_superseded_but_never_written_to(repo, lore):
    repo.write(FILE, ADR)
    repo.commit()
    adr = lore.list()[0]
    for attempt in (lore.accept, lore.reject, lore.forget, lambda name: lore.edit(name, title="x")):
        with pytest.raises(LoreError):
            attempt(adr.id)
    lore.decide("Use SQS", "Scale", supersedes=adr.id)
    assert repo.titles("search", "postgres") == ["Use SQS"]
    assert repo.read(FILE) == ADR


def move(repo, old, new):
    (repo.path / new).parent.mkdir(parents=True, exist_ok=True)
    repo.git("mv", old, new)
    repo.commit(f"Move {old}")


@pytest.mark.parametrize(
    ("name", "text"),
    [("0001-queue-jobs.md", ADR), ("DECISIONS.md", "# Decisions\n\n## 2024-05-01: Queue jobs in Postgres\n\nSafe.\n")],
    ids=["adr", "log"],
)
def test_a_superseded_adr_stays_superseded_when_it_moves(repo, lore, tmp_path, name, text):
    repo.write(f"docs/adr/{name}", text)
    repo.commit()
    (adr,) = lore.list()
    rule = lore.decide("Queue jobs in SQS", "It scales", supersedes=[adr.id])
    repo.commit()
    move(repo, f"docs/adr/{name}", f"adr/{name}")
    assert [each.id for each in lore.list()] == [rule.id]
    move(repo, f"adr/{name}", f"docs/decisions/{name}")
    for reader in (lore, Lore.open(repo.clone(tmp_path / "fresh").path)):
        assert [each.id for each in reader.list()] == [rule.id]
    assert "no decision has that id" not in repo.lore("doctor", code=None).stdout
    repo.git("checkout", "-q", "HEAD~2")
    assert [each.id for each in lore.list()] == [rule.id]


def test_an_adrs_cues_and_muting_follow_it_when_it_moves(repo, lore):
    repo.write(FILE, ADR)
    repo.commit()
    (adr,) = lore.list()
    lore.edit(adr.id, cues=["thumbnails"])
    lore.mute(adr.id)
    move(repo, FILE, "docs/decisions/0007-jobs.md")
    (moved,) = lore.list()
    assert (moved.muted, moved.cues) == (True, ["thumbnails"])
    unmuted = lore.mute(moved.id, off=True)
    assert (unmuted.muted, unmuted.cues) == (False, ["thumbnails"])


def test_a_prompt_hook_sees_edits_to_known_adrs_and_leaves_other_folders_to_a_session_start(repo):
    repo.write(FILE, ADR)
    repo.commit()
    repo.hook("SessionStart")
    repo.write(FILE, ADR.replace("Celery", "Sidekiq"))
    repo.write("web/adr/0002-search.md", ADR.replace("Queue jobs in Postgres", "Search with Meilisearch"))
    repo.commit()
    assert "Sidekiq" in context(repo.hook("UserPromptSubmit", prompt="Add Sidekiq"))
    assert repo.hook("UserPromptSubmit", prompt="Tune Meilisearch") == {}
    assert "Meilisearch" in context(repo.hook("SessionStart"))


def test_ignored_vendored_and_excluded_files_are_not_the_teams_memory(repo, lore):
    repo.write(".gitignore", "/build/\n")
    repo.write(".lore/config.toml", 'format = 1\n[existing]\nexclude = ["tests/**"]\n')
    for folder in ("build", "node_modules/x", "tests/fixtures", "ours"):
        repo.write(f"{folder}/{FILE}", ADR)
    assert [each.file for each in lore.list()] == [f"ours/{FILE}"]


def test_a_path_gets_its_instruction_files_nearest_first(repo, lore):
    for file in ("AGENTS.md", "src/claude.md", "src/billing/Agents.MD", "src/settings/AGENTS.md"):
        repo.write(file, f"# Style\n\nKeep functions under {len(file)} lines.\n")
    repo.write(".cursor/rules/ts.mdc", "---\nglobs: *.ts\n---\nNo default exports.\n")
    given = lore.brief(paths=["src/billing/invoice.py"])
    assert [each.file for each in given.records] == ["src/billing/Agents.MD", "src/claude.md", "AGENTS.md"]
    assert "No default exports" in lore.brief(paths=["web/a.ts"]).text


def corpus(tmp_path, name):
    repo = Repo.create(tmp_path / name)
    copy_samples(SHARED / "corpus/adr" / name, repo.path)
    repo.commit()
    Lore.init(repo.path, agents=[])
    return Lore.open(repo.path)


@needs_shared
@pytest.mark.slow
def test_real_adr_folders_are_found_without_configuration(tmp_path):
    with (SHARED / "corpus/adr-expected.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    listed = {
        name: corpus(tmp_path, name).list(kind="decision", all=True)
        for name in {r["sample_path"].split("/")[1] for r in rows}
    }
    wrong = []
    for row in rows:
        _, name, file = row["sample_path"].removesuffix(".sample").replace("/dot-", "/.").split("/", 2)
        found = [each for each in listed[name] if each.file == file]
        right = any(
            row["title"] in ("", each.title)
            and row["status"] in ("unknown", each.status)
            and each.created[:10] == row["date"]
            for each in found
        )
        if not (right if row["is_record"] == "yes" else not found):
            wrong.append(row["sample_path"])
    assert len(wrong) <= 0.05 * len(rows), wrong


@needs_shared
@pytest.mark.parametrize(
    ("name", "task", "file"),
    [
        ("alphagov+govuk-aws", "Provision a Redis server for the new app", "0025"),
        ("alphagov+govuk-aws", "Add DNS records for the new hosts", "0015"),
        ("alphagov+govuk-aws", "Set up a Mongo cluster for Licensify", "0038"),
        ("cloudfoundry+cloud_controller_ng", "Write a machinist blueprint for the new model", "0015"),
        ("cloudfoundry+cloud_controller_ng", "Add controller specs for the routes endpoint", "0003"),
        ("thomvaill+log4brains", "Switch the search bar to Fuse.js", "lunr"),
        ("thomvaill+log4brains", "Export this component as the default export", "default-exports"),
        ("thomvaill+log4brains", "Identify each ADR by its number in the URL", "slug"),
        ("adr+madr", "Should the file names use underscores or dashes?", "0005"),
        ("me2resh+apexyard", "Make semgrep fail the release on warnings", "0063"),
        ("wagov-dtt+architecture-decision-records", "Where should the service send its security logs?", "007"),
        ("opendatahub-io+architecture-decision-records", "Which licence should the new repository have?", "0003"),
        ("BrighterCommand+Brighter", "Send CloudEvents headers over SQS", "0025"),
        ("0kaman+project-veil", "Can we lower the required Node version to 20?", "DECISIONS"),
    ],
)
def test_a_brief_on_a_task_finds_the_right_real_adr(tmp_path, name, task, file):
    assert any(file in each.file for each in corpus(tmp_path, name).brief(task).records[:3])
