"""The block in AGENTS.md, and the bridge from CLAUDE.md."""

import subprocess

import pytest
from setup.trees import SKILL, snapshot
from support import Repo, node_tool, posix_only

from teamlore import hosts

RULES = "# Shop\n\nPrices are in cents.\n"
BLOCK = "Only a person accepts"


def round_trip(repo, *flags):
    """Run `init` twice and `uninstall`. Returns the Markdown files as they were in between."""
    before = snapshot(repo)
    repo.lore("init", *flags)
    wired = snapshot(repo)
    repo.lore("init", *flags)
    assert snapshot(repo) == wired
    repo.lore("uninstall")
    assert snapshot(repo) == before
    return {name: entry.content.decode() for name, entry in wired.items() if name.endswith(".md") and SKILL not in name}


def test_the_block_is_short_and_no_claude_md_is_made(bare):
    ((name, text),) = round_trip(bare).items()
    assert name == "AGENTS.md" and len(text.splitlines()) <= 8
    assert all(
        words in text for words in ("teamlore search", "`remember`", "`ask`", "handoff", BLOCK, ".lore/README.md")
    )


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("CLAUDE.md", "Be brief.\n"),
        ("CLAUDE.md", "See [AGENTS.md](AGENTS.md).\n"),
        ("CLAUDE.md", "Write `@AGENTS.md`:\n\n```\n@AGENTS.md\n```\n"),
        (".claude/CLAUDE.md", "Be brief.\n"),
        ("CLAUDE.local.md", "Be brief.\n"),
    ],
)
def test_a_file_that_hides_agents_md_gets_our_lines_and_no_import(bare, file, text):
    bare.write(file, text)
    wired = round_trip(bare)
    assert set(wired) == {"AGENTS.md", file}
    assert wired[file].count(BLOCK) == 1 and wired[file].count("@") == text.count("@")


def marked(line):
    return f"<!-- teamlore:begin (written by `teamlore init`) -->\n\n{line}\n\n<!-- teamlore:end -->\n"


@pytest.mark.parametrize("flags", [(), ("--local",)])
@pytest.mark.parametrize("file", ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"])
def test_an_import_that_init_once_added_is_taken_out(bare, file, flags):
    bare.write("AGENTS.md", RULES)
    old = marked("@" + "../" * file.count("/") + "AGENTS.md") + "\nBe brief.\n"
    bare.write(file, old)
    bare.lore("init", *flags)
    assert "@" not in bare.read(file) and bare.read(file).count(BLOCK) == 1
    bare.lore("uninstall")
    assert bare.read(file) == "Be brief.\n"

    bare.write(file, old)
    bare.lore("uninstall")
    assert bare.read(file) == "Be brief.\n"


def test_the_users_own_import_stays_and_makes_our_lines_needless(bare):
    bare.write("CLAUDE.md", marked("@AGENTS.md") + "\n@AGENTS.md\n")
    bare.lore("init")
    assert bare.read("CLAUDE.md") == "@AGENTS.md\n"


@pytest.mark.parametrize("command", ["init", "uninstall"])
def test_an_import_that_the_user_put_between_our_markers_stays(bare, command):
    bare.write("CLAUDE.md", "Be brief.\n")
    bare.lore("init")
    bare.write("CLAUDE.md", bare.read("CLAUDE.md").replace("<!-- teamlore:end", "@AGENTS.md\n<!-- teamlore:end"))
    bare.lore(command)
    assert bare.read("CLAUDE.md").split() == ["@AGENTS.md", "Be", "brief."]


def test_init_says_to_commit_only_what_git_does_not_ignore(bare):
    bare.write(".gitignore", ".claude/\n.codex/\n.agents/\n")
    bare.write("../CLAUDE.md", "Be brief.\n")
    done = bare.lore("init", "--agents", "claude,codex")
    assert "Commit these to share them: .lore/ .mcp.json AGENTS.md\n" in done.stdout + done.stderr


def test_init_says_to_commit_nothing_when_git_ignores_it_all(bare):
    bare.write(".gitignore", "*\n")
    done = bare.lore("init")
    assert "Commit" not in done.stdout + done.stderr


@pytest.mark.parametrize("stub", ["@AGENTS.md\n", "Read @./AGENTS.md first.", "@docs/all.md\n"])
def test_a_stub_needs_nothing(bare, stub):
    bare.write("docs/all.md", "@../AGENTS.md\n@../CLAUDE.md\n")
    bare.write("CLAUDE.md", stub)
    assert round_trip(bare)["CLAUDE.md"] == stub


@pytest.mark.parametrize("agents", [RULES, "@CLAUDE.md\n"], ids=["copy", "would-loop"])
def test_a_claude_md_that_agents_md_copies_or_imports_gets_the_block(bare, agents):
    bare.write("AGENTS.md", agents)
    bare.write("CLAUDE.md", RULES)
    claude = round_trip(bare)["CLAUDE.md"]
    assert claude.count(BLOCK) == 1 and "@AGENTS.md" not in claude


@posix_only
@pytest.mark.parametrize(("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_link_stays_a_link_and_nothing_imports_itself(bare, link, target):
    bare.write(target, RULES)
    (bare.path / link).symlink_to(target)
    wired = round_trip(bare)
    assert wired[link] == target
    assert wired[target].count(BLOCK) == 1 and "@" not in wired[target]


@posix_only
def test_a_link_checked_out_as_text_is_not_edited(bare, tmp_path):
    bare.write("AGENTS.md", RULES)
    (bare.path / "CLAUDE.md").symlink_to("AGENTS.md")
    bare.commit()
    bare.git("clone", "-q", "-c", "core.symlinks=false", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert "checked out as a plain file" in clone.lore("init", code=None).stdout
    assert clone.read("CLAUDE.md") == "AGENTS.md"


def test_a_claude_md_above_the_repository_is_bridged_for_this_machine_only(bare):
    bare.write("../CLAUDE.md", "Be brief.\n")
    assert set(round_trip(bare)) == {"AGENTS.md", "CLAUDE.local.md"}
    bare.lore("init")
    assert "CLAUDE" not in bare.status()


def test_the_user_level_claude_md_needs_no_bridge(home):
    repo = Repo.create(home / "shop")
    repo.write("../.claude/CLAUDE.md", "Be brief.\n")
    assert set(round_trip(repo)) == {"AGENTS.md"}


@pytest.mark.parametrize(
    ("files", "bridged"),
    [
        ({}, True),
        ({"GEMINI.md": "Be brief.\n"}, True),
        ({"GEMINI.md": "@AGENTS.md\n"}, False),
        ({".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'}, False),
        ({".gemini/settings.json": '{"context": {"fileName": ["NOTES.md"]}}'}, True),
    ],
)
def test_gemini_md_gets_our_lines_unless_gemini_reads_agents_md(bare, files, bridged):
    for name, text in files.items():
        bare.write(name, text)
    assert (BLOCK in round_trip(bare, "--agents", "gemini").get("GEMINI.md", "")) == bridged


def test_a_lower_case_agents_md_gets_no_twin(bare):
    bare.write("agents.md", RULES)
    assert set(round_trip(bare)) == {"agents.md"}
    assert "git mv agents.md AGENTS.md" in " ".join(bare.lore("init").stdout.split())


@pytest.mark.parametrize("command", ["init", "uninstall"])
def test_a_missing_end_marker_costs_no_text(bare, command):
    bare.write("AGENTS.md", RULES)
    bare.lore("init")
    whole = bare.read("AGENTS.md")
    bare.write("AGENTS.md", whole.replace("\n<!-- teamlore:end -->\n", ""))
    bare.lore(command)
    assert bare.read("AGENTS.md") == (whole if command == "init" else RULES)


def test_prettier_finds_nothing_to_change(bare):
    bare.write("AGENTS.md", RULES)
    bare.write("CLAUDE.md", "Be brief.\n")
    bare.lore("init", "--agents", ",".join(hosts.NAMES))
    files = [name for name in snapshot(bare) if name.endswith((".md", ".json", ".js"))]
    done = subprocess.run([node_tool("prettier"), "--check", *files], cwd=bare.path, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_an_import_that_carries_promoted_notes_stays_until_uninstall(bare):
    bare.write("AGENTS.md", "- Stripe sends each webhook twice. (More: `teamlore show k3f9x2m7qa`)\n")
    bare.write("CLAUDE.md", old := marked("@AGENTS.md") + "\nBe brief.\n")
    bare.lore("init")
    assert bare.read("CLAUDE.md") == old
    bare.lore("uninstall")
    assert bare.read("CLAUDE.md") == "Be brief.\n"
