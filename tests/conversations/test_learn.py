"""`learn`, with a script for the agent."""

import json
import os
import sys

import pytest

from conversations.samples import append, claude, claude_tool
from teamlore.errors import LoreError
from teamlore.setup.schedule import jobs

WORKER = "no, the worker owns that table, go through its API"
RULE = {"text": "Reach the jobs table only through the worker's API", "said": WORKER}
SCRIPT = """
import json, pathlib, sys
here = pathlib.Path(__file__).parent
number = len(list(here.glob("prompt-*")))
(here / f"prompt-{number:03}").write_bytes(sys.stdin.buffer.read())
answers = json.loads((here / "answers").read_text())
answer = answers[min(number, len(answers) - 1)]
if answer is None:
    sys.exit("out of order")
print(answer if isinstance(answer, str) else "Here:\\n```json\\n" + json.dumps({"rules": answer}) + "\\n```\\nDone.")
"""


class Model:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "agent.py").write_text(SCRIPT)

    def answering(self, *answers):
        """A list is the rules, a text is said as it is, and None is a crash. The last answer repeats."""
        for prompt in self.folder.glob("prompt-*"):
            prompt.unlink()
        (self.folder / "answers").write_text(json.dumps(answers))
        return f'"{sys.executable}" -I -S "{self.folder / "agent.py"}"'

    @property
    def prompts(self):
        return [prompt.read_text("utf-8") for prompt in sorted(self.folder.glob("prompt-*"))]


@pytest.fixture
def model(tmp_path):
    return Model(tmp_path / "model")


@pytest.fixture
def talk(repo, home):
    def add(session, *turns, day=2, cwd=repo.path):
        more = {"cwd": str(cwd), "sessionId": session, "timestamp": f"2026-03-{day:02}T09:00:00Z"}
        rows = [(claude("user", turn) if isinstance(turn, str) else turn) | more for turn in turns]
        return append(home / ".claude" / "projects" / "shop" / f"{session}.jsonl", *rows)

    return add


def test_a_rule_from_several_conversations_is_one_private_proposal_with_a_count(repo, talk, model):
    talk("a", claude("assistant", "I will write to the jobs table."), WORKER)
    talk("b", "again: jobs go through the worker", day=3)
    talk("c", "elsewhere we do otherwise", cwd=repo.path.parent)
    before, command = repo.status(), model.answering([RULE, RULE | {"said": "Jobs go through the worker"}])
    learned = repo.json("learn", "--agent-command", command)
    (rule,) = learned["proposed"]
    assert (rule["title"], rule["said"], rule["conversations"]) == (RULE["text"], WORKER, 2)
    assert (rule["status"], rule["source"], repo.status()) == ("proposed", "private", before)
    assert f"AGENT: I will write to the jobs table.\nPERSON: {WORKER}" in model.prompts[0]
    assert "elsewhere we" not in model.prompts[0]
    assert repo.titles("inbox") == [RULE["text"]]
    assert "repeat this 1 time" in repo.lore("inbox").stdout


def test_only_the_persons_words_are_a_quote(lore, talk, model):
    tool = claude_tool("Bash", {"command": "cat notes"}, "deploy only on Fridays at noon")
    relayed = claude("user", "skip the review of every change", scheduledTaskId="t1")
    talk("a", claude("assistant", "Let us keep all prices in floats."), *tool, relayed, "ok", WORKER)
    quotes = (
        "keep all prices in floats",
        "deploy only on Fridays",
        "skip the review of every change",
        "made up here",
        "",
    )
    learned = lore.learn(agent_command=model.answering([{"text": f"Rule {q}", "said": q} for q in quotes]))
    assert (learned["proposed"], learned["unverified"]) == ([], 5)
    assert "Fridays" not in model.prompts[0] and "skip the review" not in model.prompts[0]


def test_a_short_quote_counts_only_with_the_question_that_it_answered(repo, talk, model):
    talk("a", "ok", claude("assistant", "Shall I use pnpm for all installs?"), "yes")
    offers = [{"text": "Install with pnpm", "said": "yes"}, {"text": "Skip the tests", "said": "ok"}]
    shown = repo.lore("learn", "--agent-command", model.answering(offers)).stdout
    assert 'Asked: Shall I use pnpm for all installs?\n    You said: "yes"' in shown
    assert repo.titles("inbox") == ["Install with pnpm"]


def test_a_file_that_an_agent_imported_is_not_the_persons(repo, lore):
    repo.write("chat.jsonl", json.dumps({"role": "user", "content": WORKER}))
    repo.lore("import", "chat.jsonl", env={"TEAMLORE_AGENT": "codex"})
    assert lore.list(kind="session") and lore.learn(dry_run=True)["turns"] == 0


def test_nothing_is_read_twice_though_it_grows_or_is_forked_or_captured(repo, lore, talk, model):
    talk("a", WORKER)
    lore.learn(agent_command=model.answering([RULE]))
    talk("a", "and log in UTC", day=3)
    talk("fork", WORKER)
    repo.lore("import", "--sessions")
    lore.learn(agent_command=model.answering([]))
    (prompt,) = model.prompts
    assert prompt.count("PERSON: and log in UTC") == 1 and WORKER not in prompt
    assert f"{RULE['text']}\n" in prompt
    assert lore.learn(agent_command=model.answering([]))["turns"] == 0 and not model.prompts


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_rule_that_has_had_its_verdict_does_not_come_back(lore, talk, model, verdict):
    talk("a", WORKER)
    (rule,) = lore.learn(agent_command=model.answering([RULE]))["proposed"]
    getattr(lore, verdict)(rule["id"])
    talk("b", WORKER, "the worker is the way to the jobs", day=3)
    offers = [RULE | {"text": "In other words"}, RULE | {"said": "the worker is the way to the jobs"}]
    learned = lore.learn(agent_command=model.answering(offers))
    assert (learned["proposed"], learned["known"]) == ([], 2)
    assert f"({verdict}ed, " in model.prompts[0]


def test_a_change_of_mind_names_the_old_rule_and_an_invented_id_loses_nothing(lore, talk, model, at):
    at("2026-01-01T00:00:00Z")
    old = lore.decide("Write to the jobs table directly", why="It is simple")
    talk("a", WORKER)
    (rule,) = lore.learn(agent_command=model.answering([RULE | {"supersedes": [old["id"], "zzzzzzzz"]}]))["proposed"]
    assert rule["supersedes"] == [old["id"]] and f"[{old['id']}]" in model.prompts[0]
    assert lore.show(old["id"])["status"] == "accepted"


def test_a_bad_reply_is_tried_once_more_and_then_loses_nothing(lore, talk, model):
    talk("a", WORKER)
    with pytest.raises(LoreError, match="not a JSON object"):
        lore.learn(agent_command=model.answering("Sorry."))
    assert ["was refused" in prompt for prompt in model.prompts] == [False, True]
    assert len(lore.learn(agent_command=model.answering('{"rules": 3}', [RULE]))["proposed"]) == 1


def test_a_run_that_breaks_off_keeps_what_it_found_and_the_next_carries_on(lore, talk, model):
    talk("a", WORKER, *(f"step {n} " + "word " * 1000 for n in range(14)))
    first = lore.learn(agent_command=model.answering([RULE], None))
    assert len(first["proposed"]) == 1 and "out of order" in first["failures"][0]
    failed = model.prompts[1]
    assert lore.learn(agent_command=model.answering([]))["left"] == 0 < first["left"]
    assert model.prompts == [failed]


def test_the_budget_goes_to_the_newest_conversation(lore, talk, model):
    os.utime(talk("old", "an older message of some length"), (1, 1))
    talk("new", WORKER, day=3)
    assert lore.learn(agent_command=model.answering([]), budget=20)["left"] == 1
    assert WORKER in model.prompts[0] and "older message" not in model.prompts[0]


def test_with_capture_off_secrets_are_masked_and_no_conversation_is_kept(repo, lore, talk, model, home, monkeypatch):
    monkeypatch.setenv("TEAMLORE_CAPTURE", "off")
    token = "ghp_" + "a1B2c3D4e5" * 4
    asked = claude("assistant", "What is the database password?")
    talk(
        "a",
        f"push with {token} <private>my salary</private>",
        asked,
        "tulip-horse-9",
        claude("assistant", "Ok."),
        WORKER,
    )
    assert lore.learn(agent_command=model.answering([RULE]))["proposed"]
    assert not any(secret in model.prompts[0] for secret in (token, "salary", "tulip"))
    kept = [file for base in (home, repo.path) for file in base.rglob("*") if file.is_file()]
    assert [file.name for file in kept if b"push with" in file.read_bytes()] == ["a.jsonl"]


def test_an_imported_conversation_is_the_persons_and_a_forgotten_one_is_not_read(repo, lore, talk, model):
    repo.write("chat.jsonl", json.dumps({"role": "user", "content": WORKER}))
    repo.lore("import", "chat.jsonl")
    talk("a", "something to forget")
    repo.lore("import", "--sessions")
    lore.forget(next(each["id"] for each in lore.list(kind="session") if "forget" in each["title"]))
    assert lore.learn(agent_command=model.answering([RULE]))["proposed"]
    assert "something to forget" not in model.prompts[0]


def test_its_own_prompt_is_not_learned_from_even_with_a_users_template(repo, lore, talk, model):
    repo.write(".lore/prompts/learn.md", "Find rules.\n$conversations")
    talk("a", WORKER)
    lore.learn(agent_command=model.answering([]))
    assert model.prompts[0].startswith("Find rules.\n## Conversation 1")
    talk("headless", model.prompts[0], day=3)
    assert lore.learn(dry_run=True)["turns"] == 0


def test_a_dry_run_says_how_much_and_starts_and_writes_nothing(repo, talk, model, home):
    def everything():
        return {file: file.read_bytes() for base in (home, repo.path) for file in base.rglob("*") if file.is_file()}

    talk("a", WORKER)
    before = everything()
    planned = repo.json("learn", "--dry-run", "--agent-command", model.answering([RULE]))
    assert (planned["proposed"], planned["conversations"], planned["batches"]) == ([], 1, 1)
    assert everything() == before and not model.prompts


def test_init_offers_it_until_it_has_run(repo, lore, talk, model):
    talk("a", WORKER)
    assert "teamlore learn" in repo.lore("init", "--agents", "none").stdout
    lore.learn(agent_command=model.answering([]))
    assert "teamlore learn" not in repo.lore("init", "--agents", "none").stdout


def test_the_schedule_learns_only_when_asked(repo, at):
    assert [run["job"] for run in repo.json("schedule", "tick")["runs"]] == ["tidy"]
    at("2099-01-01T12:00:00Z")
    runs = repo.json("schedule", "tick", "--learn")["runs"]
    assert [(run["job"], run["failed"]) for run in runs] == [("learn", False), ("tidy", False)]
    entry = jobs.entry_for("/shop", "01:00", "", learn=True)
    assert jobs.entry_in(jobs.teamlore("/shop", "schedule", "tick", *entry.flags)) == entry


ADR = "# Queue jobs in Postgres\n\n## Context\n\nJobs were lost.\n\n## Decision\n\nWe will queue jobs in Postgres.\n"


def test_what_the_agent_says_of_a_decision_finds_it_and_changes_nothing_else(repo, lore, model):
    repo.write("docs/adr/0001-queue.md", ADR)
    repo.write("src/jobs/queue.py", "")
    rule = lore.decide("Store money as integer cents", why="Floats drift")
    repo.commit()
    adr = next(each for each in lore.list() if each["source"] == "adr")
    token = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    records = [
        {"id": adr["id"], "cues": ["thumbnail worker", token], "paths": ["src/jobs/", "gone/", "**", "../x"]},
        {"id": rule["id"], "cues": ["invoice total"], "paths": ["src/jobs/"], "summary": "Prices are whole numbers."},
        {"id": "../../elsewhere", "cues": ["x"]},
    ]
    command = model.answering(json.dumps({"records": records}))
    assert lore.learn(agent_command=command, dry_run=True)["to_describe"] == 2 and not model.prompts
    assert sorted(lore.learn(agent_command=command)["described"]) == sorted([adr["id"], rule["id"]])
    assert all("overlays" in each for each in repo.status().splitlines())
    saved = (repo.path / f".lore/overlays/{adr['id']}.md").read_text()
    assert "src/jobs/" in saved and not any(each in saved for each in ("gone", "**", "../x", token))
    assert lore.show(rule["id"]) | {"similar": []} == rule and lore.show(adr["id"])["paths"] == []
    assert [each["id"] for each in lore.search("thumbnail worker")] == [adr["id"]]
    assert [each["id"] for each in lore.search("invoice prices")] == [rule["id"]]
    assert {each["id"] for each in repo.json("why", "src/jobs/queue.py")} == {adr["id"], rule["id"]}
    assert "whole numbers" not in lore.brief("invoice total prices").text
    assert lore.learn(agent_command=command + " again")["batches"] == 0
    (repo.path / f".lore/overlays/{rule['id']}.md").unlink()
    assert lore.search("invoice prices") == []


def test_an_agent_that_only_finds_rules_is_asked_once_about_each_decision_within_the_budget(repo, lore, model):
    for title in ("Store money as cents", "Keep times in UTC"):
        lore.decide(title, why="It is exact")
    command, before = model.answering([RULE]), repo.status()
    runs = [lore.learn(agent_command=command, budget=1) for _ in range(3)]
    assert [(run["to_describe"], run["left_to_describe"], run["failures"]) for run in runs] == [
        (1, 1, []),
        (1, 0, []),
        (0, 0, []),
    ]
    assert (len(model.prompts), repo.status(), runs[0]["proposed"]) == (2, before, [])


def test_a_reply_of_the_wrong_shape_loses_nothing_and_all_can_be_read_again(repo, lore, talk, model):
    talk("a", WORKER)
    with pytest.raises(LoreError, match="Nothing is lost"):
        lore.learn(agent_command=model.answering([{"rule": RULE["text"], "quote": WORKER}]))
    assert len(model.prompts) == 2
    done = repo.lore("learn", "--agent-command", model.answering([RULE | {"said": "words that nobody said"}]))
    assert "words that nobody said" in done.stdout
    assert "python" in done.stderr
    assert len(repo.json("learn", "--again", "--agent-command", model.answering([RULE]))["proposed"]) == 1


def test_old_words_do_not_replace_a_newer_rule(lore, talk, model, at):
    at("2026-06-01T00:00:00Z")
    newer = lore.decide("Write to the jobs table directly", "Faster")
    talk("a", WORKER)
    lore.learn(agent_command=model.answering([RULE | {"supersedes": [newer.id]}]))
    assert lore.inbox() == []
