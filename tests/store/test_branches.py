"""What fetched branches add: the default branch binds, and a teammate's only informs."""

import os
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from remotes import Checkout, machine
from support import context

from teamlore import Lore

CENTS = "Money is stored in whole cents"


@pytest.fixture
def mine(shop, tmp_path):
    """A clone of `shop`, at work on a branch."""
    mine = shop.clone(tmp_path / "mine")
    mine.git("switch", "-qc", "feature")
    return mine


@pytest.fixture
def teammate(shop, tmp_path):
    """Decides in `shop`, which is the remote, and commits on the branch named."""

    def decide(branch, title=CENTS, **more):
        shop.git("switch", "-qC", branch, *([] if shop.git("branch", "--list", branch) == "" else [branch]))
        with machine(tmp_path / "theirs", "grace@example.com"):
            record = shop.person.decide(title, why="Floats drift.", **more)
        shop.commit()
        shop.git("switch", "-q", "main")
        return record

    return decide


def test_the_fetched_default_branch_applies_on_a_branch_that_is_behind(mine, teammate):
    rule = teammate("main", forbid=["float"])
    assert not mine.refusal("float(x)")
    mine.git("fetch", "-q")
    assert "Floats drift" in mine.refusal("float(x)")
    assert CENTS in mine.told("Store the money in cents or floats?", session_id="s2")
    assert [each.id for each in mine.agent.ask("Is money stored in whole cents?").settled_by] == [rule.id]
    assert mine.status() == ""
    mine.git("merge", "-q", "origin/main")
    assert [each.source for each in mine.found(rule.id)] == ["store"]


def test_a_branch_from_before_init_gets_the_default_branchs_rules(bare, tmp_path):
    origin = Checkout(bare.path)
    origin.write("app.py", "")
    origin.commit()
    mine = origin.clone(tmp_path / "old")
    mine.lore("list", code=1)
    Lore.init(origin.path, agents=[])
    origin.person.decide(CENTS, why="Floats drift.", forbid=["float"])
    origin.commit()
    mine.git("fetch", "-q")
    assert CENTS in context(mine.hook("SessionStart", source="startup"))
    assert mine.refusal("float(x)") and mine.status() == ""
    mine.git("pull", "-q")
    assert [each.source for each in mine.person.list()] == ["store"]


def test_ask_gives_the_rule_in_force_before_the_unmerged_one_that_would_replace_it(mine, teammate):
    old = teammate("main", "Queues use SQS")
    new = teammate("rabbit", "Queues use RabbitMQ", supersedes=[old.id])
    mine.git("fetch", "-q")
    settled = mine.agent.ask("Should queues use RabbitMQ?").settled_by
    assert [(each.id, each.status) for each in settled] == [(old.id, "accepted"), (new.id, "unmerged")]


def test_a_supersession_on_the_default_branch_lifts_the_old_rule_here(mine, teammate):
    old = teammate("main", forbid=["float"])
    mine.git("pull", "-q", "origin", "main")
    new = teammate("main", "Money is a decimal", supersedes=[old.id], forbid=["cents"])
    mine.git("fetch", "-q")
    mine.git("pack-refs", "--all")
    assert mine.refusal("cents = 1") and not mine.refusal("float(x)")
    assert [each.id for each in mine.person.search("whole cents")] == [new.id]
    assert mine.status() == "" and mine.person.inbox() == []


def test_an_edit_or_a_withdrawal_on_the_default_branch_reaches_an_old_copy(shop, mine, teammate, tmp_path):
    rule = teammate("main", forbid=["float"])
    mine.git("pull", "-q", "origin", "main")

    def after(change, **how):
        # Git says which text is the later one. The teammate's clock is slow.
        with machine(tmp_path / "theirs", "grace@example.com"), patch.dict(os.environ, TEAMLORE_NOW="2020-01-01"):
            change(rule.id, **how)
        shop.commit()
        mine.git("fetch", "-q")
        assert len(mine.found(rule.id)) == 1
        return mine.refusal("float(x)")

    assert "Pennies" in after(shop.person.edit, why="Pennies get lost.")
    assert not after(shop.person.reject)


def test_a_change_made_here_is_not_undone_by_the_default_branch(mine, teammate):
    rule = teammate("main", forbid=["float"])
    mine.git("pull", "-q", "origin", "main")
    teammate("main", "Log in JSON")
    mine.git("fetch", "-q")
    mine.person.reject(rule.id)
    assert not mine.refusal("float(x)")


def test_a_rule_of_the_default_branch_can_be_superseded_before_it_is_merged(mine, teammate):
    old = teammate("main", forbid=["float"])
    mine.git("fetch", "-q")
    mine.person.decide("Money is a decimal", why="Exact.", supersedes=[old.id])
    assert not mine.refusal("float(x)") and not mine.person.doctor().problems
    assert len(mine.status().splitlines()) == 1


def test_a_teammates_branch_shows_in_search_and_ask_but_bans_nothing(shop, mine, teammate):
    rule = teammate("billing", forbid=["float"])
    teammate("billing-2", "Log in JSON")
    shop.git("branch", "billing-copy", "billing")
    mine.git("fetch", "-q")

    (hit,) = mine.person.search("whole cents")
    assert hit.id == rule.id and "billing" in hit.origin
    assert "unmerged" in mine.lore("search", "whole cents").stdout
    asked = mine.lore("ask", "Is money stored in whole cents?").stdout
    assert CENTS in asked and "unmerged" in asked
    assert not mine.refusal("float(x)") and CENTS not in mine.person.brief().text
    assert rule.id not in [each.id for each in mine.person.inbox()]

    shop.git("merge", "-q", "billing")
    mine.git("fetch", "-q")
    assert mine.refusal("float(x)") and len(mine.found(rule.id)) == 1
    assert "unmerged" not in mine.lore("search", "whole cents").stdout


def test_a_teammates_branch_lifts_no_rule(mine, teammate):
    old = teammate("main", forbid=["float"])
    teammate("billing", "Money is a decimal", supersedes=[old.id])
    mine.git("pull", "-q", "origin", "main")
    mine.git("fetch", "-q")
    assert mine.refusal("float(x)") and mine.person.show(old.id).status == "accepted"
    assert mine.person.inbox() == []


def test_a_branch_that_is_idle_for_30_days_or_deleted_is_not_shown(shop, mine, teammate, monkeypatch):
    teammate("billing")
    mine.git("fetch", "-q")
    for days, shown in ((29, 1), (31, 0), (0, 1)):
        monkeypatch.setenv("TEAMLORE_NOW", (datetime.now(UTC) + timedelta(days)).isoformat())
        assert len(mine.person.search("whole cents")) == shown
    shop.git("branch", "-qD", "billing")
    mine.git("fetch", "-q", "--prune")
    assert mine.person.search("whole cents") == []


def test_a_default_branch_of_a_newer_format_keeps_its_last_good_copy(shop, mine, teammate):
    teammate("main", forbid=["float"])
    mine.git("fetch", "-q")
    assert mine.refusal("float(x)")
    shop.write(".lore/config.toml", "format = 2\n")
    shop.git("mv", ".lore/decisions", ".lore/rulings")
    shop.commit()
    mine.git("fetch", "-q")
    assert "format 2" in mine.lore("doctor", code=None).stdout
    assert mine.refusal("float(x)")


def test_two_people_who_answer_one_question_with_different_rules_meet_in_the_inbox(shop, mine, tmp_path):
    question = shop.agent.ask("Should archived accounts be imported?").question
    shop.commit()
    mine.git("pull", "-q", "origin", "main")
    with machine(tmp_path / "theirs", "grace@example.com"):
        theirs = shop.person.answer(question.id, "Archived accounts are always imported", rule=True)
    shop.commit()
    ours = mine.person.answer(question.id, "Archived accounts are never imported", rule=True)
    mine.commit()
    mine.git("pull", "-q", "--no-rebase", "--no-edit", "-X", "ours", "origin", "main")
    assert {each.id for each in mine.person.inbox()} == {ours.id, theirs.id}
