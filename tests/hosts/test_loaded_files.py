"""Which instruction files each host loads without our help."""

import os

import pytest

from teamlore import hosts

NESTED = (
    "api/AGENTS.md",
    "web/CLAUDE.md",
    "web/GEMINI.md",
    ".claude/rules/sql.md",
    ".cursor/rules/sql.mdc",
    ".github/instructions/sql.instructions.md",
)


def loaded(repo, name, folder=""):
    root = str(repo.path.resolve())
    return {file for file in NESTED if hosts.host(name).loads(file, root, os.path.join(root, folder))}


def at_start(repo, name, folder=""):
    root, home = str(repo.path.resolve()), os.path.expanduser("~")
    paths = hosts.host(name).startup_files(os.path.join(root, folder))
    assert all(map(os.path.isabs, paths))
    return [path.replace(root + os.sep, "").replace(home, "~").replace(os.sep, "/") for path in paths]


@pytest.fixture
def shop(bare):
    for file in ("AGENTS.md", *NESTED):
        bare.write(file, "---\npaths: db/**\n---\nRules\n")
    return bare


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("claude", {"api/AGENTS.md", "web/CLAUDE.md", ".claude/rules/sql.md"}),
        ("codex", set()),
        ("gemini", {"web/GEMINI.md"}),
        ("opencode", {"api/AGENTS.md", "web/CLAUDE.md"}),
        ("cursor", {"api/AGENTS.md", ".cursor/rules/sql.mdc"}),
        ("grok", set()),
        ("copilot", {"api/AGENTS.md", ".github/instructions/sql.instructions.md"}),
    ],
)
def test_nested_files(shop, name, files):
    assert loaded(shop, name) == files


def test_the_folder_that_a_host_starts_in_matters(shop):
    assert loaded(shop, "codex", "api") == {"api/AGENTS.md"}
    assert loaded(shop, "claude", "api") == {"api/AGENTS.md", ".claude/rules/sql.md"}


def test_a_claude_md_hides_every_agents_md_that_is_not_imported(shop):
    shop.write("CLAUDE.md", "@AGENTS.md\n")
    assert "api/AGENTS.md" not in loaded(shop, "claude")
    shop.write("api/CLAUDE.md", "@AGENTS.md\n")
    assert "api/AGENTS.md" in loaded(shop, "claude")


def test_gemini_reads_the_names_that_it_is_told_to(shop):
    shop.write(".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md"]}} // Ours')
    assert loaded(shop, "gemini") == {"api/AGENTS.md", "web/GEMINI.md"}


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("claude", ["~/.claude/CLAUDE.md", "CLAUDE.md", "docs/style.md", ".claude/rules/all.md"]),
        ("codex", ["~/.codex/AGENTS.md", "AGENTS.md"]),
        ("gemini", ["~/.gemini/GEMINI.md", "GEMINI.md", "AGENTS.md"]),
        ("opencode", ["~/.claude/CLAUDE.md", "AGENTS.md", "docs/style.md"]),
        ("cursor", ["AGENTS.md", "CLAUDE.md", ".cursor/rules/all.mdc"]),
        ("grok", ["AGENTS.md", "CLAUDE.md", ".grok/rules/all.md"]),
        ("copilot", ["AGENTS.md", "CLAUDE.md", "docs/style.md", "GEMINI.md"]),
    ],
)
def test_files_at_the_start(shop, home, name, files):
    for file in (".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"):
        shop.write(home / file, "Mine\n")
    for file in (".claude/rules/all.md", ".cursor/rules/all.mdc", ".grok/rules/all.md"):
        shop.write(file, "---\nalwaysApply: true\n---\nRules\n")
    shop.write("CLAUDE.md", "@docs/style.md @docs/gone.md\n")
    shop.write("docs/style.md", "@../CLAUDE.md\n")
    shop.write("GEMINI.md", "@AGENTS.md\n")
    shop.write("opencode.json", '{"instructions": ["docs/*.md"]}')
    assert at_start(shop, name) == files


def test_codex_reads_one_file_in_each_folder_down_to_its_own(shop):
    shop.write("api/AGENTS.override.md", "Instead\n")
    assert at_start(shop, "codex", "api") == ["AGENTS.md", "api/AGENTS.override.md"]
