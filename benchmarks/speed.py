"""Measure teamlore against its speed and size targets, and print a Markdown table.

Times are CPU time, as medians of interleaved runs. Most are given as a multiple of the floor: a Python process
that imports json and sqlite3 and stats every record file. Run this with the Python that has teamlore installed,
on Linux or macOS. It exits 1 when a target is missed, and 2 when a measured command did not do its job.
"""

import argparse
import compileall
import operator
import os
import platform
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import NamedTuple

import ban_speed
import click
import corpus
import import_speed
import install_size
import markdown_it
import semantic_speed
import yaml
from measure import Folder, Invalid, Sample, Trial, clean_env, interleaved
from peers import PEERS
from repository import Repository

import teamlore

SMALL, LARGE, HUGE = 1_000, 10_000, 100_000
HOOK_TIMEOUT_SECONDS = 15
MEGABYTE = 1_000_000
_COMPARISONS = {"at most": operator.le, "at least": operator.ge, "under": operator.lt}


class Figure(NamedTuple):
    name: str
    value: float | None  # None when it was not run, and then `detail` says why.
    unit: str = "×"
    target: tuple[str, float] | None = None
    detail: str = ""

    @property
    def missed(self) -> bool:
        if self.value is None or self.target is None:
            return False
        return not _COMPARISONS[self.target[0]](self.value, self.target[1])

    def row(self) -> str:
        value = "not run" if self.value is None else f"{self.value:.2f}{self.unit}"
        target = f"{self.target[0]} {self.target[1]:g}{self.unit}" if self.target else ""
        met = "" if self.value is None or not self.target else "**no**" if self.missed else "yes"
        return f"| {self.name} | {value} | {target} | {met} | {self.detail} |"


class Bench:
    """What the measurements share. A repository is built when it is first needed."""

    def __init__(self, scratch: Path, quick: bool, peers: Path | None, released: Path | None) -> None:
        self.scratch, self.quick, self.peers, self.released = scratch, quick, peers, released
        self.rounds = 7 if quick else 21
        self.slow_rounds = 1 if quick else 3
        self._repositories: dict[int, Repository] = {}

    def folder(self, name: str, *first_on_path: Path) -> Folder:
        (self.scratch / name).mkdir()
        return Folder(self.scratch / name, clean_env(self.scratch / "home", first_on_path))

    def repository(self, size: int) -> Repository:
        if size not in self._repositories:
            _progress(f"Building a repository with {size:,} records")
            self._repositories[size] = Repository(self.folder(f"store-{size}"), size)
        return self._repositories[size]

    def sizes(self, *wanted: int) -> list[int]:
        return [size for size in wanted if size != HUGE or not self.quick]


def ratio(name: str, sample: Sample, base: Sample, target: tuple[str, float] | None) -> Figure:
    detail = f"{sample.cpu * 1000:,.1f} ms against {base.cpu * 1000:,.1f} ms"
    return Figure(name, sample.cpu / base.cpu, "×", target, detail)


def hook(bench: Bench) -> Iterator[Figure]:
    for size, most in ((SMALL, 1.8), (LARGE, 1.4)):
        repository = bench.repository(size).warm()
        prompts = {name: partial(repository.prompt, text) for name, text in corpus.PROMPTS.items()}
        taken = interleaved({"floor": repository.floor, **prompts}, bench.rounds)
        for name in prompts:
            yield ratio(f"Prompt hook, {size:,} records, {name}", taken[name], taken["floor"], ("at most", most))
        peak = max(taken[name].peak for name in prompts) / MEGABYTE
        detail = f"the floor takes {taken['floor'].peak / MEGABYTE:.1f} MB"
        yield Figure(f"Prompt hook, {size:,} records, peak memory", peak, " MB", ("under", 40), detail)


def quiet(bench: Bench) -> Iterator[Figure]:
    repository = bench.repository(SMALL).warm()
    trials = {
        "a command": partial(repository.quiet_tool, "Bash", command="git status --short"),
        "a read": partial(repository.quiet_tool, "Read", file_path=".gitignore"),
        "an edit": partial(repository.quiet_tool, "Edit", file_path=".gitignore", old_string="dist", new_string="out"),
    }
    taken = interleaved({"floor": repository.floor, **trials}, bench.rounds)
    for name in trials:
        label = f"Hook before {name}, with nothing to say, {SMALL:,} records"
        yield ratio(label, taken[name], taken["floor"], ("at most", 1.5))


def stop(bench: Bench) -> Iterator[Figure]:
    """With bans, the hook also has git compare the whole working tree, to catch what was written through the shell."""
    for name, bans in (("no bans", False), ("with bans", True)):
        repository = Repository(bench.folder(f"stop-{bans}"), SMALL, bans=bans).warm()
        trials = {"floor": repository.floor, "stop": repository.stop, "prompt": repository.prompt}
        taken = interleaved(trials, bench.rounds)
        label = f"{SMALL:,} records, {name}"
        yield ratio(f"Stop hook with a turn to capture, {label}", taken["stop"], taken["floor"], ("at most", 2.5))
        yield ratio(f"The prompt hook after it, {label}", taken["prompt"], taken["floor"], None)


def bans(bench: Bench) -> Iterator[Figure]:
    label, target = "with 50 bans and no match, against the last release", ("at most", 1)
    if bench.released is None:
        yield Figure(f"Tool hook {label}", None, target=target, detail="needs `--released`")
        return
    stores = ban_speed.stores(bench.folder("bans").path, bench.released)
    taken = interleaved(ban_speed.without_match(stores), bench.rounds)
    for tool, which in product(("Edit", "Command"), ("the same bans", "bans of all kinds")):
        ours, theirs = taken[f"{tool}, no match, {which}"], taken[f"{tool}, no match, released"]
        yield ratio(f"{tool} hook {label}, {which}", ours, theirs, target)


def conversation(bench: Bench) -> Iterator[Figure]:
    megabytes = 5 if bench.quick else 50
    sample = Repository(bench.folder("conversation"), SMALL).warm().search_after_import(megabytes * MEGABYTE)
    name = f"First `search` after importing a {megabytes} MB conversation, peak memory"
    yield Figure(name, sample.peak / MEGABYTE, " MB", ("at most", 120), f"one run; {sample.cpu:.1f} s")


def tools(bench: Bench) -> Iterator[Figure]:
    file, code = "src/billing/api/handlers/file_3.py", "def total(lines):\n    return sum(lines)\n" * 20
    for size in (SMALL, LARGE):
        repository = Repository(bench.folder(f"spoken-{size}"), size).warm().with_conversations()
        trials = {
            "a prompt": repository.prompt,
            "a read": partial(repository.tool, "Read", "additionalContext", file_path=file),
            "an edit": partial(repository.tool, "Edit", "additionalContext", file_path=file, new_string=code),
            "a refused edit": partial(repository.tool, "Write", "Refused", file_path=file, content="parseFloat(x)"),
            "a command": partial(repository.tool, "Bash", "additionalContext", command=f"cat {file} | wc -l && ls"),
            "a refused command": partial(repository.tool, "Bash", "Refused", command="cd src && npm install"),
        }
        taken = interleaved({"floor": repository.floor, **trials}, bench.rounds)
        for name in trials:
            label = f"Hook for {name}, {size:,} records and {corpus.SESSIONS} sessions"
            yield ratio(label, taken[name], taken["floor"], ("at most", 2.5))


def search(bench: Bench) -> Iterator[Figure]:
    for size, most in ((SMALL, 2.2), (LARGE, 4)):
        repository = bench.repository(size).warm()
        taken = interleaved({"floor": repository.floor, "search": repository.search}, bench.rounds)
        yield ratio(f"`search`, {size:,} records", taken["search"], taken["floor"], ("at most", most))


def changed(bench: Bench) -> Iterator[Figure]:
    """What the one call after a change costs."""
    for size in (SMALL, LARGE):
        repository = bench.repository(size).warm()
        trials = {
            "first prompt hook after a record is edited by hand": repository.prompt_after_edit,
            "first `search` after a source file is saved": repository.search_after_save,
        }
        taken = interleaved({"floor": repository.floor, **trials}, bench.rounds // 2)
        for name in trials:
            target = ("at most", 2.5) if size == SMALL and "hook" in name else None
            yield ratio(f"The {name}, {size:,} records", taken[name], taken["floor"], target)


def mcp(bench: Bench) -> Iterator[Figure]:
    starts = {f"{size:,}": bench.repository(size).mcp_start for size in bench.sizes(SMALL, LARGE, HUGE)}
    taken = interleaved({"floor": bench.repository(SMALL).floor, **starts}, bench.rounds)
    for size in starts:
        name = f"MCP start to tool list, {size} records, against the 1,000-record floor"
        yield ratio(name, taken[size], taken["floor"], ("at most", 3))


def index(bench: Bench) -> Iterator[Figure]:
    repository = bench.repository(LARGE)
    trials = {"bare": repository.bare_index, "ours": repository.first_index}
    taken = interleaved(trials, bench.slow_rounds, warm_up=False)
    name = f"First index, {LARGE:,} records, against a bare read, parse and insert"
    yield ratio(name, taken["ours"], taken["bare"], ("at most", 3))


def checking(bench: Bench) -> Iterator[Figure]:
    repository = bench.repository(LARGE).warm()
    first = repository.check()
    trials = {"floor": repository.floor, "same": repository.check, "edited": repository.check_after_edit}
    taken = interleaved(trials, bench.rounds // 3, warm_up=False)
    yield ratio(f"`check`, {LARGE:,} records", taken["same"], taken["floor"], ("at most", 25))
    yield ratio(f"`check` after a record is edited, {LARGE:,} records", taken["edited"], taken["floor"], None)
    yield ratio(f"The first `check`, {LARGE:,} records", first, taken["floor"], None)


def importing(bench: Bench) -> Iterator[Figure]:
    size = SMALL if bench.quick else LARGE
    ours, bare = import_speed.against_bare(bench.folder("import"), size)
    name = f"`import`, {size:,} records, against a bare write and fsync, wall time"
    detail = f"one run; {ours.wall:.1f} s, with {ours.cpu:.1f} s of CPU, against {bare:.1f} s"
    yield Figure(name, ours.wall / bare, "×", ("at most", 3), detail)


def tidy(bench: Bench) -> Iterator[Figure]:
    repository = Repository(bench.folder("tidied"), LARGE).warm()
    first = repository.tidy("Backed up")
    taken = interleaved({"floor": repository.floor, "tidy": repository.daily_tidy}, bench.rounds // 2)
    yield ratio(f"A day's `tidy`, {LARGE:,} records", taken["tidy"], taken["floor"], ("at most", 25))
    yield ratio(f"The first `tidy`, {LARGE:,} records, with its backup and moves", first, taken["floor"], None)


def cold(bench: Bench) -> Iterator[Figure]:
    events = {"SessionStart": {"source": "startup"}, "UserPromptSubmit": {"prompt": corpus.PROMPTS["short prompt"]}}
    for size in bench.sizes(LARGE, HUGE):
        for event, fields in events.items():
            sample = bench.repository(size).cold_hook(event, **fields)
            name = f"{event} hook on a cold cache, {size:,} records, wall time"
            detail = f"one run; {sample.peak / MEGABYTE:.0f} MB"
            yield Figure(name, sample.wall, " s", ("under", HOOK_TIMEOUT_SECONDS), detail)


def growth(bench: Bench) -> Iterator[Figure]:
    label, target = f"Growth from {LARGE:,} to {HUGE:,} records", ("at most", 12)
    if bench.quick:
        yield Figure(label, None, target=target, detail=f"`--quick` builds no store of {HUGE:,}")
        return
    large, huge = bench.repository(LARGE), bench.repository(HUGE)
    # The long run is made once, between two short ones, so that a drift in the machine's speed cancels.
    before, long, after = large.first_index(), huge.first_index(), large.first_index()
    yield ratio(f"{label}, first index", long, before._replace(cpu=(before.cpu + after.cpu) / 2), target)
    large, huge = large.warm(), huge.warm()
    pairs: dict[str, tuple[Trial, Trial]] = {
        f"hook, {name}": (partial(large.prompt, text), partial(huge.prompt, text))
        for name, text in corpus.PROMPTS.items()
    }
    pairs["`search`"] = (large.search, huge.search)
    for name, (smaller, bigger) in pairs.items():
        taken = interleaved({"large": smaller, "huge": bigger}, 5)
        yield ratio(f"{label}, {name}", taken["huge"], taken["large"], target)


def peers(bench: Bench) -> Iterator[Figure]:
    target = ("at least", 8)
    if bench.peers is None:
        yield Figure("`search` beside Mulch and Backlog.md", None, target=target, detail="needs `--peers`")
        return
    records = corpus.records(SMALL)
    theirs = dict(peer(bench.folder(peer.__name__, bench.peers), records) for peer in PEERS)
    taken = interleaved({"ours": bench.repository(SMALL).warm().search, **theirs}, bench.rounds // 2)
    for name in theirs:
        yield ratio(f"`search`, {SMALL:,} records, times faster than {name}", taken[name], taken["ours"], target)


def semantic(bench: Bench) -> Iterator[Figure]:
    if bench.quick or not find_spec("onnxruntime"):
        yield Figure("Search by meaning", None, detail="needs the `semantic` extra, and no `--quick`")
        return
    model = semantic_speed.model_folder()
    for size in (SMALL, LARGE):
        repository = bench.repository(size).warm()
        before = semantic_speed.warm_search(repository, bench.rounds)
        with semantic_speed.with_meaning(repository, model):
            trials = {"prompt hook": repository.prompt, "`search`": repository.search}
            taken = interleaved({"bare": partial(semantic_speed.bare, repository, model), **trials}, bench.rounds // 2)
            warm = semantic_speed.warm_search(repository, bench.rounds)
        after = semantic_speed.warm_search(repository, bench.rounds)
        for name in trials:
            label = f"With meaning: {name}, {size:,} records, against a bare load and embed"
            yield ratio(label, taken[name], taken["bare"], ("at most", 1.5))
        label = f"With meaning: warm MCP search, {size:,} records, against keywords"
        yield ratio(label, warm, before._replace(cpu=(before.cpu + after.cpu) / 2), ("at most", 2))


def install(bench: Bench) -> Iterator[Figure]:
    name, target = "Base install, added to an empty environment", ("under", 25)
    if bench.quick:
        yield Figure(name, None, " MB", target, "`--quick` downloads nothing")
        return
    yield Figure(name, install_size.added_bytes(bench.scratch) / MEGABYTE, " MB", target, "on disk, with bytecode")


MEASUREMENTS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    each.__name__: each
    for each in (
        *(hook, quiet, tools, bans, stop, search, changed, mcp, conversation),
        *(index, checking, importing, tidy, cold, growth, semantic, peers, install),
    )
}


def main() -> int:
    options = _options()
    # An installer compiles bytecode, and a checkout may have none.
    for package in (teamlore, click, markdown_it, yaml):
        compileall.compile_dir(package.__path__[0], quiet=2)
    figures: list[Figure] = []
    status = 0
    with tempfile.TemporaryDirectory(prefix="teamlore-speed-") as scratch:
        bench = Bench(Path(scratch).resolve(), options.quick, options.peers, options.released)
        for name in options.only:
            _progress(f"Measuring {name}")
            try:
                for figure in MEASUREMENTS[name](bench):
                    figures.append(figure)
            except Invalid as error:
                print(f"Could not measure {name}. {error}", file=sys.stderr)
                figures.append(Figure(name, None, detail="**failed**; the reason is on stderr"))
                status = 2
    print(
        f"teamlore {teamlore.__version__}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[1]:.1f}. "
        f"Each repository holds {corpus.OTHER_FILES:,} other files and {corpus.ADRS} ADRs.\n"
    )
    print("| Figure | Measured | Target | Met | Detail |\n|---|--:|---|---|---|")
    print("\n".join(figure.row() for figure in figures))
    return status or int(any(figure.missed for figure in figures))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help=f"fewer runs, no store of {HUGE:,} and no install")
    parser.add_argument(
        "--only",
        type=lambda names: list(dict.fromkeys(names.split(","))),
        default=list(MEASUREMENTS),
        metavar="NAME,…",
        help=f"some of: {', '.join(MEASUREMENTS)}",
    )
    parser.add_argument(
        "--peers",
        type=lambda path: Path(path).resolve(),
        metavar="DIR",
        help="node_modules/.bin, after `npm install bun @os-eco/mulch-cli backlog.md`",
    )
    parser.add_argument(
        "--released", type=lambda path: Path(path).resolve(), metavar="DIR", help="the src folder of the last release"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.only if name not in MEASUREMENTS]:
        parser.error(f"there is no measurement {unknown[0]!r}; choose from {', '.join(MEASUREMENTS)}")
    for program in ("mulch", "bun", "backlog") if options.peers else ():
        if not (options.peers / program).exists():
            parser.error(f"{options.peers} holds no {program}; give the node_modules/.bin that has it")
    return options


def _progress(message: str) -> None:
    print(f"{message}…", file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
