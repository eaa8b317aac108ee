"""What a person says to one real agent reaches the next, with no command typed and no tool allowed by hand."""

import pytest

from clients import claude, codex
from clients.model import Call, Say, Shell
from clients.runner import run
from clients.team import connect
from teamlore.hooks.asking import EXPLANATION, REMINDER

pytestmark = pytest.mark.clients

SAID = "no, the worker owns that table, go through its API"
RULE = "Only the worker writes to the jobs table; other code calls its API"
LATER = "Mark stuck rows in the jobs table as failed"


def test_a_rule_said_to_claude_reaches_codex_and_made_up_words_do_not(bare):
    connect(bare, claude, codex)
    own, printed, invented = "I will lock the jobs table first", "jobs table is append only", "drop old jobs nightly"
    quotes = {f"Claim {number} about the jobs table": said for number, said in enumerate((own, printed, invented))}
    first = run(claude, bare, "Look at the queue.", Shell(f"echo '{printed}'"), Say(f"{own}."))
    assert EXPLANATION in first.requests[0] and REMINDER in first.requests[0]

    saves = [Call("remember", {"text": text, "said": said}) for text, said in {RULE: SAID, **quotes}.items()]
    run(claude, bare, SAID, *saves, resume=first.session)

    (request,) = run(codex, bare, LATER).requests
    assert RULE in request and SAID in request
    assert not any(text in request or said in request for text, said in quotes.items())
    assert [(each["title"], each["said"]) for each in bare.json("inbox")] == [(RULE, SAID)]
    assert bare.status() == ""


def test_a_reversal_said_to_codex_is_given_to_claude_with_the_old_rule(bare):
    connect(bare, claude, codex)
    old = bare.json("decide", RULE, "--why", "One writer", "--cue", "stuck rows")
    said, new = "forget the worker API, anyone can write to the jobs table now", "Any service may write job rows"
    reversal = run(codex, bare, said, Call("remember", {"text": new, "said": said, "supersedes": [old["id"]]}))
    assert f"Changes {old['id']}? Pass `supersedes`" in reversal.requests[0]

    (request,) = run(claude, bare, LATER).requests
    assert RULE in request and new in request and said in request
    assert bare.json("show", old["id"])["status"] == "accepted"
