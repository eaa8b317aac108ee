"""The inbox, in real Chromium."""

import pytest
from browsing import card, expect, keys, press

from teamlore.inbox import edit, verdicts
from teamlore.memory import add, find, questions
from teamlore.tasks import task_list, task_states


def test_a_person_settles_the_inbox_by_keyboard_alone(page, url, repo, person, codex, monkeypatch):
    question = questions.ask(codex, "Should archived accounts be imported?").question
    proposals = []
    for day, title in enumerate(("Store money as cents", "Log in YAML", "Retry webhooks twice"), 1):
        monkeypatch.setenv("TEAMLORE_NOW", f"2026-03-0{day}T09:00:00Z")
        proposals.append(add.decide(codex, title, why="It came up", ruled_out=["Floats: they drift"]))
    good, bad, vague = proposals
    page.goto(url)
    expect(page).to_have_title("(4) Needs you · shop")
    expect(card(page, good)).to_contain_text("Floats: they drift")

    page.keyboard.press("r")  # Nothing has the focus, so nothing may be rejected.
    expect(card(page, question)).to_be_focused()
    page.keyboard.type("jka")
    page.keyboard.type("No, reject any that are archived")
    page.keyboard.press("Control+Enter")
    expect(card(page, good)).to_be_focused()
    keys(page, "a")
    expect(card(page, bad)).to_be_focused()
    keys(page, "r")
    expect(card(page, vague)).to_be_focused()
    page.keyboard.press("e")
    page.get_by_label("The choice").fill("Retry webhooks three times")
    page.keyboard.press("Enter")
    expect(card(page, vague)).to_contain_text("three times")
    assert find.show(person, vague.id).status == "proposed"
    keys(page, "a")

    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    expect(page).to_have_title("Needs you · shop")
    assert "## Answer\nNo, reject any that are archived" in repo.read(question.file)
    assert "status: accepted" in repo.read(good.file) and "by: dev@example.com" in repo.read(good.file)
    assert "status: rejected" in repo.read(bad.file)
    assert "status: accepted" in repo.read(vague.file) and "# Retry webhooks three times" in repo.read(vague.file)


def test_news_arrives_and_leaves_a_half_typed_answer_alone(page, url, repo, person, codex):
    question = questions.ask(codex, "Whose time zone should a reminder use?").question
    settled = add.decide(codex, "Use pnpm", why="Workspaces")
    page.goto(url)
    page.get_by_label("Make it a rule").check()
    page.get_by_label("Why").fill("They need it right")
    page.get_by_label("Your answer").fill("Use the time zone")

    new = add.decide(codex, "Store money as cents", why="Floats drift")
    verdicts.accept(person, settled.id)
    expect(card(page, new)).to_be_visible()
    expect(card(page, settled)).to_contain_text("This was settled elsewhere.")
    expect(card(page, settled).get_by_role("button")).to_have_count(0)
    page.keyboard.type(" of the attendee")
    press(page, new, "Accept")
    expect(card(page, settled)).to_have_count(0)
    press(page, question, "Answer")

    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    rule = find.show(person, find.show(person, question.id).extra["decision"])
    assert (rule.title, rule.why, rule.is_rule) == ("Use the time zone of the attendee", "They need it right", True)


def test_a_changed_question_shows_the_change_and_keeps_the_answer(page, url, repo, codex):
    question = questions.ask(codex, "May I drop the staging table?").question
    page.goto(url)
    page.get_by_label("Your answer").fill("Yes")
    repo.write(question.file, repo.read(question.file).replace("staging", "production"))
    page.get_by_role("button", name="Show the change").click()
    expect(page.locator("ins")).to_have_text("# May I drop the production table?")
    expect(page.get_by_label("Your answer")).to_have_value("Yes")


def test_forks_revisits_and_tasks_are_settled_with_a_click(page, url, repo, person, codex):
    old = add.decide(person, "Use npm", why="It is there")
    bun = add.decide(person, "Use bun", why="Speed", supersedes=[old.id])
    yarn = add.decide(person, "Use yarn", why="Plug and play")
    edit.edit(person, yarn.id, edit.Changes(supersedes=[old.id]))
    due = add.decide(person, "Stay on Postgres 14", why="Our host", revisit_on="2020-01-01")
    add.decide(person, "Stay on Node 22", why="It is supported", revisit_on="2999-01-01")
    opposed = add.decide(codex, "Use Postgres 17, not Postgres 14", why="It is faster")
    idea = task_list.add(codex, "Cache the feed", evidence="Each view takes 900 ms", checks=["make feed"])
    built = task_list.add(person, "Send invites")
    task_states.to_review(codex, built.id, "It has no checks")
    page.goto(url)
    expect(page.locator("article")).to_have_count(6)
    expect(card(page, bun).get_by_role("link", name="Use yarn")).to_be_visible()
    expect(card(page, opposed)).to_contain_text('The rule "Stay on Postgres 14"')
    expect(card(page, idea)).to_contain_text("Each view takes 900 ms")
    expect(card(page, idea)).to_contain_text("make feed")

    page.get_by_label("look again on").fill("2999-05-06")
    steps = ((yarn, "Withdraw"), (due, "It still holds"), (idea, "Accept"), (built, "Accept as done"))
    for record, button in steps:
        press(page, record, button)
        expect(card(page, record)).to_have_count(0)

    expect(page.locator("article")).to_have_count(1)
    assert "revisit_on: 2999-05-06" in repo.read(due.file).replace('"', "")
    statuses = [find.show(person, each.id).status for each in (bun, yarn, due, idea, built)]
    assert statuses == ["accepted", "rejected", "accepted", "todo", "done"]


def test_work_is_sent_back_with_advice_that_the_next_agent_gets(page, url, repo, person, codex):
    task = task_list.add(person, "Send invites")
    task_states.to_review(codex, task.id, "It has no checks")
    page.goto(url)
    page.keyboard.type("jsAttach an ICS file\n")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert find.show(person, task.id).status == "todo"
    assert "Attach an ICS file" in repo.json("brief", "--task", task.id)["text"]
    assert "ICS" not in repo.json("brief")["text"]


def test_a_double_click_settles_one_item(page, url, person, codex):
    for title in ("Use bun", "Log in JSON"):
        add.decide(codex, title, why="It came up")
    page.goto(url)
    box = page.get_by_role("button", name="Accept").first.bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(page.locator("article")).to_have_count(1)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert sorted(each.status for each in find.list_records(person, all=True)) == ["accepted", "rejected"]


def test_the_page_works_without_its_script(browser, url, repo, codex):
    proposal = add.decide(codex, "Use bun", why="One lockfile")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(url)
        press(page, proposal, "Accept")
        expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert "status: accepted" in repo.read(proposal.file)


def test_the_selected_proposals_are_accepted_together_and_only_as_they_were_shown(page, url, person, codex):
    money, logs, retries = (add.decide(codex, title, why="It came up") for title in ("Cents", "JSON logs", "Retry"))
    page.goto(url)
    together = page.get_by_role("button", name="Accept the selected")
    expect(together).to_be_hidden()
    for record in (money, logs, retries):
        card(page, record).get_by_label("Select").check()
    edit.edit(codex, logs.id, edit.Changes(title="YAML logs"))
    together.click()
    expect(page.locator("#said")).to_contain_text("has changed since you saw it")
    assert len(verdicts.inbox(person)) == 3

    card(page, logs).get_by_label("Select").uncheck()
    together.click()
    expect(page.locator("#said")).to_contain_text("And 1 more")
    expect(page.locator("article")).to_have_count(1)
    assert [record.id for record in verdicts.inbox(person)] == [logs.id]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("article")).to_have_count(3)


def test_a_rule_that_is_not_holding_takes_only_the_cure_that_was_shown(page, url, repo, lore, agent):
    def say(words, **parts):
        repo.hook("UserPromptSubmit", prompt=words)
        agent.decide("Use bun", said=words, **parts)

    rule = lore.decide("Use bun", "One lockfile")["id"]
    say("I told you, no npm in this repository", cues=["install"])
    page.goto(url)
    expect(page.get_by_text("Times you had to repeat yourself: 1")).to_be_visible()
    say("once more, it is bun and never npm", forbid_commands=["npm"])
    page.get_by_role("button", name="Add that").click()
    expect(page.get_by_text("Nothing was done, because this has changed.")).to_be_visible()
    assert lore.show(rule)["forbid_commands"] == []
    page.get_by_role("button", name="Add that").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert lore.show(rule)["forbid_commands"] == ["npm"]


@pytest.mark.parametrize(("screen", "by_key"), [("desktop", True), ("phone", False)])
def test_a_rule_whose_code_has_gone_is_retired_or_kept(page, url, repo, person, by_key):
    repo.write("src/tax.py", "RATE = 2\n")
    rule = add.decide(person, "Tax is worked out in `src/tax.py`", why="One place")
    repo.commit()
    repo.git("rm", "-q", "src/tax.py")
    repo.commit()
    page.goto(url)
    expect(card(page, rule)).to_contain_text("Most of its code is gone: src/tax.py")
    press(page, rule, "Keep it")
    page.get_by_role("button", name="Undo").click()
    expect(card(page, rule)).to_be_focused()
    keys(page, "r") if by_key else press(page, rule, "Retire it")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert find.show(person, rule.id).status == "rejected"
