from concurrent.futures import ThreadPoolExecutor

import pytest
from support import AGENT, Server, context

from teamlore import LoreError

QUESTION = "Whose time zone should a reminder use?"


def session(name):
    return {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": name}


def next_prompt(repo, name):
    return context(repo.hook("UserPromptSubmit", prompt="continue", session_id=name))


def test_a_decision_in_scope_settles_a_question_unless_it_is_asked_anyway(repo, lore, agent):
    rule = lore.decide("A reminder uses the attendee's time zone", "They need it", paths=["src/reminders/**"])
    for asked in (agent.ask(QUESTION), agent.ask(QUESTION, paths=["src/reminders/a.py"])):
        assert ([each.id for each in asked.settled_by], asked.question) == ([rule.id], None)
    with Server(repo.path) as server:
        assert "They need it" in server.call("ask", question=QUESTION)
    assert lore.inbox() == []
    assert agent.ask(QUESTION, paths=["src/reports/a.py"]).settled_by == []
    assert agent.ask("How long before a booking should a reminder be sent?").settled_by == []
    assert agent.ask(QUESTION, anyway=True).question.status == "open"


def test_a_questions_cues_merge_a_rewording_and_pass_to_its_rule(lore, agent):
    first = agent.ask("Who signs off a release?", cues=["go-live", "green light"]).question
    assert agent.ask("Who gives the green light for go-live?").question.id == first.id
    assert "green light for go-live" in lore.show(first.id).body
    assert lore.answer(first.id, "The on-call engineer", rule=True).cues == first.cues


def test_a_questions_cues_find_a_rule_that_has_none_but_settle_nothing(lore, agent):
    rule = lore.decide("The on-call engineer signs off a release", "They carry the pager")
    question = "Who gives the green light for go-live?"
    assert agent.ask(question).related == []
    asked = agent.ask(question, cues=["sign off", "release", "approve", "deploy"])
    assert ([each.id for each in asked.related], asked.settled_by) == ([rule.id], [])


def test_a_proposal_settles_nothing(agent):
    agent.decide("A reminder uses the attendee's time zone", "They need it")
    assert agent.ask(QUESTION).settled_by == []


def test_the_same_question_from_four_agents_is_one_item_and_each_gets_the_answer_once(repo, lore):
    wordings = [QUESTION, QUESTION.lower(), "Which time zone do reminders use?", "Reminders: whose timezone?"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda n: repo.lore("ask", wordings[n], env=session(f"s{n}")), range(4)))
    (question,) = lore.inbox()
    assert next_prompt(repo, "s0") == ""
    assert "Only a person" in repo.lore("answer", question.id, "Mine", env=AGENT, code=1).stderr

    answered = repo.json("answer", question.id, "The attendee's")
    assert (answered["status"], answered["answer"], lore.inbox()) == ("answered", "The attendee's", [])
    assert all("The attendee's" in next_prompt(repo, f"s{n}") for n in range(4))
    assert next_prompt(repo, "s0") == next_prompt(repo, "bystander") == ""


def test_an_agent_whose_session_is_not_known_still_gets_its_answer(repo, lore):
    with Server(repo.path, client="gemini-cli-mcp-client") as server:
        server.call("ask", question=QUESTION)
    lore.answer(lore.inbox()[0].id, "The attendee's time zone, always", rule=True, why="They need it")
    assert "They need it" in next_prompt(repo, "g1")


def test_an_answer_holds_for_its_job_and_a_rule_for_all(lore, agent):
    first = agent.ask(QUESTION, task="t1").question
    with pytest.raises(LoreError, match="--rule"):
        lore.answer(first.id, "UTC", forbid=["local"])
    lore.answer(first.id, "UTC")
    assert agent.ask(QUESTION, task="t1").settled_by[0].answer == "UTC"
    assert "UTC" in lore.brief(task="t1").text
    assert lore.brief().text == ""

    rule = lore.answer(agent.ask(QUESTION, task="t2").question.id, "The attendee's", rule=True, ruled_out="The owner's")
    assert (rule.kind, rule.status, rule.title) == ("decision", "accepted", f"{QUESTION} The attendee's")
    assert [each.id for each in agent.ask("Which time zone do reminders use?", task="t3").settled_by] == [rule.id]
    successor = lore.decide("Everything is shown in UTC", "Simpler", supersedes=rule.id)
    assert [each.id for each in agent.ask(QUESTION).settled_by] == [successor.id]


def test_an_answer_that_no_person_signed_answers_nothing(repo, lore, agent):
    question = agent.ask(QUESTION).question
    repo.write(question.file, repo.read(question.file).replace("open", "answered") + "\n## Answer\nMine\n")
    assert agent.ask(QUESTION).settled_by == []
    assert lore.accept(question.id).answer == "Mine"


def test_questions_and_handoffs_survive_export_and_import(repo, lore, agent, tmp_path):
    lore.answer(agent.ask(QUESTION).question.id, "UTC")
    agent.ask("Who pays the postage?", task="t1")
    for summary in ("First", "Second"):
        agent.handoff(summary, next=["Ship"], ruled_out=["A: b"])
    rows = lore.export()
    repo.git("clean", "-qfd")
    assert len(lore.import_(rows)) == 4
    assert lore.export() == rows


def test_a_second_answer_keeps_the_first(lore, agent):
    question = agent.ask("Which font do invoices use?").question
    for said in ("Inter", "Arial", "Arial"):
        answered = lore.answer(question.id, said)
    assert answered.answer == "Arial" and not lore.inbox()
    assert answered.body.count("Inter") == answered.body.count("Replaced answer") == answered.body.count("Arial") == 1


def test_superseding_says_which_bans_it_lifts(repo, lore):
    old = lore.decide("Use bun", "One lockfile", forbid_commands=["npm"])
    said = repo.lore("decide", "Use pnpm", "--why", "Workspaces", "--supersedes", old.id)
    assert "It lifts the ban on npm." in said.stdout + said.stderr


def test_a_clock_that_no_date_can_be_counted_from_is_refused(repo):
    assert "TEAMLORE_NOW" in repo.lore("tidy", env={"TEAMLORE_NOW": "0001-01-01T00:00:00Z"}, code=2).stderr
