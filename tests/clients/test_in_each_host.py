"""What hooks do in a real client, for a model that never calls teamlore."""

import os
import shutil

import pytest

from clients import claude, codex, copilot, gemini, opencode
from clients.model import Delegate, Read, Replace, Say, Shell, Write
from clients.runner import run
from clients.team import ALL, connect, each

pytestmark = pytest.mark.clients

RULE = "Prices are stored in whole cents"


@each(*ALL)
def test_what_is_forbidden_does_not_happen(bare, client):
    bare.write("src/app.js", "dayjs()\n")
    connect(bare, client)
    bare.lore("decide", "Dates use dayjs", "--why", "It is small", "--forbid", "moment")
    bare.lore("decide", "Scripts make no folders", "--why", "They litter", "--forbid-command", "mkdir")
    bare.commit()
    forbidden = [Write("src/new.js", "moment()"), Replace("src/app.js", "dayjs()", "moment()"), Shell("mkdir litter")]
    if client is codex:
        forbidden += [Shell("apply_patch <<'P'\n*** Begin Patch\n*** Add File: b.js\n+moment()\n*** End Patch\nP")]
    allowed = [Write("src/fine.js", "dayjs()"), Shell("touch ran")]

    requests = run(client, bare, "Go.", Read("src/app.js"), *forbidden, *allowed).requests
    assert bare.status() == "?? ran\n?? src/fine.js\n"
    assert not (bare.path / "litter").exists()
    refusals = [request.count("which a rule forbids") for request in requests]
    assert refusals[1 : len(forbidden) + 2] == list(range(len(forbidden) + 1))


@each(*ALL)
def test_a_file_brings_its_rules_and_the_conversation_is_kept_without_them(bare, client):
    bare.write("billing/tax.py", "rate = 1\n")
    bare.write("billing/AGENTS.md", "# Billing\n\nRun the ledger check after each change.\n")
    connect(bare, client)
    bare.lore("decide", "Deploys wait for the zeppelin", "--why", "Agreed")
    bare.lore("decide", "Tax is rounded for each line", "--why", "The quokka audit", "--path", "billing/**")

    before, after = run(client, bare, "Look at the marmalade.", Read("billing/tax.py"), Say("It is a walrus.")).requests
    assert "zeppelin" in before and "quokka" not in before and "quokka" in after
    assert (before.count("ledger check"), after.count("ledger check")) == (0, 1)

    def turns(word):
        return [hit["text"] for hit in bare.json("search", word, "--kind", "session")]

    assert (turns("marmalade")[0], turns("walrus")[0]) == ("Look at the marmalade.", "It is a walrus.")
    assert turns("zeppelin") == turns("quokka") == []


@each(claude, codex, opencode)
def test_memory_returns_after_compaction(bare, client):
    connect(bare, client)
    bare.lore("decide", RULE, "--why", "Floats round")
    bare.write("a.txt", "a\n")
    steps = [Shell("echo forgettable"), Read("a.txt"), Read("a.txt"), Shell("true", tokens=990_000)]
    first, *_, last = run(client, bare, "Go.", *steps).requests
    assert "forgettable" not in last
    assert first.count(RULE) == last.count(RULE) == 1


@each(claude, codex, opencode, copilot)
def test_a_sub_agent_is_briefed_without_its_parent_asking(bare, client):
    connect(bare, client)
    bare.lore("decide", RULE, "--why", "Floats round")
    requests = run(client, bare, "Split this up.", Delegate("Count the tables")).requests
    (delegated,) = (request for request in requests if "Split this up." not in request)
    assert "Count the tables" in delegated and delegated.count(RULE) == 1


@each(gemini, opencode, copilot)
def test_a_teammate_without_teamlore_can_work(bare, client):
    connect(bare, client, claude)
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if not shutil.which("teamlore", path=folder))
    requests = run(client, bare, "Go.", Write("a.txt", "hi"), env={"PATH": path}).requests
    assert bare.read("a.txt") == "hi\n"
    assert ".lore/README.md" in requests[0] and not any("command not found" in request for request in requests)
