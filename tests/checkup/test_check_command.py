"""`teamlore check`, as a newcomer and a CI job run it."""

import re

import yaml
from support import PROJECT, Repo

ONLY = ("check", "--select", "stale-reference")
BROKEN = "See [the plan](docs/plan.md).\n"


def delete_the_plan(repo):
    repo.write("docs/plan.md", "A plan.")
    repo.commit()
    (repo.path / "docs/plan.md").unlink()


def everything_in(*folders):
    return {path: path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*") if path.is_file()}


def test_it_needs_no_store_and_writes_nothing(bare, home):
    bare.write("AGENTS.md", BROKEN)
    bare.write("src/app.py", "")
    delete_the_plan(bare)
    before = everything_in(bare.path, home)
    out = bare.lore("check", code=1, cwd="src").stdout
    assert "AGENTS.md:1: error[stale-reference] The link to `docs/plan.md` is broken" in out
    assert "| See [the plan](docs/plan.md)." in out and "fix: " in out
    assert out.endswith("Tokens loaded at the start: Codex about 8.\nFound 1 error in 1 file.\n")
    assert everything_in(bare.path, home) == before
    assert not (bare.path / ".lore").exists()


def test_without_a_store_it_reads_the_same_files_as_with_one(bare, home):
    bare.write(".gitignore", ".claude/\n")
    bare.write(".claude/rules/api.md", f"# API\n\nKeep handlers thin. {BROKEN}")
    bare.write("docs/adr/0001-queues.md", f"# 1. Use queues\n\n## Status\n\nAccepted\n\n## Decision\n\n{BROKEN}")
    bare.commit()
    before = everything_in(bare.path, home)
    without = bare.json(*ONLY)
    assert everything_in(bare.path, home) == before
    assert [each["file"] for each in without] == [".claude/rules/api.md", "docs/adr/0001-queues.md"]
    bare.lore("init", "--agents", "none")
    assert bare.json(*ONLY) == without


def test_a_hosts_memory_is_read_only_when_asked_for(bare, home):
    bare.write("src/app.py", "")
    memory = Repo(home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(bare.path.resolve())) / "memory")
    memory.write("MEMORY.md", "- [Retries](retries.md)\n- [Queues](queues.md)\n")
    memory.write("retries.md", "They are set in `src/retry.py`, and used in `src/app.py`.\n")
    assert bare.json(*ONLY) == []
    found = bare.json(*ONLY, "--host-memory")
    assert [each["message"].split("`")[1] for each in found] == ["queues.md", "src/retry.py"]


def test_it_works_outside_git(tmp_path):
    folder = Repo(tmp_path)
    folder.write("AGENTS.md", f"{BROKEN}See [the guide](docs/guide.md).")
    folder.write("docs/guide.md", "")
    assert [each["line"] for each in folder.json(*ONLY)] == [1]


def test_a_sound_repository_passes(repo):
    assert repo.lore("check").stdout == "All checks passed.\n"
    assert repo.json("check") == []


def test_a_warning_fails_only_when_strict(bare):
    bare.write("app.py", "")
    bare.write("AGENTS.md", "- `billing.py` - invoices\n")
    assert "Found 1 warning" in bare.lore(*ONLY).stdout
    bare.lore(*ONLY, "--strict", code=1)


def test_wrong_usage_names_the_cause(bare):
    assert "stale-reference" in bare.lore("check", "--select", "stale", code=2).stderr
    assert "no folder" in bare.lore("-C", "nowhere", "check", code=1).stderr


def test_a_comment_silences_its_line_the_next_or_the_file(bare):
    bare.write("Makefile", "test:\n")
    lines = [
        "[a](a.md) <!-- teamlore:ignore secret, stale-reference -->",
        "[b](b.md)",
        "<!-- teamlore:ignore stale-reference -->",
        "[c](c.md)",
        "[d](d.md) <!-- teamlore:ignore secret -->",
        "[e](e.md) `<!-- teamlore:ignore-file stale-reference -->`",
        "<!-- teamlore:ignore stale-reference -->",
        "```sh\nmake test\nmake gone\n```",
    ]
    bare.write("AGENTS.md", "\n".join(lines))
    bare.write("web/AGENTS.md", f"{BROKEN}\n<!-- teamlore:ignore-file stale-reference -->")
    assert [(each["file"], each["line"]) for each in bare.json(*ONLY)] == [("AGENTS.md", n) for n in (2, 5, 6)]


def test_the_settings_silence_a_code_or_leave_files_out(repo):
    for folder in ("api", "docs", "ops", "web"):
        repo.write(f"{folder}/AGENTS.md", BROKEN)
    settings = '[check]\nignore = ["stale-reference:api/**"]\nexclude = ["docs/"]\n[existing]\nexclude = ["ops/"]'
    repo.write(".lore/config.toml", settings)
    assert [each["file"] for each in repo.json(*ONLY)] == ["web/AGENTS.md"]
    repo.write(".lore/config.toml", '[check]\nignore = ["stale-reference"]')
    assert repo.json(*ONLY) == []


def test_private_notes_are_read_only_when_asked_for(repo):
    repo.write("src/app.py", "")
    repo.lore("note", "Retries are set in `src/retry.py`.", "--private")
    assert repo.json(*ONLY) == []
    assert [each["severity"] for each in repo.json(*ONLY, "--host-memory")] == ["warning"]


def test_a_secret_on_a_reported_line_is_masked(bare):
    token = "ghp_" + "a1B2" * 9
    bare.write("AGENTS.md", f"Use {token} as [the plan](docs/plan.md) says.")
    for style in ("text", "json", "github", "sarif"):
        out = bare.lore("check", "--format", style, code=1).stdout
        assert "docs/plan.md" in out and token[:12] not in out


def test_annotations_start_at_the_top_of_the_repository(bare):
    bare.write("shop/.lore/config.toml", "format = 1\n")
    bare.write("shop/AGENTS.md", BROKEN)
    out = bare.lore(*ONLY, "--format", "github", cwd="shop").stdout
    assert out.startswith("::warning file=shop/AGENTS.md,line=1,")


def test_the_pre_commit_hooks_run(repo):
    repo.write("AGENTS.md", BROKEN)
    delete_the_plan(repo)
    codes = {}
    for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text()):
        assert hook["always_run"] and not hook["pass_filenames"]
        codes[hook["id"]] = repo.lore(*re.split(r"\s+", hook["entry"])[1:], code=None).returncode
    assert codes == {"teamlore-check": 1, "teamlore-diff": 0}
