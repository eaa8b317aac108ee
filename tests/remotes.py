"""Git remotes on loopback, and stores that a test opens in its own process."""

import json
import os
import socketserver
import subprocess
import threading
from contextlib import contextmanager
from unittest.mock import patch

from support import Repo, context

from teamlore import Lore
from teamlore.hosts.environment import actor_in
from teamlore.store.store import Store


class Checkout(Repo):
    @classmethod
    def with_store(cls, path):
        checkout = cls.create(path)
        Lore.init(checkout.path, agents=[])
        checkout.commit("Add teamlore")
        return checkout

    @property
    def store(self):
        return Store.open(str(self.path), actor_in(os.environ))

    @property
    def person(self):
        return Lore.open(self.path)

    @property
    def agent(self):
        return Lore.open(self.path, agent="test-agent")

    def clone(self, path, url=None):
        self.git("clone", "-q", url or ".", str(path))
        return Checkout(path)

    def worktree(self, branch, start="HEAD", path=None):
        path = path or self.path.with_name(f"{self.path.name}-{branch.replace('/', '-')}")
        self.git("worktree", "add", "-q", "--no-track", "-b", branch, str(path), start)
        return Checkout(path)

    def found(self, record_id):
        """Every listing of a record, retired ones too."""
        return [each for each in self.person.list(all=True) if each.id == record_id]

    def hook(self, *args, **payload):
        """A hook that fails says nothing, which must not pass for a rule that does not apply."""
        answer = super().hook(*args, **payload)
        assert not (self.path / ".lore/local/faults.log").exists(), self.read(".lore/local/faults.log")
        return answer

    def refusal(self, text):
        """What the hook says to an agent that writes `text`. Nothing, if it may."""
        edit = {"file_path": str(self.path / "app.py"), "content": text}
        answer = self.hook("PreToolUse", tool_name="Write", tool_input=edit)
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def told(self, prompt, **payload):
        return context(self.hook("UserPromptSubmit", prompt=prompt, **payload))

    def set_links(self, *urls, more="format = 1"):
        self.write(".lore/config.toml", f"{more}\n[links]\nurls = {json.dumps([str(url) for url in urls])}\n")


def machine(folder, email=None):
    """Within this, commands run on another person's machine."""
    identity = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "user.email", "GIT_CONFIG_VALUE_0": email}
    return patch.dict(os.environ, {"TEAMLORE_HOME": str(folder), **(identity if email else {})})


@contextmanager
def serving(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.connections, server.is_down = 0, False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def git_daemon(folder):
    """Serves every repository in `folder` at `url`/NAME, until `is_down` is set."""

    class Connection(socketserver.BaseRequestHandler):
        def handle(self):
            self.server.connections += 1
            if not self.server.is_down:
                options = ("--inetd", "--export-all", "--enable=receive-pack", "--log-destination=none")
                command = ["git", "daemon", *options, f"--base-path={folder}"]
                subprocess.run(command, stdin=self.request, stdout=self.request, stderr=subprocess.DEVNULL)

    with serving(Connection) as server:
        server.url = f"git://127.0.0.1:{server.server_address[1]}"
        yield server
