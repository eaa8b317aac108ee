"""Measure whether the loop slows down, or its prompt grows, over 200 iterations with an instant agent.

Run this with the Python that has teamlore installed, on Linux or macOS, optionally with another number of iterations.
It prints a Markdown table. It exits 1 when a target is missed, and 2 when the run did not do its work.
"""

import json
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from measure import clean_env
from scratch import unrelated_notes

from teamlore.loop import runs
from teamlore.loop.run_context import Event
from teamlore.setup import installation
from teamlore.store.store import Store
from teamlore.tasks import task_list
from teamlore.text.limits import tokens

MOST_RATIO = 1.5
TRIES = (1, 1, 1, 2)  # Of every four tasks, one fails first.

# Each turn writes a file and a gotcha, and ends with a report, so memory grows as it does in a real run.
_AGENT = """
N=$(ls "$OUT/prompts" | wc -l); N=$((N)); cat > "$OUT/prompts/$N"
cp "$OUT/notes/$N.md" .lore/notes/; mkdir -p parts; echo "$N" >> "parts/$TEAMLORE_TASK"
printf 'Changed the part, in turn %s.\\nTried and dropped:\\n- Plan %s: it was too slow\\n' "$N" "$N"
"""
_CHECK = 'test $(wc -l < "parts/$TEAMLORE_TASK") -ge {tries} || {{ seq 5000; exit 1; }}'


def prepare(root: Path, out: Path, iterations: int) -> Store:
    for folder in (root, out / "prompts", out / "notes"):
        folder.mkdir(parents=True)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    installation.init(str(root), agents=[])
    store, dice, notes = Store.open(str(root)), random.Random(1), unrelated_notes(iterations)
    for number, note in enumerate(notes):
        header = f'---\ntype: gotcha\npaths: ["parts/area{number % 10}/**"]\n---\n'
        (out / "notes" / f"{number}.md").write_text(f"{header}{note['title']}. {note['body']}\n")
    for number in range(iterations // sum(TRIES) * len(TRIES)):
        task_list.add(
            store,
            f"Part {number}: mend this. {dice.choice(notes)['title']}",
            why="The yard has reported it twice. " * 10,
            paths=[f"parts/area{number % 10}/main.c"],
            checks=[_CHECK.format(tries=TRIES[number % len(TRIES)])],
        )
    subprocess.run("git add -A && git commit -qm Start", shell=True, cwd=root, check=True)
    return store


def main() -> int:
    iterations = int(sys.argv[1]) if sys.argv[1:] else 200
    iterations -= iterations % (2 * sum(TRIES))
    marks: list[tuple[float, float]] = []

    def mark(event: Event) -> None:
        if event.tone == "task":
            marks.append((time.perf_counter(), sum(os.times()[:4])))

    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        with patch.dict(os.environ, {**clean_env(Path(scratch, "home"), []), "OUT": str(out)}, clear=True):
            store = prepare(Path(scratch, "repository"), out, iterations)
            budget = store.settings.budget_run
            report = runs.run(store, agent_command=_AGENT, max_iterations=iterations, on_event=mark)
        sizes = [tokens((out / "prompts" / str(number)).read_text()) for number in range(report.iterations)]
    if not report.all_done or report.iterations != iterations:
        print(json.dumps(report.to_json(), indent=2), file=sys.stderr)
        return 2

    # From the start of one turn to the start of the next. Both windows hold the same mix of tries.
    spans = [(after[0] - before[0], after[1] - before[1]) for before, after in pairwise(marks)]
    window = max(iterations // 10 // sum(TRIES), 1) * sum(TRIES)
    print(f"{iterations} iterations, {len(report.done)} tasks. {platform.platform()}, {os.cpu_count()} cores.\n")
    print(f"| | First {window} | Last {window} | Ratio |\n|---|---|---|---|")
    ratios = []
    for column, name in enumerate(("Wall time", "CPU time")):
        first, last = (statistics.mean(span[column] for span in part) for part in (spans[:window], spans[-window:]))
        ratios.append(last / first)
        print(f"| {name} of an iteration | {first * 1000:.0f} ms | {last * 1000:.0f} ms | {last / first:.2f} |")
    print(f"| Largest prompt, in tokens | {max(sizes[:window]):,} | {max(sizes[-window:]):,} | |")
    print(f"\nThe largest prompt of all has {max(sizes):,} tokens, of a budget of {budget:,}.")
    return int(max(ratios) > MOST_RATIO or max(sizes) > budget)


if __name__ == "__main__":
    sys.exit(main())
