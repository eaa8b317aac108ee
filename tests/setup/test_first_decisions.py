import pytest
from support import AGENT, posix_only
from terminal import in_a_terminal
from transfer.memories.homes import claude_folder, write

from teamlore.setup.first_decisions import candidates
from teamlore.store.store import Store
from teamlore.transfer.memories.choices import choice

RULES = (
    "# Shop\n\n- Run the tests.\n- Use `pathlib` instead of `os.path`.\n"
    "- Use pnpm, not npm, because the workspace\n  needs its linker.\n- Prefer tabs over spaces.\n"
)
INIT = ("init", "--agents", "none")


def offers(repo):
    return candidates(Store.open(str(repo.path)))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "We chose Postgres over MySQL because finance needs joins.",
            ("We chose Postgres over MySQL", "finance needs joins", ("MySQL",)),
        ),
        ("**NEVER use `a. b`** - it hangs", ("NEVER use `a. b`", "It hangs", ("`a. b`",))),
        ("No, don't use moment. Use date-fns.", ("Don't use moment; use date-fns", "", ("moment",))),
        (
            "Store money in cents, not floats, since floats drift",
            ("Store money in cents, not floats", "floats drift", ("floats",)),
        ),
        ("Run the tests, not the linter.", None),
        ("Use this one, not that one.", None),
        ("Use type annotations.", None),
        ("Do not skip review because the change is small.", None),
        ("Should we use bun instead of node?", None),
    ],
)
def test_a_choice_needs_a_reason_or_an_alternative(line, expected):
    assert (found[:3] if (found := choice(line)) else None) == expected


@posix_only
def test_init_offers_the_best_first_and_never_the_same_twice(bare):
    bare.write("AGENTS.md", RULES)
    bare.write("CLAUDE.md", RULES)
    assert "1 of 3, from AGENTS.md:5" in in_a_terminal(bare, *INIT, answers="asq")
    (rule,) = bare.json("list", "--kind", "decision")
    assert (rule["title"], rule["status"], rule["why"]) == (
        "Use pnpm, not npm",
        "accepted",
        "The workspace needs its linker",
    )
    assert rule["ruled_out"] == [{"option": "npm", "why": ""}]
    assert "1 of 1" in in_a_terminal(bare, *INIT, answers=["a", "Screen readers\n"])
    assert "Screen readers" in [each["why"] for each in bare.json("list", "--kind", "decision")]
    assert "You seem" not in in_a_terminal(bare, *INIT)


def test_the_opposite_of_a_rule_is_still_offered(repo, lore):
    lore.decide("Use npm, not pnpm", "It comes with Node")
    repo.write("AGENTS.md", RULES)
    assert "Use pnpm, not npm" in [each.title for each in offers(repo)]


@posix_only
@pytest.mark.parametrize(("flags", "env"), [(["--dry-run"], {}), (["--json"], {}), ([], AGENT)])
def test_only_a_person_who_is_really_setting_up_is_asked(bare, flags, env):
    bare.write("AGENTS.md", RULES)
    assert "[a]ccept" not in in_a_terminal(bare, *INIT, *flags, env=env) + bare.lore(*INIT).stdout


def test_what_the_store_holds_or_has_rejected_is_not_offered(repo, lore):
    repo.write("AGENTS.md", RULES)
    lore.decide("Use pnpm, not npm.", "Speed")
    lore.reject(lore.decide("Prefer tabs over spaces", "Habit").id)
    assert [each.title for each in offers(repo)] == ["Use `pathlib` instead of `os.path`"]


def test_there_are_at_most_ten_and_each_keeps_its_files_scope(repo):
    repo.write("web/AGENTS.md", "".join(f"- Use {a * 5}, not {a * 3}x.\n" for a in "bcdfghjklmnp"))
    assert [each.paths for each in offers(repo)] == [("/web/",)] * 10


def test_private_memory_is_read_but_not_imported(repo, home):
    topic = "---\nname: db\ntype: feedback\n---\nNever use mocks for the database.\n\n**Why:** One hid a bug.\n"
    write(claude_folder(home, repo.path) / "memory/db.md", topic)
    assert [(each.title, each.why, each.private) for each in offers(repo)] == [
        ("Never use mocks for the database", "One hid a bug.", True),
    ]
    assert repo.json("list", "--all") == []
