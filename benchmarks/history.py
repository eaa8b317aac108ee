"""Is the ADR that a real commit cited given for that commit's subject and files?

    python benchmarks/history.py DATA CHECKOUTS

DATA lists repositories, each with later commits that cite its ADRs. CHECKOUTS has a folder for each, named as the
repository is and checked out at its `cut`. A store is made there if there is none. None of their code is run.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple
from unittest.mock import patch

from measure import clean_env

from teamlore import Lore

POPULAR = 3


class Outcome(NamedTuple):
    gold: set[str]
    less_cited: set[str]  # The gold, without the ADRs that the repository's cases cite most.
    full: list[str]
    named: list[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("checkouts", type=Path)
    options = parser.parse_args()
    found: dict[tuple[str, str], list[Outcome]] = {}
    for repository in json.loads(options.data.read_text("utf-8")):
        name = repository["repo"].rpartition("/")[2]
        for method, outcomes in methods(options.checkouts / name, repository["cases"]):
            found[name, method] = outcomes
            found.setdefault(("All", method), []).extend(outcomes)
    print("| Repository | Asked with | In full (decisions) | Or named (decisions) | Less cited: in full | Or named |")
    print("|---|---|--:|--:|--:|--:|")
    for key in sorted(found, key=lambda key: key[0] == "All"):
        print(f"| {' | '.join((*key, *figures(found[key])))} |")


def methods(checkout: Path, cases: Sequence[Any]) -> Iterator[tuple[str, list[Outcome]]]:
    popular = {file for file, _ in Counter(file for case in cases for file in case["gold"]).most_common(POPULAR)}

    def ask(case: Any, paths: Sequence[str]) -> Outcome:
        brief = lore.brief(case["prompt"], paths=[checkout.resolve() / path for path in paths])
        full, named = ([each.file for each in tier if each.kind == "decision"] for tier in (brief.records, brief.also))
        return Outcome(set(case["gold"]), set(case["gold"]) - popular, full, named)

    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, clean_env(Path(home)), clear=True):
        Lore.init(checkout, agents=[])
        lore = Lore.open(checkout)
        yield "Subject", [ask(case, ()) for case in cases]
        yield "Subject and files", [ask(case, case["paths"]) for case in cases]


def figures(outcomes: Sequence[Outcome]) -> list[str]:
    tiers = ([each.full for each in outcomes], [each.full + each.named for each in outcomes])
    cited, less_cited = [], []
    for given in tiers:
        pairs = list(zip(outcomes, given, strict=True))
        share = mean(not each.gold.isdisjoint(files) for each, files in pairs)
        cited.append(f"{share:.1%} ({mean(map(len, given)):.2f})")
        others = [not each.less_cited.isdisjoint(files) for each, files in pairs if each.less_cited]
        less_cited.append(f"{mean(others):.1%}" if others else "")
    return cited + less_cited


if __name__ == "__main__":
    main()
