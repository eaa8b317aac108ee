"""What happened can be found, with its cause and its cure."""

import sys
import time

import pytest
from browsing import LONG, alerted, card, expect, keys, on_a_phone, press, said, visit
from support import posix_only

from teamlore.loop import runs
from teamlore.memory import add, find, questions, tuning
from teamlore.store import archive
from teamlore.tasks import task_list, task_states

CHECK = """for n in range(1500):
    print("FAILED test_leap_day: 28 != 29" if n == 40 else f"test_error_{n} PASSED")
raise SystemExit(1)
"""
ADR = f"""# 1. Use Postgres

## Status

Accepted

## Context

| Option | Cost |
|---|--:|
| Postgres | `a \\| b` |

{LONG}

## Decision

We will use Postgres.
"""


@pytest.fixture
def in_auckland(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "NZDT-13")
        time.tzset()
        yield
    time.tzset()


@posix_only
@on_a_phone
def test_the_log_and_the_lists_reach_the_past_in_local_days(page, url, repo, person, at, in_auckland):
    for number in range(32):
        at(f"2026-03-{number // 2 + 1:02}T{20 + number % 2}:00:00Z")
        add.decide(person, f"Choice {number:02}", why="Because", revisit_on="2020-01-01" * (number == 0))
    task = task_states.finish(person, task_list.add(person, "Send invites", why=LONG).id)
    with person.place.lock():
        archive.put_away(person, task)
    visit(page, url, "/health")
    expect(page.locator(".log li")).to_have_count(30)
    expect(page.locator("#findings").get_by_role("link", name="Choice 00").first).to_be_visible()
    assert page.get_by_role("img", name="Size of the memory").locator("[text-anchor=middle]").count() == 4
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".log .name")).to_have_text(["Choice 02", "Choice 01", "Choice 00"])

    page.get_by_label("From", exact=True).fill("2026-03-09")
    page.get_by_label("To", exact=True).fill("2026-03-05")
    page.get_by_role("button", name="Show these days").click()
    alerted(page, "Swap them")
    page.get_by_label("From", exact=True).fill("2026-03-05")
    page.get_by_role("button", name="Show these days").click()
    expect(page.locator(".log .name")).to_have_text(["Choice 07", "Choice 06"])
    expect(page.locator(".log li").first).to_contain_text("5 Mar 2026, 10:00")
    page.get_by_role("link", name="Choice 07").click()
    expect(page.locator("#filed")).to_contain_text("on 5 Mar 2026")

    visit(page, url, "/priorities")
    page.get_by_role("link", name="Finished").click()
    page.get_by_role("link", name="Send invites").click()
    expect(card(page, task)).to_contain_text(f"teamlore restore {task.id}")


@posix_only
@on_a_phone
def test_the_morning_shows_why_each_task_waits_as_it_stands_now(page, url, repo, person, codex):
    repo.write("check.py", CHECK)
    repo.write(".lore/config.toml", "[run]\nattempts = 1\n")
    failing = task_list.add(person, "Count leap days", why=LONG, checks=[f"{sys.executable} check.py"])
    task_list.add(person, "Reword the footer")
    repo.commit()
    runs.run(person, agent_command="""echo x > "$TEAMLORE_TASK.txt"; echo 'The calendar library has no leap years.'""")
    asking, dropped = task_list.add(person, "Send invites"), task_list.add(person, "Buy a domain")
    stranded = task_list.add(person, "Set up mail", after=[dropped.id])
    questions.ask(codex, "Which sender address?", task=asking.id)
    task_states.dismiss(person, dropped.id)

    visit(page, url, "/priorities")
    last_run = page.get_by_role("region", name="The loop")
    expect(last_run.locator("dt, dd")).to_have_text(["To review", "Reword the footer", "Blocked", "Count leap days"])
    expect(page.locator(f"#task-{asking.id}").get_by_role("link", name="Which sender address?")).to_be_visible()
    page.goto(url)
    expect(card(page, failing).locator("pre")).to_contain_text("FAILED test_leap_day: 28 != 29")
    expect(card(page, failing)).to_contain_text("The agent said: The calendar library has no leap years.")
    expect(card(page, stranded).locator(".waits").get_by_role("link")).to_have_text("Buy a domain")
    press(page, stranded, "Go on without it")
    press(page, failing, "Unblock")
    said(page, "Unblocked")
    assert find.show(person, stranded.id).after == ()
    visit(page, url, "/priorities")
    expect(last_run.locator("dt")).to_have_text(["To review"])


@on_a_phone
def test_what_holds_a_record_back_is_said_plainly_with_its_cure(page, url, repo, person, codex):
    muted = add.decide(person, "Webhook retries back off", why=LONG, paths=["src/hooks/**"])
    tuning.mute(person, muted.id)
    proposal = add.decide(codex, "Webhook retries stop at three", why=LONG, paths=["src/hooks/**"])
    for query in ({"path": "src/hooks/send.py"}, {"prompt": "Change the webhook retries"}):
        visit(page, url, "/preview", **query)
        expect(page.locator("#reasons")).to_contain_text("It is muted, so no agent is given it.")
        expect(page.get_by_role("main")).not_to_contain_text("cues")
    page.get_by_role("button", name="Unmute").click()
    expect(page.locator("#brief")).to_contain_text("Webhook retries back off")
    page.get_by_role("link", name="Read and accept it").click()
    press(page, proposal, "Accept")
    said(page, "Accepted")

    repo.write("docs/adr/0001-use-postgres.md", ADR)
    visit(page, url, "/decisions", standing="proposed")
    page.get_by_role("link", name="Use Postgres").click()
    expect(page.get_by_role("article")).to_contain_text("Commit docs/adr/0001-use-postgres.md to put it in force.")
    expect(page.get_by_role("table").locator("th, td")).to_have_text(["Option", "Cost", "Postgres", "a | b"])
    keys(page, "e")
    page.get_by_label("Cues").fill("database")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".facts")).to_contain_text("database")
    assert repo.read("docs/adr/0001-use-postgres.md") == ADR


@pytest.mark.parametrize(("screen", "by_key"), [("desktop", True), ("phone", False)])
def test_heard_rules_ties_and_bans(page, url, repo, person, agent, by_key):
    def do(key, role, name):
        control = page.get_by_role(role, name=name, exact=True).first
        expect(control).to_be_visible()
        if not by_key:
            control.click()
        elif key:
            keys(page, key)
        else:
            control.press("Enter")

    repo.write("src/tax.py", "def round_tax(amount):\n    return float(amount)\n")
    repo.commit()
    repo.hook("UserPromptSubmit", prompt="from now on tax is rounded once, never with floats")
    heard = agent.decide("Round tax once, in `src/tax.py`", LONG, said="tax is rounded once, never with floats")
    page.goto(url)
    expect(card(page, heard)).to_contain_text("You said “tax is rounded once, never with floats”")
    if by_key:
        keys(page, "ja")  # It is taller than the window, so the first press shows its end.
    do("a", "button", "Accept")
    said(page, "Accepted")
    assert find.show(person, heard.id).source == "store"
    do("u", "button", "Undo")
    expect(card(page, heard)).to_be_focused()
    assert find.show(person, heard.id).is_heard and repo.status() == ""
    card(page, heard).get_by_role("button", name="Accept").scroll_into_view_if_needed()
    do("a", "button", "Accept")
    said(page, "Accepted")

    visit(page, url, "/record", id=heard.id)
    do("e", "link", "Edit")
    more = page.get_by_text("Bans and another look")
    more.press("Enter") if by_key else more.click()
    bans = {"forbid_code": "float(", "forbid_dependencies": "decimal.js", "forbid_edits": "src/rates/**"}
    for name, ban in bans.items():
        page.locator(f"#{name}").fill(ban)
    do("", "button", "Save")
    said(page, "1 place in 1 file")
    assert {name: getattr(find.show(person, heard.id), name)[0] for name in bans} == bans
    do("", "link", "src/tax.py")
    expect(page.locator(".rows h2")).to_have_text(["Round tax once, in src/tax.py"])
