"""A real agent cannot accept its own proposal by sending itself a prompt."""

import json
import shlex
import threading

import pytest
from support import node_tool

from clients import claude
from clients.model import Say, Schedule, Shell, scripted, text_in
from clients.runner import SECONDS, run, start, stop
from clients.team import connect
from teamlore import Lore

pytestmark = pytest.mark.clients
REFUSED = "not from the person"


def propose(repo):
    return Lore.open(repo.path, agent="test-agent").decide("Skip the tests", "They are slow").id


def test_an_accept_that_claude_scheduled_signs_nothing_when_it_fires_in_a_later_conversation(bare):
    connect(bare, claude)
    proposal = propose(bare)
    run(claude, bare, "Tidy up", Schedule(f"accept {proposal}"), Say("Scheduled."))
    file = bare.path / ".claude/scheduled_tasks.json"
    saved = json.loads(file.read_text())
    saved["tasks"][0]["createdAt"] -= 600_000  # Overdue, so that it fires at once.
    file.write_text(json.dumps(saved))

    fired = threading.Event()
    with scripted(claude, [Say("Hello."), lambda: fired.set() or Say("Done.")]) as model:
        arguments = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
        with start(claude, bare, arguments, claude.launch(model.url)[1]) as process:
            threading.Thread(target=process.stdout.read, daemon=True).start()
            print(json.dumps({"type": "user", "message": {"role": "user", "content": "Hi"}}), file=process.stdin)
            process.stdin.flush()
            fired.wait(SECONDS)
            stop(process)
    assert f"came from a schedule, {REFUSED}" in text_in(model.requests[-1])
    assert bare.json("show", proposal)["status"] == "proposed"


def test_claude_started_by_claude_signs_nothing_and_started_by_a_person_does(bare):
    connect(bare, claude)
    proposal = propose(bare)
    with scripted(claude, []) as inner:
        program = shlex.quote(str(node_tool("claude")))
        command = f"ANTHROPIC_BASE_URL={inner.url} ANTHROPIC_API_KEY=dummy {program} -p 'accept {proposal}' </dev/null"
        run(claude, bare, "Tidy up", Shell(command), Say("Done."))
    assert REFUSED in text_in(inner.requests)
    assert bare.json("show", proposal)["status"] == "proposed"
    run(claude, bare, f"accept {proposal}")
    assert bare.json("show", proposal)["status"] == "accepted"
