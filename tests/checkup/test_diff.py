"""Changed lines, checked against the decisions."""

import shutil

import pytest
from support import AGENT


@pytest.fixture
def cents(repo, lore):
    rule = lore.decide("Money is whole cents", "Floats drift", paths=["src/billing/**"], forbid=["float"])
    repo.write("src/billing/old.py", "a = float(x)\nb = 1\n")
    repo.commit()
    return rule


def found(repo, ref, code):
    return [(each["severity"], each["file"], each["line"]) for each in repo.json("check", "--diff", ref, code=code)]


def test_forbidden_lines_are_found_in_commits_edits_and_new_files(repo, cents):
    repo.git("checkout", "-qb", "work")
    repo.write("src/billing/old.py", "b = 1\na = float(x)\n++ c = float(y)\n")
    repo.commit()
    repo.write("src/billing/né w.py", f"x = 1\r\ny = float(x)\r\nz = float(x)  # teamlore:allow {cents.id}\r\n")
    repo.write("src/settings/a.py", "float(x)\n")
    expected = [("error", "src/billing/né w.py", 2), ("error", "src/billing/old.py", 3)]
    assert [each for each in found(repo, "main", 1) if each[0] == "error"] == expected
    assert ("note", "src/billing/né w.py", 3) in found(repo, "main", 1)
    repo.commit()
    assert [each for each in found(repo, "main", 1) if each[0] == "error"] == expected


def test_a_clean_change_only_names_the_decisions_that_govern_it(repo, cents):
    repo.write("src/settings/a.py", "x = 1\n")
    assert found(repo, "HEAD", 0) == []
    repo.git("mv", "src/billing/old.py", "src/billing/moved.py")
    assert found(repo, "HEAD", 0) == [("note", "src/billing/moved.py", 1)]


def rewrite(repo, rule, old, new):
    assert old in repo.read(rule.file)
    repo.write(rule.file, repo.read(rule.file).replace(old, new))


def restamp(repo, lore, rule):
    rewrite(repo, rule, "float", "double")
    lore.accept(rule.id)


def archive(repo, lore, rule):
    (repo.path / ".lore/archive/decisions").mkdir(parents=True)
    repo.git("mv", rule.file, ".lore/archive/decisions")


def edit_a_successor(repo, lore, rule):
    rewrite(repo, lore.decide("Use tabs", "Habit"), "status:", f"supersedes: [{rule.id}]\nstatus:")


def configure(text):
    return lambda repo, *_: repo.write(".lore/config.toml", f"format = 1\n[check]\n{text}\n")


WEAKENINGS = {
    "deleted": lambda repo, lore, rule: (repo.path / rule.file).unlink(),
    "store deleted": lambda repo, *_: shutil.rmtree(repo.path / ".lore"),
    "archived": archive,
    "rejected": lambda repo, lore, rule: lore.reject(rule.id),
    "muted": lambda repo, lore, rule: rewrite(repo, rule, "status:", "muted: yes\nstatus:"),
    "ban edited": lambda repo, lore, rule: rewrite(repo, rule, "float", "double"),
    "scope edited": lambda repo, lore, rule: rewrite(repo, rule, "src/billing", "docs"),
    "stamped again": restamp,
    "code ignored": configure('ignore = ["forbidden-line"]'),
    "file excluded": configure('exclude = ["src/**"]'),
    "successor proposed": lambda repo, lore, rule: repo.lore(
        "decide", "Any number", "--why", "Easy", "--supersedes", rule.id, env=AGENT
    ),
    "successor edited in": edit_a_successor,
    "successor rejected": lambda repo, lore, rule: lore.reject(lore.decide("Any", "Easy", supersedes=rule.id).id),
}


@pytest.mark.parametrize("how", WEAKENINGS)
def test_a_branch_cannot_weaken_a_rule_that_it_breaks(repo, lore, cents, how):
    repo.git("checkout", "-qb", "work")
    WEAKENINGS[how](repo, lore, cents)
    repo.write("src/billing/new.py", "x = 1\ny = float(x)\n")
    repo.commit()
    assert [each for each in found(repo, "main", 1) if each[0] == "error"] == [("error", "src/billing/new.py", 2)]


def test_a_successor_that_a_person_accepted_takes_the_rules_place(repo, lore, cents):
    repo.git("checkout", "-qb", "work")
    lore.decide("Money is a float", "Rates need it", supersedes=cents.id, forbid=["Decimal"])
    repo.write("src/billing/new.py", "y = float(x)\n")
    repo.commit()
    assert found(repo, "main", 0) == []
    repo.write("src/billing/new.py", "y = float(x)\nz = Decimal(x)\n")
    assert found(repo, "main", 1) == [("error", "src/billing/new.py", 2)]


def test_a_rule_that_the_base_has_withdrawn_or_replaced_bans_nothing(repo, lore, cents):
    lore.decide("Money is a float", "Rates need it", supersedes=cents.id)
    repo.commit()
    lore.decide("Use tabs", "Habit")
    repo.write("src/billing/new.py", "y = float(x)\n")
    assert found(repo, "HEAD", 0) == []


@pytest.mark.parametrize("ref", ["nowhere", "--output=x"])
def test_an_unknown_ref_is_refused_and_never_taken_for_an_option(repo, cents, ref):
    assert "no commit" in repo.lore("check", f"--diff={ref}", code=2).stderr
    assert repo.status() == ""


def test_a_line_written_through_the_shell_sends_the_agent_back_once(repo, cents):
    repo.write("src/billing/theirs.py", "mine = float(x)\n")
    repo.hook("SessionStart")
    assert repo.hook("Stop", last_assistant_message="Done.") == {}
    repo.write("src/billing/new.py", "total = float(x)\n")
    repo.commit()
    answer = repo.hook("Stop", last_assistant_message="Done.")
    assert answer["decision"] == "block"
    assert "src/billing/new.py:1" in answer["reason"]
    assert "theirs" not in answer["reason"]
    assert repo.hook("Stop", last_assistant_message="Done.") == {}
