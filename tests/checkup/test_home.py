import pytest

from teamlore.checkup.home import home as place


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Always run the linter before a commit", "rules"),
        ("- Tests go in `tests/`", "rules"),
        ("Add a test for every fixed bug", "rules"),
        ("If a customer said no, you must stop", "rules"),
        ("We chose Postgres over MySQL because of row-level security", "decision"),
        ("Use bun instead of npm because it is faster", "decision"),
        ("Ship the CSV export by Friday", "task"),
        ("Add a dark mode to the settings page", "task"),
        ('A customer said "the export is too slow"', "task"),
        ("Postgres over MySQL: we need RLS", "decision"),
        ("Prefer composition over inheritance: it is easier to test", "rules"),
        ("The login button is broken on Safari, fix it", "task"),
        ("If the build is broken, fix it: you must not merge", "rules"),
        ("Stripe sends each webhook twice", "note"),
        ("Turns out the cache must be warmed first", "note"),
    ],
)
def test_a_line_has_one_home(line, expected):
    assert place(line).home == expected


def test_the_command_needs_no_store_and_writes_nothing(bare):
    assert "belongs in AGENTS.md" in bare.lore("home", "Never edit generated files").stdout
    answer = bare.json("home", "TODO: fix the export")
    assert (answer["home"], answer["where"], answer["sure"]) == ("task", "the task", True)
    assert "to-do" in answer["why"]
    assert bare.status() == ""


def test_an_empty_line_is_wrong_usage(bare):
    assert "no line to place" in bare.lore("home", " ", code=2).stderr
