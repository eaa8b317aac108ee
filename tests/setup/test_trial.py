"""`init --local`: a trial that git does not see."""

import json

from setup.trees import snapshot
from support import Repo

EXCLUDE, PERSONAL = ".git/info/exclude", ".claude/settings.local.json"


def test_a_trial_is_invisible_to_git_and_leaves_no_trace(bare):
    bare.write("CLAUDE.md", "Be brief.\n")
    bare.commit()
    bare.write(EXCLUDE, "# mine\n*.log")
    before = snapshot(bare)

    bare.lore("init", "--local")
    assert bare.status() == ""
    assert "teamlore hook claude" in bare.read(PERSONAL)
    assert "Only a person accepts" in bare.read("CLAUDE.local.md")
    tried = snapshot(bare), bare.read(EXCLUDE)
    bare.lore("init", "--local")
    assert (snapshot(bare), bare.read(EXCLUDE)) == tried

    bare.lore("uninstall")
    assert (snapshot(bare), bare.read(EXCLUDE), bare.status()) == (before, "# mine\n*.log", "")


def test_tracked_files_are_skipped_with_what_to_run_instead(bare):
    for name, text in {".mcp.json": "{}", ".codex/config.toml": "", "AGENTS.md": "Mine\n"}.items():
        bare.write(name, text)
    bare.commit()
    said = " ".join(bare.lore("init", "--local", code=None).stdout.split())
    assert bare.status() == ""
    assert "claude mcp add --scope local teamlore -- teamlore mcp" in said
    assert "codex mcp add teamlore -- teamlore mcp" in said


def test_plain_init_turns_a_trial_into_the_shared_set_up(bare, tmp_path):
    direct = Repo.create(tmp_path / "direct")
    for repo in (bare, direct):
        repo.write("CLAUDE.md", "Be brief.\n")
        repo.commit()
    bare.lore("init", "--local")
    for repo in (bare, direct):
        repo.lore("init")
    assert snapshot(bare) == snapshot(direct)
    assert (bare.status(), bare.read(EXCLUDE)) == (direct.status(), direct.read(EXCLUDE))


def test_what_stays_personal_stays_hidden(bare):
    bare.lore("init", "--local")
    bare.write(PERSONAL, json.dumps({**json.loads(bare.read(PERSONAL)), "model": "opus"}))
    bare.lore("init", "--agents", "claude")
    assert json.loads(bare.read(PERSONAL)) == {"model": "opus"}
    assert ".mcp.json" in bare.status()
    assert ".codex" not in bare.status() and PERSONAL not in bare.status()


def test_a_trial_adds_nothing_to_a_shared_set_up(bare):
    bare.lore("init")
    bare.commit()
    before = snapshot(bare)
    bare.lore("init", "--local")
    assert snapshot(bare) == before


def test_a_trial_in_a_worktree(bare, tmp_path):
    bare.git("worktree", "add", "-q", str(tmp_path / "tree"))
    tree, before = Repo(tmp_path / "tree"), bare.read(EXCLUDE)
    tree.lore("init", "--local")
    assert tree.status() == "" and (tree.path / PERSONAL).exists()
    tree.lore("uninstall")
    assert bare.read(EXCLUDE) == before
