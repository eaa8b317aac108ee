"""A year of eight sessions a day, with a tidy each night. Does memory stay small, quick and complete?

    python benchmarks/year.py [DATA] [--days N] [--sessions N]

DATA holds decisions and labelled prompts, as those in benchmarks/data do. They are decided in the first weeks, and
asked for at the end of month 2 and on the last day. Run this with the Python that has teamlore installed, on Linux or
macOS. It prints a Markdown table. It exits 1 when a target is missed, and 2 when a hook did not do its job.
"""

import argparse
import compileall
import json
import os
import platform
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import recall
from measure import Folder, Invalid, Sample, clean_env, expect, interleaved
from repository import TEAMLORE
from year_team import Team, Written

import teamlore
from teamlore import Lore
from teamlore.inbox.pages import at_once
from teamlore.store.store import Store
from teamlore.text.limits import SESSION_TOKENS

EARLY_DAY = 60
MOST_GROWTH, MOST_FALL = 1.2, 0.03
COLUMNS = ("Month 2", "The end", "The end, archive undone")


class Snapshot:
    """A copy of the repository and of the home folder, with the clock stopped."""

    def __init__(self, source: Path, path: Path) -> None:
        shutil.copytree(source, path)
        self.root = path / "shop"
        self.env = clean_env(path / "home") | {"TEAMLORE_NOW": os.environ["TEAMLORE_NOW"]}

    @contextmanager
    def opened(self) -> Iterator[Lore]:
        with patch.dict(os.environ, self.env, clear=True):
            yield Lore.open(self.root)

    def without_archive(self) -> "Snapshot":
        for archive in list(self.root.parent.glob("**/archive")):
            shutil.copytree(archive, archive.parent, dirs_exist_ok=True)
            shutil.rmtree(archive)
        return self

    def hook(self, event: str, **fields: Any) -> Sample:
        payload = {"session_id": str(uuid.uuid4()), "cwd": str(self.root), "hook_event_name": event, **fields}
        sample = Folder(self.root, self.env).run(TEAMLORE, "hook", "claude", event, stdin=json.dumps(payload))
        expect(not (self.root / ".lore/local/faults.log").exists(), f"The {event} hook logged a fault.")
        expect("Team memory" in sample.output, f"The {event} hook gave nothing for {fields}.")
        return sample


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=Path(__file__).parent / "data/heldout-clinic.json")
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--sessions", type=int, default=8, help="a day")
    parser.add_argument("--rounds", type=int, default=31, help="of timing each hook")
    options = parser.parse_args()
    if options.days <= EARLY_DAY or options.sessions < 1:
        parser.error(f"simulate more than {EARLY_DAY} days, of at least one session")
    compileall.compile_dir(teamlore.__path__[0], quiet=2)
    data = json.loads(options.data.read_text("utf-8"))
    with tempfile.TemporaryDirectory(prefix="teamlore-year-") as scratch:
        try:
            team, snapshots = live(Path(scratch).resolve(), data, options.days, options.sessions)
            rows = [*sizes(team, snapshots), *recalled(team, data, snapshots), *timed(team, snapshots, options.rounds)]
            rows.append(found(team.written, snapshots[1]))
        except Invalid as error:
            print(f"Could not measure. {error}", file=sys.stderr)
            return 2
    print(
        f"teamlore {teamlore.__version__}, Python {platform.python_version()}, {platform.system()} "
        f"{platform.machine()}, {os.cpu_count()} cores. "
        f"{options.days} days of {options.sessions} sessions, on {options.data.stem}.\n"
    )
    print(f"| Figure | {' | '.join(COLUMNS)} | Target | Met |\n|---|--:|--:|--:|---|---|")
    for *cells, met in rows:
        print(f"| {' | '.join(cells)} | {'' if met is None else 'yes' if met else '**no**'} |")
    return int(any(row[-1] is False for row in rows))


def live(scratch: Path, data: Mapping[str, Any], days: int, sessions: int) -> tuple[Team, list[Snapshot]]:
    world, snapshots = scratch / "world", []
    with patch.dict(os.environ, clean_env(world / "home"), clear=True):
        team = Team(world / "shop", data)
        for day in range(1, days + 1):
            team.work(day, sessions)
            if day % 30 == 0:
                print(f"Day {day}: {len(team.written):,} records written…", file=sys.stderr, flush=True)
            if day == EARLY_DAY:
                snapshots.append(Snapshot(world, scratch / "early"))
        snapshots += [Snapshot(world, scratch / "late"), Snapshot(world, scratch / "undone").without_archive()]
    # With the original gone, each copy is taken for the same clone moved, and finds its private folder.
    shutil.rmtree(world)
    return team, snapshots


def sizes(team: Team, snapshots: list[Snapshot]) -> Iterator[tuple[Any, ...]]:
    listed, briefs = [], []
    for snapshot in snapshots:
        with snapshot.opened() as lore:
            listed.append(lore.list(all=True))
            briefs.append(-(-len(lore.brief().text.encode()) // 4))
    expect(all(any(each.kind == "session" for each in some) for some in listed), "A copy lost its conversations.")
    for name, kinds in (("Decisions", {"decision"}), ("Other records", {"note", "handoff", "question", "task"})):
        numbers = (sum(each.kind in kinds and "archive/" not in each.file for each in some) for some in listed)
        yield f"{name} outside the archive", *(f"{number:,}" for number in numbers), "", None
    yield "Session brief, tokens", *(f"{tokens:,}" for tokens in briefs), "", None
    most = max(tokens for day, tokens in team.briefs if day > 30)
    target = f"at most {SESSION_TOKENS:,}"
    yield "Largest that a session was given from month 2", "", f"{most:,}", "", target, most <= SESSION_TOKENS
    tidies = [mean(team.tidy_seconds[end - 30 : end]) for end in (EARLY_DAY, len(team.tidy_seconds))]
    yield "A night's tidy, CPU", *(f"{seconds:.2f} s" for seconds in tidies), "", "", None


def recalled(team: Team, data: Mapping[str, Any], snapshots: list[Snapshot]) -> Iterator[tuple[Any, ...]]:
    measured = []
    for snapshot in snapshots:
        with snapshot.opened() as lore:
            ask = recall.briefing(lore, team.keys)
            measured.append(recall.shares([recall.Outcome(prompt, ask(prompt["text"])) for prompt in data["prompts"]]))
    for name in measured[0]:
        early, late, _ = shares = [each[name] for each in measured]
        target = f"falls at most {MOST_FALL * 100:g} points", early - late <= MOST_FALL
        yield name, *(f"{share:.1%}" for share in shares), *(("", None) if name.startswith("Unrelated") else target)


def timed(team: Team, snapshots: list[Snapshot], rounds: int) -> Iterator[tuple[Any, ...]]:
    time.sleep(2.1)  # Files changed within the last clock tick are read again.
    moments = {
        "Session start": ("SessionStart", {"source": "startup"}),
        "Prompt": ("UserPromptSubmit", {"prompt": team.standing_prompt}),
        "Edit": (
            "PreToolUse",
            {"tool_name": "Edit", "tool_input": {"file_path": team.standing_file, "new_string": "x"}},
        ),
    }
    for name, (event, fields) in moments.items():
        trials = {column: partial(each.hook, event, **fields) for column, each in zip(COLUMNS, snapshots, strict=True)}
        early, *later = (sample.cpu for sample in interleaved(trials, rounds).values())
        cells = (f"{early * 1000:.1f} ms", *(f"{cpu * 1000:.1f} ms ({cpu / early - 1:+.0%})" for cpu in later))
        yield f"{name} hook, CPU", *cells, f"at most {MOST_GROWTH - 1:+.0%}", later[0] <= early * MOST_GROWTH


def found(written: list[Written], snapshot: Snapshot) -> tuple[Any, ...]:
    """Each is listed under its id, and a search for its own words gives it."""

    def search(store: Store) -> int:
        lore = Lore(store)
        listed = {record.id for record in lore.list(all=True)}
        return sum(
            each.id in listed and each.id in (hit.id for hit in lore.search(each.words, kind=each.kind, all=True))
            for each in written
        )

    with snapshot.opened():
        # Nothing changes meanwhile, so one scan of the store serves every search.
        number = at_once(Store.open(str(snapshot.root)).with_archive().with_conversations(), search)
    return "Records found by `search --all`", "", f"{number:,} of {len(written):,}", "", "all", number == len(written)


if __name__ == "__main__":
    sys.exit(main())
