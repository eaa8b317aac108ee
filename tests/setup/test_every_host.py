"""`init` and `uninstall` for all the hosts, and the files that are wholly ours."""

import json

import pytest
from setup.trees import SKILL, files_in, snapshot
from support import posix_only

from teamlore import hosts

ALL = ("--agents", ",".join(hosts.NAMES))
PLUGIN = ".opencode/plugins/teamlore.js"
THEIRS = {
    ".gemini/settings.json": '{\n  // Ours\n  "hooks": {"BeforeTool": [{"hooks": [{"command": "lint"}]}]}\n}\n',
    "GEMINI.md": "Be brief.",
    "opencode.json": '{"mcp": {"other": {"type": "local", "command": ["x"]}}}',
    ".opencode/plugins/other.js": "export {};\n",
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./notify.sh"}]}}\r\n',
    ".cursor/mcp.json": '{\n\t"mcpServers": {\n\t\t"other": {"command": "x"}\n\t}\n}',
    ".grok/config.toml": '[mcp_servers.other]\ncommand = "x"\n',
    ".github/workflows/ci.yml": "on: push\n",
    ".agents/skills/deploy/SKILL.md": "# Deploy\n",
}


@pytest.mark.parametrize(
    ("agents", "files"),
    [
        ("gemini", {".gemini/settings.json", "GEMINI.md", f".agents/{SKILL}"}),
        ("opencode", {"opencode.json", PLUGIN, f".agents/{SKILL}"}),
        ("cursor", {".cursor/mcp.json", ".cursor/hooks.json", f".agents/{SKILL}"}),
        ("grok", {".grok/config.toml", ".grok/hooks/teamlore.json", f".claude/{SKILL}"}),
        ("copilot", {".github/mcp.json", ".github/hooks/teamlore.json", f".agents/{SKILL}"}),
        ("opencode,claude", {"opencode.json", PLUGIN, ".mcp.json", ".claude/settings.json", f".claude/{SKILL}"}),
    ],
)
def test_a_host_gets_its_own_files_and_one_copy_of_the_skill(bare, agents, files):
    bare.lore("init", "--agents", agents)
    assert files_in(bare) == {"AGENTS.md", *files}
    bare.lore("uninstall")
    assert snapshot(bare) == {}


@pytest.mark.parametrize("theirs", ['{\n  // Ours\n  "model": "a/b",\n}\n', "{}"])
def test_opencode_is_wired_in_the_jsonc_file_that_the_project_has(bare, theirs):
    bare.write("opencode.jsonc", theirs)
    before = snapshot(bare)
    bare.lore("init", "--agents", "opencode")
    assert "opencode.json" not in files_in(bare)
    assert '"teamlore"' in bare.read("opencode.jsonc")
    assert [host["name"] for host in bare.json("doctor", code=None)["hosts"] if host["wired"]] == ["opencode"]
    bare.lore("uninstall")
    assert snapshot(bare) == before


def test_a_host_that_is_added_later_uses_the_skill_that_is_there(bare):
    bare.lore("init", "--agents", "claude")
    bare.lore("init", "--agents", "cursor")
    assert not (bare.path / ".agents").exists()


def test_a_host_is_wired_unasked_where_the_project_or_the_person_uses_it(bare, home):
    assert bare.json("init", "--dry-run")["agents"] == ["claude", "codex"]
    bare.write("GEMINI.md", "")
    bare.write(".github/copilot-instructions.md", "")
    (home / ".cursor").mkdir()
    assert bare.json("init", "--dry-run")["agents"] == ["claude", "codex", "gemini", "cursor", "copilot"]


@pytest.mark.parametrize("flags", [ALL, (*ALL, "--local")], ids=["shared", "trial"])
@pytest.mark.parametrize(
    "theirs",
    [
        THEIRS,
        {".cursor/hooks.json": '{"version": 1}', "opencode.json": '{"$schema": "https://opencode.ai/config.json"}'},
        {".cursor/hooks.json": '{"hooks": {}}', "opencode.json": "{}", "GEMINI.md": "", PLUGIN: ""},
    ],
    ids=["full", "nearly-empty", "empty"],
)
def test_every_byte_and_folder_comes_back(bare, theirs, flags):
    for name, text in theirs.items():
        bare.write(name, text)
    (bare.path / ".claude/skills").mkdir(parents=True)
    before, status = snapshot(bare), bare.status()
    bare.lore("uninstall")
    assert snapshot(bare) == before

    bare.lore("init", *flags)
    wired = snapshot(bare)
    assert ("--local" in flags) == (bare.status() == status)
    bare.lore("init", *flags)
    assert snapshot(bare) == wired
    bare.lore("uninstall")
    assert snapshot(bare) == before


def test_uninstall_is_exact_in_another_clone(bare, tmp_path):
    for name, text in THEIRS.items():
        bare.write(name, text)
    before = snapshot(bare)
    bare.lore("init", *ALL)
    bare.commit()
    clone = bare.clone(tmp_path / "clone")
    clone.lore("uninstall")
    assert snapshot(clone) == before


def test_a_doubled_hook_is_mended_and_a_later_one_keeps_the_version(bare):
    bare.lore("init", "--agents", "cursor")
    settings = json.loads(bare.read(".cursor/hooks.json"))
    (ours,) = settings["hooks"]["stop"]
    settings["hooks"]["stop"] += [{"command": "./notify.sh"}, {"command": "uvx teamlore hook cursor stop"}]
    bare.write(".cursor/hooks.json", json.dumps(settings))
    bare.lore("init", "--agents", "cursor")
    assert json.loads(bare.read(".cursor/hooks.json"))["hooks"]["stop"] == [ours, {"command": "./notify.sh"}]
    bare.lore("uninstall")
    assert json.loads(bare.read(".cursor/hooks.json")) == {
        "version": 1,
        "hooks": {"stop": [{"command": "./notify.sh"}]},
    }


@pytest.mark.parametrize("file", [PLUGIN, f".agents/{SKILL}"])
def test_a_file_is_ours_until_its_first_comment_is_deleted(bare, file):
    bare.lore("init", "--agents", "opencode")
    ours = bare.read(file)
    bare.write(file, ours + "An older release said this.\n")
    bare.lore("init", "--agents", "opencode")
    assert bare.read(file) == ours

    theirs = "".join(line for line in ours.splitlines(keepends=True) if "Delete this line" not in line)
    bare.write(file, theirs)
    bare.lore("init", "--agents", "opencode")
    bare.lore("uninstall")
    assert (files_in(bare), bare.read(file)) == ({file}, theirs)


def test_a_strangers_file_under_our_name_is_left_alone(bare):
    bare.write(PLUGIN, "export {};\n")
    assert "not ours" in bare.lore("init", "--agents", "opencode", code=None).stdout
    assert bare.read(PLUGIN) == "export {};\n"


@posix_only
def test_skill_folders_that_are_linked_get_one_copy(bare):
    bare.write(".agents/skills/deploy/SKILL.md", "# Deploy\n")
    (bare.path / ".claude").mkdir()
    (bare.path / ".claude/skills").symlink_to("../.agents/skills")
    before = snapshot(bare)
    bare.lore("init")
    assert "teamlore ask" in bare.read(f".agents/{SKILL}")
    bare.lore("uninstall")
    assert snapshot(bare) == before
