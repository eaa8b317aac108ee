"""Real repositories and the real command, for tests."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import preloaded
import pytest

from teamlore.hooks import asking

PROJECT = Path(__file__).resolve().parent.parent
SHARED = PROJECT.parent / "shared"
BIN = Path(sysconfig.get_path("scripts"))
TEAMLORE = shutil.which("teamlore", path=BIN)
CLIENTS = Path(os.environ.get("TEAMLORE_TEST_CLIENTS", PROJECT / ".clients")) / "node_modules" / ".bin"
IN_CI = bool(os.environ.get("TEAMLORE_TEST_REQUIRE_CLIENTS"))
AGENT = {"TEAMLORE_AGENT": "test-agent"}
# A download needs the machine's own settings, which each test's environment leaves out.
MACHINE = dict(os.environ)

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the sample files in ../shared are absent")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, signals or limits")


def node_tool(name):
    """A program that `.ci/run` installs from npm. Without it a test skips, except in CI."""
    found = shutil.which(name, path=CLIENTS)
    if not found:
        (pytest.fail if IN_CI else pytest.skip)(f"{name} is not installed; .ci/run installs it")
    return found


def clean_environment(home):
    (home / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
        "[maintenance]\nauto = false\n"
    )
    kept = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "PYTEST_CURRENT_TEST")
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "USERPROFILE": str(home),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def copy_samples(source, target):
    """Lay out a folder of ../shared as the repository that it came from."""
    for sample in source.rglob("*.sample"):
        parts = sample.relative_to(source).with_suffix("").parts
        path = target.joinpath(*("." + part[4:] if part.startswith("dot-") else part for part in parts))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(sample.read_bytes())


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path):
        Path(path).mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "-q")
        repo.git("commit", "-q", "--allow-empty", "-m", "Start")
        return repo

    def clone(self, path):
        self.git("clone", "-q", ".", str(path))
        return Repo(path)

    def git(self, *args, check=True):
        done = subprocess.run(["git", *args], cwd=self.path, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def status(self):
        return self.git("status", "--porcelain", "--untracked-files=all")

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def lore(self, *args, code=0, env=None, cwd=".", stdin=""):
        """Run teamlore and check its exit code, unless `code` is None."""
        command = [TEAMLORE, *map(str, args)]
        setting = {"cwd": self.path / cwd, "env": {**os.environ, **(env or {})}, "timeout": 120}
        if preloaded.can_run(setting["env"]):
            done = preloaded.run(command, stdin=stdin, **setting)
        else:
            done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **setting)
        assert code is None or done.returncode == code, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self.lore(*args, "--json", **options).stdout)

    def titles(self, *args, **options):
        return [record["title"] for record in self.json(*args, **options)]

    def hook(self, event, host="claude", env=None, **payload):
        """A hook's answer without our standing request to save rules, so {} when it has nothing else to say."""
        answer = self.whole_hook(event, host, env, **payload)
        if given := context(answer):
            answer["hookSpecificOutput"]["additionalContext"] = without_asking(given)
            if not context(answer):
                del answer["hookSpecificOutput"]
        return answer

    def whole_hook(self, event, host="claude", env=None, **payload):
        """Fire a hook as Claude Code or Codex does. Returns its JSON answer, or {} for silence."""
        payload = {"session_id": "s1", "cwd": str(self.path), "hook_event_name": event, **payload}
        return json.loads(self.lore("hook", host, event, stdin=json.dumps(payload), env=env).stdout or "{}")


def without_asking(text):
    """`text` without the explanation and the reminder, which tests/hooks/test_asking.py covers."""
    ours = (asking.EXPLANATION, asking.REMINDER, asking.NAMING_REMINDER.partition("{")[0])
    rest = "".join(line for line in text.splitlines(keepends=True) if not line.startswith(ours))
    return re.sub(r"\[teamlore]\n\[/teamlore]\n?", "", rest).removesuffix("\n")


def context(answer):
    """The text that a hook's answer gives the agent."""
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


class Server:
    """The MCP server, over real pipes."""

    def __init__(self, cwd, *args, client="claude-code", capabilities=None, env=None):
        self.process = subprocess.Popen(
            [TEAMLORE, *args, "mcp"],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.requests = 0
        hello = {"protocolVersion": "2025-11-25", "clientInfo": {"name": client}, "capabilities": capabilities or {}}
        self.greeting = self.request("initialize", **hello)["result"]
        self.send(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(10)
        self.process.stdout.close()

    def send(self, raw=None, **message):
        self.process.stdin.write((raw or json.dumps({"jsonrpc": "2.0", **message}).encode()) + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def request(self, method, **params):
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        reply = self.receive()
        assert reply["id"] == self.requests
        return reply

    def call(self, tool, fails=False, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        assert result["isError"] is fails, result
        return result["content"][0]["text"]


def import_rows(repo, rows):
    path = repo.path.parent / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return repo.json("import", path)


def write_notes(repo, number, text="Note {n} about the webhook retry schedule"):
    for n in range(number):
        repo.write(f".lore/notes/n{n}.md", text.format(n=n))
