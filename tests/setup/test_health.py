"""What `doctor` says about each host."""

import json

import pytest

from teamlore import hosts


def health(repo, name, **env):
    return next(host for host in repo.json("doctor", code=None, env=env)["hosts"] if host["name"] == name)


@pytest.mark.parametrize("name", hosts.NAMES)
def test_a_host_goes_from_off_to_waiting_to_working(repo, name):
    assert health(repo, name).items() >= {"state": "off", "wired": False}.items()
    repo.lore("init", "--agents", name)
    assert health(repo, name).items() >= {"state": "waiting", "wired": True}.items()
    repo.hook("SessionStart", name, source="startup")
    now = health(repo, name)
    assert (now["state"], len(now["last_runs"]), now["advice"]) == ("working", 1, [])


def test_init_tells_of_trust_prompts_until_a_host_has_run(bare):
    (notice,) = bare.json("init", "--agents", "copilot")["notices"]
    assert "`--allow-tool teamlore`" in notice
    assert bare.json("init", "--agents", "copilot")["notices"] == [notice]
    bare.hook("SessionStart", "copilot", source="startup")
    assert bare.json("init", "--agents", "copilot")["notices"] == []


def test_doctor_gives_each_piece_of_advice_once(bare, tmp_path):
    bare.lore("init", "--agents", ",".join(hosts.NAMES))
    (bare.path / ".claude/settings.json").unlink()
    said = " ".join(bare.lore("doctor", code=1, env={"PATH": str(tmp_path)}).stdout.split())
    assert said.count("teamlore init --agents claude") == said.count("is not on PATH") == 1
    assert "SessionStart" in said and "PreToolUse" in said


def test_partial_wiring_and_a_missing_command_are_named(bare, tmp_path):
    bare.lore("init")
    (bare.path / ".mcp.json").unlink()
    claude, codex = health(bare, "claude"), health(bare, "codex", PATH=str(tmp_path))
    assert (claude["state"], codex["state"]) == ("blocked", "blocked")
    assert ".mcp.json lacks the MCP server" in claude["advice"][0]
    assert "not on PATH" in codex["advice"][0]


@pytest.mark.parametrize(
    ("project", "settings", "advice"),
    [
        ({"enabledMcpjsonServers": ["teamlore"]}, {}, "not trusted"),
        ({"hasTrustDialogAccepted": True}, {}, "not approved"),
        ({"hasTrustDialogAccepted": True}, {"disabledMcpjsonServers": ["teamlore"]}, "declined"),
        (
            {"hasTrustDialogAccepted": True},
            {"enableAllProjectMcpServers": True, "disableAllHooks": True},
            "turned off",
        ),
    ],
)
def test_what_stops_claude_is_read_from_its_own_configuration(bare, tmp_path, project, settings, advice):
    bare.lore("init")
    bare.write("../config/.claude.json", json.dumps({"projects": {str(bare.path): project}}))
    bare.write("../config/settings.json", json.dumps(settings))
    claude = health(bare, "claude", CLAUDE_CONFIG_DIR=str(tmp_path / "config"))
    (said,) = claude["advice"]
    assert claude["state"] == "blocked" and advice in said


def test_a_server_added_for_one_person_completes_a_trial(bare, home):
    bare.write(".mcp.json", "{}")
    bare.commit()
    bare.lore("init", "--local", code=None)
    assert "claude mcp add" in health(bare, "claude")["advice"][0]
    project = {"hasTrustDialogAccepted": True, "mcpServers": {"teamlore": {"command": "teamlore"}}}
    (home / ".claude.json").write_text(json.dumps({"projects": {str(bare.path): project}}))
    assert health(bare, "claude")["state"] == "waiting"


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ("", "not trusted"),
        ("projects = 3\n[hooks]\nstate = []\n", "not reviewed"),
        ("not toml", "not trusted"),
        ("[features]\nhooks = false\n", "Hooks are turned off"),
        ("[mcp_servers.teamlore]\nenabled = false\n", "server is turned off"),
    ],
)
def test_what_stops_codex_is_read_from_its_own_configuration(bare, tmp_path, config, advice):
    bare.lore("init")
    bare.write("../config/config.toml", config)
    codex = health(bare, "codex", CODEX_HOME=str(tmp_path / "config"))
    assert codex["state"] == "blocked" and advice in " ".join(codex["advice"])


@pytest.mark.parametrize(
    ("name", "file", "text", "advice"),
    [
        ("gemini", ".gemini/trustedFolders.json", "{}", "not trusted"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}', "Hooks are turned off"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["teamlore hook gemini x"]}}', "disabled"),
        ("gemini", ".gemini/settings.json", '{"mcp": {"allowed": ["other"]}}', "kept out"),
        ("opencode", ".config/opencode/opencode.json", '{"mcp": {"teamlore": {"enabled": false}}}', "turned off"),
        ("grok", ".grok/config.toml", "", "/hooks-trust"),
        ("copilot", ".copilot/settings.json", '{"disableAllHooks": true}', "turned off"),
    ],
)
def test_what_stops_the_other_hosts_is_read_from_their_own_configuration(bare, home, name, file, text, advice):
    bare.lore("init", "--agents", name)
    (home / file).parent.mkdir(parents=True)
    (home / file).write_text(text)
    now = health(bare, name)
    assert now["state"] == "blocked" and advice in " ".join(now["advice"])


def test_geminis_trust_in_the_nearest_folder_decides(bare, home):
    bare.lore("init", "--agents", "gemini")
    (home / ".gemini").mkdir()
    rules = {str(bare.path.parent / "other"): "TRUST_PARENT"}
    for more, state in (({}, "waiting"), ({str(bare.path): "DO_NOT_TRUST"}, "blocked")):
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({**rules, **more}))
        assert health(bare, "gemini")["state"] == state


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "advice"),
    [
        ("cursor", ".cursor/hooks.json", '"version": 1,', "", 'lacks "version"'),
        ("cursor", ".cursor/hooks.json", '"timeout"', '"failClosed": true, "timeout"', "failClosed"),
        ("grok", ".grok/hooks/teamlore.json", '"hooks"', '/* Ours */ "hooks"', "not plain JSON"),
        ("copilot", ".github/hooks/teamlore.json", '"hooks"', '/* Ours */ "hooks"', "not plain JSON"),
    ],
)
def test_a_hooks_file_that_the_host_would_misread_is_named(bare, name, file, old, new, advice):
    bare.lore("init", "--agents", name)
    bare.write(file, bare.read(file).replace(old, new, 1))
    (said,) = health(bare, name)["advice"]
    assert advice in said


def test_a_missing_plugin_is_named(bare):
    bare.lore("init", "--agents", "opencode")
    (bare.path / ".opencode/plugins/teamlore.js").unlink()
    assert "teamlore.js is missing" in health(bare, "opencode")["advice"][0]
