"""Measure how much sooner four jobs finish 24 tasks, and our overhead for a task against the last release's.

Run this with the Python that has teamlore installed, on Linux or macOS. It exits 1 when a target is missed.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measure import Folder, Invalid, Sample, clean_env

TASKS, FEW_TASKS = 24, 4
LEAST_SPEED_UP, MOST_OVERHEAD = 3.2, 0.5
_ADD = """
import sys
from teamlore import Lore
for at in range(int(sys.argv[1])):
    Lore.open(".").task_add(f"Part {at}", paths=[f"part{at}/**"], checks=['test -f "$TEAMLORE_TASK"'])
"""


def build(tasks: int, *options: str, seconds: float = 0, source: str = "") -> Sample:
    """One whole `teamlore run` in a new repository, with an agent that takes `seconds`."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "repository")
        root.mkdir()
        folder = Folder(root, clean_env(Path(scratch, "home")) | {"PYTHONPATH": source})
        folder.run("git", "init", "-q")
        folder.run(sys.executable, "-m", "teamlore", "init", "--agents", "claude")
        folder.run(sys.executable, "-c", _ADD, str(tasks))
        folder.run("sh", "-c", "git add -A && git commit -qm Start")
        agent = f'sleep {seconds}; echo made > "$TEAMLORE_TASK"'
        sample = folder.run(sys.executable, "-m", "teamlore", "run", "--json", "--agent-command", agent, *options)
    if len(json.loads(sample.output)["done"]) != tasks:
        raise Invalid(sample.output)
    return sample


def overhead(source: str = "") -> tuple[float, float]:
    """The CPU and wall time of one more task. What a run costs once is in both runs, and so drops out."""
    many, few = build(TASKS, source=source), build(FEW_TASKS, source=source)
    return (many.cpu - few.cpu) / (TASKS - FEW_TASKS), (many.wall - few.wall) / (TASKS - FEW_TASKS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="the `src` folder of the last release")
    parser.add_argument("--seconds", type=float, default=5, help="the agent's fixed time; 0 leaves out the speed-up")
    parser.add_argument("--rounds", type=int, default=3, help="of the overhead; 0 leaves it out")
    arguments, is_missed = parser.parse_args(), False
    if rounds := [(*overhead(), *overhead(str(Path(arguments.source).resolve()))) for _ in range(arguments.rounds)]:
        cpu, wall, old_cpu, old_wall = (1000 * statistics.median(column) for column in zip(*rounds, strict=True))
        print(f"CPU time for a task: {cpu:.0f} ms against {old_cpu:.0f} ms, or {cpu / old_cpu:.2f} of the release's.")
        print(f"Wall time: {wall:.0f} ms against {old_wall:.0f} ms, or {wall / old_wall:.2f}.")
        is_missed = cpu / old_cpu > MOST_OVERHEAD
    if arguments.seconds:
        one, four = (build(TASKS, f"--jobs={jobs}", seconds=arguments.seconds).wall for jobs in (1, 4))
        print(f"{TASKS} tasks take {one:.1f} s with one job and {four:.1f} s with four: {one / four:.2f} times sooner.")
        is_missed |= one / four < LEAST_SPEED_UP
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
