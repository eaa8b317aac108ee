"""The main flows in the system's Firefox, through WebDriver BiDi. Playwright drives only a build of its own."""

import json
import shutil
import subprocess
import time
from contextlib import suppress

import pytest
from support import IN_CI, MACHINE

from teamlore.inbox import edit
from teamlore.memory import add, find, questions
from teamlore.tasks import task_list

pytestmark = pytest.mark.browser

CONTROL, ENTER = "\ue009", "\ue007"
SECONDS = 60
# It has no business with any other machine.
QUIET = 'user_pref("network.dns.disabled", true);\nuser_pref("network.connectivity-service.enabled", false);\n'


class Tab:
    def __init__(self, socket):
        self.socket, self.sent = socket, 0
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": 1280, "height": 800})

    def call(self, method, **params):
        self.sent += 1
        self.socket.send(json.dumps({"id": self.sent, "method": method, "params": params}))
        answer = json.loads(self.socket.recv(SECONDS))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def until(self, expression):
        """Its value, once that is true. The page may be on its way to another."""
        deadline, answer = time.monotonic() + SECONDS, None
        while time.monotonic() < deadline:
            with suppress(AssertionError):
                target = {"context": self.context}
                answer = self.call("script.evaluate", expression=expression, target=target, awaitPromise=False)
                if value := answer.get("result", {}).get("value"):
                    return value
            time.sleep(0.05)
        pytest.fail(f"Never true: {expression}. {answer}")

    def has(self, selector, text=""):
        self.until(f"document.querySelector({json.dumps(selector)}).textContent.includes({json.dumps(text)})")

    def act(self, kind, actions):
        self.until("document.readyState == 'complete' && !document.querySelector('[aria-disabled], form[aria-busy]')")
        self.call(
            "input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )

    def type(self, text):
        self.act("key", [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")])

    def send(self):
        chord = (("keyDown", CONTROL), ("keyDown", ENTER), ("keyUp", ENTER), ("keyUp", CONTROL))
        self.act("key", [{"type": way, "value": key} for way, key in chord])

    def click(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        box = json.loads(
            self.until(f"{found}.scrollIntoView({{block: 'center'}}), JSON.stringify({found}.getBoundingClientRect())")
        )
        move = {"type": "pointerMove", "x": int(box["x"] + 6), "y": int(box["y"] + 6)}
        self.act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])


@pytest.fixture
def tab(home):
    from websockets.sync.client import connect

    programs = (shutil.which(name, path=MACHINE["PATH"]) for name in ("firefox-esr", "firefox"))
    if not (program := next(filter(None, programs), None)):
        (pytest.fail if IN_CI else pytest.skip)("Firefox is not installed; .ci/run installs firefox-esr")
    (profile := home / "firefox").mkdir()
    (profile / "user.js").write_text(QUIET)
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line.split()[-1] for line in firefox.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None, open_timeout=SECONDS) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()


def test_the_main_flows(tab, url, repo, person, codex, at):
    question = questions.ask(codex, "May a refund go to another card?").question
    at("2026-03-01T09:00:00Z")
    logs = add.decide(codex, "Keep logs for 30 days", why="It was weighed at length.\n\n" * 60)
    at("2026-03-02T09:00:00Z")
    money = add.decide(codex, "Store money as cents", why="Floats drift")
    for title in "ABCD":
        task_list.add(person, title)

    tab.open(url)
    tab.type("jaA refund goes only to the card that paid")
    tab.click("[name=rule]")
    tab.type("Fraud risk")
    tab.open(url)
    tab.type("ja")
    tab.send()
    tab.has(f"#card-{logs.id}:focus")
    assert find.show(person, find.show(person, question.id).extra["decision"]).why == "Fraud risk"

    edit.edit(codex, logs.id, edit.Changes(title="Keep logs for 3 days"))
    tab.type("a")  # It is taller than the window, so the first press shows its end.
    tab.type("a")
    tab.has("[role=alert]:focus", "this has changed")
    tab.until("document.activeElement.getBoundingClientRect().top > 0")
    tab.type("a")
    tab.type("a")
    tab.has(f"#card-{money.id}:focus")
    tab.click(f"#card-{money.id} [value=reject]")
    tab.has("#said", "Rejected")
    tab.type("u")
    tab.has(f"#card-{money.id}:focus")
    assert [find.show(person, each.id).status for each in (logs, money)] == ["accepted", "proposed"]

    tab.type("e")
    tab.has("#title:focus")
    tab.click("#cues")
    tab.type("refund")
    tab.send()
    tab.has(f"#card-{money.id}:focus", "refund")
    tab.type("3")
    tab.has("h1", "Priorities")
    tab.type("jJJJ")
    tab.has(".tasks > li:last-child .name", "A")
    tab.type("4")
    tab.has("h1", "What the agent sees")
    tab.type(f"/How long do we keep logs?{ENTER}")
    tab.has("#reasons", "It matches the prompt closely")
    tab.type("5")
    tab.has(".log", "Keep logs for 3 days")
