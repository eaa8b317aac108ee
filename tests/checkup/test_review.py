import json

import pytest
from support import AGENT, posix_only
from terminal import in_a_terminal

from teamlore.checkup import ageing, monthly_review
from teamlore.checkup.survey import open_store
from teamlore.errors import LoreError

pytestmark = posix_only

FIGURES = "# Café\n\n- We have 14 services.\n- Be kind.\n- The limit is 30 seconds.\n- Coverage is 80%.\n"
STALE = "# Shop\n\n- Read `docs/old.md` first.\n- See `docs/gone.md` for more.\n- See `docs/lost.md` as well.\n"
REPEATS = (
    "# Shop\n\n- `npm run build` - Build it\n- `npm test` - Test it\n- `npm run lint` - Lint it\n\n"
    "```\nsrc/\n├── a/\n├── b/\n└── c/\n```\n\nBe kind.\n"
)


@pytest.fixture
def stale(bare):
    """A rules file with one path that was renamed and two that were removed, and no store."""
    for name in ("old", "gone", "lost"):
        bare.write(f"docs/{name}.md", f"All about {name}\n" * 5)
    bare.write("AGENTS.md", STALE)
    bare.commit()
    bare.git("mv", "docs/old.md", "docs/new.md")
    bare.git("rm", "-q", "docs/gone.md", "docs/lost.md")
    bare.commit()
    return bare


def test_findings_are_applied_silenced_and_deleted_without_a_store(stale):
    screen = in_a_terminal(stale, "review", answers="ayiydy")
    assert "-- Read `docs/old.md` first.\n+- Read `docs/new.md` first.\n" in screen
    assert stale.read("AGENTS.md") == (
        "# Shop\n\n- Read `docs/new.md` first.\n"
        "<!-- teamlore:ignore stale-reference -->\n- See `docs/gone.md` for more.\n"
    )
    assert stale.status() == " M AGENTS.md\n"
    assert stale.json("review") == []


@pytest.mark.parametrize(
    "text",
    [
        "See `docs/gone.md`.\n",
        "| What | Where |\n|---|---|\n| More | `docs/gone.md` |",
        "```sh\ncat docs/gone.md\n```\n",
    ],
)
def test_a_silenced_finding_stays_silent(stale, text):
    stale.write("AGENTS.md", text)
    store, (item,) = open_store(str(stale.path)), monthly_review.agenda(str(stale.path))
    monthly_review.apply(store, monthly_review.silencing(store, item))
    assert monthly_review.agenda(str(stale.path)) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_edits_keep_the_encoding_the_line_endings_and_later_line_numbers(repo, encoding):
    path = repo.write("AGENTS.md", FIGURES.replace("\n", "\r\n").encode(encoding))
    screen = in_a_terminal(repo, "review", answers=["d", "y", "e", "The limit is a minute.\n", "y", "t"])
    assert "AGENTS.md:4\n  | - The limit is 30 seconds." in screen
    expected = "# Café\r\n\r\n- Be kind.\r\n- The limit is a minute.\r\n- Coverage is 80%.\r\n"
    assert path.read_bytes() == expected.encode(encoding)


def test_nothing_changes_without_a_yes(repo):
    repo.write("AGENTS.md", FIGURES)
    assert "Nothing was changed" in in_a_terminal(repo, "review", answers="dnd\rdq")
    assert repo.read("AGENTS.md") == FIGURES


def test_a_file_that_changed_after_its_diff_was_shown_is_left_alone(repo):
    def meddle_then_agree():
        repo.write("AGENTS.md", FIGURES + "- New.\n")
        return "y"

    repo.write("AGENTS.md", FIGURES)
    assert "Nothing was overwritten" in in_a_terminal(repo, "review", answers=["d", meddle_then_agree, "q"])
    assert repo.read("AGENTS.md") == FIGURES + "- New.\n"


def test_a_line_that_moved_after_it_was_listed_is_not_mistaken_for_another(repo):
    repo.write("AGENTS.md", FIGURES)
    item = monthly_review.agenda(str(repo.path))[0]
    repo.write("AGENTS.md", "\n" + FIGURES)
    with pytest.raises(LoreError, match="has changed"):
        monthly_review.replacing(open_store(str(repo.path)), item, "")


def test_a_second_suggestion_for_a_line_does_not_undo_the_first(stale):
    stale.write("AGENTS.md", "Read `docs/old.md` and `docs/gone.md`.\n")
    store, items = open_store(str(stale.path)), monthly_review.agenda(str(stale.path))
    renamed, gone = sorted(items, key=lambda item: not item.finding.replacement)
    (left,) = monthly_review.apply(store, monthly_review.replacing(store, renamed, renamed.finding.replacement), [gone])
    assert (left.lines, left.finding.replacement) == (("Read `docs/new.md` and `docs/gone.md`.",), None)


def test_a_list_of_scripts_and_a_folder_tree_are_offered_whole(repo):
    repo.write("package.json", json.dumps({"scripts": dict.fromkeys(("build", "test", "lint"), "true")}))
    for name in "abc":
        repo.write(f"src/{name}/index.js", "")
    repo.write("AGENTS.md", REPEATS)
    in_a_terminal(repo, "review", answers="dydy")
    assert repo.read("AGENTS.md").split() == ["#", "Shop", "Be", "kind."]
    assert list(ageing.repeats(REPEATS.replace("Test it", "Always before a push"), {"build", "test", "lint"})) == [
        (7, 12, "a folder tree")
    ]


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("Use Python 3.11.", "a version"),
        ("We are on Vue 3", "a version"),
        ("Frozen until March 3, 2026", "a date"),
        ("There are 4 workers", "a number"),
        ("12. Follow step 3 of https://example.com/2024/11 (#123) in UTF-8", None),
        ("<!-- x:start -->\nIndexed 5123 symbols\n<!-- x:end -->", None),
    ],
)
def test_only_a_figure_that_can_go_stale_is_asked_about(line, what):
    assert [each.what for each in ageing.figures(line)] == ([what] if what else [])


def test_the_last_months_decisions_are_kept_edited_or_rejected(repo, lore):
    for day, title in (
        ("01-01", "Invoices are PDFs"),
        ("03-01", "Use bun"),
        ("03-02", "Ship weekly"),
        ("03-03", "Tabs"),
    ):
        arguments = ("--why", "Speed", "--ruled-out", f"Other {day}: slow", "--revisit", "If we grow")
        repo.lore("decide", title, *arguments, env={"TEAMLORE_NOW": f"2026-{day}"})
    editor = repo.write("../editor.sh", 'sed s/weekly/daily/ "$1" > "$1.new" && mv "$1.new" "$1"')
    screen = in_a_terminal(repo, "review", answers="ker", env={"TEAMLORE_NOW": "2026-03-10", "EDITOR": f"sh {editor}"})
    assert "Revisit: If we grow" in screen
    assert "Invoices" not in screen
    assert {each.title for each in lore.list() if each.status == "accepted"} == {
        "Invoices are PDFs",
        "Use bun",
        "Ship daily",
    }


def test_private_notes_are_shared_kept_or_forgotten_and_not_offered_again(repo, home):
    for day, text in enumerate((f"Keys live in {home}/keys", "I like short replies", "Staging is down"), 1):
        repo.lore("note", text, "--private", env={"TEAMLORE_NOW": f"2026-03-0{day}"})
    keys = {"Keys": "h", "I": "k", "Staging": "f"}
    in_a_terminal(repo, "review", answers=[keys[item["record"]["title"].split()[0]] for item in repo.json("review")])
    assert {(each["title"], each["source"]) for each in repo.json("list")} == {
        ("Keys live in ~/keys", "store"),
        ("I like short replies", "private"),
    }
    assert repo.json("review") == []


def test_a_section_can_be_skipped(stale):
    stale.write("AGENTS.md", STALE + "- We have 14 services.\n")
    screen = in_a_terminal(stale, "review", answers="n\x1b")
    assert "docs/lost.md" not in screen
    assert "14 services" in screen


def test_an_agent_or_a_pipe_gets_only_a_list(stale):
    for screen in (in_a_terminal(stale, "review", env=AGENT), stale.lore("review", stdin="dydy").stdout):
        assert "AGENTS.md:5: [stale-reference]" in screen
    assert [(item["section"], item["line"]) for item in stale.json("review")] == [("findings", n) for n in (3, 4, 5)]
    assert stale.status() == ""


def test_a_secret_never_reaches_the_screen(repo):
    key = "AKIA" + "Q7" * 8
    repo.write("AGENTS.md", f"# Shop\n\nThe key is {key}\n")
    assert key not in repo.lore("review").stdout + repo.lore("review", "--json").stdout
    assert key not in in_a_terminal(repo, "review", answers="dy")
    assert key not in repo.read("AGENTS.md")
