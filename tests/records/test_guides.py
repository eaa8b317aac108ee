import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, copy_samples, needs_shared

from teamlore.records.guides import classify, imports, read_guide
from teamlore.text.ids import derived_id


@pytest.mark.parametrize(
    ("kind", "files"),
    [
        (
            "instructions",
            "AGENTS.md a/b/claude.MD Gemini.md AGENTS.override.md .github/copilot-instructions.md",
        ),
        ("rule", ".cursorrules web/.cursor/rules/a/b.mdc .cursor/rules/a.md .claude/rules/x/y.md"),
        ("skill", ".claude/skills/ship/SKILL.md skill.md"),
        (
            None,
            "README.md MY-AGENTS.md agents.md/x.py rules/a.mdc .claude/rules/a.mdc copilot-instructions.md "
            "docs/agents.md docs/providers/Gemini.md website/skill.md .claude/commands/claude.md",
        ),
    ],
)
def test_classify(kind, files):
    assert {classify(file) for file in files.split()} == {kind}


def test_an_instruction_file():
    guide = read_guide("api/AGENTS.md", "```sh\n# no title\n```\n# The API\n\nRun make.\n")
    assert (guide.id, guide.title, guide.type) == (derived_id("api/AGENTS.md"), "The API", "instructions")
    assert (guide.kind, guide.source, guide.status) == ("guide", "guide", "active")
    assert guide.body.endswith("Run make.")


@pytest.mark.parametrize(
    ("file", "paths"),
    [
        ("AGENTS.md", ()),
        (".claude/CLAUDE.md", ()),
        (".github/copilot-instructions.md", ()),
        (".github/AGENTS.md", ("/.github/",)),
        ("web/.claude/CLAUDE.md", ("/web/",)),
        ("app/[id]/{x}*/AGENTS.md", (r"/app/\[id\]/\{x\}\*/",)),
        ("web/.claude/rules/deep/style.md", ("/web/",)),
        ("skills/ship/SKILL.md", ()),
    ],
)
def test_a_guide_applies_to_its_folder(file, paths):
    assert read_guide(file, "Run make.").paths == paths


@pytest.mark.parametrize(
    "header",
    [
        "globs: *.{js,jsx},lib/**",
        'globs: "*.{js,jsx}, lib/**"',
        """globs: ["*.{js,jsx}", 'lib/**']""",
        "paths:\n  - \"*.{js,jsx}\"  # scripts\n  # and\n  - 'lib/**'\nother: x",
    ],
)
def test_globs_in_any_spelling(header):
    text = f"---\n{header}\n---\nNo globals."
    assert read_guide(".cursor/rules/js.mdc", text).paths == ("*.{js,jsx}", "lib/**")
    assert read_guide("web/.cursor/rules/js.mdc", text).paths == ("/web/**/*.{js,jsx}", "/web/lib/**")


def test_a_cursor_rule_is_manual_unless_it_says_when_it_applies():
    manual = read_guide(".cursor/rules/js.mdc", "---\ndescription:\nglobs:\nalwaysApply: false\n---\nHi.")
    always = read_guide(".cursor/rules/js.mdc", "---\nglobs: *.js\nalwaysApply: true\n---\nHi.")
    assert (manual.extra, manual.body, manual.title) == ({"manual": "true"}, "Hi.", "js")
    assert (always.extra, always.paths) == ({}, ())
    assert read_guide(".claude/rules/js.md", "Hi.").extra == {}


def test_a_skill():
    text = "---\nname: ship\ndescription: >-\n  Use when: a release\n  is due.\nmeta:\n  name: x\n---\n# Go"
    skill = read_guide("s/SKILL.md", text)
    assert (skill.title, skill.why, skill.body) == ("ship", "Use when: a release is due.", "# Go")


@pytest.mark.parametrize(
    "text",
    ["", " \n", "@AGENTS.md\n", "../AGENTS.md", "# Claude\n\nSee [AGENTS.md](./AGENTS.md) for details."],
)
def test_a_pointer_is_no_guide(text):
    assert read_guide("CLAUDE.md", text) is None


def test_a_pointer_with_a_rule_of_its_own_is_a_guide():
    assert "Never push" in read_guide("CLAUDE.md", "@AGENTS.md\n\nNever push.").body


def test_imports():
    text = (
        "@AGENTS.md, then see @docs/a.md. Mail me@x.md or @reviewer; `@b.md`, @scope/pkg, @app.route\n"
        "```\n@c.md\n```\n<!-- @d.md -->\n(@~/notes) @AGENTS.md"
    )
    assert imports(text) == ["AGENTS.md", "docs/a.md", "~/notes"]


@given(st.lists(st.sampled_from(["---\n", "globs: ", "name: ", "\n", "- ", "# ", '"', "[", "]"]) | st.text(max_size=5)))
def test_any_text_is_read(parts):
    text = "".join(parts)
    guide = read_guide("a/.cursor/rules/x.mdc", text)
    assert guide is None or (guide.title and all(path.lstrip("!").startswith("/a/") for path in guide.paths))
    assert all(imports(text))


@needs_shared
@pytest.mark.parametrize("folder", ["agents", "cursor-rules", "claude-rules", "skills"])
def test_real_guides(folder, tmp_path):
    copy_samples(SHARED / "corpus" / folder, tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert files
    for path in files:
        text = path.read_text("utf-8")
        guide = read_guide("/".join(path.relative_to(tmp_path).parts[1:]), text)
        assert (guide is None) == (len(text) < 20), path
