"""What one real agent saves, the others get."""

import pytest

from clients import claude, codex, copilot, gemini, opencode
from clients.model import Call, Say, Shell
from clients.runner import run
from clients.team import ALL, connect

pytestmark = pytest.mark.clients

RULES = {
    claude: "Prices are stored in whole cents",
    codex: "Webhooks are retried three times",
    gemini: "Logs are kept for ninety days",
    opencode: "Avatars are served as WebP",
    copilot: "Invoices are numbered without gaps",
}


def test_a_rule_saved_in_each_reaches_the_other_four(bare):
    connect(bare, *ALL)
    for client, rule in RULES.items():
        saving = run(
            client, bare, "Remember it.", Call("remember", {"kind": "decision", "text": rule, "why": "Agreed"})
        )
        assert not any(other in saving.requests[0] for other in RULES.values())

    proposals = bare.json("inbox")
    authors = {record["title"]: record["author"] for record in proposals}
    assert [authors[rule] for rule in RULES.values()] == ["claude-code", "codex", "gemini", "opencode", "copilot"]
    for record in proposals:
        bare.lore("accept", record["id"])

    for client in ALL:
        (request,) = run(client, bare, "Hello").requests
        assert all(rule in request for rule in RULES.values()), client.NAME
        assert request.count("Only a person accepts a decision.") == 1, client.NAME
        assert "teamlore-save-ask-handoff" in request, client.NAME
    report = bare.json("doctor")
    assert [host["state"] for host in report["hosts"] if host["wired"]] == ["working"] * 5
    assert report["faults"] == []
    assert [line for line in bare.status().splitlines() if ".lore/decisions/" not in line] == []


def test_a_handoff_goes_from_host_to_host(bare):
    connect(bare, *ALL)

    def handoff(n):
        return f"Moved {n} of the tables", f"Move table {n + 1}", f"Bulk copy {n}"

    for n, client in enumerate([*ALL, claude]):
        done, upcoming, dropped = handoff(n)
        step = Call(
            "remember", {"kind": "handoff", "text": done, "next": [upcoming], "ruled_out": [f"{dropped}: slow"]}
        )
        if client is codex:
            step = Shell(f"teamlore handoff '{done}' --next '{upcoming}' --ruled-out '{dropped}: slow'")
        first = run(client, bare, "Carry on.", step).requests[0]
        assert [words in first for words in handoff(n - 1)] == [n > 0] * 3, client.NAME
        assert handoff(n - 2)[0] not in first


def test_a_question_answered_on_monday_is_not_asked_on_friday(bare):
    """No model here calls teamlore."""
    connect(bare, *ALL)
    answer = "Use the attendee's time zone, because owners book for people in other countries."
    question = "Should reminder emails show times in the account owner's time zone or the attendee's time zone?"
    monday = run(claude, bare, "Add reminder emails.", Say(f"I have drafted the template. {question}"))
    run(claude, bare, answer, resume=monday.session)
    run(claude, bare, "accept", resume=monday.session)
    (rule,) = bare.json("list", "--kind", "decision")
    assert rule["status"] == "accepted"

    again = "Which time zone do we use for the times in reminder emails, the owner's or the attendee's?"
    for client in (codex, gemini, copilot):
        before, after = run(client, bare, "Get to work.", Say(again)).requests
        assert "act on that instead" not in before
        assert "owners book for people in other countries" in after.partition("act on that instead")[2], client.NAME
    assert bare.json("inbox") == []
