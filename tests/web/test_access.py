"""axe-core finds nothing serious on any page."""

import pytest
from browsing import LONG, card, expect, press, said, visit
from support import CLIENTS, IN_CI, posix_only

from teamlore.inbox import edit
from teamlore.loop import runs
from teamlore.memory import add, questions
from teamlore.tasks import task_list, task_states

AXE = CLIENTS.parent / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(each => ["serious", "critical"].includes(each.impact))
    .flatMap(each => each.nodes.map(node => `${each.id}: ${node.html.slice(0, 160)}`))"""


@posix_only
def test_no_page_has_a_serious_fault(page, url, repo, person, codex):
    def check():
        expect(page.locator("[data-load], [aria-disabled]")).to_have_count(0)
        faults.extend(page.evaluate(SERIOUS))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    if not AXE.exists():
        (pytest.fail if IN_CI else pytest.skip)("axe-core is not installed; .ci/run installs it")
    task_list.add(person, "Reword the footer")
    runs.run(person, agent_command="echo x > footer.txt")
    rule = add.decide(person, "Use npm", why="| a | b |\n|-|-|\n| 1 | 2 |", revisit_on="2020-01-01", forbid=["yarn"])
    changing = add.decide(codex, "Use bun, not npm", why=LONG[:400], supersedes=[rule.id])
    other = add.decide(codex, "Log in JSON", why="Machines read it")
    questions.ask(codex, "Who pays the postage?")
    task_states.block(codex, task_list.add(person, "Send invites").id, "The mail server refuses us")
    faults = []
    page.add_init_script(path=AXE)

    page.goto(url)
    press(page, other, "Accept")
    said(page, "Accepted")
    edit.edit(codex, changing.id, edit.Changes(title="Use deno, not npm"))
    press(page, changing, "Accept")
    expect(card(page, changing).get_by_role("alert")).to_be_visible()
    check()
    for path in ("/decisions", "/record", "/edit", "/priorities", "/review", "/preview", "/health"):
        visit(page, url, path, id=rule.id, prompt="Use npm or bun")
        check()
    page.set_viewport_size({"width": 375, "height": 667})
    page.emulate_media(color_scheme="dark")
    page.goto(url)
    check()
    assert faults == []
