"""What a released teamlore wrote still opens, whole. The fixtures are never written again."""

import json
import shutil
import zipfile
from pathlib import Path

from support import PROJECT

from teamlore import Lore

FIXTURES = PROJECT / "tests" / "fixtures"


def opened(repo, fixture):
    shutil.copytree(fixture / "lore", repo.path / ".lore")
    expected = [json.loads(line) for line in (fixture / "export.jsonl").read_text("utf-8").splitlines()]
    lore = Lore.open(repo.path)
    found = lore.export()
    assert [{key: now[key] for key in then} for now, then in zip(found, expected, strict=True)] == expected
    assert not any(record.edited for record in found)
    return lore


def test_a_store_written_in_format_1_opens_whole(bare):
    lore = opened(bare, fixture := FIXTURES / "format-1")
    bare.write("docs/adr/0001-jobs.md", (fixture / "adr.txt").read_bytes())
    assert [(hit.title, hit.muted) for hit in lore.search("sidekiq")] == [("Queue jobs in Postgres", True)]
    lore.note("This makes the private folder", private=True)
    shutil.copytree(fixture / "private", lore.doctor().private, dirs_exist_ok=True)
    assert lore.search("vpn")[0].title == "My laptop needs the VPN"
    assert [(hit.turn, hit.text) for hit in lore.search("frankfurt")] == [(2, "Frankfurt.\n\n## Not a turn")]
    assert lore.doctor().problems == []


def test_format_1_tasks_plans_digests_and_archives_open_whole(bare):
    lore = opened(bare, fixture := FIXTURES / "format-1-tasks")
    assert [task.status for task in lore.tasks()] == ["todo", "blocked", "proposed"]
    assert lore.task_next().key == "US-002"
    assert lore.export_prd() == json.loads((fixture / "prd.json").read_bytes())
    lore.note("This makes the private folder", private=True)
    shutil.copytree(fixture / "private", lore.doctor().private, dirs_exist_ok=True)
    assert {hit.kind for hit in lore.search("staging login", all=True)} == {"note", "digest"}
    assert lore.doctor().problems == []


def test_a_format_1_backup_restores(repo, lore):
    lore.restore(FIXTURES / "format-1-tasks" / "backup.zip")
    assert lore.show("ymvbvwcr0c").outcome == "Exports take two seconds"
    assert lore.search("staging login")[0].source == "private"


def test_a_backup_by_the_last_release_restores_on_a_new_machine(bare):
    assert bare.json("restore", FIXTURES / "release-backup.zip")["skipped"] == []
    lore = Lore.open(bare.path)
    folders = {"lore": bare.path / ".lore", "private": Path(lore.doctor().private)}
    with zipfile.ZipFile(FIXTURES / "release-backup.zip") as backup:
        for top, _, name in (each.partition("/") for each in backup.namelist() if "/" in each):
            assert (folders[top] / name).read_bytes() == backup.read(f"{top}/{name}")
    rule = lore.show("frt7kck9j0")
    assert (rule.status, rule.edited, rule.forbid_commands) == ("accepted", False, ["npm"])
    assert [hit.text for hit in lore.search("frankfurt", kind="session")] == ["In Frankfurt."]
    assert lore.restore("7msjwvtpvb").origin == "archive"
    assert lore.restore("emg5v5h9bd").record.title == "The sandbox resets on Mondays"
    assert lore.doctor().problems == []
