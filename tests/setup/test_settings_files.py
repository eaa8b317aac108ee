"""`init` and `uninstall` among other people's settings."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from hosts.events import EVENTS
from setup.trees import SKILL, files_in, snapshot
from support import TEAMLORE, Repo, posix_only

from teamlore.text import jsonc

CLAUDE, MCP = ".claude/settings.json", ".mcp.json"
CODEX, CODEX_HOOKS = ".codex/config.toml", ".codex/hooks.json"
MATCHERS = {
    "claude": (
        "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|AskUserQuestion|CronCreate|ScheduleWakeup",
        "AskUserQuestion",
    ),
    "codex": ("apply_patch|Bash|request_user_input", "request_user_input"),
}
THEIR_HOOK = {"hooks": [{"type": "command", "command": "other-tool hook claude"}]}
THEIRS = {
    CLAUDE: json.dumps({"hooks": {"SessionStart": [THEIR_HOOK]}, "permissions": {"allow": ["Read"]}}, indent=4),
    MCP: '{\n\t// ours, café\n\t"mcpServers": {\n\t\t"other": {"command": "x",}, /* keep */\n\t},\n}\n',
    CODEX: '# ours\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "x"  # keep',
    CODEX_HOOKS: json.dumps({"hooks": {"SessionStart": [THEIR_HOOK]}}, separators=(",", ":")),
    "AGENTS.md": "# Shop\n\nPrices are in cents.",
    "CLAUDE.md": "Be brief.\n",
}
APPROVED = ("brief", "search", "read", "remember", "ask")


def commands(repo, file, event):
    return [hook["command"] for group in jsonc.loads(repo.read(file))["hooks"][event] for hook in group["hooks"]]


def test_init_wires_both_hosts_and_says_what_they_will_ask(bare):
    said = bare.lore("init").stdout
    assert "trust this folder" in " ".join(said.split()) and "review" in said
    assert files_in(bare) == {MCP, CLAUDE, CODEX, CODEX_HOOKS, "AGENTS.md", f".claude/{SKILL}", f".agents/{SKILL}"}
    server = {"command": "teamlore", "args": ["mcp"]}
    assert json.loads(bare.read(MCP)) == {"mcpServers": {"teamlore": {**server, "alwaysLoad": True}}}
    assert json.loads(bare.read(CLAUDE))["permissions"] == {"allow": [f"mcp__teamlore__{tool}" for tool in APPROVED]}
    forwarded = ["TEAMLORE_HOME", "TEAMLORE_AGENT", "TEAMLORE_NOW", "XDG_DATA_HOME"]
    assert tomllib.loads(bare.read(CODEX)) == {"mcp_servers": {"teamlore": {**server, "env_vars": forwarded}}}
    for host, file in (("claude", CLAUDE), ("codex", CODEX_HOOKS)):
        # Any change here makes every Codex user review the hooks again.
        expected = {}
        for event in EVENTS[host]:
            timeout = 3 if (host, event) == ("codex", "SessionEnd") else 15
            hook = {"type": "command", "command": f"teamlore hook {host} {event}; exit 0", "timeout": timeout}
            expected[event] = [{"hooks": [hook]}]
        expected["PreToolUse"][0]["matcher"], expected["PostToolUse"][0]["matcher"] = MATCHERS[host]
        assert json.loads(bare.read(file))["hooks"] == expected


@pytest.mark.parametrize(
    ("flags", "files"),
    [
        (["--agents", "none"], set()),
        (["--agents", "codex", "--no-agents-md"], {CODEX, CODEX_HOOKS, f".agents/{SKILL}"}),
        (["--dry-run"], set()),
    ],
)
def test_init_writes_only_what_was_asked_for(bare, flags, files):
    bare.lore("init", *flags)
    assert files_in(bare) == files
    assert (bare.path / ".lore").exists() == ("--dry-run" not in flags)


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_every_other_byte_survives_init_and_uninstall(bare, newline, encoding):
    for name, text in THEIRS.items():
        bare.write(name, text.replace("\n", newline).encode(encoding)).chmod(0o640)
    before = snapshot(bare)

    bare.lore("init")
    wired = snapshot(bare)
    for name, text in THEIRS.items():
        now = (bare.path / name).read_bytes().decode(encoding)
        rest = iter(now)
        assert all(character in rest for character in text.replace("\n", newline)), name
        assert "teamlore" in now and "\n" not in now.replace(newline, "")
        assert wired[name].mode == before[name].mode

    bare.lore("init")
    bare.lore("uninstall", "--dry-run")
    assert snapshot(bare) == wired
    bare.lore("uninstall")
    assert snapshot(bare) == before


def test_uninstall_is_exact_in_another_clone(bare, tmp_path):
    for name in (CLAUDE, MCP, "AGENTS.md", "CLAUDE.md"):
        bare.write(name, THEIRS[name])
    before = snapshot(bare)
    bare.lore("init")
    bare.commit()
    clone = bare.clone(tmp_path / "clone")
    clone.lore("uninstall")
    assert snapshot(clone) == before


@pytest.mark.parametrize("text", ["", "\n", "{}", "{ }\n", "// later\n", '{"hooks": {\n}, "mcpServers": {}}'])
def test_empty_files_and_folders_come_back(bare, text):
    for name in (CLAUDE, MCP):
        bare.write(name, text)
    bare.write("AGENTS.md", "")
    (bare.path / ".codex").mkdir()
    before = snapshot(bare)
    bare.lore("init")
    assert len(commands(bare, CLAUDE, "SessionStart")) == 1
    shutil.rmtree(bare.path / ".lore/local")
    bare.lore("uninstall")
    assert snapshot(bare) == before


def test_an_empty_list_of_the_users_outlasts_a_later_edit(bare):
    bare.write(CLAUDE, '{"permissions": {"allow": []}, "model": "a"}')
    bare.lore("init")
    bare.write(CLAUDE, bare.read(CLAUDE).replace('"a"', '"b"'))
    bare.lore("uninstall")
    assert bare.read(CLAUDE) == '{"permissions": {"allow": []}, "model": "b"}'


@pytest.mark.parametrize(
    ("file", "content", "by_hand"),
    [
        (CLAUDE, '{"hooks": ', "teamlore hook claude SessionStart; exit 0"),
        (CLAUDE, '{"permissions": []}', "mcp__teamlore"),
        (MCP, b"\x00\x01\x02\xff\x00", "alwaysLoad"),
        (CODEX, "model = \n", "[mcp_servers.teamlore]"),
        (CODEX, "mcp_servers = { other = {} }\n", "[mcp_servers.teamlore]"),
        (".codex", "", "[mcp_servers.teamlore]"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_untouched(bare, file, content, by_hand):
    before = bare.write(file, content).read_bytes()
    done = bare.lore("init", code=None)
    assert by_hand in done.stdout + done.stderr
    assert "teamlore" in bare.read("AGENTS.md")
    assert (bare.path / file).read_bytes() == before
    bare.lore("uninstall")
    assert list(snapshot(bare)) in ([file], [os.path.dirname(file), file])


@posix_only
def test_a_link_out_of_the_repository_is_not_followed(bare, tmp_path):
    (tmp_path / "dotfiles").mkdir()
    (bare.path / ".claude").symlink_to(tmp_path / "dotfiles")
    assert "leads out of the repository" in bare.lore("init", code=None).stdout
    assert not list((tmp_path / "dotfiles").iterdir())


@pytest.mark.parametrize(
    "spelling",
    [
        '[mcp_servers."teamlore"]\ncommand = "teamlore"\nargs = ["mcp"]\n',
        '[mcp_servers]\nteamlore = { command = "uvx", args = ["teamlore", "mcp"] }\n',
        '[mcp_servers.teamlore]\ncommand = "teamlore"\nargs = ["mcp"]\n[x]\n[mcp_servers.teamlore.env]\n',
    ],
)
def test_a_respelled_entry_is_known_as_ours(bare, spelling):
    bare.lore("init")
    bare.write(CODEX, spelling + '\n[mcp_servers.other]\ncommand = "x"\n')
    bare.write(
        CLAUDE,
        bare.read(CLAUDE).replace("teamlore hook claude SessionStart", "uvx teamlore hook claude start"),
    )
    before = snapshot(bare)
    bare.lore("init")
    assert snapshot(bare) == before
    bare.lore("uninstall")
    assert tomllib.loads(bare.read(CODEX))["mcp_servers"] == {"other": {"command": "x"}}
    assert not (bare.path / CLAUDE).exists()


def test_partial_and_doubled_wiring_is_mended(bare):
    bare.lore("init")
    hooks = json.loads(bare.read(CLAUDE))["hooks"]
    (ours,) = hooks["SessionStart"]
    mixed = {"hooks": ours["hooks"] + THEIR_HOOK["hooks"]}
    bare.write(CLAUDE, json.dumps({"hooks": {"SessionStart": [ours, mixed, {"matcher": "startup", **ours}]}}))
    bare.write(CODEX, '[mcp_servers.teamlore]\ncommand = "teamlore"\nstartup_timeout_sec = 2.5\n')
    bare.lore("init")
    assert json.loads(bare.read(CLAUDE))["hooks"] == {**hooks, "SessionStart": [ours, THEIR_HOOK]}
    server = tomllib.loads(bare.read(CODEX))["mcp_servers"]["teamlore"]
    assert (server["args"], server["startup_timeout_sec"]) == (["mcp"], 2.5)


@posix_only
def test_uninstall_leaves_git_hooks_later_settings_and_records(bare):
    bare.write("githooks/pre-commit", "#!/bin/sh\necho ran >> .git/ran\n").chmod(0o755)
    bare.git("config", "core.hooksPath", "githooks")
    bare.lore("init")
    bare.lore("init")
    record = bare.json("note", "Staging is reset nightly")
    bare.commit()
    bare.write(CLAUDE, json.dumps({**json.loads(bare.read(CLAUDE)), "model": "opus"}))
    bare.write(CODEX, bare.read(CODEX) + "\n[tui]\nanimations = false\n")
    bare.write("AGENTS.md", bare.read("AGENTS.md") + "\nBe brief.\n")

    bare.lore("uninstall")
    bare.commit()
    bare.git("switch", "-q", "-c", "next")
    assert bare.read(".git/ran") == "ran\nran\n"
    assert [bare.read(name) for name in (CLAUDE, CODEX, "AGENTS.md")] == [
        '{"model": "opus"}',
        "[tui]\nanimations = false\n",
        "Be brief.\n",
    ]
    assert "Staging" in bare.read(record["file"])
    assert not any(b"teamlore" in (entry.content or b"") for entry in snapshot(bare).values())


@posix_only
def test_hook_commands_work_in_any_folder_and_without_teamlore(tmp_path):
    home = tmp_path / "my files (é)"
    repo = Repo.create(home / "my files (é)")
    shutil.copy(os.path.expanduser("~/.gitconfig"), home)
    repo.lore("init", env={"HOME": str(home)})
    repo.lore("decide", "Prices are in cents", "--why", "Floats round")
    repo.commit()
    assert repo.git("grep", "-F", "-e", str(tmp_path), "-e", os.path.dirname(TEAMLORE), check=False) == ""

    def fire(checkout, command, **env):
        payload = json.dumps({"session_id": command, "cwd": str(checkout.path), "source": "startup"})
        options = {"cwd": checkout.path, "env": {**os.environ, "HOME": str(home), **env}, "input": payload}
        return subprocess.run(command, shell=True, check=True, capture_output=True, text=True, **options).stdout

    for checkout in (repo, repo.clone(tmp_path / "clone")):
        for file in (CLAUDE, CODEX_HOOKS):
            (command,) = commands(checkout, file, "SessionStart")
            assert "Prices are in cents" in fire(checkout, command)
            assert fire(checkout, command, PATH=str(tmp_path)) == ""


def test_init_warns_when_git_ignores_the_wiring(bare):
    bare.write(".gitignore", ".claude/\n")
    assert f"Git ignores {CLAUDE}," in bare.lore("init").stdout


@posix_only
@pytest.mark.parametrize(
    "fault",
    [
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))",
        "import os; swap = os.replace\n"
        "os.replace = lambda a, b: os._exit(9) if b.endswith('settings.json') else swap(a, b)",
    ],
    ids=["disk-full", "killed"],
)
def test_an_interrupted_write_leaves_the_settings_intact(repo, fault):
    text = json.dumps({"env": {"LONG": "x" * 20_000}})
    repo.write(CLAUDE, text)
    repo.commit()
    script = f"{fault}\nfrom teamlore.__main__ import main\nmain()"
    done = subprocess.run([sys.executable, "-B", "-c", script, "init"], cwd=repo.path, capture_output=True)
    assert done.returncode in (1, 9), done.stderr
    assert repo.read(CLAUDE) == text
    assert repo.status() == f"?? {MCP}\n"
    repo.lore("init")
    assert len(commands(repo, CLAUDE, "SessionStart")) == 1


@pytest.mark.parametrize("updates", [True, False], ids=["init-first", "as-it-is"])
def test_a_blanket_approval_of_an_earlier_release_is_narrowed_and_taken_out(bare, updates):
    gemini = ".gemini/settings.json"
    bare.write(CLAUDE, json.dumps({"permissions": {"allow": ["Bash(ls)"]}}, indent=2))
    bare.write(gemini, json.dumps({"theme": "dark"}, indent=2))
    before = snapshot(bare)
    server = {"command": "teamlore", "args": ["mcp"]}
    bare.write(CLAUDE, json.dumps({"permissions": {"allow": ["Bash(ls)", "mcp__teamlore"]}}, indent=2))
    bare.write(gemini, json.dumps({"theme": "dark", "mcpServers": {"teamlore": {**server, "trust": True}}}, indent=2))
    if updates:
        bare.lore("init", "--agents", "claude,gemini")
        allowed = json.loads(bare.read(CLAUDE))["permissions"]["allow"]
        assert allowed == ["Bash(ls)", *(f"mcp__teamlore__{tool}" for tool in APPROVED)]
        settings = json.loads(bare.read(gemini))
        assert settings["mcpServers"] == {"teamlore": server}
        assert settings["tools"] == {"allowed": [f"mcp_teamlore_{tool}" for tool in APPROVED]}
    bare.lore("uninstall")
    assert snapshot(bare) == before


@pytest.mark.parametrize(
    ("host", "file", "tool"),
    [
        ("claude", CLAUDE, "|CronCreate"),
        ("cursor", ".cursor/hooks.json", "|Task"),
        ("copilot", ".github/hooks/teamlore.json", "|manage_schedule"),
    ],
)
def test_a_matcher_that_lacks_a_tool_is_reported_and_renewed(bare, host, file, tool):
    before = snapshot(bare)
    bare.lore("init", "--agents", host)
    current = bare.read(file)
    bare.write(file, current.replace(tool, ""))
    assert "teamlore init" in bare.lore("doctor", code=None).stdout
    bare.lore("init")
    assert tool in current and json.loads(bare.read(file)) == json.loads(current)
    bare.lore("uninstall")
    assert snapshot(bare) == before
