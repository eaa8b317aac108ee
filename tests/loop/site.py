"""A repository with tasks, and agents that are shell scripts."""

import json
import subprocess
import time

from support import TEAMLORE, Repo

from teamlore.loop import places, runs
from teamlore.setup import installation
from teamlore.store.store import Store
from teamlore.tasks import task_list

# Each turn leaves its prompt and its task outside the repository. $N is the turn's number.
_PREAMBLE = """
echo "$TEAMLORE_TASK" >> "$OUT/turns"; N=$(($(wc -l < "$OUT/turns"))); cat > "$OUT/prompt-$N"
TITLE=$(sed -n 's/^# Task [^ ]* //p' "$OUT/prompt-$N")
"""
HONEST = 'echo made > "$TITLE.txt"'


class Site(Repo):
    """A task's title is one word, and by default its check wants a file of that name."""

    def __init__(self, path):
        super().__init__(path)
        self.out = self.path.parent / f"{self.path.name}-out"
        self.out.mkdir(exist_ok=True)
        self.events = []

    @classmethod
    def with_store(cls, path):
        site = cls.create(path)
        installation.init(str(path), agents=[])
        site.commit("Add teamlore")
        return site

    @property
    def store(self):
        return Store.open(str(self.path))

    def task(self, title, check=None, **spec):
        checks = [f"test -f {title}.txt"] if check is None else [check] * bool(check)
        return task_list.add(self.store, title, checks=checks, **spec)

    @property
    def built(self):
        """The run's own worktree."""
        return Repo(places.store_in(self.store, places.top_of(self.store)).place.root)

    def configure(self, text):
        self.write(".lore/config.toml", f"format = 1\n{text}\n")

    def agent(self, script):
        path = self.out / f"agent-{len(list(self.out.glob('agent-*')))}.sh"
        path.write_text(f"OUT='{self.out}'\n{_PREAMBLE}\n{script}\n")
        return f"sh '{path}'"

    def run(self, script=HONEST, **options):
        return runs.run(self.store, agent_command=self.agent(script), on_event=self.events.append, **options)

    def start(self, script, *args):
        command = [TEAMLORE, "run", "--json", "--agent-command", self.agent(script), *args]
        return subprocess.Popen(command, cwd=self.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def turns(self):
        return (self.out / "turns").read_text().split() if (self.out / "turns").exists() else []

    def prompt(self, number):
        return (self.out / f"prompt-{number}").read_text()

    def state_of(self, task):
        return task_list.named(self.store, task.id).status

    def commits(self, branch=None):
        """The task of each commit that is not on main, oldest first."""
        shape = "--format=%(trailers:key=Teamlore-Task,valueonly,separator=%x2C)"
        return self.git("log", "--reverse", shape, f"main..{branch or self.branch()}").splitlines()

    def files(self, commit=None):
        commit = commit or self.branch()
        return [file for file in self.git("ls-tree", "-r", "--name-only", commit).split() if ".lore/" not in file]

    def changes(self):
        return [line for line in self.built.status().splitlines() if ".lore/" not in line]

    def branch(self):
        """The run's, or main if there is none."""
        runs = self.git(
            "for-each-ref", "--format=%(refname:short)", "refs/heads/teamlore/run-*", "refs/heads/teamlore-run-*"
        )
        return ["main", *runs.split()][-1]

    def wait_for(self, name):
        until(lambda: (self.out / name).exists())


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finish(process):
    output, errors = process.communicate(timeout=120)
    assert process.returncode in (0, 1) and output, errors
    return json.loads(output)


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")
