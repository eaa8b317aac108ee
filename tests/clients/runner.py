"""One headless run of a real client.

A client is a module with `NAME`, `serves(path)`, `offers_tools(body)` and `stream(step, number)` for the
model, `launch(url, resume)` for its arguments and variables, and `trust(repo)` to answer its trust prompts.
The `home` fixture has already given the test a temporary HOME and a clean environment.
"""

import os
import re
import signal
import subprocess
from typing import NamedTuple

from support import node_tool

from clients.model import scripted, text_in

SECONDS = 120


class Run(NamedTuple):
    requests: list[str]  # All the text in each request to the model.
    output: str

    @property
    def session(self):
        return re.search(r'"(?:session_id|thread_id|sessionID|sessionId)": ?"([^"]+)"', self.output)[1]


def run(client, repo, prompt, *steps, env=None, resume=None, flags=()):
    with scripted(client, steps) as model:
        arguments, variables = client.launch(model.url, resume)
        with start(client, repo, [*arguments, *flags], {**variables, **(env or {})}) as process:
            try:
                output, errors = process.communicate(prompt, timeout=SECONDS)
            except BaseException:
                stop(process)
                raise
    assert process.returncode == 0, output + errors
    assert len(model.requests) >= max(len(steps), 1), f"The script was not played out.\n{output}{errors}"
    return Run([text_in(request) for request in model.requests], output)


def start(client, repo, arguments, variables):
    return subprocess.Popen(
        [node_tool(client.NAME), *arguments],
        cwd=repo.path,
        env={**os.environ, "PWD": str(repo.path), **variables},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )


def stop(process):
    """End a client, with the servers and hooks that it started."""
    if os.name == "posix":
        os.killpg(process.pid, signal.SIGKILL)
    else:
        process.kill()
