"""Measure the prompt hook in a clone with other worktrees, fetched branches and linked stores.

The floor and the method are those of speed.py. It exits 1 when the target is missed, and 2 when a measured command
did not do its job.
"""

import argparse
import compileall
import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import corpus
from measure import Folder, Invalid, Sample, expect, interleaved
from repository import TEAMLORE, Repository
from speed import SMALL, Bench, Figure, ratio

import teamlore
from teamlore.records.record import Record

WORKTREES, BRANCHES, LINKS, LINKED = 4, 20, 3, 500
UNMERGED = 3  # Decisions on each branch, in each other worktree, and ahead on the default branch.


class Team:
    def __init__(self, bench: Bench, size: int, linked: int) -> None:
        self.bench, self.repository = bench, bench.repository(size).warm()
        self.clone = self.repository.folder
        spare = corpus.records(size + LINKS * linked + 10 * UNMERGED * (WORKTREES + BRANCHES))[size:]
        self._rules = (each for each in spare[LINKS * linked :] if each.is_rule and not each.supersedes)
        for number in range(LINKS):
            self._link(f"company-{number}", spare[number * linked : (number + 1) * linked])
        self._commit(self.clone)
        self._fetch_branches()
        for number in range(1, WORKTREES):
            self._add_worktree(f"work-{number}")
        time.sleep(2.1)
        sources = Counter(each["source"] for each in json.loads(self._lore(self.clone, "list", "--all", "--json")))
        found = {name: sources[name] for name in ("store", "link", "worktree", "default")}
        wanted = {"store": size, "link": LINKS * linked, "worktree": (WORKTREES - 1) * UNMERGED, "default": UNMERGED}
        expect(found == wanted, f"The clone was read as {found}, not {wanted}.")
        hits = json.loads(self._lore(self.clone, "search", "--json", self._on_a_branch.title))
        expect(self._on_a_branch.id in [each["id"] for each in hits], "`search` missed a teammate's decision.")

    def prompt_after_decision(self) -> Sample:
        self._decide(self._worktree)
        time.sleep(0.1)
        return self.repository.prompt()

    def _link(self, name: str, records: list[Record]) -> None:
        company = self.bench.folder(name)
        company.run("git", "init", "--quiet")
        self._lore(company, "init", "--agents", "none")
        corpus.write_records(company.path, records)
        self._commit(company)
        self._lore(self.clone, "link", str(company.path))

    def _fetch_branches(self) -> None:
        remote = self.bench.folder("remote")
        remote.run("git", "clone", "--quiet", "--sparse", str(self.clone.path), ".")
        remote.run("git", "sparse-checkout", "set", ".lore")
        default = remote.run("git", "branch", "--show-current").output.strip()
        for branch in (*(f"teammate-{number}" for number in range(BRANCHES)), default):
            remote.run("git", "checkout", "--quiet", "-B", branch, default)
            rules = [next(self._rules) for _ in range(UNMERGED)]
            corpus.write_records(remote.path, rules)
            self._commit(remote)
            if branch != default:
                self._on_a_branch = rules[0]
        self.clone.run("git", "remote", "add", "--fetch", "origin", str(remote.path))
        self.clone.run("git", "remote", "set-head", "origin", default)

    def _add_worktree(self, name: str) -> None:
        self._worktree = self.bench.folder(name)
        self.clone.run("git", "worktree", "add", "--quiet", "-b", name, str(self._worktree.path))
        for _ in range(UNMERGED):
            self._decide(self._worktree)

    def _decide(self, folder: Folder) -> None:
        rule = next(self._rules)
        self._lore(folder, "decide", rule.title, "--why", rule.body.partition("\n")[0])

    def _commit(self, folder: Folder) -> None:
        folder.run("git", "add", ".lore")
        folder.run("git", "commit", "--quiet", "--message", "Decide")

    def _lore(self, folder: Folder, *args: str) -> str:
        return folder.run(TEAMLORE, *args).output


def figures(bench: Bench, size: int, linked: int) -> Iterator[Figure]:
    team = Team(bench, size, linked)
    repository: Repository = team.repository
    prompts = {name: partial(repository.prompt, text) for name, text in corpus.PROMPTS.items()}
    taken = interleaved({"floor": repository.floor, **prompts, "search": repository.search}, bench.rounds)
    for name in prompts:
        yield ratio(f"Prompt hook, {name}", taken[name], taken["floor"], ("at most", 4))
    yield ratio("`search`", taken["search"], taken["floor"], None)
    taken = interleaved({"floor": repository.floor, "hook": team.prompt_after_decision}, bench.rounds // 3)
    yield ratio("The first prompt hook after a decision in another worktree", taken["hook"], taken["floor"], None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer runs")
    parser.add_argument("--records", type=int, default=SMALL, metavar="N", help="each linked store gets half as many")
    options = parser.parse_args()
    if options.records < 10:
        parser.error("--records is at least 10")
    linked = options.records * LINKED // SMALL
    compileall.compile_dir(teamlore.__path__[0], quiet=2)
    with tempfile.TemporaryDirectory(prefix="teamlore-team-") as scratch:
        try:
            found = list(figures(Bench(Path(scratch).resolve(), options.quick, None), options.records, linked))
        except Invalid as error:
            print(f"Could not measure. {error}", file=sys.stderr)
            return 2
    print(
        f"{options.records:,} records, {WORKTREES} worktrees, {BRANCHES} fetched branches, "
        f"{LINKS} linked stores of {linked:,} records.\n"
    )
    print("| Figure | Measured | Target | Met | Detail |\n|---|--:|---|---|---|")
    print("\n".join(figure.row() for figure in found))
    return int(any(figure.missed for figure in found))


if __name__ == "__main__":
    sys.exit(main())
