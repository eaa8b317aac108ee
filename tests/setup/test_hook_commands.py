"""Hooks of an earlier release, what `doctor` launches, and approvals that are safe to write."""

import json
import os

from support import posix_only

CURSOR, CODEX = ".cursor/hooks.json", ".codex/hooks.json"


def health(repo, name, **env):
    return next(host for host in repo.json("doctor", code=None, env=env)["hosts"] if host["name"] == name)


def test_an_old_hook_keeps_the_way_in_which_the_user_starts_teamlore(bare):
    bare.lore("init", "--agents", "codex")
    tuned = bare.read(CODEX).replace("teamlore hook codex Stop", "uvx teamlore hook codex Stop")
    bare.write(CODEX, tuned.replace("; exit 0", " || exit 0"))
    bare.lore("init", "--agents", "codex")
    assert bare.read(CODEX) == tuned


def test_doctor_launches_our_own_command_and_no_other_and_leaves_no_trace(bare):
    bare.lore("init", "--agents", "cursor")
    bare.write(CURSOR, bare.read(CURSOR).replace("teamlore hook cursor stop", "mkdir ran; teamlore hook cursor stop"))
    cursor = health(bare, "cursor")
    assert (cursor["state"], cursor["last_runs"], len(cursor["launched"])) == ("waiting", {}, 6)
    assert "stop" not in cursor["launched"] and not (bare.path / "ran").exists()


@posix_only
def test_doctor_finds_that_the_teamlore_on_the_path_is_broken(bare, tmp_path):
    bare.lore("init", "--agents", "claude")
    bare.write("../bin/teamlore", "#!/bin/sh\necho 'No module named teamlore' >&2\n").chmod(0o755)
    claude = health(bare, "claude", PATH=f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    (advice,) = claude["advice"]
    assert claude["state"] == "blocked" and "No module named teamlore" in advice


def test_cursor_is_given_approvals_only_in_a_list_that_the_project_has(bare, tmp_path):
    theirs = '{"permissions": {"allow": [], "deny": ["Shell(rm)"]}}'
    bare.write(".cursor/cli.json", theirs)
    bare.lore("init", "--agents", "cursor")
    allowed = json.loads(bare.read(".cursor/cli.json"))["permissions"]["allow"]
    assert allowed == [f"Mcp(teamlore:{tool})" for tool in ("brief", "search", "read", "remember", "ask")]
    bare.commit()
    clone = bare.clone(tmp_path / "clone")
    clone.lore("uninstall")
    assert json.loads(clone.read(".cursor/cli.json")) == json.loads(theirs)
