"""How many stale references `teamlore check` finds in real instruction files, and how many findings are true.

    python benchmarks/stale.py ../shared/stale [--show development|held-out]

A finding is true only if it meets a `stale` label. One that meets no label counts as false.
"""

import argparse
import json
import os
import posixpath
import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from teamlore.checkup.check import check
from teamlore.records.finding import Finding

HELD_OUT = ("doobidoo+mcp-memory-service", "kccarlos+gitcontext", "mikeyobrien+ralph-orchestrator")


class Score(NamedTuple):
    found: list[str]
    missed: list[str]
    true: list[Finding]
    false: list[Finding]


def rebuild(sample: dict[str, Any], root: Path) -> None:
    """The repository's skeleton: its instruction files and manifests, and an empty file for every other path."""
    for name in {*sample["paths"], *sample["files"], *sample["symlinks"]}:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name in sample["symlinks"]:
            os.symlink(sample["symlinks"][name], path)
        elif name not in sample["submodules"]:
            path.write_bytes(sample["files"].get(name, "").encode())
    links = [("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{name}") for name in sample["submodules"]]
    for name in sample["submodules"]:
        (root / name).mkdir(parents=True, exist_ok=True)
    person = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
    for args in (("init", "-q"), ("add", "-f", "."), *links, (*person, "commit", "-qm", "Start")):
        subprocess.run(["git", *args], cwd=root, check=True, capture_output=True)


def score(sample: dict[str, Any], root: Path) -> Score:
    rebuild(sample, root)
    findings = check(str(root), select=["stale-reference"])
    stale = [label for label in sample["labels"] if label["label"] == "stale"]
    true = [finding for finding in findings if any(_meets(finding, label) for label in stale)]
    false = [f for f in findings if f not in true and not any(_meets(f, label) for label in sample["unsure"])]
    result = Score([], [], true, false)
    for label in stale:
        met = any(_meets(finding, label) for finding in true)
        (result.found if met else result.missed).append(f"{label['file']}:{label['line']}: {label['ref']}")
    return result


def _meets(finding: Finding, label: dict[str, Any]) -> bool:
    if (finding.file, finding.line) != (label["file"], label["line"]):
        return False
    named, labelled = (
        posixpath.normpath(each.removeprefix("mdc:").lstrip("@"))
        for each in (re.findall(r"`([^`]+)`", finding.message)[0], label["ref"])
    )
    return f"/{named}".endswith(f"/{labelled}") or named.split()[1:][-1:] == labelled.split()[-1:]


def rates(scores: Iterable[Score]) -> tuple[int, int, int, int]:
    """Stale references found, and all of them; findings that are true, and all of them."""
    found, missed, true, false = (sum(map(len, column)) for column in zip(*scores, strict=True))
    return found, found + missed, true, true + false


def scores_in(folder: Path) -> dict[str, Score]:
    scores = {}
    for file in sorted(folder.glob("*.json")):
        with tempfile.TemporaryDirectory() as root:
            scores[file.stem] = score(json.loads(file.read_text("utf-8")), Path(root))
    return scores


def groups(scores: dict[str, Score]) -> dict[str, list[str]]:
    largest = max(scores, key=lambda name: len(scores[name].found) + len(scores[name].missed))
    return {
        "all": list(scores),
        "without the largest": [name for name in scores if name != largest],
        "development": [name for name in scores if name not in HELD_OUT],
        "held-out": [name for name in scores if name in HELD_OUT],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="labelled repositories, one JSON file each")
    parser.add_argument("--show", choices=("development", "held-out"), help="list that group's mistakes")
    args = parser.parse_args()
    scores = scores_in(args.folder)
    grouped = groups(scores)
    for name in grouped[args.show] if args.show else ():
        for missed in scores[name].missed:
            print(f"missed  {name}  {missed}")
        for each in scores[name].false:
            print(f"false   {name}  {each.file}:{each.line}: {each.severity}: {each.message} | {each.evidence}")
    print("| Repositories | Stale references found | Findings that are true |\n|---|---|---|")
    for title, names in grouped.items():
        if names and (args.show != "development" or title == args.show):
            found, stale, true, findings = rates(scores[name] for name in names)
            shares = (f"{a} of {b} ({a / max(b, 1):.0%})" for a, b in ((found, stale), (true, findings)))
            print(f"| {title} ({len(names)}) | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
