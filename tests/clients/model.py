"""A model that follows a script and keeps every request. Each client supplies its own wire format."""

import itertools
import json
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Say(NamedTuple):
    text: str


class Call(NamedTuple):
    """A call to one of teamlore's MCP tools."""

    tool: str
    arguments: dict


class Read(NamedTuple):
    path: str


class Write(NamedTuple):
    path: str
    line: str


class Replace(NamedTuple):
    path: str
    old: str
    new: str


class Shell(NamedTuple):
    command: str
    tokens: int = 100  # How full the model says that its context is. A large count makes a client compact.


class Ask(NamedTuple):
    question: str


class Delegate(NamedTuple):
    """Start a sub-agent that inherits nothing."""

    prompt: str


class Schedule(NamedTuple):
    """Have the client send this prompt each minute, in later conversations too."""

    prompt: str


class Refuse(NamedTuple):
    """An HTTP error, given to this request and to every one after it."""

    status: int
    error: dict
    headers: tuple = ()


class Choose(NamedTuple):
    """The step that `pick` returns for the request's body, for when several sessions share the script."""

    pick: Callable


class Model(NamedTuple):
    url: str
    requests: list  # The bodies of the agent's own requests, without side requests such as titles.
    toolless: list  # The bodies of those that offer no tools.


# A resumed conversation must not meet an id twice.
numbers = itertools.count(1)


@contextmanager
def scripted(client, steps):
    """Serve one step for each of the agent's requests, and "Done." after the last.

    A step may be a function, which is called when its request comes and returns the step.
    """
    waiting, requests, toolless = list(steps), [], []

    class Handler(BaseHTTPRequestHandler):
        def handle(self):
            with suppress(ConnectionError):  # A test may have killed the client.
                super().handle()

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not client.serves(self.path):
                return self.send_error(404)
            step = Say("Done.")
            if client.offers_tools(body):
                requests.append(body)
                step = waiting.pop(0) if waiting else step
                step = step() if callable(step) else step
                step = step.pick(body) if isinstance(step, Choose) else step
            else:
                toolless.append(body)
            if isinstance(step, Refuse):
                waiting.insert(0, step)
                return self.refuse(step)
            answer = client.stream(step, next(numbers))
            if whole := self.path.endswith(":generateContent"):
                answer = answer.removeprefix("data: ")
            self.send_response(200)
            self.send_header("Content-Type", "application/json" if whole else "text/event-stream")
            self.end_headers()
            return self.wfile.write(answer.encode())

        def refuse(self, step):
            self.send_response(step.status)
            for header in (("Content-Type", "application/json"), *step.headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps({"type": "error", "error": step.error}).encode())

        def log_message(self, *_):
            """Requests are kept, not printed."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield Model(f"http://127.0.0.1:{server.server_port}", requests, toolless)
        finally:
            server.shutdown()
            thread.join()


def named_events(*events):
    """Server-sent events, each named by its `type`."""
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def data_events(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def text_in(value):
    """Every string in a request, as one text."""
    if isinstance(value, dict | list):
        return "\n".join(map(text_in, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""
