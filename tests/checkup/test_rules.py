"""Each rule on a small repository where it must speak, and on a like one where it must not."""

import json
import re
import time

import pytest
from support import PROJECT, posix_only

from teamlore.checkup.check import check
from teamlore.checkup.codes import CODES

TOKEN = "ghp" + "_" + "Zq7Lm2" * 6
MERGE = "<" * 7 + " HEAD\nUse tabs.\n" + "=" * 7 + "\nUse spaces.\n" + ">" * 7 + " topic\n"
LONG_RULE = "- Every handler returns a typed error and logs it exactly once.\n"
SCOPED = "---\nglobs: {}\n---\nValidate input.\n"


def found(repo, code):
    return check(str(repo.path), select=[code])


def places(repo, code):
    return [f"{finding.file}:{finding.line}" for finding in found(repo, code)]


def lay_out(repo, files):
    for name, text in files.items():
        repo.write(name, text)


def filler(kibibytes):
    return ("x" * 1023 + "\n") * kibibytes


def guide(text):
    return {"AGENTS.md": text}


FIRES = [
    ("wrong-version", guide("# Set-up\nUse Node 18.\n") | {".nvmrc": "v22.3.0\n"}, "AGENTS.md:2"),
    ("wrong-version", guide("Python 3.9+\n") | {"pyproject.toml": 'requires-python = ">=3.11"\n'}, "AGENTS.md:1"),
    ("wrong-version", guide("**React** 17\n") | {"ui/package.json": '{"dependencies": {"react": "^19.0.0"}}'},
     "AGENTS.md:1"),
    ("wrong-package-manager", guide("```sh\nnpm install\n```\n") | {"pnpm-lock.yaml": ""}, "AGENTS.md:2"),
    ("wrong-package-manager", guide("Run `poetry run pytest`.\n") | {"uv.lock": ""}, "AGENTS.md:1"),
    ("empty-scope", {".cursor/rules/api.mdc": SCOPED.format("api/**/*.ts"), "server/a.ts": ""},
     ".cursor/rules/api.mdc:2"),
    ("task-in-rules", guide("# Shop\n## Current sprint\n- TODO: export\n- TODO: import\n## Style\nBe brief.\n"),
     "AGENTS.md:2"),
    ("task-in-rules", guide("## Changelog\n### 2026-01-04\n- Added export\n"), "AGENTS.md:1"),
    ("task-in-rules", guide("Be brief.\n\n- Ship the export\n  by Friday.\n"), "AGENTS.md:3"),
    ("task-in-rules", guide('A customer said "the export is too slow".\n'), "AGENTS.md:1"),
    ("task-in-rules", guide('- Acme said "the export is too slow for us".\n'), "AGENTS.md:1"),
    ("task-in-rules", guide("Top priority this week: the export.\n"), "AGENTS.md:1"),
    ("wrong-home", guide("We chose Postgres over MySQL because of row security.\n"), "AGENTS.md:1"),
    ("contradiction", {"AGENTS.md": "Always mock the database.\n", "CLAUDE.md": "Never mock the database.\n"},
     "CLAUDE.md:1"),
    ("contradiction", guide("Use tabs for indentation.\n") | {".cursorrules": "Use spaces for indentation.\n"},
     "AGENTS.md:1"),
    ("contradiction", {"AGENTS.md": "Max line length is 100.\n", "CLAUDE.md": "Max line length is 80.\n"},
     "CLAUDE.md:1"),
    ("duplicate", guide(LONG_RULE) | {"api/AGENTS.md": "# API\n" + LONG_RULE}, "api/AGENTS.md:2"),
    ("too-long", {"CLAUDE.md": "@a.md\n" + filler(15), "a.md": filler(25)}, "a.md:1"),
    ("cut-off", guide(filler(30)) | {"a/AGENTS.md": filler(5), "a/b/AGENTS.md": "More.\n"}, "a/AGENTS.md:3"),
    ("cut-off", guide(("字" * 99 + "\n") * 120), "AGENTS.md:110"),
    ("never-loaded", {"agents.md": "Be brief.\n"}, "agents.md:1"),
    ("never-loaded", {"AGENTS.md": "Be brief.\n", "CLAUDE.md": "Be kind.\n"}, "CLAUDE.md:1"),
    ("never-loaded", {"AGENTS.md": "Be brief.\n", "GEMINI.md": "\nSee [AGENTS.md](AGENTS.md).\n"}, "GEMINI.md:2"),
    ("never-loaded", {"CLAUDE.md": "Be kind.\n", "api/AGENTS.md": "Be brief.\n"}, "api/AGENTS.md:1"),
    ("never-loaded", {"AGENTS.md": "@CLAUDE.md\n", "CLAUDE.md": "Be kind.\n", ".codex/config.toml": ""},
     "AGENTS.md:1"),
    ("never-loaded", {"CLAUDE.md": "Be kind.\n", ".codex/config.toml": ""}, "CLAUDE.md:1"),
    ("never-loaded", {".cursor/rules/a.mdc": SCOPED.format("")}, ".cursor/rules/a.mdc:1"),
    ("never-loaded", {".claude/skills/a/SKILL.md": "# Deploy\nRun it.\n"}, ".claude/skills/a/SKILL.md:1"),
    ("never-loaded", {"GEMINI.md": "\nRead @docs/style.md, then start.\n", "docs/style.md": ""}, "GEMINI.md:2"),
    ("never-loaded", {"CLAUDE.md": "Be brief (@style.md)\n", "style.md": ""}, "CLAUDE.md:1"),
    ("never-loaded", {"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "@docs/b.md\n", "docs/b.md": ""}, "docs/a.md:1"),
    ("never-loaded", {"CLAUDE.md": "@a1.md"} | {f"a{n}.md": f"@a{n + 1}.md" for n in range(1, 6)}, "a4.md:1"),
    ("never-loaded", {"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "\n@gone.md\n"}, "docs/a.md:2"),
    ("secret", guide("DB_PASSWORD=q7Lm2Zx9Rw\n"), "AGENTS.md:1"),
    ("secret", guide(f"# Keys\nUse {TOKEN}\n"), "AGENTS.md:2"),
    ("secret", guide(f"Use {TOKEN}xXx\n"), "AGENTS.md:1"),
    ("invisible-character", guide("Be kind.\nBe brief.\U000e0041\U000e0042\n"), "AGENTS.md:2"),
    ("conflict-marker", guide("# Style\n" + MERGE), "AGENTS.md:2"),
]  # fmt: skip

QUIET = [
    ("wrong-version", guide("Node 22.\nNode 20+ works.\nWe dropped Node 18.\n") | {".nvmrc": "22.3.0\n"}),
    ("wrong-version", guide("Python 3.12\n") | {"pyproject.toml": 'requires-python = ">=3.11"\n'}),
    ("wrong-version", guide("Node 18 in old/.\nNode 18\n") | {".nvmrc": "22\n", "old/.nvmrc": "18\n"}),
    ("wrong-version", guide("React 17\n") | {"package.json": '["react"]'}),
    ("wrong-package-manager", guide("Never `npm install`.\n`npm install -g x`\n`bun test`\n") | {"bun.lock": ""}),
    ("wrong-package-manager", guide("`npm ci`\n") | {"yarn.lock": "", "docs/package-lock.json": ""}),
    ("wrong-package-manager", guide("Install the demo as it asks (`npm ci` today).\n") | {"yarn.lock": ""}),
    ("duplicate", guide(LONG_RULE) | {"CLAUDE.md": f"<!-- Generated by rules. Do not edit. -->\n\n{LONG_RULE}"}),
    ("duplicate", dict.fromkeys(("AGENTS.md", "CLAUDE.md"), f"<kit-rules>\n\n{LONG_RULE}\n</kit-rules>\n")),
    ("duplicate", guide(LONG_RULE) | {".cursor/rules/api.mdc": SCOPED.format("api/**") + LONG_RULE}),
    ("never-loaded", {"CLAUDE.md": "Mind the schema (@schema.sql)\n", "schema.sql": ""}),
    ("empty-scope", {".cursor/rules/api.mdc": SCOPED.format("*.tsx,api/**/*.ts"), "api/v1/a.ts": ""}),
    ("task-in-rules", guide("## Changelog\nAdd an entry.\n## TODOs\nNever leave one.\n## Priorities\n- P0: now\n")),
    ("task-in-rules", guide('If a customer said "no", stop.\n```\nTODO: an example\n```\n')),
    ("task-in-rules", guide('- The user said "go" means merge.\n- As Knuth said, "measure first".\n')),
    ("wrong-version", guide("The Lambda client in another repo runs Python 3.9.\n") | {".python-version": "3.12\n"}),
    ("wrong-home", guide("Use bun, because the scripts need it.\n")),
    ("contradiction", guide("Always mock the database.\n") | {"api/AGENTS.md": "Never mock the database.\n"}),
    ("contradiction", {"AGENTS.md": "Never use globals.\n", "CLAUDE.md": "Do not:\n- Use globals\n"}),
    ("contradiction", {"AGENTS.md": "Use tabs in Go.\n", "CLAUDE.md": "Use spaces in Python.\n"}),
    ("contradiction", guide("- Always use `#### Scenario:`\n- Never use `### Scenario:`\n")),
    ("duplicate", dict.fromkeys(("AGENTS.md", "CLAUDE.md"), f"<!-- TOOL:START -->\n{LONG_RULE}<!-- TOOL:END -->\n")),
    ("never-loaded", {"CLAUDE.md": "For a proposal, open `specs/AGENTS.md`.\n", "specs/AGENTS.md": "Be brief.\n"}),
    ("duplicate", {"api/AGENTS.md": LONG_RULE, "web/AGENTS.md": LONG_RULE}),
    ("too-long", {"CLAUDE.md": "- Rule\n" * 500 + f"<!--\n{filler(40)}-->\n`@a.md`", "a.md": filler(40)}),
    ("secret", guide('apiKey: process.env.SHOP_API_KEY!,\npassword="proxy-pass"\n')),
    ("never-loaded", {"CLAUDE.md": "Read @docs/style.md, then start.\n", "docs/style.md": ""}),
    ("never-loaded", {"GEMINI.md": "@a.md\nSee @a.md, and `@b.md`.\n", "a.md": "", "b.md": ""}),
    ("cut-off", guide("Be brief.\n") | {"a/AGENTS.md": filler(20), "b/AGENTS.md": filler(20)}),
    ("cut-off", guide(filler(40)) | {"AGENTS.override.md": "Be brief.\n"}),
    ("never-loaded", {"AGENTS.md": "Be brief.\n", "CLAUDE.md": "@AGENTS.md\n", "docs/agents.md": "About agents.\n"}),
    ("never-loaded", {"AGENTS.md": "Be brief.\n", "CLAUDE.md": "Be brief.\n"}),
    ("never-loaded", {"AGENTS.md": "Be brief.\n", ".claude/CLAUDE.md": "@../AGENTS.md\n"}),
    ("never-loaded", {".claude/skills/a/SKILL.md": "---\ndescription: Deploy\n---\nRun it.\n"}),
    ("secret", guide("export API_KEY=sk-xxx\nexport GITHUB_TOKEN=$TOKEN\n")),
    ("invisible-character", guide("\ufeff👩\u200d💻 ⚠\ufe0f می\u200cخواهم\n")),
    ("conflict-marker", guide("Style\n=======\nA conflict looks like this:\n```\n" + MERGE + "```\n")),
]  # fmt: skip


@pytest.mark.parametrize(("code", "files", "place"), FIRES, ids=[case[0] for case in FIRES])
def test_a_rule_fires_at_the_true_line(bare, code, files, place):
    lay_out(bare, files)
    [finding] = found(bare, code)
    assert f"{finding.file}:{finding.line}" == place
    assert finding.evidence and finding.fix


@pytest.mark.parametrize(("code", "files"), QUIET, ids=[case[0] for case in QUIET])
def test_a_rule_stays_quiet(bare, code, files):
    lay_out(bare, files)
    assert found(bare, code) == []


@pytest.mark.parametrize(
    ("code", "files", "line"),
    [
        ("wrong-version", guide("- Node 18+ <!-- ask ops -->\n") | {"package.json": '{"engines": {"node": ">=22.1"}}'},
         "- Node 22+ <!-- ask ops -->"),
        ("wrong-package-manager", guide("Run `npm run lint`.\n") | {"bun.lock": ""}, "Run `bun run lint`."),
        ("wrong-package-manager", guide("Run `npm ci`.\n") | {"bun.lock": ""}, None),
        ("never-loaded", {"AGENTS.md": "Be brief.\n", "CLAUDE.md": "See [AGENTS.md](AGENTS.md).\n"}, "@AGENTS.md"),
        ("invisible-character", guide("Be\u200b brief.\n"), "Be brief."),
    ],
)  # fmt: skip
def test_the_corrected_line_is_given_where_it_is_known(bare, code, files, line):
    lay_out(bare, files)
    assert [finding.replacement for finding in found(bare, code)] == [line]


def test_a_cursor_rule_that_may_be_manual_on_purpose_is_only_a_note(bare):
    bare.write(".cursor/rules/a.mdc", "---\nalwaysApply: false\n---\nValidate input.\n")
    bare.write(".cursor/rules/b.mdc", "Be brief.\n")
    assert [each.severity for each in found(bare, "never-loaded")] == ["note", "warning"]


@posix_only
def test_a_link_to_agents_md_is_neither_a_copy_nor_in_its_way(bare):
    bare.write("AGENTS.md", LONG_RULE)
    (bare.path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert found(bare, "duplicate") + found(bare, "never-loaded") == []


def test_no_finding_repeats_a_secret_or_its_start(bare):
    bare.write("AGENTS.md", f"TODO: rotate {'the key ' * 21}{TOKEN}\u200b\n")
    findings = bare.json("check", code=1)
    assert {finding["code"] for finding in findings} == {"secret", "task-in-rules", "invisible-character"}
    assert TOKEN[:8] not in json.dumps(findings)


def test_what_init_writes_raises_nothing(bare):
    bare.write("AGENTS.md", "# Shop\n\nBe brief.\n")
    bare.lore("init", "--agents", "claude,codex,gemini,cursor")
    assert bare.json("check") == []


def test_a_scope_is_empty_once_its_code_has_moved(repo, lore):
    old = repo.write("src/billing/tax.py", "")
    note = lore.note("Tax is rounded per line", paths=["src/billing/**"])
    assert found(repo, "empty-scope") == []
    old.rename(repo.path / "src/tax.py")
    old.parent.rmdir()
    assert [finding.file for finding in found(repo, "empty-scope")] == [note.file]


def test_a_note_cites_code_that_was_removed_but_not_code_that_was_never_here(repo, lore):
    repo.write("tax.py", "def round_tax(): ...\n")
    note = lore.note("`round_tax()` rounds down, and Stripe wants an `idempotency_key`")
    repo.commit()
    assert found(repo, "missing-code") == []
    repo.write("tax.py", "def round_tax_up(): ...\n")
    assert len(found(repo, "missing-code")) == 1
    repo.commit()
    [finding] = found(repo, "missing-code")
    assert "`round_tax()`" in repo.read(note.file).splitlines()[finding.line - 1]


def test_a_revisit_is_due_from_its_day(repo, lore, monkeypatch):
    lore.decide("Stay on the free plan", why="Few users", revisit_on="2031-05-01")
    monkeypatch.setenv("TEAMLORE_NOW", "2031-04-30T12:00:00Z")
    assert found(repo, "revisit-due") == []
    monkeypatch.setenv("TEAMLORE_NOW", "2031-05-01T12:00:00Z")
    assert len(found(repo, "revisit-due")) == 1


def test_a_pending_note_outlives_its_task(repo):
    def note(name, kind, task, day):
        repo.write(f".lore/notes/{name}.md", f"---\ntype: {kind}\ntask: {task}\ncreated: 2026-03-0{day}\n---\nExport\n")

    note("left", "pending", "export", 2)
    note("earlier", "done", "export", 1)
    note("other", "done", "import", 3)
    assert found(repo, "finished-task") == []
    note("later", "done", "export", 3)
    assert places(repo, "finished-task") == [".lore/notes/left.md:6"]


@pytest.mark.parametrize(("status", "findings"), [("done", 1), ("dismissed", 1), ("todo", 0)])
def test_a_task_record_says_whether_it_is_finished(repo, status, findings):
    repo.write(".lore/notes/left.md", "---\ntype: pending\ntask: k3f9x2m7qa\n---\nExport\n")
    repo.write(".lore/tasks/export.md", f"---\nid: k3f9x2m7qa\nstatus: {status}\n---\n# Export\n")
    assert len(found(repo, "finished-task")) == findings


def test_a_second_check_sees_each_record_that_has_changed(repo):
    def codes():
        time.sleep(0.05)  # A file that has only just changed is never remembered.
        return sorted(each.code for each in check(str(repo.path)))

    repo.write("src/app.py", "")
    repo.write(".lore/notes/a.md", "Stripe sends each webhook twice\n")
    repo.write(".lore/notes/b.md", "The importer takes a minute\n")
    assert codes() == codes() == []
    repo.write(".lore/notes/b.md", "Stripe sends each webhook twice\n")
    repo.write(".lore/notes/c.md", "Retries are set in `src/retry.py`\n")
    repo.write(".lore/tasks/d.md", f"# Rotate {TOKEN}\n")
    assert codes() == codes() == ["duplicate", "secret", "stale-reference"]
    kept = [path.read_text() for path in (repo.path / ".lore/local").glob("check-*")]
    assert kept and not re.search("Stripe|retry|ghp", "".join(kept))


def test_a_guide_still_orders_what_was_superseded_or_ruled_out(repo, lore):
    old = lore.decide("Use npm", why="It is there")
    lore.decide("Use bun for every script", why="Speed", supersedes=[old.id])
    lore.decide("Queue jobs in Postgres", why="One system", ruled_out=["Redis: one more server"])
    repo.write("AGENTS.md", "- Never use npm.\n- Use bun, not npm.\n- Use Redis for the page cache.\n")
    assert found(repo, "overruled-line") == []
    repo.write("AGENTS.md", "- Install with `npm install`.\n- Be brief.\n- Use Redis to queue jobs.\n")
    assert places(repo, "overruled-line") == ["AGENTS.md:1", "AGENTS.md:3"]


def test_an_order_may_open_with_another_verb_or_be_a_superseded_title(repo, lore):
    lore.decide("Keep sessions in Postgres", why="One store", ruled_out=["Redis: another server"])
    old = lore.decide("Store money as floats", why="Easy")
    lore.decide("Store money as whole cents", why="Drift", supersedes=[old.id], paths=["billing/**"])
    repo.write(
        "AGENTS.md", "- Cache pages in Redis.\n- Cache sessions in Postgres, not Redis.\n- Store ratios as floats.\n"
    )
    assert found(repo, "overruled-line") == []
    repo.write("AGENTS.md", "- Cache sessions in Redis.\n- Store money as floats.\n")
    assert places(repo, "overruled-line") == ["AGENTS.md:1", "AGENTS.md:2"]


def test_a_record_repeats_or_contradicts_another_memory(repo, lore):
    repo.write("AGENTS.md", "Always squash commits.\n")
    lore.decide("Always squash commits", why="A clean log")
    repo.write(".lore/notes/a.md", "Stripe sends each webhook twice\n")
    assert found(repo, "duplicate") + found(repo, "contradiction") == []
    repo.write(".lore/notes/b.md", "Stripe sends each webhook twice.\n")
    repo.write("AGENTS.md", "Never squash commits.\n")
    assert len(found(repo, "duplicate")) == len(found(repo, "contradiction")) == 1


def test_two_branches_supersede_one_decision(repo, lore):
    old = lore.decide("Use npm", why="It is there")
    repo.commit()
    repo.git("switch", "-qc", "topic")
    bun = lore.decide("Use bun", why="Speed", supersedes=[old.id])
    repo.commit()
    assert found(repo, "two-successors") == []
    repo.git("switch", "-q", "main")
    yarn = lore.decide("Use yarn", why="Habit", supersedes=[old.id])
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "topic")
    assert {finding.file for finding in found(repo, "two-successors")} == {bun.file, yarn.file}
    assert found(repo, "unreadable") == []


def test_a_standing_rule_is_kept_as_a_note(repo, lore):
    lore.note("Never round twice", paths=["billing/**"])
    assert found(repo, "wrong-home") == []
    note = lore.note("Always run the linter before a commit")
    assert [finding.file for finding in found(repo, "wrong-home")] == [note.file]


@pytest.mark.parametrize("code", ["no-reason", "nothing-ruled-out"])
def test_a_decision_is_incomplete(repo, lore, code):
    lore.decide("Use Postgres", why="Row security", ruled_out=["MySQL: it has none"])
    assert found(repo, code) == []
    repo.write(".lore/decisions/bare.md", "\n# Host in Frankfurt\n")
    assert places(repo, code) == [".lore/decisions/bare.md:2"]


def test_an_agents_guess_waits_for_a_person(repo, lore, agent, monkeypatch):
    monkeypatch.setenv("TEAMLORE_NOW", "2031-05-01T12:00:00Z")
    lore.note("The export is probably slow")
    agent.note("The import takes a minute")
    proposal = agent.decide("Cache the import", why="Speed")
    guess = agent.note("The timeout is probably caused by DNS")
    assert [finding.file for finding in found(repo, "unread-guess")] == [guess.file]
    lore.accept(guess.id)
    assert found(repo, "unread-guess") == []
    monkeypatch.setenv("TEAMLORE_NOW", "2031-06-01T12:00:00Z")
    assert [finding.file for finding in found(repo, "unread-guess")] == [proposal.file]


def test_each_kind_of_damage_is_reported_once_under_its_own_code(repo):
    codes = ("conflict-marker", "unreadable", "repeated-id")
    repo.write(".lore/notes/a.md", "---\nid: k3f9x2m7qa\n---\nOne\n")
    assert [found(repo, code) for code in codes] == [[], [], []]
    repo.write(".lore/notes/b.md", "---\nid: k3f9x2m7qa\n---\nTwo\n")
    repo.write(".lore/notes/merged.md", "Style\n" + MERGE)
    repo.write(".lore/decisions/twice.md", "---\nstatus: proposed\nstatus: rejected\n---\n# Twice\n")
    assert [places(repo, code) for code in codes] == [
        [".lore/notes/merged.md:2"],
        [".lore/decisions/twice.md:3"],
        [".lore/notes/b.md:2"],
    ]


def test_every_code_has_an_entry_in_the_docs():
    page = (PROJECT / "docs" / "check.md").read_text("utf-8").partition("\n## Codes\n")[2].partition("\n## ")[0]
    assert sorted(re.findall(r"^\| `(\S+)` \|", page, re.M)) == sorted(CODES)
