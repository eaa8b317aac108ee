"""A teammate checks out one folder of a large repository."""

import pytest
from support import context

from teamlore import Lore

RULE = "Money is kept in whole cents"
ADR = "# Queue jobs in Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nWe queue jobs in Postgres.\n"


@pytest.fixture
def narrow(repo, lore, tmp_path):
    lore.decide(RULE, "Floats round")
    repo.write("docs/adr/0001-queue.md", ADR)
    repo.write(".claude/settings.json", '{"model": "ours"}\n')
    for folder in ("web", "api"):
        repo.write(f"{folder}/main.py", "")
    repo.commit()
    narrow = repo.clone(tmp_path / "narrow")
    narrow.git("sparse-checkout", "set", "--cone", "web")
    assert not (narrow.path / ".lore").exists()
    return narrow


def test_memory_joins_the_checkout_and_nothing_else_does(narrow):
    assert set(narrow.titles("list", cwd="web")) == {RULE, "Queue jobs in Postgres"}
    assert not narrow.status() and not (narrow.path / "api").exists()
    narrow.lore("note", "The tests need Redis")
    narrow.git("sparse-checkout", "set", "api")
    assert RULE in context(narrow.hook("SessionStart", source="startup"))


def test_init_keeps_the_teams_store_and_settings_and_a_dry_run_changes_nothing(narrow):
    assert "git sparse-checkout add .lore" in narrow.lore("init", "--dry-run", code=1).stderr
    assert not (narrow.path / ".lore").exists()
    Lore.init(narrow.path, agents=["claude"])
    assert RULE in narrow.titles("list") and '"ours"' in narrow.read(".claude/settings.json")
    assert ".lore" not in narrow.status()


def test_where_git_cannot_widen_the_checkout_the_advice_is_not_init(narrow):
    narrow.write(".git/info/sparse-checkout.lock", "")
    said = narrow.lore("list", code=1).stderr
    assert "git sparse-checkout add .lore" in said and "teamlore init" not in said


def test_doctor_and_uninstall_see_the_wiring_that_is_left_out(repo, narrow):
    repo.write(".gemini/settings.json", "{}")
    Lore.init(repo.path, agents=["claude", "codex"])
    repo.commit()
    narrow.git("pull", "-q")
    claude, codex, gemini, *_ = narrow.json("doctor", code=1)["hosts"]
    assert "sparse checkout leaves out .claude/settings.json." in claude["advice"][0]
    assert (codex["state"], gemini["state"]) == ("blocked", "off")

    narrow.lore("uninstall")
    narrow.commit()
    assert narrow.git("ls-files", ".codex", ".agents") == ""
    assert narrow.read(".claude/settings.json") == '{"model": "ours"}\n'
