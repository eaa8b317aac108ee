"""What was typed is never lost, and each verdict can be taken back."""

import json

import pytest
from browsing import LONG, alerted, card, expect, keys, on_a_phone, press, said, visit

from teamlore.errors import LoreError
from teamlore.inbox import edit, undo, verdicts
from teamlore.memory import add, find, questions
from teamlore.system import changes
from teamlore.tasks import task_list, task_states
from teamlore.web import drafts


@on_a_phone
def test_an_answer_survives_shortcuts_other_buttons_and_leaving(page, url, repo, person, codex):
    question = questions.ask(codex, "May a refund go to another card?").question
    repo.write(question.file, f"{repo.read(question.file)}\n{LONG}\n")
    repo.commit()
    page.goto(url)
    answer = page.get_by_label("Your answer")
    answer.fill("A refund goes only to the card that paid")
    page.get_by_label("Make it a rule").check()
    page.keyboard.type("Fraud risk")
    expect(page.get_by_label("Why", exact=True)).to_have_value("Fraud risk")
    for control in (page.get_by_label("Make it a rule"), page.get_by_role("button", name="Answer")):
        control.focus()
        page.keyboard.type("re2")
    page.get_by_role("link", name="Decisions").click()
    expect(page.get_by_text("No decisions yet")).to_be_visible()
    page.goto(url)

    for button, verb in (("Dismiss", "Dismissed"), ("Answer", "Decided")):
        press(page, question, button)
        said(page, verb)
        keys(page, "u")
        expect(card(page, question)).to_be_focused()
        expect(answer).to_have_value("A refund goes only to the card that paid")
        expect(page.get_by_label("Why", exact=True)).to_have_value("Fraud risk")
        assert repo.status() == ""

    verdicts.reject(person, question.id)
    visit(page, url, "/record", id=question.id)
    press(page, question, "Reopen")
    press(page, question, "Answer")
    said(page, "Decided")
    assert find.show(person, find.show(person, question.id).extra["decision"]).why == "Fraud risk"


@on_a_phone
def test_each_verdict_is_undone_unless_something_has_changed_since(page, url, repo, person, codex):
    old = add.decide(person, "Use npm", why=LONG)
    new = add.decide(codex, "Use bun", why=LONG, supersedes=[old.id])
    task = task_list.add(person, "Send invites", why=LONG)
    task_states.block(codex, task.id, "The mail server refuses us")
    repo.commit()
    page.goto(url)
    page.get_by_label("What should the next agent").fill("Use the staging relay")
    for record, button, verb in (
        (new, "Reject", "Rejected"),
        (new, "Accept", "Accepted"),
        (task, "Unblock", "Unblocked"),
    ):
        press(page, record, button)
        said(page, verb)
        advice = [rule.title for rule in task_list.advice_on(person, task)]
        assert advice == ["Use the staging relay"] * (record is task)
        page.get_by_role("button", name="Undo").click()
        expect(card(page, record)).to_be_focused()
        assert repo.status() == ""

    press(page, task, "Unblock")
    said(page, "Unblocked")
    task_states.claim(codex, task.id)
    keys(page, "u")
    alerted(page, 'Nothing was undone, because "Send invites" is now doing.')

    visit(page, url, "/record", id=old.id)
    press(page, old, "Withdraw")
    said(page, "Withdrawn")
    page.reload()
    press(page, old, "Undo that")
    said(page, "Undone")
    assert find.show(person, old.id).is_rule


@on_a_phone
def test_a_form_keeps_its_draft_and_says_when_that_covers_a_newer_text(page, url, person):
    rule = add.decide(person, "Use bun", why=LONG, cues=["install", "lockfile"], forbid_commands=["npm"])
    visit(page, url, "/record", id=rule.id)
    expect(card(page, rule).locator(".facts")).to_contain_text("install lockfile")
    keys(page, "e")
    page.get_by_label("Cues").fill("install\npackages")
    page.get_by_label("Forbid commands").fill("npm\n/yarn(/")
    page.get_by_role("button", name="Save").click()
    alerted(page, "not a valid regular expression")
    page.get_by_role("link", name="Cancel").click()
    edit.edit(person, rule.id, edit.Changes(forbid_commands=["npm", "pnpm"]))
    page.get_by_role("link", name="Edit").click()
    expect(page.locator(".overtaken")).to_contain_text("pnpm")
    page.get_by_label("Forbid commands").fill("npm\npnpm\nyarn")
    page.get_by_role("button", name="Save").click()
    said(page, "Saved")
    saved = find.show(person, rule.id)
    assert (saved.cues, saved.forbid_commands) == (("install", "packages"), ("npm", "pnpm", "yarn"))

    for path, label in (("/preview", "Prompt"), ("/decide", "The choice")):
        visit(page, url, path)
        page.get_by_label(label).fill("Half a thought")
        visit(page, url, path)
        expect(page.get_by_label(label)).to_have_value("Half a thought")
    page.get_by_role("button", name="Discard the draft").click()
    expect(page.get_by_label("The choice")).to_have_value("")


def test_a_draft_outlives_its_port_and_its_form(page, url, serve, person, codex):
    question = questions.ask(codex, "May a refund go to another card?").question
    page.goto(url)
    with page.expect_response("**/drafts?*"):
        page.get_by_label("Your answer").fill("Only to the card that paid")
    page.goto(serve(person))
    expect(page.get_by_label("Your answer")).to_have_value("Only to the card that paid")
    expect(page.locator("#unsent")).to_be_hidden()

    verdicts.reject(person, question.id)
    page.reload()
    expect(page.locator("#unsent li p")).to_have_text([question.title, "Only to the card that paid"])
    with page.expect_navigation():
        page.get_by_role("button", name="Discard the draft").click()
    page.wait_for_function("() => fetch(location).then(r => r.text()).then(text => !text.includes('card that paid'))")
    page.goto(url)  # The browser's older copy for this port does not come back.
    expect(page.locator("#unsent")).to_be_hidden()


def test_the_servers_drafts_keep_the_later_text_and_no_secret_and_are_not_for_agents(person, codex):
    def send(at, **fields):
        drafts.keep(person, json.dumps({"task": {"at": at, "fields": fields}}))

    plain = {"typed": "Send invites", "about": "Priorities"}
    token, aside = ({**plain, "typed": text} for text in ("ghp_" + "a1B2c3" * 6, "For <private>Acme</private>"))
    reply = {"typed": "swordfish", "about": "What is the password of the test database?"}
    send(2, title=plain, why=token, checks=aside, text=reply)
    send(1, title={**plain, "typed": "An older thought"})
    assert drafts.kept(person) == {"task": {"at": 2, "fields": {"title": plain}}}
    assert drafts.kept(codex) == {}
    with pytest.raises(LoreError, match="not a draft"):
        drafts.keep(person, '{"task": []}')


def test_undo_changes_all_or_nothing_and_reaches_another_worktree(repo, person, codex, tmp_path):
    old = add.decide(person, "Use npm", why="It is there")
    repo.commit()
    repo.git("worktree", "add", "-q", "-b", "feature", str(tmp_path / "other"))
    new = add.decide(
        type(codex).open(str(tmp_path / "other"), codex.actor), "Use bun", why="Speed", supersedes=[old.id]
    )
    journal = {}
    with changes.recorded(journal):
        verdicts.accept(person, new.id)
    left, hinted = [find.show(person, new.id)], repo.read(old.file)

    repo.write(old.file, f"{hinted}\nA teammate's remark.\n")
    with pytest.raises(LoreError, match=f"{old.file} has changed since"):
        undo.undo(person, journal, left)
    assert find.show(person, new.id).is_rule
    repo.write(old.file, hinted)
    undo.undo(person, journal, left)
    assert [find.show(person, each.id).status for each in (old, new)] == ["accepted", "proposed"]
    assert repo.status() == ""
