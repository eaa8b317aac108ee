"""Nothing is accepted that the person has not seen."""

import os

import pytest
from browsing import LONG, alerted, card, expect, held_back, keys, on_a_phone, press, said, sizes, visit

from teamlore.inbox import edit, verdicts
from teamlore.memory import add, find

# Timed in the page, since a busy machine would stretch any gap that the test made.
AGAIN_AT_ONCE = """() => new MutationObserver((_, watcher) => {
    watcher.disconnect();
    const again = new KeyboardEvent("keydown", {key: "a", bubbles: true});
    setTimeout(() => document.activeElement.dispatchEvent(again), 130);
}).observe(document.getElementById("cards"), {childList: true})"""


@pytest.fixture
def propose(codex, at):
    days = iter(range(1, 9))

    def one(title, **parts):
        at(f"2026-03-0{next(days)}T09:00:00Z")
        return add.decide(codex, title, why=LONG, **parts)

    return one


@sizes
def test_a_key_settles_only_the_card_that_was_read(page, url, person, codex, propose):
    def statuses():
        return [find.show(person, each.id).status for each in (logs, money, retries)]

    logs, money, retries = map(propose, ("Keep logs for 30 days", "Store money as cents", "Retry webhooks twice"))
    page.goto(url)
    keys(page, "j")
    card(page, logs).get_by_role("button", name="Accept").scroll_into_view_if_needed()
    edit.edit(codex, logs.id, edit.Changes(title="Keep logs for 3 days"))
    page.evaluate(AGAIN_AT_ONCE)
    keys(page, "a")
    alerted(page, "Nothing was done, because this has changed.")
    expect(page.locator("del")).to_have_text("# Keep logs for 30 days")
    expect(page.locator("ins")).to_have_text("# Keep logs for 3 days")
    expect(page.locator("ins")).to_be_in_viewport()
    keys(page, "")
    assert statuses() == ["proposed"] * 3

    keys(page, "jje")
    page.get_by_label("The choice").fill("Retry webhooks three times")
    page.keyboard.press("Control+Enter")
    expect(card(page, retries)).to_be_focused()
    keys(page, "a")  # Its end has not been on show, so the key goes there.
    expect(card(page, retries).get_by_role("button", name="Accept")).to_be_in_viewport()
    keys(page, "")
    assert statuses() == ["proposed"] * 3
    page.evaluate(AGAIN_AT_ONCE)
    keys(page, "a")
    expect(card(page, money)).to_be_focused()
    expect(card(page, money).get_by_role("heading", level=2)).to_be_in_viewport()
    keys(page, "")
    assert statuses() == ["proposed", "proposed", "accepted"]


@on_a_phone
def test_the_current_consequences_are_shown_wherever_one_can_accept(page, url, person, propose):
    old = add.decide(person, "Use npm", why="It is there", forbid_commands=["yarn"])
    rejected, waiting = propose("Use deno", supersedes=[old.id]), propose("Use bun", supersedes=[old.id])
    verdicts.reject(person, rejected.id)
    page.goto(url)
    edit.edit(person, old.id, edit.Changes(forbid_dependencies=["left-pad"]))
    card(page, waiting).get_by_role("button", name="Show the change").click()
    expect(page.locator("ins")).to_contain_text("left-pad")
    add.decide(person, "Use Volta", why="It pins versions", supersedes=[old.id])
    expect(card(page, waiting)).to_contain_text("This has changed.")
    press(page, waiting, "Accept")
    alerted(page, "this has changed")
    expect(page.locator("ins")).to_contain_text('since been replaced by "Use Volta"')
    warnings = card(page, waiting).locator("> .remarks li").all_text_contents()

    visit(page, url, "/record", id=rejected.id)
    expect(card(page, rejected).locator("> .remarks li")).to_have_text(warnings)
    edit.edit(person, old.id, edit.Changes(forbid_commands=["yarn", "corepack"]))
    press(page, rejected, "Accept after all")
    alerted(page, "this has changed")
    assert [find.show(person, each.id).status for each in (rejected, waiting)] == ["rejected", "proposed"]


@on_a_phone
def test_a_card_says_what_has_become_of_its_record_and_of_the_server(page, url, repo, person, propose):
    torn, deleted, other = map(propose, ("Use bun", "Log in JSON", "Store money as cents"))
    page.goto(url)
    repo.write(torn.file, repo.read(torn.file) + "\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")
    os.remove(repo.path / deleted.file)
    for record, words in ((torn, "git conflict marker"), (deleted, "This has been deleted.")):
        expect(card(page, record).get_by_role("status")).to_contain_text(words)
        expect(card(page, record).get_by_role("button")).to_have_count(0)

    page.context.set_offline(True)
    press(page, other, "Accept")
    alerted(page, "The server is not answering")
    page.context.set_offline(False)
    visit(page, url, "/record", id=other.id)
    os.remove(repo.path / other.file)
    expect(card(page, other)).to_contain_text("This has been deleted.")
    expect(card(page, other).locator("a.button:visible, button:visible")).to_have_count(0)


@on_a_phone
def test_a_slow_reply_neither_doubles_a_press_nor_drops_one(page, url, lore):
    for title in "ABCDEFGHIJKLMNOPQRSTUV":
        lore.task_add(title)
    rule = lore.decide("Use npm", "It is there")
    visit(page, url, "/decide", supersedes=rule.id)
    page.get_by_label("The choice").fill("Use bun")
    page.get_by_label("Why", exact=True).fill(LONG)
    held = held_back(page, "/decide")
    page.get_by_role("button", name="Decide").dblclick()
    page.get_by_role("button", name="Decide").click()
    (only,) = held
    page.get_by_label("Cues").fill("an afterthought")
    only.continue_()
    said(page, "Decided")
    assert len(held) == 1
    page.goto(url)
    expect(page.locator("#unsent")).to_contain_text("an afterthought")

    visit(page, url, "/priorities")
    keys(page, "jJJJ")
    expect(page.locator(".tasks .name").nth(3)).to_have_text("A")
    page.locator(".tasks > li").last.focus()
    keys(page, "JJ")
    expect(page.locator(".tasks .name")).to_have_text(["V", "T"])  # It is followed to the next page.
    page.get_by_text("Add a task").click()
    keys(page, "B\n")
    said(page, "Already on the list")
