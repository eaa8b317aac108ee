"""The page and real Claude Code, with a scripted model."""

import re
import subprocess

import pytest
from browsing import expect, said, visit
from clients import claude
from clients.model import Call, Refuse, Say, Shell, Write
from clients.runner import SECONDS, run
from clients.team import connect
from clients.unattended import on_the_path
from support import TEAMLORE, posix_only

pytestmark = pytest.mark.clients


def test_an_agent_receives_the_answer_that_was_given_on_the_page(page, url, repo):
    connect(repo, claude)
    page.goto(url)
    asked = run(claude, repo, "Add returns.", Call("ask", {"question": "Who pays the return postage?"}), Say("I wait."))
    page.get_by_label("Your answer").fill("We do, up to nine euros")
    page.get_by_role("button", name="Answer").click()
    said(page, "Answered")
    (request,) = run(claude, repo, "Carry on.", resume=asked.session).requests
    assert "We do, up to nine euros" in request


@posix_only
def test_the_page_shows_a_run_s_cost_its_wait_and_its_refused_login(page, url, repo, lore, monkeypatch):
    connect(repo, claude)
    for name in ("one", "two"):
        lore.task_add(f"Write {name}.txt", checks=[f"test -f {name}.txt"])
    repo.commit()
    visit(page, url, "/priorities")
    loop, command = page.get_by_role("region", name="The loop"), [TEAMLORE, "run", "--agent", claude.NAME]

    limit = Refuse(429, {"type": "rate_limit_error", "message": "No"})
    steps = [Write("one.txt", "1"), Shell("true", tokens=40_000), Say("Done."), limit]
    with on_the_path(claude, steps, monkeypatch), subprocess.Popen(command, cwd=repo.path) as running:
        try:
            expect(loop).to_contain_text(re.compile(r"Waiting \d+ s for the limit to lift"), timeout=SECONDS * 1000)
            shown = loop.locator(".meta").text_content()
        finally:
            running.terminate()
    cost = repo.json("run", "--report", code=None)["cost"]
    assert cost >= 0.01 and f"${cost:.2f}" in shown

    with on_the_path(claude, [Refuse(401, {"code": 401, "message": "No"})], monkeypatch):
        report = repo.json(*command[1:], code=None)
    assert report["ended"] == "login"
    expect(loop.locator(".notice")).to_have_text(report["why"].replace("`", ""))
