"""What the plugin does in an OpenCode that outlives a turn, as the one behind its terminal interface does."""

import json
import re
import threading
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest

from clients import opencode, runner
from clients.model import Ask, Say, scripted, text_in
from clients.team import connect

pytestmark = pytest.mark.clients


@contextmanager
def serving(repo, model):
    """The port of an OpenCode server on loopback."""
    arguments = ["serve", "--hostname", "127.0.0.1", "--port", "0"]
    with runner.start(opencode, repo, arguments, opencode.launch(model.url)[1]) as server:
        watchdog = threading.Timer(runner.SECONDS, runner.stop, [server])
        watchdog.start()
        try:
            yield int(next(found[1] for line in server.stdout if (found := re.search(r"127\.0\.0\.1:(\d+)", line))))
        finally:
            watchdog.cancel()
            runner.stop(server)


def request(port, path, body=None):
    connection = HTTPConnection("127.0.0.1", port, timeout=runner.SECONDS)
    content = None if body is None else json.dumps(body)
    headers = {"Content-Type": "application/json", "Connection": "close"}
    connection.request("GET" if body is None else "POST", path, content, headers)
    return connection.getresponse()


def test_a_settled_question_gets_another_turn_and_a_new_one_becomes_a_draft(bare):
    connect(bare, opencode)
    bare.lore("decide", "Prices are stored in whole cents", "--why", "Floats round")
    steps = [Say("Should prices be stored in whole cents or as floats?"), Ask("Which queue should the exporter use?")]
    with scripted(opencode, steps) as model, serving(bare, model) as port, request(port, "/event") as stream:
        events = (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))

        def wait_for(kind):
            return next(event["properties"] for event in events if event["type"] == kind)

        def post(path, **body):
            with request(port, path, body) as response:
                return json.loads(response.read() or "{}")

        post(f"/session/{post('/session')['id']}/prompt_async", parts=[{"type": "text", "text": "Go."}])
        assert "1 rule in force" in wait_for("tui.toast.show")["message"]
        assert "Prices are stored in whole cents" in wait_for("tui.toast.show")["message"]
        post(f"/question/{wait_for('question.asked')['id']}/reply", answers=[["RabbitMQ, because we already run it"]])
        assert "RabbitMQ" in wait_for("tui.toast.show")["message"]
        wait_for("session.idle")
    assert ["act on that instead" in text_in(body) for body in model.requests] == [False, True, True]
    (draft,) = bare.titles("inbox")
    assert "RabbitMQ" in draft
