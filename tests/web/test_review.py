"""A run's work, in real Chromium."""

import os

import pytest
from browsing import alerted, expect, keys, on_a_phone, press, visit

from teamlore.loop import landing, runs
from teamlore.tasks import task_list


@on_a_phone
@pytest.mark.skipif(os.name != "posix", reason="The agent is a shell command")
def test_each_diff_is_shown_and_land_honours_the_choices(page, url, repo, person):
    tasks = [task_list.add(person, title, checks=["true"], done_when=["It reads well"]) for title in ("A", "B", "C")]
    runs.run(person, agent_command="""printf '<script>alert(1)</script>\\n++ plus\\n' > "$TEAMLORE_TASK.html" """)
    page.goto(url)
    page.get_by_role("link", name="Review the work").click()
    keep, drop, back = (page.locator(f"#task-{task.id}") for task in tasks)
    expect(keep.locator("ins")).to_have_text(["<script>alert(1)</script>", "++ plus"])
    expect(keep.get_by_text("not checked")).to_be_visible()

    for card, button, state in ((keep, "Drop", "To drop"), (drop, "Keep", "To keep")):
        card.get_by_role("button", name=button).click()
        expect(card.get_by_text(state)).to_be_visible()
    for card, pressed, state in (
        (keep, "ka", "To keep"),
        (drop, "jr", "To drop"),
        (drop, "u", "To keep"),
        (drop, "r", "To drop"),
    ):
        keys(page, pressed[:-1])
        card.get_by_role("button", name="Keep").scroll_into_view_if_needed()
        keys(page, pressed[-1])
        expect(card.get_by_text(state)).to_be_visible()
        expect(card).to_be_focused()
    keys(page, "jsEscape the markup")
    back.get_by_role("button", name="Keep").click()
    expect(back.get_by_text("To keep")).to_be_visible()
    keys(page, "s")
    expect(back.get_by_role("textbox")).to_have_value("Escape the markup")
    page.keyboard.press("Control+Enter")
    expect(back.get_by_text("To send back")).to_be_visible()

    result = landing.land(person)
    assert (result.landed, result.dropped) == ([tasks[0].id], [tasks[1].id, tasks[2].id])
    assert [rule.title for rule in task_list.advice_on(person, tasks[2])] == ["Escape the markup"]
    page.reload()
    expect(page.get_by_text("No work waits to land")).to_be_visible()
    visit(page, url, "/record", id=tasks[0].id)
    press(page, tasks[0], "Undo that")
    alerted(page, "Nothing was undone")
