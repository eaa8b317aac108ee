"""The awkward checkouts that people really have. In each, a new cache must say what the old one does."""

import os
import re
import shutil
from unittest.mock import patch

import pytest
from remotes import Checkout, machine
from support import Server

from teamlore.store import archive, private
from teamlore.tasks import task_list, task_states

CENTS = "Money is stored in whole cents"
ASKED = "Should archived accounts be imported?"


def cents(checkout):
    return checkout.person.decide(CENTS, why="Floats drift.", forbid=["float"])


def statuses(checkout):
    """Each record's status by its title."""
    warm = [dict(each) for each in checkout.person.list(all=True)]
    checkout.store.discard_caches()
    assert [dict(each) for each in checkout.person.list(all=True)] == warm
    assert len({each["id"] for each in warm}) == len(warm)
    return {each["title"]: each["status"] for each in warm}


def warnings(checkout):
    return " ".join(checkout.person.doctor().warnings)


@pytest.fixture
def theirs(tmp_path):
    return lambda: machine(tmp_path / "theirs", "grace@example.com")


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("folder", ["", "services/api"])
def test_a_worktree_that_lacks_the_store_shares_it_all_the_same(tmp_path, committed, folder):
    top = Checkout.create(tmp_path / "shop")
    top.write("services/api/app.py", "")
    top.commit()
    shop = Checkout(top.path / folder)
    shop.write(".lore/config.toml", "format = 1\n[capture]\nenabled = false\n")
    rule = cents(shop)
    if committed:
        top.commit()
    old = Checkout(top.worktree("old", "HEAD~" * committed or "HEAD", top.path / ".claude/worktrees/x").path / folder)

    old.lore("check", code=None)
    assert not (old.path / ".lore").exists()
    assert rule.id in old.refusal("float(x)") and old.status() == ""
    assert not old.store.captures
    with Server(old.path) as server:
        server.call("ask", question=ASKED)
    assert len(list(old.path.glob(".lore/questions/*.md"))) == 1
    assert statuses(shop) == statuses(old) == {CENTS: "accepted", ASKED: "open"}


def test_a_bare_clone_with_worktrees_follows_its_own_default_branch(shop, tmp_path, theirs):
    shop.git("clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    bare = Checkout(tmp_path / "bare.git")
    left, right = bare.worktree("left"), bare.worktree("right")
    left.person.decide("Log in JSON", why="Machines read it.")
    assert statuses(right) == {"Log in JSON": "accepted"}
    with theirs():
        cents(shop)
    shop.commit()
    bare.git("fetch", "-q", "origin", "main:main")
    assert statuses(right) == {"Log in JSON": "accepted", CENTS: "accepted"}


def test_a_worktree_that_is_detached_locked_or_moved_is_still_heard(shop, tmp_path):
    shop.git("worktree", "add", "-q", "--detach", "--lock", str(tmp_path / "first"))
    rule = cents(Checkout(tmp_path / "first"))
    assert [each.origin for each in shop.found(rule.id)] == ["first"]
    shop.git("worktree", "move", "-ff", str(tmp_path / "first"), str(tmp_path / "second"))
    assert statuses(shop) == {CENTS: "accepted"} and "removed" not in warnings(shop)
    moved = Checkout(shutil.move(tmp_path / "second", tmp_path / "third"))
    assert statuses(moved) == statuses(shop) == {CENTS: "accepted"}
    moved.git("worktree", "repair")
    assert statuses(shop) == {CENTS: "accepted"} and "removed" not in warnings(shop)


def test_a_shallow_clone_follows_a_default_branch_that_shares_no_commit_with_it(shop, tmp_path, theirs):
    shop.git("clone", "-q", "--depth=1", shop.path.as_uri(), str(tmp_path / "mine"))
    mine = Checkout(tmp_path / "mine")
    with theirs():
        cents(shop)
    shop.commit()
    mine.git("fetch", "-q", "--depth=1")
    assert statuses(mine) == {CENTS: "accepted"}


def test_doctor_says_when_the_default_branch_is_not_known(shop, tmp_path, theirs):
    shop.git("branch", "-m", "stable")
    mine = shop.clone(tmp_path / "mine")
    with theirs():
        cents(shop)
    shop.commit()
    mine.git("fetch", "-q")
    mine.git("remote", "set-head", "origin", "--delete")
    assert statuses(mine) == {CENTS: "unmerged"} and "git remote set-head" in warnings(mine)
    mine.git("remote", "set-head", "origin", "--auto")
    assert statuses(mine) == {CENTS: "accepted"} and "set-head" not in warnings(mine)


def test_an_upstream_without_a_store_does_not_displace_the_teams_remote(shop, tmp_path, theirs):
    mine = shop.clone(tmp_path / "mine")
    mine.git("remote", "add", "-f", "upstream", str(Checkout.create(tmp_path / "project").path))
    with theirs():
        cents(shop)
    shop.commit()
    mine.git("fetch", "-q", "origin")
    assert statuses(mine) == {CENTS: "accepted"}


@pytest.mark.parametrize("where", ["default", "worktree"])
def test_a_newer_format_elsewhere_is_reported_and_needs_no_cache_to_keep_working(shop, tmp_path, where):
    mine = shop.clone(tmp_path / "mine")
    other = shop if where == "default" else mine.worktree("other")
    cents(other)
    for config in ("format = 1\n", "format = 2\n", "format = 3\n"):
        other.write(".lore/config.toml", config)
        other.commit()
        mine.git("fetch", "-q")
        assert ("Upgrade teamlore" in warnings(mine)) == ("1" not in config)
        assert statuses(mine) == {CENTS: "accepted"}


def test_a_stranger_cannot_lift_a_rule_or_an_answer_by_calling_it_undecided(shop, company, tmp_path):
    shop.lore("link", company.path)
    rule, question = cents(shop), shop.agent.ask(ASKED).question
    shop.person.answer(question.id, "No")
    shop.commit()
    before = statuses(shop)
    review = shop.worktree("review")
    for file in (rule.file, question.file):
        text = re.sub("status: .*", "status: proposed\nrejected: {by: x, at: 2099-01-01}", review.read(file))
        review.write(file, text)
    review.write(".lore/decisions/theirs.md", f"---\nid: {company.rule.id}\n---\n# Any database will do\n")
    review.commit()
    assert statuses(shop) == before


def test_a_decision_with_no_mark_binds_elsewhere_once_a_person_accepts_it_again(shop):
    billing = shop.worktree("billing")
    rule = cents(billing)
    shutil.rmtree(os.path.join(private.find(shop.store.place), "signed"))  # As before marks were kept.
    assert statuses(shop) == {CENTS: "unmerged"}
    assert "accept" in shop.lore("accept", rule.id, code=1).stderr
    billing.person.accept(rule.id)
    assert statuses(shop) == {CENTS: "accepted"}


def test_a_question_stays_in_the_one_inbox_when_a_task_asks_it_too(shop):
    task = task_list.add(shop.store, "Import accounts")
    billing = shop.worktree("billing")
    billing.agent.ask(ASKED)
    billing.agent.ask(ASKED, task=task.id)
    assert statuses(shop) == {"Import accounts": "blocked", ASKED: "open"}


def test_an_answer_reaches_an_agent_that_asked_in_its_own_copy_of_the_question(shop):
    def ask(checkout, session):
        checkout.hook("SessionStart", source="startup", session_id=session)
        return checkout.json("ask", ASKED, env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session})["question"]

    question = ask(shop, "s1")
    shop.commit()
    billing = shop.worktree("billing")
    ask(billing, "s2")
    shop.person.answer(question["id"], "No, leave the archived ones out")
    assert "archived ones out" in billing.told("Carry on", session_id="s2")


def test_verdicts_within_one_second_count_in_their_order(shop, monkeypatch):
    monkeypatch.setenv("TEAMLORE_NOW", "2030-01-01T12:00:00Z")
    rule = cents(shop)
    shop.person.reject(rule.id)
    shop.commit()
    billing = shop.worktree("billing")
    billing.person.accept(rule.id)
    assert statuses(shop) == statuses(billing) == {CENTS: "accepted"}


@pytest.mark.parametrize("change", ["revert", "edit"])
def test_a_stale_worktree_does_not_undo_what_was_pulled_after_a_squash(shop, tmp_path, theirs, change):
    mine = shop.clone(tmp_path / "mine")
    billing = mine.worktree("billing")
    rule = cents(billing)
    billing.commit()
    shop.git("pull", "-q", "--squash", str(billing.path))
    shop.commit()
    assert statuses(mine) == {CENTS: "accepted"}
    with theirs(), patch.dict(os.environ, TEAMLORE_NOW="2020-01-01"):
        shop.git("rm", "-q", rule.file) if change == "revert" else shop.person.edit(rule.id, title="Count pennies")
    shop.commit()
    mine.git("pull", "-q")
    assert statuses(mine) == ({} if change == "revert" else {"Count pennies": "accepted"})


def test_what_a_teammate_finished_or_answered_is_over_in_a_stale_worktree_too(shop, tmp_path, theirs):
    with theirs():
        task, question = task_list.add(shop.store, "Import accounts"), shop.agent.ask(ASKED).question
    shop.commit()
    mine = shop.clone(tmp_path / "mine")
    stale = mine.worktree("stale")
    assert statuses(stale) == {"Import accounts": "todo", ASKED: "open"}
    with theirs():
        shop.person.answer(question.id, "No")
        archive.put_away(shop.store, task_states.dismiss(shop.store, task.id))
        task_list.add(shop.store, "Run this", checks=["false"])
    shop.commit()
    mine.git("pull", "-q")
    assert statuses(stale) == {"Import accounts": "dismissed", ASKED: "answered"}
    assert task_list.next_task(stale.store) is None and stale.person.inbox() == []
