"""The other pages, in real Chromium."""

import json
import os

from browsing import expect

from teamlore.inbox import edit
from teamlore.loop import progress
from teamlore.memory import add, find, handoffs, questions
from teamlore.store import files
from teamlore.tasks import task_list, task_states
from teamlore.text.limits import tokens


def go(page, url, name):
    page.goto(url)
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def test_each_empty_page_says_what_comes_next(page, url, repo):
    page.goto(url)
    empty = ("Nothing needs you", "No decisions yet", "No open tasks", "gets nothing yet", "Nothing to mend")
    for key, text in enumerate(empty, 1):
        if key > 1:
            with page.expect_navigation():
                page.keyboard.press(str(key))
        expect(page.get_by_text(text)).to_be_visible()
    expect(page.locator("[data-load]")).to_have_count(0)
    assert repo.status() == ""


def test_a_decision_is_added_superseded_and_found(page, url, repo, person):
    repo.write("src/logs/write.py", "import json\n")
    repo.commit()
    add.decide(person, "Log in JSON", why="Machines read it", paths=["src/logs/**"])
    go(page, url, "Decisions")
    page.get_by_role("link", name="New decision").click()
    page.get_by_label("The choice").fill("Use npm for scripts")
    page.get_by_label("Why", exact=True).fill("It ships with Node")
    page.get_by_label("Ruled out").fill("yarn: one more install\npnpm: links confuse Jest")
    page.get_by_label("Applies to").fill("web/**")
    page.get_by_text("Bans and another look").click()
    page.get_by_label("Forbid commands").fill("/yarn(/")
    page.get_by_role("button", name="Decide").click()
    expect(page.get_by_role("alert")).to_contain_text("not a valid regular expression")
    page.get_by_label("Forbid commands").fill("yarn")
    page.get_by_role("button", name="Decide").click()

    page.get_by_role("link", name="Supersede").click()
    page.get_by_label("The choice").fill("Use bun for scripts")
    page.get_by_label("Why", exact=True).fill("One lockfile")
    page.get_by_role("button", name="Decide").click()
    expect(page.locator(".chain .name")).to_have_text(["Use npm for scripts", "Use bun for scripts"])
    made = {each.title: each for each in find.list_records(person, all=True)}
    old, new = made["Use npm for scripts"], made["Use bun for scripts"]
    assert "- pnpm: links confuse Jest" in repo.read(old.file) and "status: superseded" in repo.read(old.file)
    assert (new.is_rule, new.supersedes, new.paths, new.forbid_commands) == (True, (old.id,), ("web/**",), ("yarn",))

    go(page, url, "Decisions")
    titles = page.locator(".rows h2")
    expect(titles).to_have_count(2)
    page.get_by_label("Tied to the file").fill("write.py:1")
    page.keyboard.press("Enter")
    expect(titles).to_have_text(["Log in JSON"])
    page.get_by_label("Tied to the file").fill("")
    page.get_by_label("Search", exact=True).fill("npm")
    page.keyboard.press("Enter")
    expect(titles).to_have_text(["Use bun for scripts"])
    page.get_by_role("link", name="Replaced", exact=True).click()
    expect(titles).to_have_text(["Use npm for scripts"])
    expect(page.locator(".rows")).to_contain_text("yarn: one more install")


def test_an_edit_of_a_changed_file_shows_the_change_and_loses_neither(page, url, repo, person):
    rule = add.decide(person, "Use bun", why="One lockfile")
    go(page, url, "Decisions")
    page.get_by_role("link", name="Use bun").click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Why", exact=True).fill("It is quick")
    edit.edit(person, rule.id, edit.Changes(paths=["web/**"]))
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".change")).to_contain_text("web/**")
    assert "One lockfile" in repo.read(rule.file)

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    saved = find.show(person, rule.id)
    assert (saved.why, saved.paths, saved.is_rule, saved.edited) == ("It is quick", ("web/**",), True, False)


def test_superseding_a_rule_that_has_changed_shows_the_change_and_lifts_no_new_ban(page, url, person):
    rule = add.decide(person, "Use bun", why="One lockfile")
    page.goto(url.replace("/?", f"/record?id={rule.id}&"))
    edit.edit(person, rule.id, edit.Changes(why="It is quick"))
    expect(page.get_by_role("button", name="Show the change")).to_be_visible()
    page.keyboard.press("s")
    expect(page.locator("ins").last).to_have_text("It is quick")
    page.get_by_label("The choice").fill("Use deno")
    page.get_by_label("Why", exact=True).fill("It has types")
    edit.edit(person, rule.id, edit.Changes(forbid_commands=["npm"]))
    page.get_by_role("button", name="Decide").click()
    expect(page.locator(".change")).to_contain_text("npm")
    assert find.show(person, rule.id).is_rule

    page.get_by_role("button", name="Decide").click()
    expect(page.get_by_role("status")).to_contain_text("Decided")
    (new,) = find.list_records(person)
    assert (new.title, new.why, new.supersedes, new.forbid_commands) == (
        "Use deno",
        "It has types",
        (rule.id,),
        ("npm",),
    )


def test_tasks_are_added_and_reordered_by_button_key_and_drag(page, url, repo, person):
    for title in ("One", "Two"):
        task_list.add(person, title)
    go(page, url, "Priorities")
    names, rows = page.locator(".tasks .name"), page.locator(".tasks > li")

    def order_is(*titles):
        expect(names).to_have_text(list(titles))
        assert tuple(each.title for each in task_list.ranked(person)) == titles

    page.get_by_text("Add a task").click()
    page.get_by_label("What to build").fill("Three")
    page.get_by_label("Checks").fill("make test")
    page.get_by_role("button", name="Add the task").click()
    order_is("One", "Two", "Three")
    assert task_list.ranked(person)[2].checks == ("make test",)
    repo.commit()
    page.get_by_role("button", name="Move up: Three").click()
    order_is("One", "Three", "Two")
    assert len(repo.status().splitlines()) == 1
    page.keyboard.press("t")
    order_is("Three", "One", "Two")
    page.keyboard.press("Shift+J")
    order_is("One", "Three", "Two")
    rows.nth(2).drag_to(rows.nth(0), source_position={"x": 9, "y": 9}, target_position={"x": 40, "y": 5})
    order_is("Two", "One", "Three")


def test_a_task_shows_its_story_and_the_loop_its_progress(page, url, repo, person, codex):
    task = task_list.add(person, "Send invites", done_when=["An invite opens in Outlook"])
    add.decide(person, "Invites carry a TZID", why="Outlook needs it", task=task.id)
    handoffs.handoff(codex, "The parser chokes on folded lines", task=task.id)
    repo.commit(f"Write the invite\n\nTeamlore-Task: {task.id}")
    go(page, url, "Priorities")

    folder = progress.folder_for(person)
    os.makedirs(folder, exist_ok=True)
    running = progress.Running(task.id, task.title, "running the checks", "", 2, 25, 1, "codex", "run", "", "", 0.5)
    repo.write(os.path.join(folder, progress.RUNNING), json.dumps(running.to_json()))
    with files.locked(os.path.join(folder, progress.LOCK)):
        expect(page.get_by_role("region", name="The loop")).to_contain_text("iteration 2 of 25")

    task_states.finish(person, task.id, "Invites open everywhere")
    page.get_by_role("link", name="Finished").click()
    page.get_by_role("link", name="Send invites").click()
    for text in ("opens in Outlook", "carry a TZID", "folded lines", "Invites open everywhere", "Write the invite"):
        expect(page.get_by_role("main")).to_contain_text(text)


def test_the_brief_is_the_one_that_an_agent_gets(page, url, repo, person, codex):
    add.decide(person, "Store money as whole cents", why="Floats drifted", paths=["src/billing/**"], cues=["refund"])
    add.decide(codex, "Store refund money as decimals", why="Cents are awkward")
    go(page, url, "What the agent sees")
    page.get_by_label("Prompt").fill("How do we store money for a refund?")
    page.keyboard.press("Enter")
    expect(page.locator("#reasons")).to_contain_text("It is proposed")
    expect(page.locator("#reasons")).to_contain_text("It matches the prompt closely")
    given = repo.json("brief", "How do we store money for a refund?")["text"]
    assert page.locator("#brief").text_content() == given
    expect(page.locator("#tokens")).to_contain_text(f"{tokens(given)} of 400 tokens")

    page.get_by_label("Prompt").fill("")
    page.get_by_label("File").fill("src/billing/tax.py")
    page.keyboard.press("Enter")
    expect(page.locator("#tokens")).to_contain_text("of 300 tokens")
    assert page.locator("#brief").text_content() == repo.json("brief", "--path", "src/billing/tax.py")["text"]


def test_health_has_the_findings_the_log_and_the_plots(page, url, repo, person, codex):
    repo.write(".lore/notes/old.md", "---\ncreated: 2021-03-01\n---\nStaging resets nightly\n")
    add.decide(person, "Reminders use the attendee's time zone", why="They need it right", revisit_on="2020-01-01")
    assert questions.ask(codex, "Which time zone do reminders use?").settled_by
    asked = questions.ask(codex, "Who pays the return postage?").question
    questions.answer(person, asked.id, "We do")
    go(page, url, "Health and activity")
    expect(page.locator("#findings")).to_contain_text("revisit-due")
    expect(page.locator(".figures div", has_text="settled by memory").locator("dd")).to_have_text("1")
    expect(page.get_by_role("img", name="Questions each day").locator("rect")).to_have_count(2)
    expect(page.get_by_role("img", name="Size of the memory").locator("polyline")).to_have_count(2)
    expect(page.locator(".log li")).to_have_count(2)
    page.get_by_role("link", name="Answered").click()
    expect(page.locator(".log .name")).to_have_text(["Who pays the return postage?"])
    page.get_by_role("link", name="All time").click()
    expect(page.get_by_role("img", name="Size of the memory")).to_contain_text("2021")


def test_markup_stays_text_and_every_page_fits_a_phone(page, url, person, codex):
    text = "</textarea></title>\"'><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}} " + "long" * 40
    rule = add.decide(person, text, why=f"{text}\n[a](javascript:alert(1)) ![b](x) <!-- c -->", ruled_out=[text])
    add.decide(codex, f"{text} again", why=text, paths=[text], forbid=[text], supersedes=[rule.id])
    questions.ask(codex, f"`{text}`?", anyway=True)
    task_list.add(person, text, why=text)
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    paths = ("/?", "/decisions?", "/priorities?", "/preview?", "/health?", f"/edit?id={rule.id}&")
    for path in (*paths, f"/record?id={rule.id}&"):
        page.goto(url.replace("/?", path))
        expect(page.locator("[data-load]")).to_have_count(0)
        expect(page.get_by_role("main")).to_contain_text("<script>alert(1)</script>{{7*7}}")
        expect(page.locator("main img, main script, a[href^=javascript]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
        fields = page.locator("input:not([type=hidden]), textarea")
        assert fields.evaluate_all("all => all.every(field => field.labels.length)"), path
    expect(page.get_by_role("main")).to_contain_text("[a](javascript:alert(1)) ![b](x) <!-- c -->")
