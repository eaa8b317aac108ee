"""Several proposals are accepted at once, wherever the person is."""

import os

import pytest
from terminal import in_a_terminal


@pytest.fixture
def ids(agent):
    titles = ("Store money as cents", "Log in JSON", "Retry webhooks twice")
    return [agent.decide(title, "It came up")["id"] for title in titles]


def statuses(lore, ids):
    return [lore.show(each)["status"] for each in ids]


def test_one_id_gives_a_record_and_several_give_a_list(repo, ids):
    assert repo.json("accept", ids[0])["status"] == "accepted"
    accepted = repo.json("accept", ids[2], ids[1], ids[2][:8])
    assert [(each["id"], each["status"]) for each in accepted] == [(ids[2], "accepted"), (ids[1], "accepted")]


def test_a_mistyped_id_leaves_all_of_them_waiting(repo, lore, ids):
    repo.lore("accept", ids[0], "zzzz9", code=1)
    assert statuses(lore, ids) == ["proposed"] * 3


def test_the_chat_takes_several_ids_but_not_a_sentence(repo, lore, ids):
    repo.hook("UserPromptSubmit", prompt=f"accept {ids[1]} later maybe")
    told = repo.hook("UserPromptSubmit", prompt=f"accept {ids[0]}, {ids[2]}")["systemMessage"]
    assert statuses(lore, ids) == ["accepted", "proposed", "accepted"]
    assert "Store money as cents" in told and "Retry webhooks twice" in told


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_the_terminal_inbox_shows_the_rest_and_accepts_them_with_one_key(repo, lore, ids):
    screen = in_a_terminal(repo, "inbox", answers=["s", "l", "a"])
    assert "[a]ccept these 2" in screen
    assert sorted(statuses(lore, ids)) == ["accepted", "accepted", "proposed"]
