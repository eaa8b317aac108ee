"""A real client as teamlore starts it, with the scripted model in place of its own."""

import os
from contextlib import contextmanager

from support import CLIENTS, node_tool

from clients.model import scripted


@contextmanager
def on_the_path(client, steps, monkeypatch):
    """Only the client's variables and settings come from the test. Its arguments are teamlore's."""
    node_tool(client.NAME)
    monkeypatch.setenv("PATH", f"{CLIENTS}{os.pathsep}{os.environ['PATH']}")
    with scripted(client, steps) as model:
        # Naming Gemini's model spares a routing request.
        for name, value in {**client.launch(model.url)[1], "GEMINI_MODEL": "gemini-2.5-pro"}.items():
            monkeypatch.setenv(name, value)
        yield model
