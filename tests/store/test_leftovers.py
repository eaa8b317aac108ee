"""What was thrown away stays away, and what a killed command left is cleared."""

import pytest

from teamlore.memory import inputs
from teamlore.store import writes

CENTS = "Money is stored in whole cents"


def rules(checkout):
    return [each.title for each in checkout.person.list(kind="decision") if each.status == "accepted"]


def remove(shop, worktree):
    shop.git("worktree", "remove", "--force", str(worktree.path))


@pytest.fixture
def billing(shop):
    return shop.worktree("billing")


@pytest.mark.parametrize("seen_from", ["shop", "billing"])
def test_a_rule_that_was_cleaned_away_does_not_come_back_with_the_worktrees_removal(shop, billing, seen_from):
    billing.person.decide("Money is stored in floats", why="It is simple.")
    billing.git("clean", "-fdq")
    assert rules(shop if seen_from == "shop" else billing) == []
    billing.person.decide(CENTS, why="Floats drift.")
    remove(shop, billing)
    assert rules(shop) == [CENTS]


def test_an_acceptance_that_was_undone_does_not_come_back(shop, billing):
    proposal = billing.agent.decide(CENTS, why="Floats drift.")
    billing.commit()
    billing.person.accept(proposal.id)
    billing.git("checkout", "--", ".")
    assert rules(shop) == []
    remove(shop, billing)
    assert rules(shop) == []


def test_a_rule_that_was_stashed_for_a_while_is_not_lost(shop, billing):
    billing.person.decide(CENTS, why="Floats drift.")
    billing.git("stash", "-uq")
    assert rules(shop) == []
    billing.git("stash", "pop", "-q")
    remove(shop, billing)
    assert rules(shop) == [CENTS]


def test_a_rule_that_returns_to_its_worktree_is_kept_again(shop, billing):
    file = billing.path / billing.person.decide(CENTS, why="Floats drift.").file
    file.rename(billing.path / "aside")
    assert rules(shop) == []
    (billing.path / "aside").rename(file)
    assert rules(shop) == [CENTS]
    remove(shop, billing)
    assert rules(shop) == [CENTS]


def test_a_killed_accept_leaves_one_record(shop, monkeypatch):
    draft = inputs.new_record(shop.store, "decision", CENTS, "proposed")._replace(source="private", body="They drift.")
    draft = writes.create(shop.store, draft)

    def kill(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as dying, pytest.raises(KeyboardInterrupt):
        dying.setattr(writes, "indexed", kill)
        shop.person.accept(draft.id)
    assert [(each.source, each.status) for each in shop.found(draft.id)] == [("store", "accepted")]
    assert shop.person.inbox() == [] and not (shop.path / draft.file).exists()


def test_a_note_that_was_half_shared_is_listed_once(shop):
    note = shop.person.note("The fax needs a 9", private=True)
    shop.write(".lore/notes/fax.md", (shop.path / note.file).read_bytes())
    assert [each.source for each in shop.found(note.id)] == ["store"]


def test_a_private_note_with_other_words_under_a_shared_id_is_never_removed(shop):
    note = shop.person.note("The fax needs a 9", private=True)
    shop.write(".lore/notes/fax.md", (shop.path / note.file).read_bytes().replace(b"needs a 9", b"is gone"))
    assert sorted(each.source for each in shop.found(note.id)) == ["private", "store"]


def test_accepting_a_draft_removes_it(shop):
    draft = inputs.new_record(shop.store, "decision", CENTS, "proposed")._replace(source="private", body="They drift.")
    draft = writes.create(shop.store, draft)
    assert shop.person.accept(draft.id).source == "store" and not (shop.path / draft.file).exists()


def test_the_inbox_lists_a_due_revisit_in_every_form(shop):
    due = shop.person.decide(CENTS, why="Floats drift.", revisit_on="2020-01-01")
    shop.person.decide("Use Postgres", why="One database.", revisit_on="2999-01-01")
    proposal = shop.agent.decide("Use bun", why="It is fast.")
    assert (
        [each["id"] for each in shop.json("inbox")]
        == [each.id for each in shop.person.inbox()]
        == [proposal.id, due.id]
    )
