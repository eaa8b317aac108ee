"""A reference that has gone stale is found, and the many things that only look like one are left alone."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import posix_only

from teamlore.checkup.check import check
from teamlore.checkup.document import passages_of
from teamlore.checkup.references import scripts
from teamlore.checkup.references.mentions import mentions
from teamlore.checkup.silence import silenced_in
from teamlore.text.markdown import lines

FILES = {
    ".gitignore": "/bundle/\n.agent/state.md\n",
    "package.json": json.dumps({"scripts": {"build": "x", "test:unit": "x"}, "devDependencies": {"knip": "1"}}),
    "apps/web/package.json": json.dumps({"name": "@shop/web", "scripts": {"serve": "x"}}),
    "apps/web/lib/cart.ts": "",
    "Makefile": "TOOLS = vet fmt\nall: test\ntest lint:\n\techo a:b\n$(TOOLS):\nimage-%:\ninclude mk/*.mk\n",
    "mk/release.mk": "release:\n",
    "justfile": "import 'more.just'\nalias t := test\nport := '80'\ntest target='a:b':\n  echo\nmod db\n",
    "more.just": "@deploy env:\n  echo\n",
    "db.just": "migrate:\n  echo\n",
    "turbo.json": '{"tasks": {"transit": {}}}',
    "compose.dev.yml": "",
    "src/settings.example.py": "",
    "src/api/orders.py": "",
    "src/api/users.ts": "",
    "src/store/__init__.py": "",
    "scripts/seed.sh": "",
    "docs/set up.md": "",
    "docs/guide.md": "",
    "archive/scripts/backup.sh": "",
}

STALE = {
    "Orders are in `src/api/billing.py`.": "src/api/billing.py",
    "Start from `src/api/billing.py:42`.": "src/api/billing.py",
    "Start from src/api/billing.py.": "src/api/billing.py",
    "Create each handler in `src/handlers/`.": "src/handlers/",
    "When creating a route, follow `docs/routes.md`.": "docs/routes.md",
    "Run `scripts/backup.sh`.": "scripts/backup.sh",
    "- `billing.py` - invoices": "billing.py",
    "| Topic | Page |\n|-|-|\n| Billing | `invoices.md` |": "invoices.md",
    "Run `docker compose -f x --config compose.test.yml up`.": "compose.test.yml",
    "See [the plan](docs/plan.md#top).": "docs/plan.md",
    "See [`server.py`](mdc:server.py).": "server.py",
    "[plan]: docs/plan.md": "docs/plan.md",
    "![](docs/flow.png)": "docs/flow.png",
    "Follow @docs/style.md": "@docs/style.md",
    "Run `npm run lint`.": "npm run lint",
    "Run `pnpm typecheck`.": "pnpm typecheck",
    "Run `CI=1 yarn test:e2e --ci`.": "yarn test:e2e",
    "Run `timeout 60 npm run gone`.": "npm run gone",
    "Run `sudo -u ci nice -n 5 make docs-html`.": "make docs-html",
    "Run `bash -c 'npm run gone' 2>&1`.": "npm run gone",
    "Run `uv run --with rich python scripts/migrate.py`.": "scripts/migrate.py",
    "Run `python -m pytest src/api/test_orders.py`.": "src/api/test_orders.py",
    "Run `bun run dev`.": "bun run dev",
    "Build it:\n\n    just test\n    just proto\n": "just proto",
    "```sh\nuv pip install -r requirements-dev.txt\n```": "requirements-dev.txt",
    "```sh\ndocker compose -f docker-compose.yml up\n```": "docker-compose.yml",
    "```sh\ncd apps/web && npm run serve\nnpm run lint\n```": "npm run lint",
    "- `src/api/schemas.py`: optional fields are declared here": "src/api/schemas.py",
    "Run `make -j4 test docs-html`.": "make docs-html",
    "Run `just port`.": "just port",
    "```console\n$ python scripts/migrate.py --all\n```": "scripts/migrate.py",
    "```\nshop/\n├── src/\n│   ├── api/\n│   └── jobs/\n│       └── nightly.py\n└── docs/\n```": "src/jobs/",
    "```\nsrc/\n  api/\n    orders.py\n    refunds.py  # money back\n```": "src/api/refunds.py",
}

FINE = [
    "See `src/api/orders.py::total`, `orders.py`, `api/orders.py`, `/docs/guide.md` and `lib/cart.ts`.",
    "Import `src/api/users` or `src/api/users.js`. Tests are `src/*/*.py` and `**/*.spec.ts`.",
    "See [one](docs/set%20up.md), [two](docs/guide), [three](#top), [four](https://example.com/a.md).",
    "Open an [issue](../../issues), or the [site](/pricing).",
    "Output lands in `bundle/app.js`, `dist/index.js` and `src/api/schema.gen.ts`.",
    "Your own settings are `src/settings.py`, `~/.config/shop/a.toml` and `/etc/shop/a.conf`.",
    "Name it after the route, e.g. `src/api/refunds.py`.",
    "Use `src/api/<name>.py`, `src/api/my_feature.py` or `path/to/file.py`.",
    "Refer to a route as `src/api/refunds.py`.",
    "Create `src/api/refunds.py` for that.",
    "Read `docs/local.md` if it exists.",
    "We removed `src/api/soap.py`. `src/api/xml.py` was deleted too.",
    "Never use `src/api/utils.py`.",
    "## Changelog\n- Tidied `src/api/soap.py`",
    "In the billing repo, see `src/api/invoices.py`.",
    "We use Next.js, `Node.js`, `async/await`, `log/slog`, `text/html`, `/v1/orders` and `github.com/a/b/c.go`.",
    "Branches start with `feat/` or `docs/new-page`.",
    "Prefer @scope/package, and write to dev@example.com. `@docs/style.md` is how an import looks.",
    "Please make sure that you just run npm and make tea.",
    "Run `npm install`, `npm run build`, `pnpm vitest`, `bun test`, `bun run knip` and `npm run test:*`.",
    "Run `npm run serve`, `npm -w apps/web run serve` or `npm run lint --if-present`.",
    "Run `make lint release`, `make fmt`, `make image-arm V=1` and `make -C ../other thing`.",
    "Run `pnpm dedupe`, `yarn why x`, `pnpm knip`, `pnpm changeset` and `turbo run serve transit --filter web`.",
    "- A list item.\n\n    make changes\n    in small steps.\n\nWe try to\n    just ship",
    "```sh\ncp a b\ncd apps/web && npm run serve\nnpm run build\nnpm run serve\nnode lib/cart.ts\n```",
    "```sh\ndocker compose -f compose.dev.yml logs -f web\nkubectl apply -f pod.yaml\n```",
    "- `src/api/extra.py`: optional\n- `src/api/more.py` - optional overrides",
    "See `src/api/{orders.py,users.ts}`, `src/api/users.{ts,tsx}`, `charts/*.yaml` and `.prettierrc`.",
    "Run `timeout 60 npm run build`, `docker compose exec web sh -c 'npm run inside'` or `echo 'a; make gone'`.",
    "Run `make <target> lint`, `make lint (quick)` or `python src/<area>/orders.py`. Call `load('src/api/a.py', 1)`.",
    "Run `just db::migrate` or `just db`.",
    "Run `just t`, `just deploy prod` and `just db migrate`.",
    "```python\nopen('src/api/refunds.py')\n```",
    "```sh\nmkdir src/jobs\ncat > src/jobs/a.py <<EOF\nmake mischief\nEOF\npython src/jobs/a.py\n```",
    "```sh\ngit clone https://example.com/other\ncd other\n\nmake everything\n./scripts/go.sh\n```",
    "```\nplugin/\n├── manifest.json\n└── hooks/\n    └── run.py\n```",
    '- Example: [db.mdc](mdc:.cursor/rules/db.mdc)\n\n<img src="/images/sample.png">',
    "Use `Bun.sql` for Postgres.\n\n- **xterm.js** - the terminal",
    "<!--\n`src/api/refunds.py`\n-->",
]


@pytest.fixture
def shop(bare):
    for name, text in FILES.items():
        bare.write(name, text)
    return bare


def stale(repo):
    return check(str(repo.path), select=["stale-reference"])


def named(findings):
    return [finding.message.split("`")[1] for finding in findings]


def test_each_kind_of_stale_reference_is_found(shop):
    found = {}
    for text in STALE:
        shop.write("AGENTS.md", text)
        found[text] = named(stale(shop))
    assert {text: names for text, names in found.items() if names != [STALE[text]]} == {}


def test_what_only_looks_stale_is_left_alone(shop):
    found = {}
    for text in FINE:
        shop.write("AGENTS.md", text)
        found[text] = named(stale(shop))
    assert {text: names for text, names in found.items() if names} == {}


def test_without_proof_it_is_a_warning(shop):
    shop.write(
        "AGENTS.md", "---\r\ntitle: x\r\n---\r\nSee `src/api/gone.py`\r\nand [it](a.md).\r\n\r\n`make docs-html`"
    )
    assert [(each.line, each.severity) for each in stale(shop)] == [(4, "warning"), (5, "warning"), (7, "warning")]


def test_a_nested_guide_reads_paths_from_its_own_folder(shop):
    shop.write("apps/web/AGENTS.md", "`lib/cart.ts`, `docs/guide.md`, [a](../../docs/guide.md), [b](../api/a.md)")
    assert named(stale(shop)) == ["../api/a.md"]


def test_a_skill_answers_for_its_own_files_and_not_for_other_projects(shop):
    shop.write(".claude/skills/pdf/references/forms.md", "")
    shop.write(".claude/skills/pdf/SKILL.md", "Read `references/tables.md`, then change `src/main.py`.")
    assert named(stale(shop)) == ["references/tables.md"]


def test_a_makefile_that_cannot_be_read_in_full_may_define_anything(shop):
    shop.write("Makefile", "include $(SDK)/rules.mk\ntest:\n")
    shop.write("AGENTS.md", "Run `make flash`.")
    assert stale(shop) == []


def test_a_file_that_only_shares_the_name_is_not_suggested(shop):
    shop.write("AGENTS.md", "See `src/orders.py`.")
    [finding] = stale(shop)
    assert "src/api" not in finding.fix and finding.replacement is None


def test_renames_are_followed_and_the_line_is_mended(shop):
    shop.write("src/api/orders.py", "def total():\n    return 1\n")
    shop.write("docs/guide.md", "A guide.\n")
    shop.write("AGENTS.md", "See `src/api/orders.py:3`. <!-- why -->\nAll in `src/api/`.\n")
    shop.write("apps/web/AGENTS.md", "[Guide](../../docs/guide.md#top)\n")
    shop.commit()
    shop.git("mv", "src/api", "src/routes")
    shop.commit()
    shop.git("mv", "src/routes/orders.py", "src/routes/sales.py")
    shop.commit()
    shop.git("mv", "docs/guide.md", "apps/guide.md")
    assert [each.replacement for each in stale(shop)] == [
        "See `src/routes/sales.py:3`. <!-- why -->",
        "All in `src/routes/`.",
        "[Guide](../guide.md#top)",
    ]


def test_a_doubtful_name_is_reported_once_git_has_seen_it_go(shop):
    shop.write("limits.json", "{}")
    shop.write("AGENTS.md", "Rates come from `limits.json`, and the editor's from `editor.json`.")
    shop.commit()
    (shop.path / "limits.json").unlink()
    assert [each.message for each in stale(shop)] == ["`limits.json` was deleted"]


def test_what_git_saw_go_is_an_error_unless_the_line_may_know_of_it(shop):
    gone = {
        "See `.eslintrc.json`.": ".eslintrc.json",
        "Read CONTRIBUTING.md first.": "CONTRIBUTING.md",
        "Run `bash hack/gen.sh`.": "hack/gen.sh",
        "Follow the pattern, e.g. `src/api/email.py`.": "src/api/email.py",
        "Charts are `deploy/helm/*.yaml`.": "deploy/helm/values.yaml",
        "Write your plan to `PLAN.md`.": "PLAN.md",
        "See `tailwind.config.js`.": "apps/web/tailwind.config.js",
        "Read `TODO.md` if it exists.": "TODO.md",
        "Plans are in `docs/plans/`.": "docs/plans/export.md",
    }
    for name in gone.values():
        shop.write(name, name)
    shop.write("AGENTS.md", "\n\n".join(gone))
    shop.commit()
    shop.git("rm", "-q", *gone.values())
    shop.commit()
    assert [each.severity for each in stale(shop)] == ["error"] * 5 + ["warning"] * 3
    shop.write("AGENTS.md", "We removed `.eslintrc.json`.\n\n`hack/gen.sh` gibt es nicht mehr.")
    assert [(each.line, each.severity) for each in stale(shop)] == [(3, "warning")]


def test_a_line_written_after_a_move_is_no_error(shop):
    shop.commit()
    shop.git("mv", "docs/guide.md", "docs/manual.md")
    shop.commit()
    shop.write("AGENTS.md", "Alles aus `docs/guide.md` steht jetzt woanders.")
    shop.commit()
    assert [each.severity for each in stale(shop)] == ["warning"]


def test_in_a_long_history_a_sentence_counts_only_if_it_named_a_real_file(shop):
    for number in range(10):
        shop.write(f"src/api/v{number}.py", str(number))
    shop.write("notice.txt", "")
    shop.write("src/api/next.js", "")
    shop.write("AGENTS.md", "Routes start in `src/api/v0.py`.\n\nAttach `notice.txt` to a pull request.\n\n")
    shop.commit()
    shop.git("rm", "-q", "notice.txt", "src/api/next.js")
    for number in range(10):
        shop.git("rm", "-q", f"src/api/v{number}.py")
        shop.commit()
    later = "Nobody misses `src/api/v1.py`. Billing has `docs/tax.md` over there.\n\n# Next.js\n- `docs/vat.md`: rates"
    shop.write("AGENTS.md", shop.read("AGENTS.md") + later)
    found = stale(shop)
    assert (named(found), [each.severity for each in found]) == (["src/api/v0.py", "docs/vat.md"], ["error", "warning"])


def test_a_guide_that_is_shipped_to_other_projects_answers_for_none_of_ours(shop):
    shop.write("CLAUDE.md", "Be brief.")
    shop.write("templates/web/AGENTS.md", "Be kind.")
    for folder in ("assets", ".agents/skills/a/evals", ".tool/packs"):
        shop.write(f"{folder}/AGENTS.md", "- `src/api/billing.py`: invoices\n- Run `npm run lint`.")
    assert check(str(shop.path)) == []


def test_a_script_that_git_saw_go_is_an_error(shop):
    shop.write("package.json", json.dumps({"scripts": {"storybook": "sb", "dev": "x"}}, indent=1))
    shop.write("AGENTS.md", "- `yarn storybook`\n- `make lint`\n- `just t`\n- `npm run dev`\n- `npm run never`")
    shop.commit()
    shop.write("package.json", json.dumps({"scripts": {"dev": "y"}}, indent=1))
    shop.git("rm", "-q", "Makefile")
    shop.commit()
    shop.write("justfile", "test:\n")
    assert [(each.severity, each.message) for each in stale(shop)] == [
        ("error", "`yarn storybook` is no longer defined"),
        ("error", "`make lint` is no longer defined"),
        ("error", "`just t` is no longer defined"),
        ("warning", "`npm run never` is not defined"),
    ]


def test_a_missing_import_is_an_error_only_where_a_host_looks_for_it(shop):
    shop.write("AGENTS.md", "Follow @docs/style.md")
    assert [each.severity for each in stale(shop)] == ["warning"]
    shop.write("CLAUDE.md", "@AGENTS.md\n@.agent/state.md\n@~/mine.md")
    assert [(each.file, each.severity) for each in stale(shop)] == [("AGENTS.md", "error")]


def test_a_page_about_a_host_is_no_instruction_file(shop):
    for page in ("docs/providers/gemini.md", "docs/agents.md", ".agents/skills/a/references/agents.md"):
        shop.write(page, "See `src/api/gone.py`.")
    assert check(str(shop.path)) == []


def test_live_records_are_checked_and_an_adr_only_for_its_links(repo):
    repo.write("src/app.py", "")
    repo.write(".lore/notes/retry.md", "Retries are set in `src/retry.py`.")
    repo.write(".lore/decisions/no.md", "---\nstatus: rejected\n---\n# Keep `src/soap.py`\n")
    adr = "# 1. Use queues\n\n## Status\n\nAccepted\n\n## Decision\n\nUse `src/queue.py`. See [why](0000-why.md).\n"
    repo.write("docs/adr/0001-use-queues.md", adr)
    found = stale(repo)
    assert list(zip(named(found), (each.severity for each in found), strict=True)) == [
        ("src/retry.py", "warning"),
        ("0000-why.md", "warning"),
    ]


@posix_only
def test_a_linked_guide_is_reported_once_and_no_link_leads_outside(shop, tmp_path):
    (tmp_path / "outside.md").write_text("See `src/api/secret.py`.")
    (shop.path / "GEMINI.md").symlink_to(tmp_path / "outside.md")
    (shop.path / "AGENTS.md").symlink_to("CLAUDE.md")
    (shop.path / "src/shared").symlink_to(tmp_path)
    shop.write("CLAUDE.md", "See `src/api/gone.py`, `src/shared/any.py` and `bundle/a.js`.")
    assert [(each.file, *named([each])) for each in stale(shop)] == [("CLAUDE.md", "src/api/gone.py")]


PIECES = [
    *"`/.@*<>{}[]()|#$\\'\":=%-\t\n ",
    *("```", "```sh\n", "---\n", "<!--", "-->", "├── ", "../", "src/", "a.py", "](", "- ", " && ", "é", "\0"),
    *("cd ", "npm run ", "make ", "just ", "include ", "$(", "teamlore:ignore ", "word"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(texts)
def test_lines_and_mentions_keep_their_true_numbers(text):
    rows = text.split("\n")
    for line in lines(text):
        assert line.text == rows[line.number - 1] or "<!--" in text
    for mention in (each for passage in passages_of(text) for each in mentions(passage)):
        assert mention.name and 1 <= mention.line <= len(rows)
        assert mention.wording in ("", "sample", "elsewhere", "absent")
    assert all(0 <= line <= len(rows) + 1 for line, _ in silenced_in(text))


@given(texts, st.from_regex(r"[a-z][a-z-]{0,8}", fullmatch=True))
def test_a_script_is_found_whatever_follows_it(text, name):
    assert scripts.makefile(f"{name}:\n{text}").defines(name)
    assert scripts.justfile(f"{name}:\n{text}").defines(name)
    assert scripts.package(json.dumps({"scripts": {name: text}})).defines(name)
    assert scripts.package(text).defines(name) or text.strip() == "{}"


def test_a_jumble_of_markdown_is_checked_to_the_end(shop):
    @settings(max_examples=8)
    @given(st.lists(texts, min_size=10, max_size=10))
    def run(parts):
        for number, text in enumerate(parts):
            shop.write(f"src/{number}/AGENTS.md", text.replace("\0", ""))
        shop.write("AGENTS.md", "See `src/api/gone.py`.")
        assert named(stale(shop))[0] == "src/api/gone.py"

    run()
