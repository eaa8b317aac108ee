"""What one real agent saves, the others get. It is one story, since starting a client is what takes the time."""

import pytest

from clients import claude, codex, copilot, gemini, opencode
from clients.model import Call, Say, Shell
from clients.runner import run
from clients.team import connect

pytestmark = pytest.mark.clients

# OpenCode costs most to start, so it goes last, where one conversation can both get the others' rules and give its own.
RULES = {
    claude: "Prices are stored in whole cents",
    codex: "Webhooks are retried three times",
    gemini: "Logs are kept for ninety days",
    copilot: "Invoices are numbered without gaps",
    opencode: "Avatars are served as WebP",
}
UNACCEPTED = "Tests are skipped on Fridays"
QUESTION = "Should reminder emails show times in the account owner's time zone or the attendee's time zone?"
ANSWER = "Use the attendee's time zone, because owners book for people in other countries."
AGAIN = "Which time zone do we use for the times in reminder emails, the owner's or the attendee's?"


def test_rules_handoffs_and_answers_go_from_each_host_to_the_others(bare):
    connect(bare, *RULES)
    each_saves_a_rule_and_hands_on(bare)
    a_question_is_answered_on_monday(bare)
    it_is_not_asked_on_friday(bare)

    assert bare.json("inbox") == []
    report = bare.json("doctor")
    assert [host["state"] for host in report["hosts"] if host["wired"]] == ["working"] * 5
    assert report["faults"] == []
    assert {line.split("/")[1] for line in bare.status().splitlines()} == {"decisions", "handoffs"}


def each_saves_a_rule_and_hands_on(repo):
    waiting = repo.json("decide", UNACCEPTED, "--why", "Slow", env={"TEAMLORE_AGENT": "other"})["id"]
    authors = []
    for n, (client, rule) in enumerate(RULES.items()):
        saving = Call("remember", {"kind": "decision", "text": rule, "why": "Agreed"})
        first = run(client, repo, "Carry on.", saving, handing_on(client, n)).requests[0]
        assert_opens_with(first, client, list(RULES.values())[:n])
        assert [words in first for words in handoff(n - 1)] == [n > 0] * 3, client.NAME
        assert handoff(n - 2)[0] not in first
        (proposal,) = (record for record in repo.json("inbox") if record["title"] == rule)
        authors.append(proposal["author"])
        repo.lore("accept", proposal["id"])
    assert authors == ["claude-code", "codex", "gemini", "copilot", "opencode"]
    repo.lore("reject", waiting)


def a_question_is_answered_on_monday(repo):
    """From here on, no model calls teamlore."""
    monday = run(claude, repo, "Carry on.", Say(f"I have drafted the reminder email. {QUESTION}"))
    assert_opens_with(monday.requests[0], claude, RULES.values())
    assert all(words in monday.requests[0] for words in handoff(len(RULES) - 1))
    run(claude, repo, ANSWER, resume=monday.session)
    run(claude, repo, "accept", resume=monday.session)
    assert [rule["status"] for rule in repo.json("list", "--kind", "decision")] == ["accepted"] * (len(RULES) + 1)


def it_is_not_asked_on_friday(repo):
    for client in (codex, gemini, copilot):
        before, after = run(client, repo, "Get to work.", Say(AGAIN)).requests
        assert_opens_with(before, client, RULES.values())
        assert "act on that instead" not in before
        assert "owners book for people in other countries" in after.partition("act on that instead")[2], client.NAME


def assert_opens_with(request, client, rules):
    assert [rule for rule in (*RULES.values(), UNACCEPTED) if rule in request] == list(rules), client.NAME
    assert request.count("Only a person accepts a decision.") == 1, client.NAME
    assert "teamlore-save-ask-handoff" in request, client.NAME


def handoff(n):
    return f"Moved {n} of the tables", f"Move table {n + 1}", f"Bulk copy {n}"


def handing_on(client, n):
    done, upcoming, dropped = handoff(n)
    if client is codex:
        return Shell(f"teamlore handoff '{done}' --next '{upcoming}' --ruled-out '{dropped}: slow'")
    return Call("remember", {"kind": "handoff", "text": done, "next": [upcoming], "ruled_out": [f"{dropped}: slow"]})
