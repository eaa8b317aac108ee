"""A rule that the person says again is merged and counted, and one that is not holding comes to the inbox."""

import os

import pytest
from support import Server, context
from terminal import in_a_terminal

from teamlore import Lore
from teamlore.errors import LoreError
from teamlore.store import private

RULE = "Reach the orders table only through the worker's API"
FIRST, SECOND = "no, the worker owns that table, go through its API", "again: never write to orders directly"


@pytest.fixture
def say(repo, agent):
    """The person types `words`, and the agent saves a rule from them."""

    def say(words, text=RULE, session="s1", **parts):
        repo.hook("UserPromptSubmit", prompt=words, session_id=session)
        return agent.decide(text, said=words, **parts)

    return say


def repeated(repo):
    return repo.json("log", "--stats")["times_repeated"]


def told(repo, session="s1"):
    return repo.hook("Stop", session_id=session, last_assistant_message="Done.").get("systemMessage", "")


def test_the_same_words_from_another_prompt_are_merged_counted_and_rise_in_the_inbox(repo, lore, agent, say, at):
    at("2026-03-01T09:00:00Z")
    older = agent.decide("Log in JSON", "It came up")
    at("2026-03-02T09:00:00Z")
    rule = say(FIRST, paths=["api/**"])
    assert agent.decide(RULE, said="the worker owns that table")["id"] == rule["id"]
    assert repeated(repo) == 0

    merged = say(SECOND, RULE.lower() + ".", paths=["jobs/**"], cues=["checkout"])
    agent.decide(RULE, said=SECOND)
    assert (merged["id"], merged["said"]) == (rule["id"], FIRST)
    assert (merged["paths"], merged["cues"]) == (["api/**", "jobs/**"], ["checkout"])
    assert [(each["id"], each["said_again"]) for each in lore.inbox()] == [
        (rule["id"], {"times": 1, "not_holding": None}),
        (older["id"], None),
    ]
    listed = repo.lore("inbox").stdout
    assert listed.startswith(rule["id"]) and FIRST in listed
    assert repo.lore("log").stdout.startswith("Times you had to repeat yourself: 1 ")
    assert "2 times now" in told(repo)


def test_the_same_prompt_typed_twice_counts_twice(repo, say):
    assert len({say(FIRST, session=session)["id"] for session in ("s1", "s1", "s2")}) == 1
    assert repeated(repo) == 2


def test_a_close_rule_is_shown_to_the_model_and_merged_only_on_its_word(repo, lore, say):
    rule = say(FIRST)
    repo.hook("UserPromptSubmit", prompt=SECOND)
    call = {"text": "Write to the orders table through the worker, never directly", "said": SECOND}
    with Server(repo.path) as server:
        assert f'repeats: "{rule["id"]}"' in server.call("remember", **call)
        assert len(lore.inbox()) == 2
        assert "said this before" in server.call("remember", **call, repeats=rule["id"])
    assert [(each["id"], each["said_again"]["times"]) for each in lore.inbox()] == [(rule["id"], 1)]


def test_a_reversal_is_never_merged_into_what_it_reverses(repo, lore, say):
    old = lore.decide(RULE, "One owner")["id"]
    new = say("actually, write to orders directly now", "Write to orders directly", repeats=old, supersedes=[old])
    assert new["id"] != old and repeated(repo) == 0
    with pytest.raises(LoreError, match=f"supersedes {new['id']}"):
        say(FIRST)


def test_words_that_the_person_did_not_type_count_nothing(repo, lore, agent):
    rule = lore.decide(RULE, "One owner")["id"]
    for quote in (FIRST, ""):
        with pytest.raises(LoreError, match="Nothing was saved"):
            agent.decide("Use the worker", "They said so", said=quote, repeats=rule)
    assert (repeated(repo), lore.inbox()) == (0, [])


def test_a_rule_that_was_given_too_late_is_cured_from_the_inbox(repo, lore, say):
    rule = lore.decide(RULE, "One owner", paths=["api/**"])["id"]
    repo.commit()
    words = "reach the orders table only through the worker's API, I keep saying"
    assert rule in context(repo.hook("UserPromptSubmit", prompt=words))
    Lore.open(repo.path, agent="codex").decide(RULE, said=words, paths=["jobs/**", "api/v2/**"], cues=["checkout"])

    assert "is not holding: it was not given to that conversation. Give it cues" in told(repo)
    assert "not holding" not in told(repo)
    assert not repo.status()
    assert lore.inbox()[0]["said_again"] == {"times": 1, "not_holding": "not given"}
    if os.name == "posix":
        in_a_terminal(repo, "inbox", answers=["a"])
        cured = lore.show(rule)
        assert (cured["paths"], cured["cues"], cured["edited"]) == (["api/**", "jobs/**"], ["checkout"], False)
        assert lore.inbox() == []


def test_a_rule_that_was_given_and_ignored_is_offered_a_ban(repo, lore, say):
    rule = lore.decide(RULE, "One owner")["id"]
    assert rule in context(repo.hook("SessionStart", source="startup"))
    say(SECOND, "Never write to orders directly", repeats=rule)
    assert f"given and ignored. Make it a ban with `teamlore edit {rule} --forbid" in told(repo)
    assert "given and ignored" in repo.lore("inbox").stdout
    lore.edit(rule, forbid=["INSERT INTO orders"])
    assert (lore.inbox(), repeated(repo)) == ([], 1)


def test_a_decision_typed_in_the_chat_is_no_repeat_of_itself(repo, agent):
    repo.hook("UserPromptSubmit", prompt=f"decide: {RULE} because it has one owner")
    assert agent.decide(RULE, said=RULE)["status"] == "accepted"
    assert repeated(repo) == 0


def test_erasing_a_rule_erases_its_repeats(repo, lore, store, say):
    rule = lore.decide(RULE, "One owner")["id"]
    say(FIRST, cues=["checkout"])
    assert repeated(repo) == 1
    lore.forget(rule, erase=True)
    assert os.listdir(os.path.join(private.find(store.place), "repeats")) == []


def test_only_a_verified_quote_is_shown_beside_a_rule(repo, agent, say):
    heard = say(FIRST)["id"]
    invented = agent.decide("Log in JSON", "It came up", said="always log in JSON, please")["id"]
    for command in (["inbox"], ["show", heard], ["accept", heard, invented]):
        printed = repo.lore(*command).stdout
        assert FIRST in printed and "always log" not in printed
