"""Three clones build 30 tasks through one bare remote. One is killed, and the remote is away for ten seconds.

Run this with the Python that has teamlore installed, on Linux or macOS. It exits 1 unless each task landed once.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from measure import clean_env

from teamlore.setup import installation
from teamlore.store.store import Store
from teamlore.tasks import task_list

TASKS = 30
_AGENT = 'cat > /dev/null; echo "$CLONE" >> "$TURNS"; sleep 1; echo "$CLONE" > "$TEAMLORE_TASK"'


def git(folder: Path, *args: str) -> list[str]:
    return subprocess.run(["git", *args], cwd=folder, capture_output=True, text=True).stdout.split()


def prepare(seed: Path, remote: Path) -> list[str]:
    git(seed.parent, "init", "-q", str(seed))
    installation.init(str(seed), agents=[])
    (seed / ".lore/config.toml").write_text("format = 1\n[run]\nlease_seconds = 10\nmax_iterations = 60\n")
    store = Store.open(str(seed))
    tasks = [task_list.add(store, f"Part {at}", checks=['test -f "$TEAMLORE_TASK"']).id for at in range(TASKS)]
    git(seed, "add", "-A")
    git(seed, "commit", "-qm", "Start")
    git(seed, "clone", "-q", "--bare", ".", str(remote))
    return tasks


def start(remote: Path, name: str) -> subprocess.Popen[bytes]:
    git(remote.parent, "clone", "-q", str(remote), name)
    command = [Path(sys.executable).with_name("teamlore"), "run", "--share", "origin", "--agent-command", _AGENT]
    env = {**os.environ, "CLONE": name, "TURNS": str(remote.parent / "turns")}
    return subprocess.Popen(command, cwd=remote.parent / name, env=env, stdout=subprocess.DEVNULL)


def landed(remote: Path) -> list[str]:
    return git(remote, "log", "--format=%(trailers:key=Teamlore-Task,valueonly)", "teamlore/shared", "--")


def trial(scratch: Path) -> int:
    remote = scratch / "remote"
    tasks, began = prepare(scratch / "seed", remote), time.monotonic()
    runs = [start(remote, name) for name in ("one", "two", "three")]

    def wait_for(count: int) -> None:
        while len(landed(remote)) < count and any(run.poll() is None for run in runs):
            time.sleep(0.2)

    wait_for(6)
    runs[0].kill()
    wait_for(12)
    remote.rename(scratch / "away")
    time.sleep(10)
    (scratch / "away").rename(remote)
    codes = [run.wait() for run in runs]
    turns = dict(Counter((scratch / "turns").read_text().split()))
    print(f"{len(landed(remote))} commits for {len(set(landed(remote)))} of {TASKS} tasks", end=" ")
    print(f"in {time.monotonic() - began:.0f} s. Turns: {turns}. Exit codes: {codes}.")
    return int(sorted(landed(remote)) != sorted(tasks) or any(codes[1:]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, clean_env(Path(folder, "home")), clear=True):
        sys.exit(trial(Path(folder)))
