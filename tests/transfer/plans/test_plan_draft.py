"""An agent drafts a plan, and a person approves it."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from support import AGENT

from teamlore.errors import LoreError, Unreadable
from teamlore.inbox import verdicts
from teamlore.memory import add
from teamlore.records.record import Record
from teamlore.tasks import flags
from teamlore.transfer.plans import plan_draft

CART = {
    "id": "T1",
    "title": "Keep a cart",
    "description": "Buyers gather items.",
    "evidence": "I lose my items",
    "files": ["src/cart.py"],
    "acceptanceCriteria": ["total() returns 300 for two items of 150"],
    "testScenarios": ["An empty cart totals 0"],
    "caveats": ["Money is in cents"],
    "checks": ["make  cart"],
}
PAY = {"id": "T2", "title": "Pay", "acceptanceCriteria": ["It works well"], "dependsOn": ["T1"], "passes": True}
DRAFT = {"name": "Checkout", "specification": "Buyers pay.", "projectPlan": "Cart first.", "tasks": [CART, PAY]}
# Keeps each prompt, and gives the next of its answers.
SCRIPT = """
import json, pathlib, sys
here = pathlib.Path(__file__).parent
number = len(list(here.glob("prompt*")))
(here / f"prompt{number}").write_bytes(sys.stdin.buffer.read())
print(json.loads((here / "answers").read_text())[number])
"""


@pytest.fixture
def answering(tmp_path, desk):
    desk.repo.write("docs/idea.md", "Buyers lose their carts. Let them pay in $HOME currency.\n")

    def command(*answers):
        (tmp_path / "agent.py").write_text(SCRIPT)
        (tmp_path / "answers").write_text(json.dumps([a if isinstance(a, str) else json.dumps(a) for a in answers]))
        words = [sys.executable, str(tmp_path / "agent.py")]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)

    return command


def test_a_draft_is_proposed_until_a_person_approves_it(desk, answering, tmp_path):
    add.decide(desk.store, "Never store card numbers", why="PCI")
    command = answering(f"Here it is:\n```json\n{json.dumps(DRAFT)}\n```\nGood luck!")
    drafted = plan_draft.draft(desk.store, "docs/idea.md", agent_command=command)
    prompt = (tmp_path / "prompt0").read_text("utf-8")
    assert "pay in $HOME currency" in prompt
    assert "Never store card numbers" in prompt
    cart = drafted.tasks[0]
    assert (cart.evidence, cart.paths, cart.checks) == ("I lose my items", ("src/cart.py",), ("make  cart",))
    assert "## Test scenarios\n- An empty cart totals 0\n\n## Caveats\n- Money is in cents" in cart.body
    assert drafted.spec.body == "Buyers pay.\n\n## Project plan\nCart first."
    assert ([each.key for each in verdicts.inbox(desk.store) if each.author == "agent"], desk.next()) == (
        ["T1", "T2"],
        "",
    )
    with pytest.raises(LoreError, match="Only a person"):
        plan_draft.approve(desk.agent, "checkout")
    assert plan_draft.approve(desk.store, "Checkout").spec.status == "accepted"
    assert (desk.states(), desk.next()) == ([("T1", "todo"), ("T2", "todo")], "T1")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("I cannot help with that.", "no complete JSON"),
        (json.dumps(DRAFT)[:-20], "no complete JSON"),
        (DRAFT | {"tasks": []}, "0 tasks"),
        (DRAFT | {"tasks": [PAY]}, "T2 depends on T1"),
        (DRAFT | {"tasks": [CART | {"dependsOn": ["T2"]}, PAY]}, "T1 waits for T2 waits for T1"),
        (DRAFT | {"tasks": [CART, CART]}, "T1 is used twice"),
        (DRAFT | {"tasks": [CART, {"id": "T2"}]}, "T2 has no title"),
        (DRAFT | {"specification": ""}, "specification"),
    ],
    ids=range(8),
)
def test_a_faulty_draft_is_refused(answer, said):
    with pytest.raises(Unreadable, match=said):
        plan_draft.read_draft(answer if isinstance(answer, str) else json.dumps(answer))


def test_the_agent_is_told_its_fault_once_and_a_failure_changes_nothing(desk, answering, tmp_path):
    command = answering("No.", "Still no.", DRAFT | {"tasks": [PAY]}, DRAFT)
    with pytest.raises(LoreError, match="Nothing was saved"):
        plan_draft.draft(desk.store, "docs/idea.md", agent_command=command)
    with pytest.raises(LoreError):
        plan_draft.draft(desk.store, "docs/idea.md", agent_command="exit 3")
    assert desk.files() == {}
    assert len(plan_draft.draft(desk.store, "docs/idea.md", agent_command=command).tasks) == 2
    assert "T2 depends on T1" in (tmp_path / "prompt3").read_text("utf-8")


def test_a_new_draft_replaces_an_earlier_one_only_until_a_part_is_approved(desk, answering):
    command = answering(DRAFT, DRAFT | {"name": "Other", "tasks": [CART | {"checks": ["make other"]}]}, DRAFT)
    seen = plan_draft.draft(desk.store, "docs/idea.md", agent_command=command)
    [only] = plan_draft.draft(desk.store, "docs/idea.md", agent_command=command).tasks
    with pytest.raises(LoreError, match="changed since you saw it"):
        plan_draft.approve(desk.store, "checkout", seen=seen)
    verdicts.accept(desk.store, only.id)
    with pytest.raises(LoreError, match="is approved"):
        plan_draft.draft(desk.store, "docs/idea.md", name="checkout", agent_command=command)
    assert plan_draft.draft(desk.store, "docs/idea.md", agent_command=command).name == "checkout-2"
    assert desk.states() == [("T1", "todo"), ("T1", "proposed"), ("T2", "proposed")]


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ({"done_when": ("GET /cart returns 200", "It is fast")}, ""),
        ({"done_when": ("Works well",), "extra": {"checks": ["make test"]}}, ""),
        ({}, "no verifiable"),
        ({"done_when": ("The page feels fast", "Users are happy")}, "no verifiable"),
        ({"extra": {"checks": ["echo ok"]}}, "no verifiable"),
        ({"done_when": ("It prints 3",), "extra": {"checks": ["make test || true"]}}, "cannot fail"),
        ({"done_when": tuple(f"It prints {n}" for n in range(8))}, "too large"),
        ({"done_when": ("It prints 3",), "paths": tuple("abcdefghi")}, "9 files"),
    ],
)
def test_flags(parts, said):
    shared = {key: value for key, value in parts.items() if key != "done_when"}
    task = Record("a", "task", "Pay", "proposed", **shared).with_values(done_when=parts.get("done_when"))
    found = flags.flags(task)
    assert len(found) == bool(said)
    assert said in "".join(found)


def test_from_the_command_line(desk, answering):
    repo = desk.repo
    repo.write(".lore/prompts/plan.md", "Plan this: $prd")
    assert repo.lore("plan", "-", "--dry-run", stdin="A shop").stdout == "Plan this: A shop\n"
    shown = repo.lore("plan", "docs/idea.md", "--agent-command", answering(DRAFT)).stdout
    assert "no verifiable criterion" in shown
    assert "plan --approve checkout" in shown
    assert "Only a person" in repo.lore("plan", "--approve", "checkout", env=AGENT, code=1).stderr
    assert "make  cart" in repo.lore("plan", "--approve", "checkout").stdout
    assert [(each["status"], len(each["flags"])) for each in repo.json("plan")[0]["tasks"]] == [
        ("todo", 0),
        ("todo", 1),
    ]
    assert "Could not read nope.md" in repo.lore("plan", "nope.md", code=1).stderr
    repo.lore("plan", "docs/idea.md", "--approve", "checkout", code=2)
