import json

import pytest
from support import AGENT, posix_only
from transfer.memories.homes import write

from teamlore.store.store import Store
from teamlore.transfer.importing import import_files

INDEX = (
    "# Memory\n\n## Deploys\n- [Café deploys](deploys.md) — mind the VPN\n"
    "- [Gone](gone.md) — only here\n- Sam owns billing\n"
)
TOPIC = "---\nname: deploys\ndescription: Staging: VPN first\nmetadata:\n  type: feedback\n---\n\nIt hangs otherwise.\n"
TAGGED = (
    "# Memories\n\n## Decisions\n\n### mem-1-a\n> Use bun\n<!-- tags: build, js | created: 2026-01-22 -->\n\n## Fixes\n"
)
BANK = (
    "# Progress\n\nThis file tracks the project's progress using a task list format.\n"
    "YYYY-MM-DD HH:MM:SS - Log of updates made.\n\n*\n\n## Completed Tasks\n\n*   \n"
    "- [2026-02-03 10:00:00] - Shipped invoices\n\n## Next Steps\n\n- [Add steps here]\n\n"
    "[2026-02-04 11:00:00] - Moved to Postgres\n**Status:** fine\n[2026-02-05 11:00:00] - Dropped Redis\n"
)
GRAPH = (
    '{"type":"entity","name":"Billing","entityType":"Service","observations":["Rounds half up"]}\n'
    '{"type":"relation","from":"Billing","to":"Stripe","relationType":"calls"}'
)
NOTES = (
    "# Notes\n\nThe café tests are slow.\n\n## Running\n\nRun it:\n\n"
    "```sh\n# not a heading\nmake\n```\n\n## Ideas\n\nTBD\n"
)
FORMATS = {
    "MEMORY.md": (INDEX, [("Gone", 5), ("Sam owns billing", 6), ("Café deploys", 1)]),
    "memories.md": (TAGGED, [("Use bun", 5)]),
    "progress.md": (BANK, [("Shipped invoices", 11), ("Moved to Postgres", 17), ("Dropped Redis", 19)]),
    "memory.jsonl": (GRAPH, [("Billing (Service)", 1), ("Billing calls Stripe", 2)]),
    "NOTES.md": (NOTES, [("The café tests are slow.", 3), ("Running", 5)]),
    "2026-03-02.md": (
        "# 2026-03-02\n\n- Met Sam\n  about tax\n- [ ] Call Ana\n",
        [("Met Sam about tax", 3), ("Call Ana", 5)],
    ),
}


def imported(repo, *names, **options):
    return import_files(Store.open(str(repo.path)), list(map(str, names)), **options)


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_imports_once_with_its_origin_however_it_is_saved(repo, name):
    text, expected = FORMATS[name]
    repo.write("deploys.md", TOPIC)
    repo.write(name, text)
    repo.commit()
    preview = imported(repo, name, dry_run=True)
    assert repo.status() == ""
    records = imported(repo, name)
    assert [each.id for each in preview] == [each.id for each in records]
    assert [(each.title, int(each.extra["origin"].rpartition(":")[2])) for each in records] == expected
    assert {each.status for each in records} <= {"active", "proposed"}
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        repo.write(name, ("\n" + text).replace("\n", "\r\n").encode(encoding))
        assert imported(repo, name) == []


def test_text_that_was_pasted_from_a_page_or_a_terminal_reads_the_same(repo):
    repo.write("progress.md", BANK)
    assert len(imported(repo, "progress.md")) == 3
    pasted = BANK.replace(" ", "\xa0").replace("'", "’").replace("\n", " \n\x1b[32m")
    repo.write("progress.md", pasted)
    assert imported(repo, "progress.md") == []


def test_a_persons_import_of_a_decision_is_only_a_proposal(repo):
    repo.write("memories.md", TAGGED)
    repo.lore("import", "memories.md")
    (waiting,) = repo.json("inbox")
    assert (waiting["status"], waiting["created"], waiting["cues"]) == ("proposed", "2026-01-22", ["build", "js"])
    assert repo.json("import", "memories.md", env=AGENT) == []


def test_an_index_and_its_topic_are_one_note_in_whichever_order(repo):
    repo.write("memory/MEMORY.md", INDEX.replace("deploys.md", "Deploys.MD"))
    repo.write("memory/deploys.md", TOPIC)
    records = imported(repo, "memory/deploys.md", "memory", "memory/MEMORY.md")
    (note,) = (each for each in records if "VPN" in each.body)
    assert (len(records), note.type, note.extra["origin"]) == (3, "preference", "memory/deploys.md:1")
    assert note.body == "mind the VPN\n\nStaging: VPN first\n\nIt hangs otherwise."
    assert imported(repo, "memory/deploys.md") == []


@posix_only
def test_an_index_leads_nowhere_outside_its_folder(repo, tmp_path):
    write(tmp_path / "diary.md", "- Dear diary")
    repo.write("memory/MEMORY.md", "- [Up](../../diary.md) — a\n- [Linked](link.md) — b\n- [Self](MEMORY.md) — c\n")
    (repo.path / "memory/link.md").symlink_to(tmp_path / "diary.md")
    assert [each.body for each in imported(repo, "memory")] == ["a", "b", "c"]


@pytest.mark.parametrize(
    "stamp", ["2026-02-13", "2026/2/13", "13.02.2026", "02/13/2026", "Feb 13, 2026", "13 FEBRUARY 2026"]
)
def test_an_entry_keeps_its_date_however_it_is_spelled(repo, stamp):
    repo.write("progress.md", f"- [{stamp}] - Shipped invoices\n")
    repo.write("NOTES.md", f"## {stamp}\n- Met Sam\n")
    assert [each.created for each in imported(repo, "progress.md", "NOTES.md")] == ["2026-02-13"] * 2


def test_an_ambiguous_date_is_settled_by_its_neighbours_or_reported(repo):
    repo.write("progress.md", "- [05/02/2026] - One\n- [13/02/2026] - Two\n")
    assert imported(repo, "progress.md")[0].created == "2026-02-05"
    repo.write("progress.md", "- [05/02/2026] - Three\n")
    assert "progress.md:1: '05/02/2026' could be" in repo.lore("import", "progress.md").stderr


def test_the_same_words_on_two_days_are_two_notes(repo):
    for day in ("2026-03-02", "2026-03-03"):
        repo.write(f"memory/{day}.md", "- Restarted the queue\n")
    assert [each.created for each in imported(repo, "memory")] == ["2026-03-02", "2026-03-03"]


def test_an_edited_record_is_not_imported_again(repo):
    repo.write("NOTES.md", "- Sam owns billing\n")
    repo.lore("edit", imported(repo, "NOTES.md")[0].id, "--text", "Ana owns billing")
    assert imported(repo, "NOTES.md") == []


def test_a_secret_is_masked_and_no_home_folder_is_committed(repo, home):
    key = "AKIA" + "Q7" * 8
    path = write(home / "NOTES.md", f"- Fine\n- The key is {key}, in {home}/keys\n")
    done = repo.lore("import", path)
    assert "NOTES.md:2: this entry holds an AWS access key" in done.stderr
    saved = "".join(file.read_text("utf-8") for file in repo.path.glob(".lore/notes/*.md"))
    assert "The key is [secret], in ~/keys" in saved
    assert key not in saved + done.stdout
    assert str(home) not in saved


def test_an_oversized_entry_is_split_and_loses_no_word(repo):
    words = [f"w{n}" for n in range(50_000)]
    repo.write("NOTES.md", "## Dump\n\n" + " ".join(words))
    parts = imported(repo, "NOTES.md")
    assert parts[0].title == f"Dump (part 1 of {len(parts)})"
    assert [word for part in parts for word in part.body.split()] == words


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("people.csv", "name,age\nAna,3\n", "no known format"),
        ("settings.json", '{"theme": "dark"}', "no known format"),
        ("logo.png", b"\x89PNG\r\n\x1a\n\xff\xfe\xfd", "not UTF-8"),
    ],
)
def test_another_format_is_refused_by_name_and_nothing_is_imported(repo, name, content, said):
    repo.write(name, content)
    repo.write("NOTES.md", "- Fine\n")
    repo.commit()
    refusal = repo.lore("import", "NOTES.md", name, code=1).stderr
    assert name in refusal
    assert said in refusal
    assert "teamlore reads MEMORY.md" in refusal
    assert repo.status() == ""


def test_a_broken_line_of_a_graph_is_named(repo):
    repo.write("memory.jsonl", GRAPH + '\n{"type": "relation", "from": "A"}\n')
    assert "memory.jsonl:3: a relation needs" in repo.lore("import", "memory.jsonl", code=1).stderr


def test_a_folder_gives_its_memory_and_names_what_it_leaves_out(repo):
    repo.write("agent-memory-tools/README.md", "# Tools\n\nA library.\n")
    repo.write("AGENTS.md", "- Run the tests\n")
    repo.write("docs/NOTES.md", "- Sam owns billing\n")
    done = repo.lore("import", ".", "--json")
    assert [each["title"] for each in json.loads(done.stdout)] == ["Sam owns billing"]
    assert "README.md" in done.stderr
    assert "is read where it is" in repo.lore("import", "AGENTS.md").stderr


def test_a_folder_names_the_decision_log_that_is_read_in_place(repo):
    repo.write("memory-bank/activeContext.md", "- Sam owns billing\n")
    assert "where it is" not in repo.lore("import", "memory-bank/", "--dry-run").stderr
    repo.write("memory-bank/decisionLog.md", "# Decision Log\n\n[2026-02-03 10:00:00] - Use Postgres\n")
    assert "decisionLog.md is read where it is" in repo.lore("import", "memory-bank/").stderr


def test_a_decision_log_from_elsewhere_arrives_as_proposals(repo, tmp_path):
    log = "# Decision Log\n\n[2026-02-03 10:00:00] - Use Postgres\n\n## Rationale\n\nFinance needs joins.\n"
    (record,) = imported(repo, write(tmp_path / "bank/decisionLog.md", log))
    assert (record.title, record.status, record.extra["origin"]) == ("Use Postgres", "proposed", "decisionLog.md:3")
    assert "Finance needs joins" in record.body
