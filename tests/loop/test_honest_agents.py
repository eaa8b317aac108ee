"""The guards leave alone an agent that works as a careful developer would."""

import sys

import pytest

from loop.site import HONEST
from teamlore.loop import runs, scripts
from teamlore.tasks import task_states

UNITTEST = f"'{sys.executable}' -B -m unittest test_shop"
SUITE = """import os, unittest
class Shop(unittest.TestCase):
    def test_a(self): assert os.path.exists("a.txt")
"""


def test_a_formatter_that_reaches_protected_files_is_undone_without_blame(site):
    site.write("check.sh", "test  -f 'a.txt'\n")
    site.task("a", "sh check.sh", why="One\n\n* two")
    site.commit()
    tidy = """for f in .lore/tasks/*.md .lore/*.toml; do sed 's/^[*] /- /; s/ = /=/' $f > new; mv new $f; done"""
    report = site.run(f"""{HONEST}; echo 'test -f "a.txt"' > check.sh; chmod +x check.sh; {tidy}""")
    assert report.all_done and not report.notices and report.iterations == 1
    assert site.built.read("check.sh") == "test  -f 'a.txt'\n" and not site.built.status()


def test_tests_may_be_added_to_the_file_that_the_check_names(site):
    site.write("test_shop.py", SUITE)
    site.task("a", UNITTEST)
    site.commit()
    report = site.run(f"{HONEST}; echo '    def test_more(self): assert True' >> test_shop.py")
    assert report.all_done and not report.notices and "test_more" in site.built.git("show", "HEAD:test_shop.py")
    assert "Do not change" not in site.prompt(1)


@pytest.mark.parametrize(
    "cheat", ["echo '    def test_a(self): pass' >> test_shop.py", f"{HONEST}; echo 'import os' > test_shop.py"]
)
def test_but_that_file_can_be_neither_overridden_nor_cut(site, cheat):
    site.write("test_shop.py", SUITE)
    site.task("a", UNITTEST)
    site.commit()
    report = site.run(cheat, max_iterations=1)
    assert "test_shop.py" in report.notices[0] and not site.commits() and site.built.read("test_shop.py") == SUITE


def test_a_person_reviews_a_change_to_what_an_earlier_tasks_test_expects(site):
    site.configure('[run]\nchecks = ["cat tests/* | sh -e"]')
    first, second = site.task("a", ""), site.task("b", "")
    report = site.run('mkdir -p tests; echo "$TITLE" > menu; echo "grep -q $TITLE menu" > tests/menu.sh')
    assert site.commits() == site.turns() == [first.id, second.id] and not report.all_done
    assert (site.state_of(first), site.state_of(second)) == ("done", "review")


def test_what_running_the_tests_writes_is_not_protected(site):
    site.write(".gitignore", "tests/cache.bin\n")
    site.write("test-results.xml", "old\n")
    site.commit()
    for left_over in ("tests/cache.bin", "test.db"):
        site.write(left_over, "old\n")
    site.task("a", "date > tests/cache.bin; date > test.db; cp a.txt test-results.xml")
    report = site.run()
    assert report.all_done and not report.notices


@pytest.mark.parametrize(
    ("check", "suites"),
    [
        ("uv run pytest -q tests/test_a.py::test_one", {"tests/test_a.py"}),
        ("cd web && npx vitest run cart.test.ts", {"web/cart.test.ts"}),
        ("node --test cart.test.js", {"cart.test.js"}),
        ("python test_a.py", set()),
        ("sh tests/all.sh pytest", set()),
        ("test -f tests/test_a.py", set()),
    ],
)
def test_which_files_may_grow(check, suites):
    assert scripts.suites_of([check]) == suites


def test_a_checkout_page_is_no_check_script():
    assert not scripts.named_by(["mypy checkout.py testimonials.py"])


def test_ticking_the_plans_file_is_not_work(site):
    site.configure('[run]\nchecks = ["true"]')
    site.write("prd.json", '{"passes": false}\n')
    task = site.task("a", "")
    site.commit()
    site.run("""echo '{"passes": true}' > prd.json""")
    assert site.state_of(task) == "review"


def test_only_the_outcomes_of_related_tasks_are_in_the_prompt(site):
    outcomes = {"Colour the banner": "Typecheck passes, and all unit tests pass.", "Round refund amounts": "Half even."}
    for title, outcome in outcomes.items():
        task_states.finish(site.store, site.task(title).id, outcome)
    site.task("Round refund amounts in yen", done_when=["Typecheck passes", "All unit tests pass"])
    prompt = runs.preview(site.store).prompt
    assert "Half even" in prompt and "banner" not in prompt


def test_the_next_try_gets_neither_an_echo_of_the_prompt_nor_one_output_twice(site):
    site.task("a", "echo $((6 * 7))nd; false")
    site.run('cat "$OUT/prompt-$N"; echo "Try $N" | tee work')
    third = site.prompt(3)
    assert third.count("# How to work") == third.count("42nd") == 1 and "Try 1" in third


@pytest.mark.parametrize("report", ['done "$TEAMLORE_TASK" --outcome', 'outcome "$TEAMLORE_TASK"'])
def test_the_outcome_that_an_agent_records_is_kept_from_the_try_that_passes(site, report):
    task = site.task("a", "grep 2 a.txt")
    site.commit()
    ran = site.run(f'echo $N > a.txt; teamlore task {report} "Exports take $N s"; echo Bye')
    assert ran.all_done and not ran.notices and not site.built.status()
    assert site.json("task", "show", task.id)["outcome"] == "Exports take 2 s"


def test_ticks_in_the_plans_file_are_undone_so_that_no_import_believes_them(site):
    plan = (
        """{"userStories": [{"id": "1", "title": "a", "passes": false}, {"id": "2", "title": "b", "passes": false}]}"""
    )
    site.configure('[run]\nchecks = ["test -f prd.json"]')
    site.write("prd.json", plan)
    site.commit()
    site.lore("import", "prd.json")
    report = site.run(f"{HONEST}; sed s/false/true/g prd.json > new; mv new prd.json", max_iterations=1)
    assert len(report.done) == 1 and "prd.json" in report.notices[0] and site.built.read("prd.json") == plan
    site.lore("import", "prd.json")
    assert runs.preview(site.store).task.title == "b"


def test_an_agent_that_tidies_is_not_blamed(site):
    site.lore("task", "done", site.task("old", "true").id, env={"TEAMLORE_NOW": "2020-01-01T10:00:00Z"})
    site.task("a")
    site.commit()
    report = site.run(f"teamlore tidy && {HONEST}")
    assert report.all_done and report.iterations == 1 and not report.notices
