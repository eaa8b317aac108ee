import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGENT, TEAMLORE, Server, context

from teamlore import Lore, LoreError
from teamlore.records import body
from teamlore.tasks import rank_keys

PYTHON = f'"{sys.executable}"'
HAS_FILE = f"{PYTHON} -c \"open('made.txt')\""


def titles(records):
    return [record["title"] for record in records]


def test_a_task_goes_from_added_to_done_only_when_its_check_passes(repo):
    added = repo.json("task", "add", "Make the file", "--done-when", "It exists", "--check", HAS_FILE, "--why", "Need")
    assert (added["kind"], added["status"], added["key"]) == ("task", "todo", None)
    assert (added["done_when"], added["checks"], added["why"]) == (["It exists"], [HAS_FILE], "Need")
    assert repo.json("task", "next")["id"] == added["id"]
    refused = repo.lore("task", "done", added["id"], code=1)
    assert "made.txt" in refused.stderr
    assert "is not done" in refused.stderr
    assert repo.json("show", added["id"])["status"] == "todo"
    repo.write("made.txt", "")
    assert repo.json("task", "done", added["id"], env=AGENT)["status"] == "done"
    assert repo.json("task", "next") is None
    assert not repo.json("list", "--kind", "task")
    assert repo.titles("list", "--kind", "task", "--all") == ["Make the file"]


def test_the_next_task_follows_rank_and_dependencies(lore):
    schema = lore.task_add("Schema")
    screen = lore.task_add("Screen", after=schema.id, top=True)
    lore.task_add("Docs")
    assert titles(lore.tasks()) == ["Screen", "Schema", "Docs"]
    assert lore.task_next().id == schema.id
    assert lore.tasks()[0].waits_for == schema.id
    with pytest.raises(LoreError, match="wait for itself"):
        lore.edit(schema.id, after=screen.id)
    lore.task_done(schema.id)
    assert lore.task_next().id == screen.id


def test_a_dismissed_dependency_holds_its_follower_back_and_says_so(lore):
    first = lore.task_add("Schema")
    lore.task_add("Screen", after=first.id)
    lore.task_dismiss(first.id, "Not needed")
    assert lore.task_next() is None
    assert "dismissed" in lore.tasks()[0].waits_for


def test_a_reorder_changes_one_file_and_needs_no_new_acceptance(repo, lore):
    made = [lore.task_add(name) for name in "abcd"]
    repo.commit()
    lore.task_rank(made[3].id, after=made[0].id)
    assert titles(lore.tasks()) == list("adbc")
    assert repo.status().split() == ["M", made[3].file]
    assert not lore.inbox()


def test_tasks_with_one_rank_or_none_can_still_be_ordered(repo, lore):
    for name, header in zip("abcd", ("rank: m", "rank: m", "author: x", "author: x"), strict=True):
        repo.write(f".lore/tasks/{name}.md", f"---\nid: task-{name}\n{header}\n---\n# {name}\n")
    lore.task_rank("task-d", after="task-a")
    assert titles(lore.tasks()) == list("adbc")
    lore.task_rank("task-a", bottom=True)
    assert titles(lore.tasks()) == list("dbca")


@given(st.lists(st.integers(0, 1000), max_size=60))
def test_there_is_always_a_rank_between_two(places):
    keys = []
    for place in places:
        at = place % (len(keys) + 1)
        keys.insert(at, rank_keys.between(keys[at - 1] if at else "", keys[at] if at < len(keys) else ""))
    assert keys == sorted(set(keys))
    assert all(map(rank_keys.is_rank, keys))


def test_ranks_stay_short_in_a_long_list():
    assert max(map(len, rank_keys.spread(10_000))) == 4


@given(st.text("ab #*-:\n", max_size=40), st.lists(st.from_regex(r"[a-z]+( [a-z]+)?", fullmatch=True), max_size=3))
def test_an_outcome_never_changes_the_spec(outcome, done_when):
    spec = body.with_parts("Why", done_when=done_when)
    finished = body.with_parts(spec, outcome=outcome)
    assert body.spec(finished).strip() == spec
    assert body.parts(finished, task=True).done_when == tuple(done_when)


def test_an_agents_task_and_its_check_wait_for_a_person(repo, lore, agent):
    repo.write("made.txt", "")
    task = agent.task_add("Tidy up", checks=f"{PYTHON} -c \"open('ran.txt', 'w')\"")
    assert task.status == "proposed"
    assert lore.task_next() is None
    assert titles(lore.inbox()) == ["Tidy up"]
    for attempt in (agent.task_done, lore.task_done, agent.task_claim, agent.accept):
        with pytest.raises(LoreError):
            attempt(task.id)
    assert not (repo.path / "ran.txt").exists()
    assert lore.accept(task.id).status == "todo"
    assert agent.task_done(task.id).status == "done"
    assert (repo.path / "ran.txt").exists()


def test_a_check_that_was_swapped_in_the_file_is_not_run(repo, lore, agent):
    task = lore.task_add("Make the file", checks="exit 1", done_when="It exists")
    with pytest.raises(LoreError, match="person"):
        agent.edit(task.id, checks="exit 0")
    text = repo.read(task.file)
    repo.write(task.file, text.replace("- It exists", "- [x] It exists"))
    assert lore.task_next().id == task.id
    repo.write(task.file, text.replace("exit 1", "exit 0"))
    assert lore.task_next() is None
    with pytest.raises(LoreError, match="changed since"):
        agent.task_done(task.id)
    lore.accept(task.id)
    assert agent.task_done(task.id).status == "done"


def test_an_agent_cannot_finish_by_taking_a_check_out_of_the_settings(repo, lore, agent):
    repo.write(".lore/config.toml", 'format = 1\n[run]\nchecks = ["exit 3"]\n')
    task = lore.task_add("Anything", checks="exit 0")
    repo.commit()
    assert [each.code for each in agent.task_done(task.id).checked] == [0, 3]
    repo.write(".lore/config.toml", "format = 1\n")
    with pytest.raises(LoreError, match="taken out"):
        agent.task_done(task.id)


def test_with_no_check_an_agents_word_goes_to_review(lore, agent):
    task = lore.task_add("Make it pretty")
    assert agent.task_done(task.id, outcome="New colours").status == "review"
    assert titles(lore.inbox()) == ["Make it pretty"]
    assert (lore.accept(task.id).status, lore.show(task.id).outcome) == ("done", "New colours")


def test_a_question_blocks_its_task_until_it_is_answered(lore, agent):
    task, other = lore.task_add("Invoices"), lore.task_add("Receipts")
    question = agent.ask("Which tax rate applies to exports?", task=task.id[:5]).question
    assert (lore.show(task.id).status, lore.task_next().id) == ("blocked", other.id)
    lore.answer(question.id, "Zero, with the buyer's VAT number")
    assert lore.task_next().id == task.id
    assert "VAT number" in lore.brief(task=task.id).text
    assert titles(lore.task_show(task.id).records) == [question.title]


def test_a_blocked_task_waits_in_the_inbox_with_its_reason(lore, agent):
    task = lore.task_add("Invoices")
    agent.task_block(task.id, "The sandbox is locked")
    assert lore.inbox()[0].attention == "blocked: The sandbox is locked"
    assert lore.accept(task.id).status == "todo"
    assert lore.reject(task.id).status == "dismissed"
    assert lore.task_reopen(task.id).status == "todo"


def test_of_many_agents_that_claim_at_once_each_gets_another_task(repo, lore):
    wanted = {lore.task_add(f"Task {number}").id for number in range(3)}

    def claim(number):
        command = [TEAMLORE, "task", "claim", "--json"]
        environment = {**os.environ, "TEAMLORE_AGENT": f"agent-{number}"}
        return subprocess.run(command, cwd=repo.path, env=environment, capture_output=True).stdout

    with ThreadPoolExecutor(5) as pool:
        claimed = [json.loads(output)["id"] for output in pool.map(claim, range(5)) if output]
    assert sorted(claimed) == sorted(wanted)
    assert {each.status for each in lore.list(kind="task")} == {"doing"}


def test_a_claim_is_its_holders_until_it_is_released_or_lapses(repo, lore, agent, monkeypatch):
    task, rival = lore.task_add("Invoices", checks="exit 0"), Lore.open(repo.path, agent="rival")
    repo.commit()
    assert agent.task_claim(task.id).status == "doing"
    with pytest.raises(LoreError, match="test-agent, who has taken it"):
        Lore.open(repo.path, agent="test-agent").task_claim(task.id)
    assert not repo.status()
    for attempt in (rival.task_claim, rival.task_release, rival.task_done):
        with pytest.raises(LoreError, match="test-agent"):
            attempt(task.id)
    lore.task_release(task.id)
    rival.task_claim(task.id)
    monkeypatch.setenv("TEAMLORE_NOW", "2099-01-01T00:00:00Z")
    assert agent.task_claim(task.id).status == "doing"


def test_when_a_task_ships_its_own_memory_leaves_and_its_lessons_stay(repo, lore, agent):
    task = lore.task_add("Export invoices as CSV", paths="src/export/**", checks="exit 0")
    lore.decide("Leave the header row out for now", "The importer is not ready", task=task.id, forbid="writeheader")
    agent.handoff("Half done", ruled_out="pandas: it doubles the image size", task=task.id)
    assert "header row" in lore.brief(task=task.id).text
    agent.task_done(task.id, outcome="Exports stream, and take two seconds")
    for brief in (lore.brief(paths="src/export/csv.py", task=task.id), lore.brief("export the invoices")):
        assert "header row" not in brief.text
        assert "Half done" not in brief.text
        assert "pandas" in brief.text
        assert "two seconds" in brief.text
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(repo.path / "a.py"), "content": "writeheader"}}
    assert "deny" not in json.dumps(repo.hook("PreToolUse", env={"TEAMLORE_TASK": task.id}, **edit))
    lore.task_outcome(task.id, "Tickets about exports halved")
    assert "halved" in lore.brief(paths="src/export/csv.py").text
    assert lore.show(task.id).outcome == "Tickets about exports halved\n\nExports stream, and take two seconds"
    assert "Leave the header row out for now" in titles(lore.task_show(task.id).records)


def test_a_task_links_to_its_issue_and_commits(repo, lore):
    task = lore.task_add("Invoices", issue="https://example.com/issues/7")
    repo.commit(f"Write invoices\n\nTeamlore-Task: {task.id}")
    shown = lore.task_show(task.id)
    assert (shown.issue, shown.commits[0].subject) == ("https://example.com/issues/7", "Write invoices")


def test_progress_is_made_from_the_records(repo, lore, agent):
    first, second = lore.task_add("Schema"), lore.task_add("Screen")
    lore.task_done(first.id, outcome="Three tables")
    agent.handoff("The form is drawn", next="Wire the button", task=second.id)
    agent.note("Migrations need the search path set", type="gotcha")
    assert repo.json("task")["counts"] == {"done": 1, "todo": 1}
    objective, done, thread, _, gotchas = repo.read(".lore/local/progress.txt").split("## ")[1:]
    assert "Screen" in objective
    assert "Three tables" in done
    assert "Wire the button" in thread
    assert "search path" in gotchas


def test_a_session_starts_with_the_top_task(repo, lore, agent):
    agent.task_add("Rewrite everything")
    lore.task_add("Export invoices")
    lore.task_add("Import payments")
    lore.task_done(lore.task_add("Rename the tables").id, outcome="All twelve")
    given = context(repo.hook("SessionStart", source="startup"))
    assert "Export invoices" in given
    assert "Import payments" not in given
    assert "Rewrite everything" not in given
    assert "Rename the tables" not in given


def test_an_agent_works_through_the_task_tool(repo, lore):
    task = lore.task_add("Make the file", checks=HAS_FILE, done_when="It exists")
    with Server(repo.path) as server:
        assert "waits" not in server.call("task", action="list")
        assert "Nobody works on it" in server.call("task", action="add", text="Another", checks=["exit 0"])
        assert "It exists" in server.call("task", action="claim")
        repo.write("made.txt", "")
        assert f"teamlore task done {task.id}" in server.call("task", action="done", id=task.id, fails=True)
        repo.lore("task", "done", task.id, "--outcome", "It is there", env={"CLAUDECODE": "1"})
        assert server.call("task", action="next") == "No task is ready."
    assert lore.show(task.id).outcome == "It is there"


def test_a_task_written_by_hand_is_a_proposal_that_reads_in_any_dress(repo, lore):
    text = "---\nStatus: TODO\ncheck: exit 0\n---\n# Invoices\n\n## Acceptance Criteria\n* [ ] Totals match\n"
    repo.write(".lore/tasks/invoices.md", text.replace("\n", "\r\n").encode("utf-16"))
    (task,) = lore.inbox()
    assert (task.status, task.checks, task.done_when) == ("proposed", ["exit 0"], ["Totals match"])
    assert lore.accept(task.id).status == "todo"
    assert lore.task_done(task.id).checked[0].passed


def test_a_task_taken_with_the_tool_is_finished_in_the_same_agents_shell(repo, lore):
    task = lore.task_add("Invoices", checks="exit 0")
    with Server(repo.path, client="gemini-cli-mcp-client") as one, Server(repo.path, client="gemini") as other:
        for _ in range(2):
            assert "It is yours" in one.call("task", action="claim", id=task.id)
        assert "was taken" in other.call("task", action="done", id=task.id, fails=True)
    assert "was taken" in repo.lore("task", "done", task.id, env=AGENT, code=1).stderr
    assert repo.json("task", "done", task.id, env={"GEMINI_CLI": "1"})["status"] == "done"


def test_a_reopened_task_is_no_longer_said_to_have_shipped(lore):
    task = lore.task_add("Export invoices", paths="src/export/**")
    lore.task_done(task.id, outcome="It takes two seconds")
    assert "Shipped: Export invoices. It takes" in lore.brief(paths="src/export/csv.py").text
    lore.task_reopen(task.id)
    assert "Reopened: Export invoices. It takes" in lore.brief(paths="src/export/csv.py").text


def test_adding_a_task_says_what_is_doubtful_and_progress_follows_every_command(repo):
    def progress():
        return (repo.path / ".lore/local/progress.txt").read_text("utf-8")

    said = repo.lore("task", "add", "Polish", "--done-when", "It works well")
    assert "no verifiable criterion" in said.stdout + said.stderr
    assert "## Current objective\n- Polish" in progress()
    with Server(repo.path) as server:
        assert "cannot fail" in server.call("task", action="add", text="Lint", done_when=["0 errors"], checks=["true"])
    assert "## Waiting\n- Lint" in progress()
    assert "Its check: true" in (listed := repo.lore("inbox")).stdout + listed.stderr
    lore = Lore.open(repo.path)
    urgent = lore.task_add("Mend", top=True)
    assert "## Current objective\n- Mend" in progress()
    lore.task_done(urgent.id)
    assert "## Completed stories\n- Mend" in progress()


def test_the_inbox_lists_proposed_tasks_in_their_order(lore, agent, monkeypatch):
    monkeypatch.setenv("TEAMLORE_NOW", "2030-01-01T09:00:00Z")
    for title in ("Store", "CLI"):
        agent.task_add(title)
    assert titles(lore.inbox()) == ["Store", "CLI"]


def test_finishing_a_task_out_of_order_is_allowed_and_said(repo, lore):
    first = lore.task_add("Invoices")
    second = lore.task_add("Reminders", after=[first.id])
    assert f"not finished: {first.id}" in repo.lore("task", "done", second.id).stderr
    assert not repo.lore("task", "done", first.id).stderr
