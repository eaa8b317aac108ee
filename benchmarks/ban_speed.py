"""Time the hook that enforces bans, in a store of 1,000 records."""

import argparse
import compileall
import json
import sys
import tempfile
import time
import uuid
from functools import partial
from pathlib import Path

import corpus
from measure import Folder, Sample, Trial, clean_env, expect, interleaved
from repository import FLOOR

import teamlore

SOURCE = Path(teamlore.__file__).parent.parent
FUNCTION = 'def total_{0}(rows):\n    """Add up batch {0}."""\n    return sum(row.cents * {0} for row in rows)\n\n'
MODULE = "".join(map(FUNCTION.format, range(500)))
_DECIDE = """
import json, sys, teamlore
for number, bans in enumerate(json.load(sys.stdin)):
    teamlore.Lore.open(".").decide(f"Keep to house rule {number}", "Agreed", **bans)
"""


def store(top: Path, name: str, source: Path, bans: list[dict[str, str]]) -> Folder:
    compileall.compile_dir(source, quiet=1)
    (top / name).mkdir()
    folder = Folder(top / name, clean_env(top / "home") | {"PYTHONPATH": str(source)})
    folder.run("git", "init", "--quiet")
    folder.run(sys.executable, "-m", "teamlore", "init", "--agents", "none")
    folder.run(sys.executable, "-c", _DECIDE, stdin=json.dumps(bans))
    corpus.write_records(folder.path, corpus.records(950))
    (folder.path / "totals.py").write_text(MODULE)
    return folder


def hook(folder: Folder, tool: str, is_refused: bool, **arguments: str) -> Sample:
    payload = {"session_id": str(uuid.uuid4()), "cwd": str(folder.path), "tool_name": tool, "tool_input": arguments}
    sample = folder.run(sys.executable, "-m", "teamlore", "hook", "claude", "PreToolUse", stdin=json.dumps(payload))
    expect(not (folder.path / ".lore/local/faults.log").exists(), "The hook logged a fault.")
    expect(("Refused." in sample.output) == is_refused, f"The hook gave the wrong verdict: {sample.output[:300]}")
    return sample


def edit(folder: Folder, new: str, *, is_refused: bool = False) -> Sample:
    return hook(folder, "Edit", is_refused, file_path="totals.py", old_string="* 499 for", new_string=new)


def rewrite(folder: Folder, lines: int) -> Sample:
    (folder.path / "old.py").write_text("".join(f"a{n} = word0(b{n})\n" for n in range(lines)))
    text = "".join(f"a{n} = abs(word0(b{n}))\n" for n in reversed(range(lines)))
    return hook(folder, "Write", False, file_path="old.py", content=text)


def stores(top: Path, released: Path) -> dict[str, Folder]:
    plain = [{"forbid": f"word{n}"} if n % 2 == 0 else {"forbid_commands": f"tool{n} run"} for n in range(50)]
    exact = [{"forbid_code": "time.sleep"}, {"forbid_dependencies": "requests"}, {"forbid_edits": "gen/**"}]
    mixed = [
        *plain[:20],
        *({kind: f"{ban}{n or ''}"} for n in range(10) for each in exact for kind, ban in each.items()),
    ]
    made = {
        "released": store(top, "released", released, plain),
        "the same bans": store(top, "plain", SOURCE, plain),
        "bans of all kinds": store(top, "mixed", SOURCE, mixed),
    }
    time.sleep(2.1)  # Files changed within the last clock tick are read again.
    return made


def without_match(folders: dict[str, Folder]) -> dict[str, Trial]:
    trials: dict[str, Trial] = {}
    for name, each in folders.items():
        trials[f"Edit, no match, {name}"] = partial(edit, each, "* 500 for")
        trials[f"Command, no match, {name}"] = partial(hook, each, "Bash", False, command="git status --short")
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="the src folder of the release to compare with")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folders = stores(Path(temporary).resolve(), options.released.resolve())
        trials = {"floor": partial(folders["released"].run, sys.executable, "-c", FLOOR), **without_match(folders)}
        each = folders["bans of all kinds"]
        trials["Edit that lexes 2,000 lines"] = partial(edit, each, "* time.sleep(1) for", is_refused=True)
        figures = interleaved(trials, options.rounds)
        figures |= interleaved({f"Rewrite {n:,} lines": partial(rewrite, each, n) for n in (1_000, 10_000)}, 3)
    for name, sample in figures.items():
        print(f"{name:40} {sample.cpu * 1000:6.1f} ms  {sample.cpu / figures['floor'].cpu:4.2f} floors")


if __name__ == "__main__":
    main()
