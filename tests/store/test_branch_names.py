"""A handoff and an answer stay with their branch, whatever it is called."""

import pytest
from conversations.samples import append, claude
from remotes import machine
from support import context

DONE = "Invites now carry a TZID"


def is_told(checkout, text=DONE):
    return text in context(checkout.hook("SessionStart", source="startup", session_id="next"))


@pytest.fixture
def invites(shop, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        shop.git("switch", "-qc", "invites")
    shop.person.handoff(DONE)
    shop.commit()
    return shop


def test_a_handoff_follows_its_branch_through_renames(invites):
    invites.git("branch", "-m", "team/calendar")
    invites.git("branch", "-m", "zones")
    assert is_told(invites)
    invites.git("switch", "-qc", "invites")
    assert not is_told(invites)

    invites.person.handoff("Began the second attempt")
    invites.git("switch", "-q", "zones")
    assert is_told(invites) and not is_told(invites, "second attempt")
    invites.person.handoff("Backfilled the old invites")
    assert sorted(each.title[:8] for each in invites.person.list(kind="handoff")) == ["Backfill", "Began th"]


def test_a_copy_of_a_branch_has_no_handoff(invites):
    invites.git("branch", "-m", "zones")
    invites.git("branch", "-c", "spike")
    invites.git("switch", "-q", "spike")
    assert not is_told(invites)


def test_a_branch_that_takes_a_deleted_ones_name_at_once_starts_afresh(shop):
    shop.git("switch", "-qc", "fix")
    shop.person.handoff(DONE)
    shop.git("switch", "-q", "main")
    shop.git("branch", "-D", "fix")
    shop.git("switch", "-qc", "fix")
    assert not is_told(shop)


def test_a_handoff_outlasts_the_reflog(invites):
    invites.git("reflog", "expire", "--expire=now", "--all")
    invites.commit()
    assert is_told(invites)


@pytest.mark.parametrize(
    "steps",
    [
        ["switch -q invites"],
        ["switch -q invites", "branch -m mine"],
        ["switch -qc invites", "pull -q origin invites"],
        ["switch -qc invites", "reset -q --hard origin/invites"],
        ["switch -qc invites", "branch -qu origin/invites", "pull -q"],
        ["fetch -q origin invites:invites", "switch -q invites"],
    ],
)
def test_a_teammate_who_pulls_the_branch_gets_its_handoff(invites, tmp_path, steps):
    invites.git("switch", "-q", "main")
    with machine(tmp_path / "theirs", "ana@example.com"):
        theirs = invites.clone(tmp_path / "ana")
        for step in steps:
            theirs.git(*step.split())
        assert is_told(theirs)


def test_a_teammates_later_branch_does_not_inherit_a_merged_handoff(invites, tmp_path):
    invites.git("switch", "-q", "main")
    invites.git("merge", "-q", "invites")
    invites.git("branch", "-d", "invites")
    with machine(tmp_path / "theirs", "ana@example.com"):
        theirs = invites.clone(tmp_path / "ana")
        theirs.git("switch", "-qc", "invites", "origin/main")
        assert not is_told(theirs)


def test_an_answer_follows_its_branch_and_not_its_name(invites):
    asked = "Should archived accounts be imported?"
    invites.agent.ask(asked)
    (question,) = invites.person.inbox()
    invites.person.answer(question.id, "No, skip them")
    invites.git("branch", "-m", "zones")
    invites.agent.ask(asked)
    assert invites.person.inbox() == []
    invites.git("switch", "-qc", "invites")
    invites.agent.ask(asked)
    assert [each.title for each in invites.person.inbox()] == [asked]


def test_a_drafted_handoff_follows_its_branch_and_not_its_name(invites, tmp_path):
    turns = (claude("user", "Backfill the old invites please"), claude("assistant", "Half are backfilled."))
    invites.hook("SessionEnd", transcript_path=str(append(tmp_path / "s1.jsonl", *turns)))
    invites.git("branch", "-m", "zones")
    assert is_told(invites, "Backfill the old")
    invites.git("switch", "-qc", "invites")
    assert not is_told(invites, "Backfill the old")
